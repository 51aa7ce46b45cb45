/// One NTAG 424 DNA behind a transport.
///
/// Call ``selectApplication()`` first. While a ``Session`` is open, the commands here are protected by it.
/// The class is not `Sendable`, so two tasks cannot race on the command counter.
public final class DNATag {
    package enum State {
        case unauthenticated
        case authenticated(SecureChannel)
        /// A command is in flight. The channel comes back only once its reply has been checked.
        case exchanging
    }

    /// The ID that the reader saw on the air: the UID, or four changing bytes under Random ID.
    public let radioID: [UInt8]?
    /// AES or LRP, once an authentication has shown which.
    public package(set) var cipherMode: CipherMode?
    /// How long to keep asking a tag that delays authentication (status 91AD).
    public var authenticationDelayLimit: Duration = .seconds(10)
    /// For a reader that fails on long APDUs: the most bytes in a command, or in the reply to a read of a file.
    /// ChangeKey takes 47 and cannot be split, so less than that counts as 47.
    public var frameSize: Int?

    /// The reader on which it lies, if a `ReaderSession` has found it.
    package var readerName: String?
    package var state: State = .unauthenticated
    /// Counts authentications, so that a session can tell that a newer one has replaced it.
    var epoch: Int = 0
    /// Set from the start of an authentication until the next select. After a bad reply the card may still be in a
    /// session that we have dropped.
    var mayHoldSession: Bool = false
    package var makeChallenge: () -> Block = { Block(SystemCrypto.randomBytes(Block.size)) }
    /// The LenCap of a recorded host, for replaying its authentications.
    package var offeredCapabilityCount: Int?
    private let transport: any TagTransport

    /// - Parameter radioID: Saves three commands when programming. Leave it out if the reader does not tell it.
    public init(transport: any TagTransport, radioID: [UInt8]? = nil) {
        self.transport = transport
        self.radioID = radioID
    }

    package var channel: SecureChannel? {
        if case .authenticated(let channel) = state { channel } else { nil }
    }

    /// Nil under Random ID, or if the reader does not tell it.
    public var radioUID: UID? { radioID.flatMap { UID(bytes: $0) } }

    /// Where the read counter ends.
    public static let lastCounter: UInt32 = 0xFF_FFFF
    /// The least `frameSize`.
    public static let smallestFrameSize: Int = 47

    /// The longest command to send.
    var commandRoom: Int { min(CommandAPDU.frameCapacity, frameLimit) }

    /// The most data to ask for in one reply.
    var replyRoom: Int { min(256, frameLimit - 2) }

    /// A reader without a `frameSize` sets no limit of its own.
    private var frameLimit: Int { frameSize.map { max(Self.smallestFrameSize, $0) } ?? .max }

    /// Runs one command, and keeps any other from using the channel meanwhile. Any failure ends the session, as it does
    /// on the tag.
    func exclusively<Result>(
        _ instruction: Instruction, _ body: (inout SecureChannel?) async throws(NTAGError) -> Result
    ) async throws(NTAGError) -> Result {
        if case .exchanging = state {
            throw NTAGError(
                .sessionClosed, "\(instruction.name) was called while another command was in flight",
                hint: "await each command before starting the next", during: instruction)
        }
        var taken = channel
        var next: State = .unauthenticated
        state = .exchanging
        defer { state = next }
        let result = try await body(&taken)
        if let taken { next = .authenticated(taken) }
        return result
    }

    /// One APDU and its reply, as they are.
    func transmit(_ command: CommandAPDU, for instruction: Instruction) async throws(NTAGError) -> ResponseAPDU {
        let cure = "lay the card on the reader, keep it there and run the command again"
        let reply: [UInt8]
        do {
            reply = try await transport.transmit(command.bytes)
        } catch {
            var failure = NTAGError(wrapping: error, as: .cardLost, hint: cure)
            failure.instruction = instruction.name
            throw failure
        }
        guard let response = ResponseAPDU(bytes: reply) else {
            throw NTAGError(.cardLost, "the card left during \(instruction.name)", hint: cure, during: instruction)
        }
        return response
    }

    /// Sends a plain command and returns the reply, even if its status is an error. It ends the session.
    func probe(_ command: CommandAPDU) async throws(NTAGError) -> ResponseAPDU {
        let instruction = command.instruction ?? .additionalFrame
        return try await exclusively(instruction) { (channel) async throws(NTAGError) in
            channel = nil
            return try await transmit(command, for: instruction)
        }
    }

    /// An ISO command. These know no secure messaging, so they end the session.

    func send(iso command: CommandAPDU) async throws(NTAGError) -> [UInt8] {
        let response = try await probe(command)
        guard response.status == .isoOK else { throw .refused(command.instruction ?? .additionalFrame, response) }
        return response.data
    }

    /// A native command, in `mode` if there is a session and in plain if not.
    ///
    /// - Parameters:
    ///   - endsSession: The tag drops its session keys before it replies, so the reply may lack a MAC.
    ///   - mayLackMAC: A bare status is taken, and ends the session. It proves nothing, so the caller has to check.
    func send<Result>(
        _ instruction: Instruction, header: [UInt8] = [], data: [UInt8] = [], mode: CommunicationMode,
        endsSession: Bool = false, mayLackMAC: Bool = false, parse: ([UInt8]) -> Result?
    ) async throws(NTAGError) -> Result {
        try await exclusively(instruction) { (channel) async throws(NTAGError) in
            guard channel?.counter != .max else {
                throw NTAGError(
                    .sessionClosed, "the session has used all of its 65535 commands", hint: "authenticate again",
                    during: instruction)
            }
            let payload =
                channel?.seal(.command, code: instruction.rawValue, header: header, data: data, mode: mode)
                ?? header + data
            channel?.counter += 1
            let response = try await transmitChained(instruction, payload)
            if (endsSession || mayLackMAC) && response.data.isEmpty { channel = nil }
            let plaintext: [UInt8]
            do throws(SecureChannel.Flaw) {
                plaintext =
                    try channel?.open(.reply, code: response.returnCode, response.data, mode: mode)
                    ?? response.data
            } catch {
                throw .badReply(to: instruction, error.rawValue)
            }
            if endsSession { channel = nil }
            guard let result = parse(plaintext) else {
                throw .badReply(to: instruction, "is not as the data sheet describes (\(plaintext.count) bytes)")
            }
            return result
        }
    }

    /// A native command whose reply holds no data.
    package func send(
        _ instruction: Instruction, header: [UInt8], data: [UInt8], mode: CommunicationMode, endsSession: Bool = false
    ) async throws(NTAGError) {
        try await send(instruction, header: header, data: data, mode: mode, endsSession: endsSession) {
            $0.isEmpty ? () : nil
        }
    }

    /// Only GetVersion replies in several frames, and in exactly three.
    private func transmitChained(_ instruction: Instruction, _ payload: [UInt8]) async throws(NTAGError) -> ResponseAPDU
    {
        var response = try await transmit(CommandAPDU(instruction, data: payload), for: instruction)
        for _ in 0..<(instruction == .getVersion ? 2 : 0) where response.status == .additionalFrame {
            let earlier = response.data
            response = try await transmit(CommandAPDU(.additionalFrame), for: instruction)
            response.data = earlier + response.data
        }
        guard response.status == .ok || (instruction == .readSignature && response.status == .signatureOK) else {
            throw .refused(instruction, response)
        }
        return response
    }
}
