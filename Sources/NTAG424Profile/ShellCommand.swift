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
        let (process, pipes) = try spawn(line)
        let deadline = ContinuousClock.now + patience
        var texts: [[UInt8]] = [[], []]
        // If the process cannot be waited for, this counts as a failure.
        var status: Int32 = 1 << 8
        var waiting = pipes.map { pollfd(fd: $0.number, events: Int16(POLLIN), revents: 0) }
        // The end of the process counts, and not that of its pipes, which an agent that it has started may keep open.
        while true {
            let hasEnded = retrying { waitpid(process, &status, WNOHANG) } != 0
            let isOpen = waiting.contains { $0.fd >= 0 }
            retrying { poll(&waiting, 2, hasEnded ? 0 : isOpen ? 20 : 1) }
            for index in waiting.indices where waiting[index].revents != 0 {
                let bytes = try pipes[index].readAvailable(upTo: outputLimit + 1)
                texts[index] += bytes
                if bytes.isEmpty { waiting[index].fd = -1 }
            }
            var result = Result(output: texts[0], errors: texts[1])
            if texts.contains(where: { $0.count > outputLimit }) {
                result.flaw = "printed more than \(outputLimit) bytes"
            } else if hasEnded {
                let signal = status & 0x7F
                result.flaw =
                    status == 0 ? nil : signal == 0 ? "exited with \(status >> 8)" : "died of signal \(signal)"
                return result
            } else if ContinuousClock.now > deadline {
                result.flaw = "did not end within \(patience.components.seconds) seconds"
            }
            guard result.flaw != nil else { continue }
            if !hasEnded {
                kill(process, SIGKILL)
                retrying { waitpid(process, &status, 0) }
            }
            return result
        }
    }

    /// Gives the read ends of the process's stdout and stderr.
    private static func spawn(_ line: String) throws -> (pid_t, [Descriptor]) {
        #if os(macOS)
        var actions: posix_spawn_file_actions_t?
        var attributes: posix_spawnattr_t?
        #else
        var actions = posix_spawn_file_actions_t()
        var attributes = posix_spawnattr_t()
        #endif
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        defer {
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
        }
        var pipes: [(read: Descriptor, write: Descriptor)] = []
        for target in [STDOUT_FILENO, STDERR_FILENO] {
            var ends: [Int32] = [0, 0]
            guard pipe(&ends) == 0 else { throw FormatFlaw(systemCause()) }
            for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
            pipes.append((Descriptor(ends[0], named: "a pipe"), Descriptor(ends[1], named: "a pipe")))
            posix_spawn_file_actions_adddup2(&actions, ends[1], target)
        }
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
        // This process ignores or blocks signals, which the command would inherit.
        var signals = sigset_t()
        sigemptyset(&signals)
        posix_spawnattr_setsigmask(&attributes, &signals)
        sigfillset(&signals)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

        let words = ["sh", "-c", line].map { (word: String) in strdup(word) }
        defer { for word in words { free(word) } }
        var process: pid_t = 0
        let failure = posix_spawn(&process, "/bin/sh", &actions, &attributes, words + [nil], environ)
        guard failure == 0 else { throw FormatFlaw(systemCause(failure)) }
        return (process, pipes.map(\.read))
    }
}
