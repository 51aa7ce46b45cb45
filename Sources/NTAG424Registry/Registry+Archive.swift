/// What a workbench and the issuer ask of a registry. `CardArchive` describes each method.
extension Registry: CardArchive {
    package func keysOfAnyCard(under profile: Profile) throws(NTAGError) -> [KnownKeys] {
        let sealer = profile.sealer
        var keys: [KnownKeys] = []
        var pages = UIDPages(of: IssueRow.table, in: sql)
        while let page = try pages.next() {
            keys += try sql.issues(of: page).compactMap { $0.issue.storedKeys(under: sealer) }
        }
        let halfMoved = try load(sql.column("SELECT uid FROM @former_keys"), .issues)
        return keys + halfMoved.values.compactMap(profile.formerKeys).map { KnownKeys($0.keys) }
    }

    package func issuingRules(for uid: UID) throws(NTAGError) -> IssuingRules {
        var rules = IssuingRules()
        rules.retiredKeysets = try retiredKeysets()
        rules.lane = try state().lane
        rules.highestSpent = try highestSpent(by: uid)
        return rules
    }

    @discardableResult
    package func apply(_ update: CardUpdate, under profile: Profile) throws(NTAGError) -> () throws(NTAGError) -> Void {
        let uid = update.uid
        let begun = update.changes.compactMap { if case .begin(let card) = $0 { card } else { nil } }.first
        let source = begun?.issue.source
        let writesIssue = begun.map { $0.hasOwnIssue($0.record.generation) } ?? false
        let locks: [RegistryLock] = (writesIssue ? [.issues] : []) + (source.map { [.claim(source: $0)] } ?? [])
        // An issue takes over from the card that it replaces as it is first recorded.
        let replaced = begun?.record.generation == update.previous?.generation ? nil : begun?.issue.replaces
        let uids = [uid, replaced].compactMap { $0 }
        let (before, predecessor, claim) = try store.transaction(cards: uids, locks: locks) { () throws(NTAGError) in
            try check(update, against: card(uid))
            let predecessor = try replaced.map(handOver)
            let before = try wholeCard(uid)
            let stamp = try stamp(reader: update.reader)
            var card = before
            for change in update.changes { card = try change.apply(to: card, uid, stamp) }
            let claim = try source.map(sql.claim)
            if let begun {
                // The card's record now shows that its row, its link and its number are used.
                for used in [source, begun.record.label.map(QueuedRow.source)].compactMap({ $0 }) {
                    try sql.save(Claim(source: used))
                }
                if let fingerprint = update.keysFingerprint { try give(keys: fingerprint, to: begun.record) }
            }
            try save(card.map { [$0] } ?? [], replacing: before.map { [uid: $0] } ?? [:], under: profile)
            if let reading = update.spending { try addSpent([CounterRow(reading)]) }
            return (before, predecessor, claim)
        }
        // What takes the update back.
        return { [self] () throws(NTAGError) in
            try store.transaction(cards: uids, locks: locks) { () throws(NTAGError) in
                guard let card = try wholeCard(uid), card.record.state == .pending,
                    card.record.generation == begun?.record.generation
                else { return }
                try save([before ?? Card(card.record)], replacing: [uid: card], under: profile)
                if before == nil {
                    store.willChangeCards()
                    try sql.delete(from: CardRow.table, where: "uid", in: [uid])
                }
                if let predecessor { try takeBackHandOver(of: predecessor) }
                // A service's reply is stored again, so that its keys can go to another card.
                if let claim { try sql.save(claim) }
                try sql.execute(
                    "DELETE FROM @key_holders WHERE fingerprint = $1 AND uid = $2", update.keysFingerprint, uid)
            }
        }
    }

    package func spendTaps(upTo reading: CounterReading) throws(NTAGError) {
        try store.transaction(cards: [reading.id.uid]) { () throws(NTAGError) in try addSpent([CounterRow(reading)]) }
    }

    private func highestSpent(by uid: UID) throws(NTAGError) -> [Int64: UInt32] {
        let firstTap = try store.statuses([uid], withTapKeys: false).first?.firstTap
        let highest = try store.counters(of: [uid]).map { ($0.id.keyID, $0.spent.highest) }
        return Dictionary(highest + (firstTap.map { [($0.keyID, $0.spent.highest)] } ?? []), uniquingKeysWith: max)
    }

    private func check(_ update: CardUpdate, against present: CardRecord?) throws(NTAGError) {
        guard present?.state == update.previous?.state, present?.generation == update.previous?.generation else {
            throw .changedMeanwhile(update.uid)
        }
        guard update.needsFreshTap, let tap = update.spending,
            let highest = try highestSpent(by: update.uid)[tap.id.keyID], highest >= tap.counter
        else { return }
        throw NTAGError(.wrongState, "that tap is spent", hint: "tap the card again", uid: update.uid)
    }

    /// Records the holder of given keys, unless another card still holds them. Call it with the lock `issues`.
    private func give(keys fingerprint: [UInt8], to record: CardRecord) throws(NTAGError) {
        if let holder = try sql.select(from: CardBytes.keyHolders, where: "fingerprint = $1", fingerprint).first?.uid,
            holder != record.uid, let other = try card(holder), other.state != .wiped, other.keyID == record.keyID
        {
            throw NTAGError(
                .wrongState,
                "these keys are already those of card \(holder)\(other.label.map { ", \"\($0.prefix(100))\"" } ?? "")",
                hint: "nothing was changed; whoever can wipe or forge one of two such cards can do so to both, so get "
                    + "new keys for this card, or wipe that one first", uid: record.uid)
        }
        try sql.insert(
            [CardBytes(uid: record.uid, bytes: fingerprint)], into: CardBytes.keyHolders, onConflict: .replace)
    }
}

extension CounterRow {
    fileprivate init(_ reading: CounterReading) { self.init(reading.id, SpentCounters(upTo: reading.counter)) }
}
