/// A stored tag under someone else's programmer. It tells why it refuses a command, and can leave at a chosen one.
package final class WatchedTag: TagTransport {
    /// Where the card leaves the reader.
    package struct Departure {
        /// The first APDU that gets no reply, counted from 1.
        let apdu: Int
        /// Whether that APDU still takes effect.
        let takesEffect: Bool

        package init(atAPDU apdu: Int, takesEffect: Bool) {
            self.apdu = apdu
            self.takesEffect = takesEffect
        }
    }

    private let stored: StoredTag
    private let departure: Departure?
    private let report: (String) -> Void
    private var count: Int = 0

    /// - Parameter report: Gets a line for each refusal.
    package init(_ stored: StoredTag, leaving departure: Departure?, report: @escaping (String) -> Void) {
        self.stored = stored
        self.departure = departure
        self.report = report
    }

    /// Answers one APDU. Throws `cardLost` once the card has left.
    package func transmit(_ command: [UInt8]) throws(NTAGError) -> [UInt8] {
        count += 1
        let instruction = command.count < 2 ? nil : Instruction(classByte: command[0], code: command[1])
        let name = "APDU \(count)\(instruction.map { " (\($0.name))" } ?? "")"
        guard let departure, count >= departure.apdu else { return try answer(command, named: name) }
        let arrives = departure.takesEffect && count == departure.apdu
        if arrives { _ = try answer(command, named: name) }
        throw NTAGError(
            .cardLost,
            arrives ? "the card got \(name), and left before its reply" : "the card left before it got \(name)",
            hint: "it is saved as it was then; emulate the same file to lay it again")
    }

    private func answer(_ command: [UInt8], named name: String) throws(NTAGError) -> [UInt8] {
        let reply = try stored.transmit(command)
        if let cause = stored.tag.refusalCause { report("\(name) is refused with \(reply.hex): \(cause)") }
        return reply
    }
}
