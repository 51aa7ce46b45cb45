/// How strictly the registry judges taps.
struct TapPolicy {
    /// The key sets in which a card that the registry has not met joins it.
    let enrolling: [String]
    /// How far below a card's highest counter one that was never seen is still accepted.
    var window: Int = 0
    /// Let the registry seal the tap keys of a card that joins.
    var keys: [any TapKeySource] = []
}

/// The cards that have been looked up for one group of URLs.
struct CardLookup {
    /// That of the cards before the first was read. Without one, all are read again before a counter is spent.
    let revision: Int64?
    fileprivate var places: [UID: Int] = [:]
    /// Holds nil for a UID that is not on record.
    fileprivate var cards: [CardStatus?] = []

    init(revision: Int64? = nil) {
        self.revision = revision
    }
}

/// Genuine taps, with all that can be done for them before their cards are locked. While one group is committed, another
/// thread can prepare the next.
struct TapGroup {
    /// What is recorded of a card that joins the registry.
    struct Enrolment {
        let id: CounterID
        let keyset: String
        let generation: UInt32
        let sealedTapKeys: [UInt8]?
    }

    let taps: [VerifiedTap]
    let window: Int
    /// The counters that the taps touch, in order.
    let ids: [CounterID]
    /// The place of each tap in `ids`; nil for a tap without a UID or a counter.
    let rows: [Int?]
    /// That of the `CardLookup`.
    let revision: Int64?
    /// The card of each id, as it was at that revision.
    fileprivate(set) var cards: [CardStatus?] = []
    /// For each id whose card would enroll.
    fileprivate(set) var enrolments: [Enrolment?] = []
    /// The index of each id's first tap.
    let firstTaps: [Int]

    fileprivate init(_ taps: [VerifiedTap], window: Int, revision: Int64?) {
        var seen: [CounterID: Int] = Dictionary(minimumCapacity: min(taps.count, 1024))
        var found: [(id: CounterID, firstTap: Int)] = []
        let firstOfEach = taps.indices.map { index -> Int? in
            guard let uid = taps[index].uid, taps[index].counter != nil else { return nil }
            let id = CounterID(uid: uid, keyID: taps[index].keyID)
            if let first = seen[id] { return first }
            seen[id] = index
            found.append((id, index))
            return index
        }
        found.sort { $0.id < $1.id }
        var rowOfFirst = Array(repeating: 0, count: taps.count)
        for row in found.indices { rowOfFirst[found[row].firstTap] = row }
        (self.taps, self.window, self.revision) = (taps, window, revision)
        (ids, firstTaps) = (found.map { $0.id }, found.map { $0.firstTap })
        rows = firstOfEach.map { $0.map { rowOfFirst[$0] } }
    }
}

extension Registry {
    /// For fewer URLs, reading their cards twice costs less than asking twice for the revision.
    static let largeGroup: Int = 2000

    func beginLookup(forURLs count: Int) throws(NTAGError) -> CardLookup {
        CardLookup(revision: count < Self.largeGroup ? nil : try store.cardRevision())
    }

    /// The card of each UID, which may repeat. It reads those that the lookup has not met.
    func cards(of uids: [UID?], in lookup: inout CardLookup, withTapKeys: Bool = false) throws(NTAGError)
        -> [CardStatus?]
    {
        var missing: [UID] = []
        let places = uids.map { uid -> Int? in
            guard let uid else { return nil }
            if let place = lookup.places[uid] { return place }
            lookup.places[uid] = lookup.cards.count
            lookup.cards.append(nil)
            missing.append(uid)
            return lookup.cards.count - 1
        }
        for card in try store.statuses(missing.sorted { $0.number < $1.number }, withTapKeys: withTapKeys) {
            if let place = lookup.places[card.uid] { lookup.cards[place] = card }
        }
        return places.map { $0.flatMap { lookup.cards[$0] } }
    }

    /// The known cards among these.
    func statuses(of uids: Set<UID>) throws(NTAGError) -> [UID: CardStatus] {
        Dictionary(try store.statuses(uids.sorted(), withTapKeys: true).map { ($0.uid, $0) }) { $1 }
    }

    func prepare(
        _ taps: [VerifiedTap], _ policy: TapPolicy, after lookup: consuming CardLookup = CardLookup()
    )
        throws(NTAGError) -> TapGroup
    {
        var group = TapGroup(taps, window: policy.window, revision: lookup.revision)
        group.cards = try cards(of: group.ids.map { $0.uid }, in: &lookup)
        var sealer = FileKeySealer(policy.keys)
        group.enrolments = try group.ids.indices.map { [group] (row) throws(NTAGError) in
            guard group.cards[row] == nil else { return nil }
            let tap = taps[group.firstTaps[row]]
            guard policy.enrolling.contains(tap.keyset) else { return nil }
            // The tap has just shown that the set gives the card's key.
            let sealed = try sealer.seal(
                of: group.ids[row].uid, generation: tap.generation, keyset: tap.keyset, keyID: nil)
            return TapGroup.Enrolment(
                id: group.ids[row], keyset: tap.keyset, generation: tap.generation, sealedTapKeys: sealed)
        }
        return group
    }
}
