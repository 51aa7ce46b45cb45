/// Reports each exchange of another transport as two lines of text, without anything that is secret.
///
/// Authentication and ChangeKey are withheld even as ciphertext, because under the factory key they give away every
/// new key. File contents are withheld because they hold the MAC of a tap that could still be spent, or the
/// plaintext of `{enc}`.
public final class TracingTransport: TagTransport {
    private let base: any TagTransport
    private let report: (String) -> Void
    private let tracer: Tracer = Tracer()

    /// Passes every command on to `base`, and every line to `report`.
    public init(_ base: any TagTransport, report: @escaping (String) -> Void) {
        self.base = base
        self.report = report
    }

    /// Sends the command and reports it with its reply and the time taken.
    public func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        try await tracer.trace(command, through: base.transmit, report: report)
    }
}

/// Reports the APDUs of every card on a reader, as ``TracingTransport`` does for one.
public struct TracingField: TagField {
    private let base: any TagField
    private let report: @Sendable (String) -> Void
    private let tracer: Tracer = Tracer()

    /// Passes every call on to `base`, and every line to `report`.
    public init(_ base: any TagField, report: @escaping @Sendable (String) -> Void) {
        self.base = base
        self.report = report
    }

    /// The reader's own name.
    public var name: String { base.name }

    /// Sends the command and reports it with its reply and the time taken.
    public func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        try await tracer.trace(command, through: base.transmit, report: report)
    }

    /// Connects, and reports the radio ID.
    public func connect(to tag: FieldTag) async throws -> [UInt8]? {
        let radioID = try await base.connect(to: tag)
        report("* card \(radioID?.hex ?? "of unknown ID") on \(name)")
        return radioID
    }

    /// As the reader does.
    public func begin() async throws { try await base.begin() }
    /// As the reader does.
    public func poll() async throws -> [FieldTag] { try await base.poll() }
    /// As the reader does.
    public func disconnect() async { await base.disconnect() }
    /// As the reader does.
    public func holdsLastTag() async throws -> Bool { try await base.holdsLastTag() }
    /// As the reader does.
    public func end(failure: (any Error)?) async { await base.end(failure: failure) }
}

private final class Tracer: Sendable {
    /// The command that an additional frame continues.
    private let lastLeading: Locked<Instruction?> = Locked(nil)

    func trace(_ command: [UInt8], through transmit: ([UInt8]) async throws -> [UInt8], report: (String) -> Void)
        async throws -> [UInt8]
    {
        let instruction = CommandAPDU(bytes: command)?.instruction
        let leading = lastLeading.withLock { leading in
            if instruction != .additionalFrame { leading = instruction }
            return leading
        }
        let name = (leading?.name ?? "APDU") + (instruction == .additionalFrame ? " (continued)" : "")
        let isSecret = [nil, .authenticateEV2First, .authenticateEV2NonFirst, .changeKey].contains(leading)
        let namesKey = instruction != nil && instruction != .additionalFrame
        let header = isSecret ? (namesKey ? 6 : 5) : [.writeData: 12, .isoUpdateBinary: 5][leading]
        report("> \(name) \(Self.show(command, clear: header ?? command.count))")

        let start: ContinuousClock.Instant = .now
        let reply: [UInt8]
        do {
            reply = try await transmit(command)
        } catch {
            report("! \(error)")
            throw error
        }
        let tenths = Int((ContinuousClock.now - start) / .microseconds(100))
        let data = Array(reply.dropLast(2))
        let hidesReply = isSecret || leading == .readData || leading == .isoReadBinary
        let parts = [Self.show(data, clear: hidesReply ? 0 : data.count), reply.suffix(2).hex]
        report("< \(parts.filter { !$0.isEmpty }.joined(separator: " ")) (\(tenths / 10).\(tenths % 10) ms)")
        return reply
    }

    private static func show(_ bytes: [UInt8], clear: Int) -> String {
        bytes.count <= clear ? bytes.hex : "\(bytes.prefix(clear).hex)[\(bytes.count - clear) bytes withheld]"
    }
}
