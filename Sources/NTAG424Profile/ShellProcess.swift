package import NTAG424IO

/// A running line of `/bin/sh`, with pipes to some of its standard streams.
package final class ShellProcess {
    package enum Stream: Int32 {
        case input
        case output
        case errors
    }

    /// How a process has ended. Its description is the end of a sentence.
    package struct Ending: CustomStringConvertible {
        /// As `waitpid` gives it.
        fileprivate let status: Int32

        package var isSuccess: Bool { status == 0 }

        package var description: String {
            status & 0x7F == 0 ? "exited with \(status >> 8)" : "died of signal \(status & 0x7F)"
        }
    }

    /// Our ends of the pipes, in the order in which their streams were named. Removing one closes it.
    package var pipes: [Descriptor]
    private let id: pid_t
    private let leadsGroup: Bool
    private var knownEnding: Ending?

    /// Without a pipe, its stdin is empty, since ours may hold the user's data, and its other streams are ours.
    ///
    /// - Parameters:
    ///   - line: What the shell runs.
    ///   - streams: Those that get a pipe.
    ///   - leadsGroup: Gives it a process group of its own, so that `stop` also ends all that it has started. It
    ///     then cannot read from the terminal.
    package init(_ line: String, piping streams: [Stream], leadsGroup: Bool = false) throws(FormatFlaw) {
        #if canImport(Glibc)
        var actions = posix_spawn_file_actions_t()
        var attributes = posix_spawnattr_t()
        #else
        // Both types are pointers on all of Apple's platforms.
        var actions: posix_spawn_file_actions_t?
        var attributes: posix_spawnattr_t?
        #endif
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        defer {
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
        }
        var pairs: [(ours: Descriptor, theirs: Descriptor)] = []
        for stream in streams {
            var ends: [Int32] = [0, 0]
            guard pipe(&ends) == 0 else { throw FormatFlaw(systemCause()) }
            for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
            if stream == .input { ends.reverse() }
            pairs.append((Descriptor(ends[0], named: "a pipe"), Descriptor(ends[1], named: "a pipe")))
            posix_spawn_file_actions_adddup2(&actions, ends[1], stream.rawValue)
        }
        if !streams.contains(.input) {
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
        }
        // This process ignores or blocks signals, which the command would inherit.
        var signals = sigset_t()
        sigemptyset(&signals)
        posix_spawnattr_setsigmask(&attributes, &signals)
        sigfillset(&signals)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        let grouping = leadsGroup ? POSIX_SPAWN_SETPGROUP : 0
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | grouping))

        let words = ["sh", "-c", line].map { (word: String) in strdup(word) }
        defer { for word in words { free(word) } }
        var process: pid_t = 0
        let failure = posix_spawn(&process, "/bin/sh", &actions, &attributes, words + [nil], environ)
        guard failure == 0 else { throw FormatFlaw(systemCause(failure)) }
        id = process
        pipes = pairs.map(\.ours)
        self.leadsGroup = leadsGroup
    }

    /// Nil while the shell runs.
    package func ending() -> Ending? { reap(WNOHANG) }

    /// Kills the shell unless it has ended, and with it the rest of a group that it leads.
    package func stop() {
        if leadsGroup {
            kill(-id, SIGKILL)
        } else if knownEnding == nil {
            kill(id, SIGKILL)
        }
        _ = reap(0)
    }

    private func reap(_ options: Int32) -> Ending? {
        // A process that cannot be waited for counts as one that has failed.
        var status: Int32 = 1 << 8
        if knownEnding == nil, retrying({ waitpid(id, &status, options) }) != 0 { knownEnding = Ending(status: status) }
        return knownEnding
    }
}
