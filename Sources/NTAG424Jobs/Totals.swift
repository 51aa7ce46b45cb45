/// How many verdicts of each status a job or a server has given.
package struct Totals: Sendable, CustomStringConvertible {
    /// In the order of `TapStatus.allCases`.
    package private(set) var counts: [Int] = TapStatus.allCases.map { _ in 0 }

    package init() {}

    init(counts: [Int]) {
        self.counts = counts
    }

    package init(_ verdicts: [Verdict]) {
        var valid = 0
        for index in verdicts.indices where verdicts[index].status == .valid { valid += 1 }
        counts = TapStatus.allCases.map { status in
            status == .valid ? valid : valid == verdicts.count ? 0 : verdicts.count { $0.status == status }
        }
    }

    package var all: Int { counts.reduce(0, +) }

    package var areAllValid: Bool { counts.first == all }

    package static func + (left: Totals, right: Totals) -> Totals {
        Totals(counts: zip(left.counts, right.counts).map(+))
    }

    package var description: String {
        zip(counts, TapStatus.allCases).filter { $0.0 > 0 }.map { "\($0) \($1.rawValue)" }.joined(separator: ", ")
    }
}
