import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct RecordTests {
    private static let zeros = String(repeating: "00", count: 48)
    private static let parameters = Array(
        "?picc_data=\(String(repeating: "0", count: 32))&cmac=\(String(repeating: "0", count: 16))".utf8
    ).hex

    /// The layouts and offsets of DnaCommunicator.
    @Test(
        arguments: [
            (try! URLTemplate(base: "https://x.co"), "0052 D1014E 5500 68747470733A2F2F782E636F" + parameters, 30, 68),
            (try! URLTemplate(text: "hé"), "004B D10147 5402656E 68C3A9" + parameters, 23, 61),
            (try! URLTemplate(PaymentRecord(.address("a@b.co"))), "003C D50039 E180 01 6140622E636F" + zeros, 14, 46),
            (
                try! URLTemplate(PaymentRecord(.offer([1, 2]), chain: .testnet4, usesBolt11: true)),
                "003C D50039 E180 06 43F08BDA 0102" + zeros, 14, 46
            ),
        ], CipherMode.allCases)
    func eachKindOfRecordIsLaidOutProgrammedVerifiedAndRebuilt(
        _ kind: (template: URLTemplate, file: String, picc: Int, mac: Int), cipher: CipherMode
    ) async throws {
        let layout = try CardLayout(kind.template)
        #expect(layout.file == bytes(kind.file))
        #expect(layout.settings.mirroring?.areas(.aes).map(\.offset) == [kind.mac, kind.picc])

        let (bench, tag) = (try Bench(template: kind.template.description), SoftwareTag().with { $0.cipher = cipher })
        try await bench.program(Wire(tag))
        try await bench.expectProgrammed(tag)
        let message = try await tag.connect().readNDEF()
        let verdicts = try bench.profile.checker(registry: bench.registry).check(messages: [
            message.bytes, message.file, [0xD1], [],
        ])
        #expect(verdicts.map(\.status) == [.valid, .replayed, .malformed, .malformed])
        #expect(try await tag.connect().info().template == kind.template)
    }

    @Test(arguments: [
        PaymentRecord(.address("é@b.co"), chain: .testnet3),
        PaymentRecord(.offer(Array("ABCDEF0".utf8)), usesBolt11: true),
    ])
    func aPaymentRecordReadsBack(record: PaymentRecord) async throws {
        let tag = try SoftwareTag().with { $0.set(try CardLayout(URLTemplate(record))) }
        #expect(try await tag.connect().readNDEF().records.map(PaymentRecord.init) == [record])
    }

    /// The smallest offer of BOLT 12 is a node id alone: type 22, length 33.
    @Test func anOfferIsReadAsBech32OrHex() async throws {
        let raw = "162102EEC7245D6B7D2CCB30380BFBE2A3648CD7A942653F5AA340EDCEA1F283686619"
        for text in [
            "lno1zcss9mk8y3wkklfvevcrszlmu23kfrxh49px20665dqwmn4p72pksese",
            "LNO1ZCSS9MK8Y3WKKLFVEVCRS+ ZLMU23KFRXH49PX20665DQWMN4P72PKSESE", raw,
        ] {
            #expect(try PaymentRecord.Payee(offer: text) == .offer(bytes(raw)))
        }
        for text in ["", "lno1", "lno1zcsb", "lno1zcs", "lnbc1zcss"] {
            await expectError(.usage) { try PaymentRecord.Payee(offer: text) }
        }
    }

    @Test func chunksIdsAndUTF16AreWritten() throws {
        let record = try NDEFRecord(format: .media, type: [0x61], id: [0x69], payload: [1, 2, 3, 4, 5])
        #expect(
            NDEFMessage([record]).bytes(chunkSize: 2) == bytes("BA 01 02 01 61 69 0102  36 00 02 0304  56 00 01 05"))
        #expect(try NDEFRecord(text: "é😀", isUTF16: true).payload == bytes("82 656E 00E9 D83DDE00"))
        let poster = try NDEFRecord(
            format: .wellKnown, type: Array("Sp".utf8), payload: NDEFMessage([NDEFRecord(uri: "tel:1")]).bytes)
        #expect(NDEFMessage([poster]).url == "tel:1")
        #expect(throws: NTAGError.self) { try NDEFRecord(format: .unknown, type: [1], payload: []) }
        #expect(throws: NTAGError.self) { try NDEFRecord(format: .media, type: Array("".utf8), payload: []) }
    }
}
