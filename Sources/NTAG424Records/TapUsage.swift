/// How a card has been tapped. Taps are counted and not logged, so that the registry does not grow with them.
public struct TapUsage: Equatable, Sendable {

    /// The number of `valid` and `tampered` verdicts.
    public package(set) var taps: Int64
    /// The number of `replayed` verdicts.
    public package(set) var replays: Int64
    /// The time of the last `valid` or `tampered` tap, in milliseconds since 1970.
    public package(set) var lastTapAt: Int64?

    package init(taps: Int64 = 0, replays: Int64 = 0, lastTapAt: Int64? = nil) {
        self.taps = taps
        self.replays = replays
        self.lastTapAt = lastTapAt
    }

    static func + (left: TapUsage, right: TapUsage) -> TapUsage {
        TapUsage(
            taps: left.taps &+ right.taps, replays: left.replays &+ right.replays,
            lastTapAt: right.hasLaterTap(than: left) ? right.lastTapAt : left.lastTapAt)
    }

    /// What has to be added to `other` to reach these figures, where they are the higher ones.
    func excess(over other: TapUsage) -> TapUsage {
        TapUsage(
            taps: max(0, taps - other.taps), replays: max(0, replays - other.replays),
            lastTapAt: hasLaterTap(than: other) ? lastTapAt : nil)
    }

    private func hasLaterTap(than other: TapUsage) -> Bool {
        guard let lastTapAt else { return false }
        return other.lastTapAt.map { lastTapAt > $0 } ?? true
    }
}
