internal import NTAG424
internal import NTAG424IO

/// Counts, times and logs the verdicts that a server gives.
final class Recorder: Sendable {
    enum Route: String {
        case tap
        case auth
        case verify
    }

    private struct Figures {
        var taps: [TapStatus: Int] = [:]
        /// How many requests took up to each of `bounds` and over the one before it; and last, how many took longer.
        var durations: [Int] = Array(repeating: 0, count: Recorder.bounds.count + 1)
        var seconds: Double = 0
    }

    /// In seconds.
    private static let bounds: [Double] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10]

    let log: VerdictLog?
    private let figures: Locked<Figures> = Locked(Figures())

    init(log: VerdictLog?) {
        self.log = log
    }

    /// - Parameters:
    ///   - request: Is recorded once it is answered.
    ///   - route: Nil for a dry run, which is not.
    ///   - reply: Gets nil if the registry is out of reach.
    func ask(_ request: TapRequest, as route: Route?, reply: @escaping ([Verdict]?) -> Reply) -> RouteStep {
        let start = ContinuousClock.now
        return .ask(request) { [self] answer in
            let verdicts = try? answer.get()
            if let route {
                count(verdicts ?? [], seconds: (ContinuousClock.now - start) / .seconds(1))
                log?.add(verdicts ?? [], route: route.rawValue)
            }
            return reply(verdicts)
        }
    }

    /// Prometheus drops the body of any other status than 200.
    func metrics(isUp: Bool) -> Reply {
        let figures = figures.withLock { $0 }
        func metric(_ name: String, _ type: String, _ help: String, _ samples: [String]) -> [String] {
            ["# HELP ntag424_\(name) \(help)", "# TYPE ntag424_\(name) \(type)"]
                + samples.map { "ntag424_\(name)\($0)" }
        }
        var count = 0
        let buckets = zip(Self.bounds.map { String($0) } + ["+Inf"], figures.durations).map { bound, requests in
            count += requests
            return "_bucket{le=\"\(bound)\"} \(count)"
        }
        let metrics = [
            metric(
                "taps_total", "counter", "Verdicts given since the start.",
                TapStatus.allCases.map { "{status=\"\($0.rawValue)\"} \(figures.taps[$0] ?? 0)" }),
            metric(
                "request_duration_seconds", "histogram", "How long requests with taps have waited for their answers.",
                buckets + ["_sum \(figures.seconds)", "_count \(count)"]),
            metric("registry_up", "gauge", "Whether the registry answers.", [" \(isUp ? 1 : 0)"]),
            log.map { metric("log_dropped_total", "counter", "Verdicts that the log lacks.", [" \($0.droppedCount)"]) }
                ?? [],
        ]
        return Reply(
            status: 200, contentType: "text/plain; version=0.0.4",
            body: Array(metrics.joined().map { $0 + "\n" }.joined().utf8))
    }

    private func count(_ verdicts: [Verdict], seconds: Double) {
        let bucket = Self.bounds.firstIndex { seconds <= $0 } ?? Self.bounds.count
        figures.withLock { figures in
            for verdict in verdicts { figures.taps[verdict.status, default: 0] += 1 }
            figures.durations[bucket] += 1
            figures.seconds += seconds
        }
    }
}
