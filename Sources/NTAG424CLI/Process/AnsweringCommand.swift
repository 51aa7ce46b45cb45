import NTAG424IO
import NTAG424Profile

/// The command of `vectors --against`, which answers each line of JSON with one.
///
/// No error repeats the command or its output, since either may hold a key.
final class AnsweringCommand {
    private static let lineLimit: Int = 1 << 20
    /// How long it may take to exit once one of its pipes is closed, as to write a coverage report.
    private static let grace: Duration = .seconds(2)

    /// Why it has stopped answering. It is asked nothing after that, since its lines may be out of step.
    private(set) var breakdown: NTAGError?
    private let process: ShellProcess
    private let patience: Duration
    private var unsent: ArraySlice<UInt8> = []
    private var received: ArraySlice<UInt8> = []

    /// - Parameter patience: How long each answer may take.
    init(_ line: String, patience: Duration) throws(NTAGError) {
        // Ctrl-C does not reach another process group, so this process has to outlive the signal and end the command.
        Interruption.catchOnce()
        do {
            process = try ShellProcess(line, piping: [.input, .output], leadsGroup: true)
        } catch {
            throw NTAGError(.noAnswer, "the command cannot be run: \(error)", hint: "check that /bin/sh works")
        }
        self.patience = patience
        // A write must not wait past the deadline for a command that does not read.
        _ = fcntl(process.pipes[0].number, F_SETFL, O_NONBLOCK)
    }

    /// Nil once there is a `breakdown`.
    func answer(_ question: JSON) -> JSON? {
        guard breakdown == nil else { return nil }
        unsent += (question.text + "\n").utf8
        do throws(NTAGError) {
            let line = try nextLine()
            guard let answer = try? JSON(parsing: line), case .object = answer else {
                throw Self.failure(
                    "printed a line that is no JSON object",
                    hint: "print each answer as one line of JSON on stdout, and everything else on stderr")
            }
            return answer
        } catch {
            breakdown = error
            breakdown?.message += " when it was asked case \((try? question.string("id")) ?? "")"
            return nil
        }
    }

    /// Ends its input, gives it a moment to exit, and kills whatever is left of it.
    func close() {
        process.pipes.removeFirst()
        if breakdown == nil { _ = awaitEnding() }
        process.stop()
    }

    private func nextLine() throws(NTAGError) -> [UInt8] {
        let deadline = ContinuousClock.now + patience
        var hasEnded = false
        while true {
            guard !Interruption.hasHappened else { throw Self.failure("was interrupted", hint: "run it again") }
            send()
            if let end = received.prefix(Self.lineLimit + 1).firstIndex(of: 0x0A) {
                defer { received = received[(end + 1)...] }
                return Array(received[..<end])
            }
            guard received.count <= Self.lineLimit else {
                throw Self.failure(
                    "printed a line of more than \(Self.lineLimit >> 20) MiB",
                    hint: "answer with only the expected fields, and end each answer with a line feed")
            }
            guard !hasEnded else {
                throw Self.failure(
                    awaitEnding()?.description ?? "closed its stdout",
                    hint: "run it by hand. It must go on until its stdin ends, and answer {\"valid\":false} "
                        + "where a bad URL makes it throw")
            }
            guard ContinuousClock.now < deadline else {
                throw Self.failure(
                    "gave no answer within \(patience / .seconds(1)) seconds",
                    hint: "it must read one line, print one, and flush stdout before it reads on; "
                        + "if it is only slow, raise --timeout")
            }
            hasEnded = try !receive()
        }
    }

    /// Writes what the pipe has room for. A command that has closed its stdin is judged by its output alone.
    private func send() {
        let written = unsent.withUnsafeBytes { write(process.pipes[0].number, $0.baseAddress, $0.count) }
        unsent = unsent.dropFirst(max(0, written))
    }

    /// Waits a moment for output, or for room to send more. False at the end of the output.
    private func receive() throws(NTAGError) -> Bool {
        var waiting = [
            pollfd(fd: unsent.isEmpty ? -1 : process.pipes[0].number, events: Int16(POLLOUT), revents: 0),
            pollfd(fd: process.pipes[1].number, events: Int16(POLLIN), revents: 0),
        ]
        poll(&waiting, 2, 50)
        if waiting[0].revents & Int16(POLLERR | POLLHUP) != 0 { unsent = [] }
        guard waiting[1].revents != 0 else { return true }
        let bytes = try process.pipes[1].readAvailable(upTo: 64 << 10)
        received = ArraySlice(Array(received) + bytes)
        return !bytes.isEmpty
    }

    /// Nil if it still runs after the grace period.
    private func awaitEnding() -> ShellProcess.Ending? {
        let deadline = ContinuousClock.now + Self.grace
        while process.ending() == nil, ContinuousClock.now < deadline { usleep(2000) }
        return process.ending()
    }

    private static func failure(_ cause: String, hint: String) -> NTAGError {
        NTAGError(.noAnswer, "the command \(cause)", hint: hint)
    }
}
