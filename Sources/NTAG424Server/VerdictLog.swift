internal import Dispatch
internal import NTAG424IO
internal import NTAG424Jobs

/// Writes a line of JSON for each verdict, on a thread of its own, so that a slow reader holds no tap up.
///
/// A line has neither the URL nor file data.
final class VerdictLog: Sendable {
    private struct Backlog {
        var entries: [(verdict: Verdict, route: String, time: Int64)] = []
        var droppedCount: Int = 0
    }

    private static let backlogLimit: Int = 100_000
    private static let linesAtOnce: Int = 1000

    private let write: @Sendable ([UInt8]) throws -> Void
    private let report: @Sendable (NTAGError) -> Void
    private let backlog: Locked<Backlog> = Locked(Backlog())
    private let writer: DispatchQueue = DispatchQueue(label: "ntag424.log")

    /// - Parameters:
    ///   - write: May block.
    ///   - report: Hears of the first line that is dropped.
    init(write: @escaping @Sendable ([UInt8]) throws -> Void, report: @escaping @Sendable (NTAGError) -> Void) {
        self.write = write
        self.report = report
    }

    var droppedCount: Int { backlog.withLock { $0.droppedCount } }

    func add(_ verdicts: [Verdict], route: String) {
        let time = Timestamp.now
        let (wasEmpty, room) = backlog.withLock { backlog in
            let before = (backlog.entries.isEmpty, Self.backlogLimit - backlog.entries.count)
            backlog.entries += verdicts.prefix(before.1).map { ($0, route, time) }
            return before
        }
        if verdicts.count > room { drop(verdicts.count - room, cause: "it has fallen too far behind") }
        if wasEmpty { writer.async { self.drain() } }
    }

    /// Waits for what has been added to be written, but not for a reader that hangs.
    func flush() {
        let done = DispatchSemaphore(value: 0)
        writer.async { done.signal() }
        _ = done.wait(timeout: .now() + .seconds(5))
    }

    private func drain() {
        let entries = backlog.withLock { backlog in
            defer { backlog.entries = [] }
            return backlog.entries
        }
        var stamp: (time: Int64, text: String) = (-1, "")
        for start in stride(from: 0, to: entries.count, by: Self.linesAtOnce) {
            let lines = entries[start...].prefix(Self.linesAtOnce).map { verdict, route, time in
                if time != stamp.time { stamp = (time, Timestamp.text(time)) }
                return JSON([
                    "time": stamp.text, "route": route, "status": verdict.status.rawValue, "uid": verdict.uid,
                    "counter": verdict.counter, "keyset": verdict.keyset, "label": verdict.label,
                    "tamper": verdict.tap?.tamper, "reason": verdict.reason,
                ]).text + "\n"
            }
            do { try write(Array(lines.joined().utf8)) } catch { drop(lines.count, cause: "\(error)") }
        }
    }

    private func drop(_ count: Int, cause: String) {
        let isFirst = backlog.withLock { backlog in
            defer { backlog.droppedCount += count }
            return backlog.droppedCount == 0
        }
        guard isFirst else { return }
        report(
            NTAGError(
                .outputFailed, "the log lacks verdicts: \(cause)",
                hint: "taps are still verified; check what reads the log, and ntag424_log_dropped_total"))
    }
}
