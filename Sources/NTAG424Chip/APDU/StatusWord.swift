/// The two bytes that end every reply (data sheet tables 23, 24 and 95).
package struct StatusWord: Hashable, Sendable, Error, CustomStringConvertible {
    package let value: UInt16

    package init(_ value: UInt16) {
        self.value = value
    }

    package static let ok: StatusWord = StatusWord(0x9100)
    /// What real tags answer to Read_Sig, though the data sheet lists 9100.
    package static let signatureOK: StatusWord = StatusWord(0x9190)
    package static let signatureDenied: StatusWord = StatusWord(0x910B)
    package static let signatureFormat: StatusWord = StatusWord(0x910C)
    package static let illegalCommand: StatusWord = StatusWord(0x911C)
    package static let integrityError: StatusWord = StatusWord(0x911E)
    package static let noSuchKey: StatusWord = StatusWord(0x9140)
    package static let lengthError: StatusWord = StatusWord(0x917E)
    package static let permissionDenied: StatusWord = StatusWord(0x919D)
    package static let parameterError: StatusWord = StatusWord(0x919E)
    package static let authenticationDelay: StatusWord = StatusWord(0x91AD)
    package static let authenticationError: StatusWord = StatusWord(0x91AE)
    package static let additionalFrame: StatusWord = StatusWord(0x91AF)
    package static let boundaryError: StatusWord = StatusWord(0x91BE)
    package static let commandAborted: StatusWord = StatusWord(0x91CA)
    static let memoryError: StatusWord = StatusWord(0x91EE)
    package static let fileNotFound: StatusWord = StatusWord(0x91F0)

    package static let isoOK: StatusWord = StatusWord(0x9000)
    static let isoMemoryFailure: StatusWord = StatusWord(0x6581)
    package static let isoWrongLength: StatusWord = StatusWord(0x6700)
    package static let isoSecurity: StatusWord = StatusWord(0x6982)
    package static let isoConditions: StatusWord = StatusWord(0x6985)
    static let isoWrongData: StatusWord = StatusWord(0x6A80)
    package static let isoUnsupported: StatusWord = StatusWord(0x6A81)
    package static let isoNotFound: StatusWord = StatusWord(0x6A82)
    package static let isoWrongParameters: StatusWord = StatusWord(0x6A86)
    package static let isoInconsistentLength: StatusWord = StatusWord(0x6A87)
    package static let isoUnknownInstruction: StatusWord = StatusWord(0x6D00)
    package static let isoUnknownClass: StatusWord = StatusWord(0x6E00)

    /// Whether the chip's tables have it. Any other status comes from the reader or from another kind of card.
    var isFromChip: Bool { Self.chipStatuses.contains(self) || value >> 8 == 0x6C }

    private static let chipStatuses: Set<StatusWord> = [
        .ok, .signatureOK, .signatureDenied, .signatureFormat, .illegalCommand, .integrityError, .noSuchKey,
        .lengthError, .permissionDenied, .parameterError, .authenticationDelay, .authenticationError, .additionalFrame,
        .boundaryError, .commandAborted, .memoryError, .fileNotFound, .isoOK, .isoMemoryFailure, .isoWrongLength,
        .isoSecurity, .isoConditions, .isoWrongData, .isoNotFound, .isoWrongParameters, .isoInconsistentLength,
        .isoUnknownInstruction, .isoUnknownClass,
    ]

    /// Whether only this attempt failed. Such a status says nothing about the card or its settings.
    var isPassingFault: Bool { [.memoryError, .isoMemoryFailure, .commandAborted, .isoConditions].contains(self) }

    /// The byte that a reply's MAC starts from.
    package var returnCode: UInt8 { UInt8(truncatingIfNeeded: value) }

    package var description: String { value.bigEndianBytes(2).hex }

    package var isSuccess: Bool { [.ok, .isoOK, .signatureOK, .additionalFrame].contains(self) || value >> 8 == 0x61 }

    /// In words, for any card and for the reader's own commands.
    package var meaning: String {
        switch value {
        case Self.additionalFrame.value: "success so far; the card waits for another frame (90 AF)"
        case 0x6100...0x61FF: "success, and GET RESPONSE will fetch more data"
        case _ where isSuccess: "success"
        case 0x6282: "the file ended before that many bytes"
        case 0x6300: "the operation failed"
        case Self.isoWrongData.value: "the command's data is wrong"
        case 0x6C00...0x6CFF: "the expected length is wrong; send it again with Le \([returnCode].hex)"
        default: explanation.cause
        }
    }

    var explanation: (cause: String, cure: String) {
        let again = "lift the card, lay it flat on the reader and try again"
        let otherChip = "check that the card is an NTAG 424 DNA; `ntag424 info` shows what it says of itself"
        let settings = "`ntag424 info` shows the access rights of each file"
        return switch self {
        case .illegalCommand, .isoUnknownInstruction, .isoUnknownClass, .isoUnsupported:
            ("the card does not know this command", otherChip)
        case .integrityError:
            ("a MAC or checksum did not match", "in ChangeKey this means a wrong old key; else \(again)")
        case .noSuchKey: ("there is no such key", otherChip)
        case .lengthError, .isoWrongLength, .isoInconsistentLength, .signatureFormat:
            ("the command has the wrong length", "check that the communication mode is the file's; \(settings)")
        case .permissionDenied, .isoSecurity: ("the card's settings forbid it", settings)
        case .parameterError, .isoWrongParameters: ("a parameter is out of range", "check offsets and lengths")
        case .authenticationDelay:
            ("it is delaying after failed authentications", "leave it on the reader and try again")
        case .authenticationError, .signatureDenied: ("it needs authentication with another key", settings)
        case .boundaryError: ("it reaches past the end of the file", "the files hold 32, 256 and 128 bytes")
        case .commandAborted, .isoConditions: ("an earlier command was left unfinished, or no file is selected", again)
        case .memoryError, .isoMemoryFailure: ("its memory failed, often for lack of power", again)
        case .fileNotFound, .isoNotFound: ("there is no such file or application", otherChip)
        default: ("that is no status the data sheet gives here", again)
        }
    }
}

extension NTAGError {
    init(_ code: Code, _ message: String, hint: String, during instruction: Instruction, status: StatusWord? = nil) {
        self.init(code, message, hint: hint)
        self.instruction = instruction.name
        statusWord = status?.value
    }

    /// Whether the card answered with one of these statuses.
    package func isRefusal(with statuses: StatusWord...) -> Bool { statuses.contains { $0.value == statusWord } }

    /// Whether the card turned the command down, and would do so again.
    var isFirmRefusal: Bool { code == .commandRefused && statusWord.map(StatusWord.init)?.isPassingFault == false }

    static func refused(_ instruction: Instruction, _ status: StatusWord) -> NTAGError {
        guard status.isFromChip else {
            return NTAGError(
                .cardLost, "the card did not answer \(instruction.name): the status \(status) is none of the chip's",
                hint: "lay the card flat on the reader and try again; if the reader always fails at this command, "
                    + "try a `frameSize` of 52", during: instruction,
                status: status)
        }
        return NTAGError(
            .commandRefused, "the card refused \(instruction.name): \(status.explanation.cause) (\(status))",
            hint: status.explanation.cure, during: instruction, status: status)
    }

    package static func badReply(to instruction: Instruction, _ flaw: String) -> NTAGError {
        NTAGError(
            .badReply, "the card's reply to \(instruction.name) \(flaw)",
            hint: "lay the card flat on the reader and try again; if this repeats, the card is faulty or a fake",
            during: instruction)
    }
}
