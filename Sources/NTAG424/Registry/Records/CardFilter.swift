/// Chooses the cards to list or export.
package struct CardFilter: Sendable {
    package var state: CardState?
    /// A wiped card holds no set's keys, so it fits only where `state` asks for it.
    package var keyset: String?
    /// A part of the label, in either case.
    package var label: String?

    package init(state: CardState? = nil, keyset: String? = nil, label: String? = nil) {
        (self.state, self.keyset, self.label) = (state, keyset, label)
    }

    package var isEmpty: Bool { state == nil && keyset == nil && label == nil }

    func admits(_ card: CardRecord) -> Bool {
        if let state, card.state != state { return false }
        if let keyset, card.keyset != keyset || (card.state == .wiped && state == nil) { return false }
        return label.map { card.label?.lowercased().contains($0.lowercased()) == true } ?? true
    }
}
