/// Reports each exchange of another transport as two lines of text, without anything that is secret.
///
/// Authentication and ChangeKey are withheld even as ciphertext, because under the factory key they give away every
/// new key. File contents are withheld because they hold the MAC of a tap that could still be spent.
public final class TracingTransport: TagTransport {
    private let base: any TagTransport
    private let report: (String) -> Void
    /// The command that an additional frame continues.
    private var leading: Instruction?

    /// Passes every command on to `base`, and every line to `report`.
    public init(_ base: any TagTransport, report: @escaping (String) -> Void) {
        self.base = base
        self.report = report
    }

    /// Sends the command and reports it with its reply and the time taken.
    public func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        let instruction: Instruction? = CommandAPDU(bytes: command)?.instruction
        if instruction != .additionalFrame { leading = instruction }
        let name: String = (leading?.name ?? "APDU") + (instruction == .additionalFrame ? " (continued)" : "")
        let isSecret: Bool = [nil, .authenticateFirst, .authenticateNonFirst, .changeKey].contains(leading)
        let namesKey: Bool = instruction != nil && instruction != .additionalFrame
        report("> \(name) \(Self.show(command, clear: isSecret ? (namesKey ? 6 : 5) : command.count))")

        let start: ContinuousClock.Instant = .now
        let reply: [UInt8] = try await base.transmit(command)
        let tenths: Int = Int((ContinuousClock.now - start) / .microseconds(100))
        let data: [UInt8] = Array(reply.dropLast(2))
        let hidesReply: Bool = isSecret || leading == .readData || leading == .isoReadBinary
        let parts: [String] = [Self.show(data, clear: hidesReply ? 0 : data.count), reply.suffix(2).hex]
        report("< \(parts.filter { !$0.isEmpty }.joined(separator: " ")) (\(tenths / 10).\(tenths % 10) ms)")
        return reply
    }

    private static func show(_ bytes: [UInt8], clear: Int) -> String {
        bytes.count <= clear ? bytes.hex : "\(bytes.prefix(clear).hex)[\(bytes.count - clear) bytes withheld]"
    }
}
