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
    /// The data sheet leaves open whether new settings restart the read counter while mirroring stays on. By default
    /// they do, which is the harder case for replay protection.
    var restartsCounterOnRewrite: Bool = true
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
        do {
            return try execute(command).bytes
        } catch {
            volatile.channel = nil
            volatile.tap = nil
            return ResponseAPDU(status: error).bytes
        }
    }

    private func execute(_ bytes: [UInt8]) throws(StatusWord) -> ResponseAPDU {
        let continuation = volatile.continuation
        volatile.continuation = nil
        let isNative = bytes.first == Instruction.nativeClass
        guard let command = CommandAPDU(bytes: bytes) else {
            throw isNative ? .lengthError : .isoWrongLength
        }
        guard isNative || command.classByte == Instruction.isoClass else { throw .isoUnknownClass }
        if continuation != nil && command.instruction != .additionalFrame {
            throw isNative ? .commandAborted : .isoConditions
        }
        guard let instruction = command.instruction else {
            throw isNative ? .illegalCommand : .isoUnknownInstruction
        }
        if isNative {
            guard command.p1 == 0, command.p2 == 0 else { throw .isoWrongParameters }
            guard command.le == 0 else { throw .lengthError }
        }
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

    private func proceed(_ continuation: Continuation?, _ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        switch continuation {
        case nil:
            throw .illegalCommand
        case .versionFrames(let frames):
            guard command.data.isEmpty else { throw .lengthError }
            return nextFrame(of: frames)
        case .authentication(let slot, let rndB, let capabilities, let previous):
            return try finishAuthentication(command.data, slot, rndB: rndB, hostCapabilities: capabilities, previous)
        }
    }

    func nextFrame(of frames: [[UInt8]]) -> ResponseAPDU {
        if frames.count > 1 { volatile.continuation = .versionFrames(Array(frames.dropFirst())) }
        return ResponseAPDU(frames.first ?? [], status: frames.count > 1 ? .additionalFrame : .ok)
    }

    /// Checks and strips a command's protection, and counts it. Gives header and data.
    func unwrap(
        _ command: CommandAPDU, headerSize: Int, mode: CommunicationMode, hasData: Bool = false
    ) throws(StatusWord) -> (header: [UInt8], data: [UInt8]) {
        var body = command.data
        if var channel = volatile.channel {
            guard channel.counter != .max else { throw .integrityError }
            do {
                body = try channel.open(.command, code: command.code, headerSize: headerSize, body, mode: mode)
            } catch {
                throw error == .missingMAC ? .lengthError : .integrityError
            }
            channel.counter += 1
            volatile.channel = channel
        }
        guard hasData ? body.count > headerSize : body.count == headerSize else { throw .lengthError }
        return (Array(body.prefix(headerSize)), Array(body.dropFirst(headerSize)))
    }

    func wrap(_ data: [UInt8] = [], mode: CommunicationMode, status: StatusWord = .ok) -> ResponseAPDU {
        let code = UInt8(truncatingIfNeeded: status.rawValue)
        return ResponseAPDU(volatile.channel?.seal(.reply, code: code, data: data, mode: mode) ?? data, status: status)
    }

    func requireApplication() throws(StatusWord) {
        guard volatile.isApplicationSelected else { throw .permissionDenied }
    }

    /// The mode in which the present authentication may use a right.
    func grant(_ conditions: [AccessCondition], protected: CommunicationMode) throws(StatusWord) -> CommunicationMode {
        if let mode = conditions.mode(in: volatile.channel?.slot, protected: protected) {
            return mode
        }
        throw conditions.allSatisfy { $0 == .never } ? .permissionDenied : .authenticationError
    }
}
