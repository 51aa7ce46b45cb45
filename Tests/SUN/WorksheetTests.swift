import NTAG424
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct WorksheetTests {
    private static let explainer = TapExplainer(template: nil, keys: Keyring(metaKey: .factory, fileKey: .factory))
    private static let start = "https://ntag.nxp.com/424?e=EF963FF7828658A599F3041510671E88&c="

    /// The values are those of AN12196's tables 3 and 5.
    @Test func itHasNXPsValuesOnlyWhenAsked() throws {
        let url = Self.start + "0123456789ABCDEF"
        #expect(Self.explainer.explain(url).worksheet == nil)
        let worksheet = try #require(Self.explainer.explain(url, withWorksheet: true).worksheet)
        #expect(worksheet.piccPlaintext?.hex == "C704DE5F1EACC0403D0000DA5CF60941")
        #expect(worksheet.sessionVector.hex == "3CC30001008004DE5F1EACC0403D0000")
        #expect(worksheet.macInput == [])
        #expect(worksheet.expectedMAC.hex == "94EED9EE65337086")
        #expect(worksheet.receivedMAC.hex == "0123456789ABCDEF")
        #expect(worksheet.mistakes == [])
    }

    @Test func itNamesAMACThatWasNotTruncated() {
        let explanation = Self.explainer.explain(Self.start + "E194C7EE12D9F7EE8A65C8331B704386")
        #expect(explanation.status == .malformed)
        #expect(explanation.causes.map { $0.hasPrefix("the MAC was not truncated") } == [true])
        let other = Self.explainer.explain(Self.start + "E194C7EE12D9F7EE8A65C8331B704387")
        #expect(!other.causes.contains { $0.contains("truncated") })
    }

    /// OpenSSL's command has made these MACs.
    @Test(arguments: [
        ("E194C7EE12D9F7EE", ["first 8"]),
        ("8A65C8331B704386", ["last 8"]),
        ("E1C712F78AC81B43", ["0, 2,"]),
        ("7D95A7D87A1457B8", ["swapped"]),
        ("E34F65D7365617CB", ["reversed"]),
        ("387DB095CEA7A3D8", ["swapped", "first 8"]),
    ])
    func itNamesTheUsualMistakes(mac: String, phrases: [String]) {
        let explanation = Self.explainer.explain(Self.start + mac)
        #expect(explanation.status == .invalid)
        #expect(explanation.cure == nil)
        #expect(explanation.causes.count == phrases.count)
        #expect(zip(explanation.causes, phrases).allSatisfy { $0.contains($1) })
    }
}
