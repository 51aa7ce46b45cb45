import NTAG424IO
import Synchronization

/// Ctrl-C and SIGTERM.
enum Interruption {
    private static let flag: Atomic<Bool> = Atomic(false)

    static var hasHappened: Bool { flag.load(ordering: .relaxed) }

    /// The first signal only sets the flag, so that work in progress can be finished. A second ends the process.
    static func catchOnce() {
        for number: Int32 in [SIGINT, SIGTERM] {
            signal(number) { number in
                Interruption.flag.store(true, ordering: .relaxed)
                signal(number, SIG_DFL)
            }
        }
    }
}
