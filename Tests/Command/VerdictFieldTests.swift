import Foundation
import NTAG424IO
import NTAG424Jobs
import Testing

@testable import NTAG424Registry
@testable import NTAG424SUN
@testable import NTAG424Server

/// Holds each writer of verdicts to `Verdict.Field`. The writers of a job spell the fields out, for speed.
struct VerdictFieldTests {
    private let names = Verdict.Field.allCases.map(\.rawValue)
    /// It has every field, each with a value of its own.
    private let verdict = Verdict(
        status: .tampered,
        tap: VerifiedTap(
            uid: UID(number: 4), counter: 9, generation: 2, cipher: .aes, keyID: 1,
            keyset: "gifts", extras: VerifiedTap.Extras(fileData: [0xAB], tamper: "OO")), scrutiny: .counter,
        previousCounter: 8, details: VerdictDetails(keyset: "gifts", label: "Ann", reason: "opened"))

    private func written(as format: VerdictFormat) -> [UInt8] {
        var text = VerdictText(format)
        return text.lines([verdict], numbers: [1])
    }

    @Test func jsonCSVAndCodableAgree() throws {
        let json = try JSON(parsing: written(as: .json))
        #expect(json.members.map(\.name).sorted() == (names + ["line"]).sorted())
        let cells = names.map { json[$0]?.text.replacing("\"", with: "") ?? "" }
        #expect(String(utf8: written(as: .csv)) == "1,\(cells.joined(separator: ","))\n")

        let decoded = try JSONDecoder().decode(Verdict.self, from: Data(written(as: .json)))
        #expect(decoded.tap == nil)
        for verdict in [verdict, decoded] {
            let encoded = try JSON(parsing: Array(JSONEncoder().encode(verdict)))
            #expect(names.map { encoded[$0] } == names.map { json[$0] })
        }
    }

    @Test func openAPIHasTheSameFields() {
        let properties = OpenAPI.document["components"]?["schemas"]?["Verdict"]?["properties"]
        #expect(properties?.members.map(\.name).sorted() == (names + ["line"]).sorted())
    }
}
