/// What the registry says of one genuine tap.
struct TapRuling {
    let status: TapStatus
    /// The highest counter that was spent under the tap's MAC key before it.
    var previousCounter: UInt32?
    var details: VerdictDetails?
}

/// The rules about taps, applied to one group. It reads and writes nothing. Its lists run parallel to the group's ids.
struct Judgement {
    /// What a card's record means for the taps under one MAC key. It is worked out once, and not for each tap.
    private struct Admission {
        /// Nil if the taps of no generation are accepted.
        let acceptedGeneration: UInt32?
        var activatesOnTap: Bool = false
        var wasOpened: Bool = false
        let details: VerdictDetails
    }

    private static let retirement: String = "the card's key set is retired; reissuing moves the card to the current one"

    /// When the taps are spent.
    let time: Int64
    /// The new counters of each id; nil where they stay as they are.
    private(set) var changed: [SpentCounters?]
    /// One for each tap.
    private(set) var rulings: [TapRuling] = []
    /// The indices of the ids whose cards enroll.
    private(set) var enrolled: [Int] = []
    /// The key sets of enrolled cards that the registry has not met.
    private(set) var newKeysets: [String] = []
    /// The pending cards that have given their first tap.
    private(set) var activated: Set<UID> = []
    /// The cards whose seals are opened, and are not on record as opened.
    private(set) var opened: Set<UID>
    private let window: Int?
    private let retired: Set<String>
    /// One for each key set, which its cards without a label share.
    private var plainDetails: [VerdictDetails]
    /// Nil for a card that is not on record, and does not enroll.
    private var admissions: [Admission?] = []

    /// - Parameters:
    ///   - group: The taps.
    ///   - cards: The card of each id, as it is now.
    ///   - spent: The spent counters of each id.
    ///   - keysets: All that the registry knows.
    ///   - retiredCards: The cards whose keys a retired set derives.
    ///   - opened: The cards whose opened seals a dry run has seen, and has not recorded.
    ///   - window: How far below the highest counter an unseen one is accepted. If nil, every tap counts as fresh.
    ///   - time: When the taps are spent.
    init(
        of group: TapGroup, cards: [CardStatus?], spent: [SpentCounters?], keysets: [KeySetRecord],
        retiredCards: Set<UID>, opened: Set<UID>, window: Int?, time: Int64
    ) {
        self.time = time
        self.opened = opened
        self.window = window
        changed = spent.map { _ in nil }
        retired = Set(keysets.filter(\.isRetired).map(\.name))
        plainDetails = keysets.map { VerdictDetails(keyset: $0.name) }
        admissions = zip(group.ids, cards).map { id, card in
            card.map { admission(of: $0, under: id.keyID, isRetired: retiredCards.contains(id.uid)) }
        }
        enroll(group)
        rulings.reserveCapacity(group.taps.count)
        for (tap, index) in zip(group.taps, group.rows) {
            guard let index, let counter = tap.counter else {
                rulings.append(TapRuling(status: .invalid))
                continue
            }
            rulings.append(rule(on: tap, counter, in: index, after: changed[index] ?? spent[index]))
        }
    }

    private func admission(of card: CardStatus, under keyID: Int64, isRetired: Bool) -> Admission {
        let isRetired = isRetired && card.acceptsTaps
        let isAccepted = card.acceptsTaps && card.isBound(to: keyID) && !isRetired
        let reason = isRetired ? Self.retirement : card.acceptsTaps ? nil : card.state.refusal
        let shared = reason != nil || card.label != nil ? nil : plainDetails.first { $0.keyset == card.keyset }
        return Admission(
            acceptedGeneration: isAccepted ? card.generation : nil, activatesOnTap: card.activatesOnTap,
            wasOpened: card.wasOpened,
            details: shared ?? VerdictDetails(keyset: card.keyset, label: card.label, reason: reason))
    }

    /// The ids of one card are next to each other. The card enrolls under the MAC key that has tapped first.
    private mutating func enroll(_ group: TapGroup) {
        var start = 0
        for end in 1..<group.ids.count + 1 where end == group.ids.count || group.ids[end].uid != group.ids[start].uid {
            defer { start = end }
            let candidates = (start..<end).lazy.filter { [retired] in
                group.enrolments[$0].map { !retired.contains($0.keyset) } == true
            }
            guard admissions[start] == nil,
                let index = candidates.min(by: { group.firstTaps[$0] < group.firstTaps[$1] }),
                let new = group.enrolments[index]
            else { continue }
            let known = plainDetails.first { $0.keyset == new.keyset }
            let details = known ?? VerdictDetails(keyset: new.keyset)
            if known == nil {
                plainDetails.append(details)
                newKeysets.append(new.keyset)
            }
            enrolled.append(index)
            for other in start..<end {
                admissions[other] = Admission(
                    acceptedGeneration: other == index ? new.generation : nil, details: details)
            }
        }
    }

    @inline(__always)
    private mutating func rule(on tap: VerifiedTap, _ counter: UInt32, in index: Int, after spent: SpentCounters?)
        -> TapRuling
    {
        let previous = spent?.highest
        var counters = spent ?? SpentCounters(highest: counter, seen: 0)
        let card = admissions[index]
        guard card != nil || retired.contains(tap.keyset) else {
            return TapRuling(status: .unknownCard, previousCounter: previous)
        }
        if tap.showsOpenedSeal, card?.wasOpened == false, let uid = tap.uid { opened.insert(uid) }
        // The generation differs if the card was re-issued after the tap was checked.
        guard let card, card.acceptedGeneration == tap.generation else {
            // Whoever was refused still holds the URL, and it must not pass once the card or its key set is restored.
            _ = counters.spend(counter, window: SpentCounters.widestWindow)
            changed[index] = counters
            let details = card?.details ?? VerdictDetails(keyset: tap.keyset, reason: Self.retirement)
            return TapRuling(status: .inactive, previousCounter: previous, details: details)
        }
        let isFresh = spent == nil || counters.spend(counter, window: window ?? 0)
        let isAudit = window == nil
        guard isFresh || isAudit else {
            counters.usage.replays &+= 1
            changed[index] = counters
            return TapRuling(status: .replayed, previousCounter: previous, details: card.details)
        }
        counters.usage.taps &+= 1
        counters.usage.lastTapAt = time
        changed[index] = counters
        if card.activatesOnTap, let uid = tap.uid { activated.insert(uid) }
        let isOpened = card.wasOpened || (!opened.isEmpty && tap.uid.map(opened.contains) == true)
        return TapRuling(status: isOpened ? .tampered : .valid, previousCounter: previous, details: card.details)
    }
}

extension CardState {
    /// Why the taps of a card in this state are refused. Nil for an active card.
    fileprivate var refusal: String? {
        switch self {
        case .active: nil
        case .pending: "the card is pending: its programming is not finished, or it was imported as not yet in use"
        case .revoked: "the card is revoked"
        case .wiping: "the card is being wiped"
        case .wiped: "the card is wiped"
        }
    }
}
