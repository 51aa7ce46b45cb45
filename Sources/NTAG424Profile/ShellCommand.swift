internal import NTAG424IO

/// Runs a line of `/bin/sh`, and collects what it prints. Its stdin is empty, since ours may hold the user's data.
enum ShellCommand {
    struct Result {
        var output: [UInt8] = []
        var errors: [UInt8] = []
        /// How it has failed, as the end of a sentence; nil if it exited with 0.
        var flaw: String?
    }

    /// A command that prints more than `outputLimit` bytes, or outlasts `patience`, is killed.
    static func run(_ line: String, outputLimit: Int, patience: Duration) throws -> Result {
        let process = try ShellProcess(line, piping: [.output, .errors])
        let pipes = process.pipes
        let deadline = ContinuousClock.now + patience
        var texts: [[UInt8]] = [[], []]
        var waiting = pipes.map { pollfd(fd: $0.number, events: Int16(POLLIN), revents: 0) }
        // The end of the process counts, and not that of its pipes, which an agent that it has started may keep open.
        while true {
            let ending = process.ending()
            let isOpen = waiting.contains { $0.fd >= 0 }
            retrying { poll(&waiting, 2, ending != nil ? 0 : isOpen ? 20 : 1) }
            for index in waiting.indices where waiting[index].revents != 0 {
                let bytes = try pipes[index].readAvailable(upTo: outputLimit + 1)
                texts[index] += bytes
                if bytes.isEmpty { waiting[index].fd = -1 }
            }
            var result = Result(output: texts[0], errors: texts[1])
            if texts.contains(where: { $0.count > outputLimit }) {
                result.flaw = "printed more than \(outputLimit) bytes"
            } else if let ending {
                result.flaw = ending.isSuccess ? nil : ending.description
                return result
            } else if ContinuousClock.now > deadline {
                result.flaw = "did not end within \(patience.components.seconds) seconds"
            }
            guard result.flaw != nil else { continue }
            process.stop()
            return result
        }
    }
}
