import NTAG424IO
import Synchronization

/// Ctrl-C and SIGTERM.
enum Interruption {
    /// When the first signal came, in milliseconds; 0 before that.
    private static let moment: Atomic<Int> = Atomic(0)

    static var hasHappened: Bool { moment.load(ordering: .relaxed) != 0 }

    /// Catches the first signal, and runs `action` when it comes. Cancel the task when it no longer matters.
    static func watch(_ action: @escaping @Sendable () async -> Void) -> Task<Void, Never> {
        catchOnce()
        return Task {
            while !hasHappened {
                guard (try? await Task.sleep(for: .milliseconds(25))) != nil else { return }
            }
            await action()
        }
    }

    /// The first signal is only noted, so that work in progress can be finished. A second ends the process, unless it
    /// comes at once: `timeout` signals both its child and the child's group.
    static func catchOnce() {
        // A handler must not be the first to use a lazy global.
        _ = hasHappened
        for number in [SIGINT, SIGTERM] {
            signal(number) { number in
                var time = timespec()
                clock_gettime(CLOCK_MONOTONIC, &time)
                let now = 1 + time.tv_sec * 1000 + time.tv_nsec / 1_000_000
                let (isFirst, first) = Interruption.moment.compareExchange(
                    expected: 0, desired: now, ordering: .relaxed)
                guard !isFirst, now - first > 250 else { return }
                signal(number, SIG_DFL)
                raise(number)
            }
        }
    }
}
