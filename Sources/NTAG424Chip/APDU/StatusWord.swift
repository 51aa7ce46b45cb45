/// The two bytes that end a reply, as far as the chip's tables have them (data sheet tables 23, 24 and 95).
package enum StatusWord: UInt16, Error {
    case ok = 0x9100
    /// What real tags answer to Read_Sig, though the data sheet lists 9100.
    case signatureOK = 0x9190
    case signatureDenied = 0x910B
    case signatureFormat = 0x910C
    case illegalCommand = 0x911C
    case integrityError = 0x911E
    case noSuchKey = 0x9140
    case lengthError = 0x917E
    case permissionDenied = 0x919D
    case parameterError = 0x919E
    case authenticationDelay = 0x91AD
    case authenticationError = 0x91AE
    case additionalFrame = 0x91AF
    case boundaryError = 0x91BE
    case commandAborted = 0x91CA
    case memoryError = 0x91EE
    case fileNotFound = 0x91F0
    case isoOK = 0x9000
    case isoMemoryFailure = 0x6581
    case isoWrongLength = 0x6700
    case isoSecurity = 0x6982
    case isoConditions = 0x6985
    case isoWrongData = 0x6A80
    /// Only a reader answers this.
    case isoUnsupported = 0x6A81
    case isoNotFound = 0x6A82
    case isoWrongParameters = 0x6A86
    case isoInconsistentLength = 0x6A87
    case isoUnknownInstruction = 0x6D00
    case isoUnknownClass = 0x6E00

    /// Whether only this attempt failed. Such a status says nothing about the card or its settings.
    var isPassingFault: Bool { [.memoryError, .isoMemoryFailure, .commandAborted, .isoConditions].contains(self) }
}

extension ResponseAPDU {
    /// Whether the card has taken the command.
    public var isSuccess: Bool {
        [.ok, .isoOK, .signatureOK, .additionalFrame].contains(status) || statusWord >> 8 == 0x61
    }

    /// The status in words, for any card and for the reader's own commands.
    public var meaning: String {
        switch statusWord {
        case StatusWord.additionalFrame.rawValue: "success so far; the card waits for another frame (90 AF)"
        case 0x6100...0x61FF: "success, and GET RESPONSE will fetch more data"
        case _ where isSuccess: "success"
        case 0x6282: "the file ended before that many bytes"
        case 0x6300: "the operation failed"
        case StatusWord.isoWrongData.rawValue: "the command's data is wrong"
        case 0x6C00...0x6CFF: "the expected length is wrong; send it again with Le \([returnCode].hex)"
        default: explanation.cause
        }
    }

    /// Any other status comes from the reader or from another kind of card.
    var isFromChip: Bool { (status != nil && status != .isoUnsupported) || statusWord >> 8 == 0x6C }

    fileprivate var explanation: (cause: String, cure: String) {
        let again = "lift the card, lay it flat on the reader and try again"
        let otherChip = "check that the card is an NTAG 424 DNA; `ntag424 info` shows what it says of itself"
        let settings = "`ntag424 info` shows the access rights of each file"
        return switch status {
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
    init(_ code: Code, _ message: String, hint: String, during instruction: Instruction, reply: ResponseAPDU? = nil) {
        self.init(code, message, hint: hint)
        self.instruction = instruction.name
        statusWord = reply?.statusWord
    }

    /// The card's answer, if it gave one of the chip's.
    package var status: StatusWord? { statusWord.flatMap(StatusWord.init) }

    /// Whether the card turned the command down, and would do so again.
    var isFirmRefusal: Bool { code == .commandRefused && status?.isPassingFault != true }

    static func refused(_ instruction: Instruction, _ reply: ResponseAPDU) -> NTAGError {
        guard reply.isFromChip else {
            return NTAGError(
                .cardLost,
                "the card did not answer \(instruction.name): the status \(reply.statusHex) is none of the chip's",
                hint: "lay the card flat on the reader and try again; if the reader always fails at this command, "
                    + "try a `frameSize` of 52", during: instruction, reply: reply)
        }
        return NTAGError(
            .commandRefused, "the card refused \(instruction.name): \(reply.explanation.cause) (\(reply.statusHex))",
            hint: reply.explanation.cure, during: instruction, reply: reply)
    }

    package static func badReply(to instruction: Instruction, _ flaw: String) -> NTAGError {
        NTAGError(
            .badReply, "the card's reply to \(instruction.name) \(flaw)",
            hint: "lay the card flat on the reader and try again; if this repeats, the card is faulty or a fake",
            during: instruction)
    }
}
