/// Shows an app's own records to a job as its archive. What the job records lasts only as long as the job.
final class SavedCards: CardArchive {
    /// It derives no keys. Its random key only seals the app's keys, since that is how a `Card` holds them.
    let profile: Profile
    private let saved: [any SavedCard]
    /// The cards that the job has read or recorded. Sealing is random, so each card is sealed once, to compare equal.
    private var recorded: [UID: Card] = [:]

    init(_ saved: [any SavedCard], template: URLTemplate, cipher: CipherMode) {
        self.saved = saved
        profile = Profile(KeySet(template: template, keys: Keyring(metaKey: nil, fileKey: .random()), cipher: cipher))
    }

    /// Nil if the app has no record of the card.
    func savedCard(_ uid: UID) throws(NTAGError) -> (any SavedCard)? {
        let cards = saved.filter { $0.uid == uid }
        guard cards.count <= 1 else {
            throw NTAGError(
                .usage, "\(cards.count) saved cards have the UID \(uid)",
                hint: "nothing was changed; wipe the card with the keys that it holds, and then remove those records",
                uid: uid)
        }
        return cards.first
    }

    func wholeCard(_ uid: UID) throws(NTAGError) -> Card? {
        if let card = recorded[uid] { return card }
        guard let saved = try savedCard(uid) else { return nil }
        let keys = saved.keys
        var card = Card(
            CardRecord(
                uid: uid, state: saved.lastCounter == nil ? .pending : .active, generation: 0, origin: .imported,
                keyID: keys.keyID))
        if let issue = CardOrder(keys: keys).issue(of: card.record, under: profile) { card.set(issue) }
        recorded[uid] = card
        return card
    }

    func keysOfAnyCard(under profile: Profile) -> [KnownKeys] { saved.map { KnownKeys($0.keys) } }

    func issuingRules(for uid: UID) throws(NTAGError) -> IssuingRules {
        var rules = IssuingRules()
        if let card = try savedCard(uid) { rules.highestSpent[card.keys.keyID] = card.lastCounter }
        return rules
    }

    func warning(aboutLabelOf card: CardRecord) -> String? { nil }

    func checkWritable() {}

    func apply(_ update: CardUpdate, under profile: Profile) throws(NTAGError) -> () throws(NTAGError) -> Void {
        let uid = update.uid
        let earlier = recorded[uid]
        let stamp = ChangeStamp(time: Timestamp.now, operatorName: "", reason: nil, reader: nil)
        for change in update.changes { recorded[uid] = try change.apply(to: wholeCard(uid), uid, stamp) }
        return { self.recorded[uid] = earlier }
    }

    /// The app spends the taps, by saving the counter that the job gives it.
    func spendTaps(upTo reading: CounterReading) {}
}
