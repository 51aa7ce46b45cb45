/// What the registry says of one genuine tap.
struct TapRuling {
    let status: TapStatus
    /// The highest counter that was spent under the tap's MAC key before it.
    var previousCounter: UInt32?
    var remarks: Remarks?
}

/// The rules about taps, applied to one group. It reads and writes nothing. Its lists run parallel to the group's ids.
struct Judgement {
    /// What a card's record means for the taps under one MAC key. It is worked out once, and not for each tap.
    private struct Standing {
        /// Nil if none is accepted.
        let acceptedGeneration: UInt32?
        var activatesOnTap: Bool = false
        var wasOpened: Bool = false
        let remarks: Remarks
    }

    let time: Int64
    /// What the table of counters has.
    let stored: [SpentCounters?]
    /// Nil where the counters stay as they are.
    private(set) var changed: [SpentCounters?]
    /// One for each tap.
    private(set) var rulings: [TapRuling] = []
    /// The places of the ids whose cards enroll.
    private(set) var enrolled: [Int] = []
    /// The key sets of enrolled cards that the registry has not met.
    private(set) var newKeysets: [String] = []
    /// The pending cards that have given their first tap.
    private(set) var activated: Set<UID> = []
    /// The cards whose seals these taps are the first to show as opened.
    private(set) var opened: Set<UID>
    private let checksReplays: Bool
    private let retired: Set<String>
    /// One for each key set, which its cards without a label share.
    private var plainRemarks: [Remarks]
    private var standings: [Standing?] = []

    /// - Parameters:
    ///   - group: The taps.
    ///   - cards: As they are now.
    ///   - stored: The spent counters of each id.
    ///   - keysets: All that the registry knows.
    ///   - retiredCards: Those whose keys a retired set derives.
    ///   - opened: The cards whose opened seals a dry run has seen, and has not recorded.
    ///   - checksReplays: If false, every tap counts as fresh.
    ///   - time: When the taps are spent.
    init(
        of group: TapGroup, cards: [CardStatus?], stored: [SpentCounters?], keysets: [KeySetRecord],
        retiredCards: Set<UID>, opened: Set<UID>, checksReplays: Bool, time: Int64
    ) {
        self.time = time
        self.stored = stored
        self.opened = opened
        self.checksReplays = checksReplays
        changed = stored.map { _ in nil }
        retired = Set(keysets.filter(\.isRetired).map(\.name))
        plainRemarks = keysets.map { Remarks(keyset: $0.name) }
        standings = zip(group.ids, cards).map { id, card in
            card.map { standing(of: $0, under: id.keyID, isRetired: retiredCards.contains(id.uid)) }
        }
        enroll(group)
        let before = stored.indices.map {
            cards[$0]?.spent(under: group.ids[$0].keyID, stored: stored[$0]) ?? stored[$0]
        }
        rulings.reserveCapacity(group.taps.count)
        for (tap, row) in zip(group.taps, group.rows) {
            guard let row, let counter = tap.counter else {
                rulings.append(TapRuling(status: .invalid))
                continue
            }
            rulings.append(rule(on: tap, counter, in: row, after: changed[row] ?? before[row], window: group.window))
        }
    }

    /// For each card that enrolls, its counter if that is all that it has spent. Those are no longer among `changed`.
    mutating func takeFirstCounters() -> [UInt32?] {
        enrolled.map { row in
            let usage = changed[row]?.usage
            return stored[row] == nil && usage?.taps == 1 && usage?.replays == 0 ? changed[row].take()?.highest : nil
        }
    }

    private func standing(of card: CardStatus, under keyID: Int64, isRetired: Bool) -> Standing {
        let isRetired = isRetired && card.acceptsTaps
        let shared = isRetired || card.label != nil ? nil : plainRemarks.first { $0.keyset == card.keyset }
        return Standing(
            acceptedGeneration: card.acceptsTaps && card.isBound(to: keyID) && !isRetired ? card.generation : nil,
            activatesOnTap: card.activatesOnTap, wasOpened: card.wasOpened,
            remarks: shared
                ?? Remarks(keyset: card.keyset, label: card.label, reason: isRetired ? Remarks.retirement : nil))
    }

    /// The ids of one card are next to each other. It enrolls under the MAC key that has tapped first.
    private mutating func enroll(_ group: TapGroup) {
        var start = 0
        for end in 1..<group.ids.count + 1 where end == group.ids.count || group.ids[end].uid != group.ids[start].uid {
            defer { start = end }
            let candidates = (start..<end).lazy.filter { [retired] in
                group.enrolments[$0].map { !retired.contains($0.keyset) } == true
            }
            guard standings[start] == nil, let row = candidates.min(by: { group.firstTaps[$0] < group.firstTaps[$1] }),
                let new = group.enrolments[row]
            else { continue }
            let known = plainRemarks.first { $0.keyset == new.keyset }
            let remarks = known ?? Remarks(keyset: new.keyset)
            if known == nil {
                plainRemarks.append(remarks)
                newKeysets.append(new.keyset)
            }
            enrolled.append(row)
            for other in start..<end {
                standings[other] = Standing(acceptedGeneration: other == row ? new.generation : nil, remarks: remarks)
            }
        }
    }

    @inline(__always)
    private mutating func rule(
        on tap: VerifiedTap, _ counter: UInt32, in row: Int, after spent: SpentCounters?, window: Int
    )
        -> TapRuling
    {
        let previous = spent?.highest
        var counters = spent ?? SpentCounters(highest: counter, seen: 0)
        let card = standings[row]
        guard card != nil || retired.contains(tap.keyset) else {
            return TapRuling(status: .unknownCard, previousCounter: previous)
        }
        if tap.showsOpenedSeal, card?.wasOpened == false, let uid = tap.uid { opened.insert(uid) }
        // The generation differs if the card was re-issued after the tap was checked.
        guard let card, card.acceptedGeneration == tap.generation else {
            // Whoever was refused still holds the URL, and it must not pass once the card or its key set is restored.
            _ = counters.spend(counter, window: SpentCounters.widestWindow)
            changed[row] = counters
            let remarks = card?.remarks ?? Remarks(keyset: tap.keyset, reason: Remarks.retirement)
            return TapRuling(status: .inactive, previousCounter: previous, remarks: remarks)
        }
        guard spent == nil || counters.spend(counter, window: window) || !checksReplays else {
            counters.usage.replays &+= 1
            changed[row] = counters
            return TapRuling(status: .replayed, previousCounter: previous, remarks: card.remarks)
        }
        (counters.usage.taps, counters.usage.lastTapAt) = (counters.usage.taps &+ 1, time)
        changed[row] = counters
        if card.activatesOnTap, let uid = tap.uid { activated.insert(uid) }
        let isOpened = card.wasOpened || (!opened.isEmpty && tap.uid.map(opened.contains) == true)
        return TapRuling(status: isOpened ? .tampered : .valid, previousCounter: previous, remarks: card.remarks)
    }
}
