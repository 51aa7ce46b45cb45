@_exported public import NTAG424

/// An NTAG 424 DNA in software, as strict as the data sheet. Use it as the transport of a `DNATag`.
///
/// It has no NXP signature, so it is never `genuine`.
public final class SoftwareTag: TagTransport {
    /// The two variants of the chip.
    public enum Chip: Sendable {
        /// NT4H2421Gx.
        case standard
        /// NT4H2421Tx, with a wire loop whose opening it remembers.
        case tagTamper
    }

    /// What the tag waits for after it has answered 91AF.
    enum Continuation {
        case versionFrames([[UInt8]])
        case authentication(slot: KeySlot, rndB: Block, hostCapabilities: [UInt8], previous: SecureChannel?)
    }

    /// The state that is lost when the tag leaves the field.
    struct Volatile {
        var isApplicationSelected: Bool = false
        var selectedFile: TagFile?
        var channel: SecureChannel?
        var continuation: Continuation?
        /// Reads of one kind that follow one another see the same tap (data sheet 9.3.1).
        var tap: (instruction: Instruction, file: [UInt8])?
        var delaysServed: Int = 0
    }

    var memory: TagMemory
    var volatile: Volatile = Volatile()
    /// Where RndB, TI and padding come from.
    var random: (Int) -> [UInt8] = SystemCrypto.randomBytes
    /// A recorded card keeps its read counter under new settings while mirroring stays on. The data sheet does not
    /// promise that, so tests also try a chip that restarts it.
    var restartsCounterOnRewrite: Bool = false
    /// Why the tag refused the last command, in more detail than its status gives; nil if it took the command.
    public private(set) var refusalCause: String?
    /// What a reader sees on the air: the UID, or under Random ID four bytes that change at each ``reset()``.
    public private(set) var radioID: [UInt8] = []

    /// A tag in the factory state, with a random UID unless one is given.
    public convenience init(uid: UID? = nil, chip: Chip = .standard) {
        self.init(
            memory: TagMemory(
                uid: uid ?? UID(number: UInt64(bigEndianBytes: [0x04] + SystemCrypto.randomBytes(6))), chip: chip))
    }

    init(memory: TagMemory) {
        self.memory = memory
        reset()
    }

    /// The tag's UID.
    public var uid: UID { memory.uid }

    /// Whether it is the TagTamper chip, which has a loop.
    public var hasTagTamper: Bool { memory.tamper != nil }

    /// Whether a TagTamper's loop is broken; the tag notices at its next ``reset()``. Always false on the standard chip.
    public var isLoopOpen: Bool {
        get { memory.tamper?.isLoopOpen == true }
        set { memory.tamper?.isLoopOpen = newValue }
    }

    /// Takes the tag out of the field and back: selection and authentication are lost.
    public func reset() {
        volatile = Volatile()
        memory.tamper?.measure()
        radioID = memory.hasRandomID ? [0x08] + SystemCrypto.randomBytes(3) : memory.uid.bytes
    }

    /// Lays the tag on a reader, and gives the host's side of it.
    public func connect() -> DNATag {
        reset()
        return DNATag(transport: self, radioID: radioID)
    }

    /// Puts the tag in the middle of a recorded exchange.
    func stage(selecting file: TagFile?, channel: SecureChannel?) {
        volatile = Volatile(isApplicationSelected: true, selectedFile: file, channel: channel)
    }

    var channel: SecureChannel? { volatile.channel }

    /// Answers one APDU. Any error ends the authentication (data sheet 9.1.9).
    public func transmit(_ command: [UInt8]) -> [UInt8] {
        refusalCause = nil
        do {
            return try execute(command).bytes
        } catch {
            refusalCause = error.cause
            volatile.channel = nil
            volatile.tap = nil
            return ResponseAPDU(status: error.status).bytes
        }
    }

    private func execute(_ bytes: [UInt8]) throws(Refusal) -> ResponseAPDU {
        let continuation = volatile.continuation
        volatile.continuation = nil
        let (command, instruction) = try Self.parse(bytes, continues: continuation != nil)
        if volatile.tap?.instruction != instruction { volatile.tap = nil }

        switch instruction {
        case .isoSelectFile: return try select(command)
        case .isoReadBinary: return try readBinary(command)
        case .isoUpdateBinary: return try updateBinary(command)
        case .authenticateEV2First, .authenticateEV2NonFirst: return try beginAuthentication(command)
        case .additionalFrame: return try proceed(continuation, command)
        case .changeFileSettings: return try changeFileSettings(command)
        case .changeKey: return try changeKey(command)
        case .getCardUID: return try getCardUID(command)
        case .getFileCounters: return try getFileCounters(command)
        case .getFileSettings: return try getFileSettings(command)
        case .getKeyVersion: return try getKeyVersion(command)
        case .getTTStatus: return try getTTStatus(command)
        case .getVersion: return try getVersion(command)
        case .readData: return try readData(command)
        case .readSignature: return try readSignature(command)
        case .setConfiguration: return try setConfiguration(command)
        case .writeData: return try writeData(command)
        }
    }

    /// - Parameter continues: Whether the tag has answered 91AF, and so takes only an additional frame.
    private static func parse(_ bytes: [UInt8], continues: Bool) throws(Refusal) -> (CommandAPDU, Instruction) {
        let isNative = bytes.first == Instruction.nativeClass
        guard let command = CommandAPDU(bytes: bytes) else {
            let status: StatusWord = isNative ? .lengthError : .isoWrongLength
            guard bytes.count > 4 else {
                throw .length(of: "the APDU", bytes.count, expected: "4 or more", status: status)
            }
            throw Refusal(
                status, "Lc is \(bytes[4]), and \(bytes.count - 5) bytes follow it; only the data and one Le may follow"
            )
        }
        guard isNative || command.classByte == Instruction.isoClass else {
            throw Refusal(
                .isoUnknownClass, "the class is \([command.classByte].hex), and the chip knows only 00 and 90")
        }
        if continues && command.instruction != .additionalFrame {
            throw Refusal(
                isNative ? .commandAborted : .isoConditions,
                "the last reply ended in 91AF, so 90 AF had to come next; both commands are dropped")
        }
        guard let instruction = command.instruction else {
            throw Refusal(
                isNative ? .illegalCommand : .isoUnknownInstruction,
                "the chip has no instruction \([command.code].hex) in class \([command.classByte].hex)")
        }
        guard isNative else { return (command, instruction) }
        guard command.p1 == 0, command.p2 == 0 else {
            throw Refusal(.isoWrongParameters, "P1 and P2 must be 00 in class 90")
        }
        guard command.le == 0 else { throw Refusal(.lengthError, "a command of class 90 must end in an Le of 00") }
        return (command, instruction)
    }

    private func proceed(_ continuation: Continuation?, _ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        switch continuation {
        case nil:
            throw Refusal(.illegalCommand, "no command is waiting for another frame")
        case .versionFrames(let frames):
            guard command.data.isEmpty else { throw .length(of: "its data", command.data.count, expected: "none") }
            return nextFrame(of: frames)
        case .authentication(let slot, let rndB, let capabilities, let previous):
            return try finishAuthentication(command.data, slot, rndB: rndB, hostCapabilities: capabilities, previous)
        }
    }

    func nextFrame(of frames: [[UInt8]]) -> ResponseAPDU {
        if frames.count > 1 { volatile.continuation = .versionFrames(Array(frames.dropFirst())) }
        return ResponseAPDU(frames.first ?? [], status: frames.count > 1 ? .additionalFrame : .ok)
    }
}
