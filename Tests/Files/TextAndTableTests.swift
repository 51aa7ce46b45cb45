import NTAG424IO
import NTAG424Jobs
import Testing

@testable import NTAG424Registry
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct TextAndTableTests {
    @Test(arguments: [
        "EFBBBF 6162 F09F9880", "FEFF 0061 0062 D83DDE00", "FFFE 6100 6200 3DD800DE",
    ])
    func textIsDecodedWhereverItIsCut(hex: String) throws {
        let scratch = Scratch()
        let path = try scratch.write("text", bytes(hex))
        for size in 1...bytes(hex).count {
            var stream = try TextStream(Descriptor(path: path))
            var text: [UInt8] = []
            while let piece = try stream.next(upTo: size) { text += piece }
            #expect(String(utf8: text) == "ab😀")
        }
    }

    @Test func aUTF16RecordDoesNotTakeTheMarkOfUTF8() throws {
        let record = try NDEFRecord(format: .wellKnown, type: Array("T".utf8), payload: bytes("80 EFBB BF00"))
        #expect(record.text?.text == "\u{EFBB}\u{BF00}")
    }

    /// Each control character takes six bytes, so these lines grow past the estimate of their size.
    @Test func aVerdictOfAnyLengthIsWrittenWhole() throws {
        for length in 1..<300 {
            let reason = String(repeating: "\u{1}", count: length / 5) + String(repeating: "\"", count: length % 5)
            let verdict = Verdict(
                status: .malformed, tap: nil, scrutiny: .mac, previousCounter: nil,
                details: VerdictDetails(reason: reason))
            var text = VerdictText(.json)
            let line = try JSON(parsing: text.lines([verdict], numbers: [.max]))
            #expect(try line.string("reason") == reason)
        }
    }
}
