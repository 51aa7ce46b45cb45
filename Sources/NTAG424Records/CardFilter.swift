internal import NTAG424IO

/// Chooses the cards to list or export.
public struct CardFilter: Equatable, Sendable {
    package var state: CardState?
    private let keyset: String?
    private let label: String?

    /// - Parameters:
    ///   - state: Admits only the cards in this state.
    ///   - keyset: Admits only the cards that hold this set's keys. A wiped card holds none, and fits only if `state` asks.
    ///   - label: Admits only the cards whose label has this text in it, in any case and with or without accents.
    public init(state: CardState? = nil, keyset: String? = nil, label: String? = nil) {
        self.state = state
        self.keyset = keyset
        self.label = label?.searchForm
    }

    /// Whether the card meets every condition.
    public func admits(_ card: CardRecord) -> Bool {
        if let state, card.state != state { return false }
        if let keyset, card.keyset != keyset || (card.state == .wiped && state == nil) { return false }
        return label.map { card.label?.searchForm.contains($0) == true } ?? true
    }
}
