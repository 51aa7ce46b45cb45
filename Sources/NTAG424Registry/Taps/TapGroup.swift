/// The cards that have been looked up for one group of URLs.
package struct CardLookup {
    /// The registry's revision before the first card was read. Without one, all are read again before a counter is spent.
    let revision: Int64?
    /// By the number of each UID, which is quicker to hash.
    fileprivate var places: [UInt64: Int] = [:]
    /// Holds nil for a UID that is not on record.
    fileprivate var cards: [CardStatus?] = []

    init(revision: Int64? = nil) {
        self.revision = revision
    }
}

/// Genuine taps, with all that can be done for them before their cards are locked. While one group is committed, another
/// thread can prepare the next.
struct TapGroup {
    let taps: [VerifiedTap]
    /// The counters that the taps touch, in order.
    let ids: [CounterID]
    /// The place of each tap in `ids`; nil for a tap without a UID or a counter.
    let rows: [Int?]
    /// The registry's revision when `cards` were read.
    let revision: Int64?
    /// The card of each id, as it was at that revision.
    fileprivate(set) var cards: [CardStatus?] = []
    /// For each id, what is recorded if its card enrolls; nil if the card is on record or may not enroll.
    fileprivate(set) var enrolments: [Enrolment?] = []
    /// The index of each id's first tap.
    let firstTaps: [Int]

    fileprivate init(_ taps: [VerifiedTap], revision: Int64?) {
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
        self.taps = taps
        self.revision = revision
        ids = found.map { $0.id }
        firstTaps = found.map { $0.firstTap }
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
            if let place = lookup.places[uid.number] { return place }
            lookup.places[uid.number] = lookup.cards.count
            lookup.cards.append(nil)
            missing.append(uid)
            return lookup.cards.count - 1
        }
        for card in try store.statuses(missing.sorted { $0.number < $1.number }, withTapKeys: withTapKeys) {
            if let place = lookup.places[card.uid.number] { lookup.cards[place] = card }
        }
        return places.map { $0.flatMap { lookup.cards[$0] } }
    }

    /// - Parameters:
    ///   - taps: Genuine taps.
    ///   - enrolling: The key sets in which a card that the registry has not met joins it.
    ///   - profile: Lets the registry seal the tap keys of a card that joins.
    ///   - lookup: The cards that have been read already.
    func prepare(
        _ taps: [VerifiedTap], enrolling: [String], under profile: Profile?, after lookup: consuming CardLookup
    ) throws(NTAGError) -> TapGroup {
        var group = TapGroup(taps, revision: lookup.revision)
        group.cards = try cards(of: group.ids.map { $0.uid }, in: &lookup)
        var sealer = TapKeySealer(profile)
        group.enrolments = try group.ids.indices.map { [group] (row) throws(NTAGError) in
            guard group.cards[row] == nil else { return nil }
            let tap = taps[group.firstTaps[row]]
            guard enrolling.contains(tap.keyset) else { return nil }
            // The tap has just shown that the set gives the card's key.
            let sealed = try sealer.sealFileKey(of: group.ids[row].uid, tap.generation, in: tap.keyset, knownBy: nil)
            return Enrolment(
                id: group.ids[row], keyset: tap.keyset, generation: tap.generation, sealedTapKeys: sealed)
        }
        return group
    }
}
