/// How a card has been tapped. Taps are counted and not logged, so that the registry does not grow with them.
package struct TapUsage: Equatable, Sendable {
    /// The highest count that a file may state.
    package static let countLimit: Int64 = 1 << 53

    /// The number of `valid` and `tampered` verdicts.
    package var taps: Int64
    /// The number of `replayed` verdicts.
    package var replays: Int64
    /// The time of the last of those taps, like that of a `CardEvent`.
    package var lastTapAt: Int64?

    package init(taps: Int64 = 0, replays: Int64 = 0, lastTapAt: Int64? = nil) {
        (self.taps, self.replays, self.lastTapAt) = (taps, replays, lastTapAt)
    }

    static func + (left: TapUsage, right: TapUsage) -> TapUsage {
        TapUsage(
            taps: left.taps &+ right.taps, replays: left.replays &+ right.replays,
            lastTapAt: left.lastTapAt ?? .min < right.lastTapAt ?? .min ? right.lastTapAt : left.lastTapAt)
    }

    /// What has to be added to `other` to reach these figures, where they are the higher ones.
    func excess(over other: TapUsage) -> TapUsage {
        TapUsage(
            taps: max(0, taps - other.taps), replays: max(0, replays - other.replays),
            lastTapAt: lastTapAt ?? .min > other.lastTapAt ?? .min ? lastTapAt : nil)
    }
}
