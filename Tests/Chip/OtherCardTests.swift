import NTAG424
import Testing

@testable import NTAG424PCSC
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct OtherCardTests {
    private static let ndef = "D2760000850101"

    @Test(
        arguments: [
            (["A0000006472F0001"], nil, "a card with the FIDO application"),
            (
                [ndef, "A0000006472F0001", "A0000005272101", "A000000308"], nil,
                "a card with the FIDO, OATH and PIV applications"
            ),
            (["313132323333343435353636"], nil, "a card with the TON wallet application"),
            ([], "04010112001A05", "a MIFARE DESFire EV2"), ([ndef], "04010133001805", "a MIFARE DESFire EV3"),
            ([ndef], "04080130001305", "a MIFARE DESFire Light"), ([], nil, nil), ([ndef], nil, nil),
        ] as [([String], String?, String?)])
    func anotherCardIsNamedAndNotWritten(applications: [String], hardware: String?, kind: String?) async throws {
        let (bench, card) = (try Bench(), ForeignCard())
        (card.applications, card.hardware) = (applications, hardware)
        let tag = DNATag(transport: card, radioID: bytes("04112233445566"))
        let errors = [
            await expectError(.unsupportedCard) { try await tag.info() },
            await expectError(.unsupportedCard) {
                try await bench.profile.programmer(registry: bench.registry).program(tag)
            },
            await expectError(.unsupportedCard) { try await Wiper().wipe(tag) },
        ]
        #expect(errors.allSatisfy { $0?.cardKind == kind })
        #expect(errors.allSatisfy { $0?.message.contains(kind ?? "no NTAG 424") == true })
        #expect(card.log.allSatisfy { [0xA4, 0x60, 0xAF, 0x3C].contains($0[1]) })
    }

    /// A short read limit and another file id; mapping 1.0; an extended file of mapping 3.0.
    @Test(
        arguments: [
            (ndef, "000F 20 003B 0034 0406 0001 0800 00FF", 2, 0x0C),
            ("D2760000850100", "000F 10 003B 0034 0406 0001 0800 0000", 2, 0),
            (ndef, "0011 30 003B 0034 0608 0001 00010000 0000", 4, 0x0C),
        ] as [(String, String, Int, UInt8)])
    func anyType4TagIsRead(application: String, container: String, lengthSize: Int, p2: UInt8) async throws {
        let message = NDEFMessage([
            try NDEFRecord(format: .media, type: Array("a/b".utf8), payload: .zeros(1000)),
            NDEFRecord(uri: "https://a.co"),
        ])
        let card = ForeignCard()
        (card.applications, card.readLimit, card.selectP2) = ([application], 0x3B, p2)
        card.files = [
            "E103": bytes(container), "0001": message.bytes.count.bigEndianBytes(lengthSize) + message.bytes + [0xEE],
        ]
        #expect(try await DNATag(transport: card).readNDEF() == message)
        card.files["0001"] = [UInt8](repeating: 0xFF, count: 100)
        await expectError(.badNDEF) { try await DNATag(transport: card).readNDEF() }
    }

    @Test func aMemoryCardIsKnownByItsATR() {
        let classic = FieldTag(answerToReset: bytes("3B8F8001 804F0C A000000306 03 0001 00000000 6A"))
        #expect(classic == FieldTag(isISO7816: false, kind: "a MIFARE Classic 1K"))
        #expect(FieldTag(answerToReset: bytes("3B8180018080")).isISO7816)
        #expect(FieldTag(answerToReset: []).isISO7816)
    }
}
