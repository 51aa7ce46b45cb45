/// How many verdicts of each status a job has given.
struct Totals: Sendable, CustomStringConvertible {
    /// In the order of `TapStatus.allCases`.
    private(set) var counts: [Int] = TapStatus.allCases.map { _ in 0 }

    init() {}

    init(counts: [Int]) {
        self.counts = counts
    }

    init(_ verdicts: [Verdict]) {
        for index in verdicts.indices {
            let status = verdicts[index].status
            counts[status == .valid ? 0 : TapStatus.allCases.firstIndex(of: status) ?? 0] += 1
        }
    }

    var all: Int { counts.reduce(0, +) }

    /// How many taps were accepted as fresh.
    var fresh: Int { zip(counts, TapStatus.allCases).reduce(0) { $0 + ($1.1.isFresh ? $1.0 : 0) } }

    var areAllValid: Bool { counts.first == all }

    static func + (left: Totals, right: Totals) -> Totals {
        Totals(counts: zip(left.counts, right.counts).map(+))
    }

    var description: String {
        zip(counts, TapStatus.allCases).filter { $0.0 > 0 }.map { "\($0) \($1.rawValue)" }.joined(separator: ", ")
    }
}
