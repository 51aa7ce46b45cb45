/// Copies a whole registry into another, of either store. That makes a backup, restores one, and moves a registry. It
/// needs no keys.
extension Registry {
    /// What a copy has brought.
    package struct CopyReport {
        package fileprivate(set) var cardCount: Int = 0
        /// The cards that the two have issued apart from each other. Each keeps the record that it had here.
        package fileprivate(set) var conflicts: [UID] = []
        /// The key sets that were retired only in the source.
        package fileprivate(set) var retired: Set<String> = []
        /// Whether this registry was empty, or lacked a card or a change that the source has.
        package fileprivate(set) var wasBehind: Bool = false
    }

    /// Why a registry is copied.
    package enum CopyPurpose: Equatable {
        case saving
        /// The source is a backup. A registry that is behind it has not seen what came after it either.
        case restoring
        /// The source has been in use until now, so the seals of its stored keys are the ones that the profile opens.
        case moving(allowsConflicts: Bool)
    }

    /// Adds all that the source holds at one moment, or nothing. No spent tap and no revoked card comes back.
    package func merge(from source: Registry, for purpose: CopyPurpose = .saving) throws(NTAGError) -> CopyReport {
        var report = CopyReport()
        try store.transaction(cards: [], locks: [.allCards, .issues, .profiles]) { () throws(NTAGError) in
            report.wasBehind = try cardCount() == 0
            try source.store.snapshot { (unsettled) throws(NTAGError) in
                report.retired = try copyKeysets(from: source)
                try copyIndexes(from: source.store)
                var page = try source.uids(after: nil)
                while !page.isEmpty {
                    try copy(cards: source.fullRecords(of: page), for: purpose, &report)
                    page = try source.uids(after: page.last)
                }
                try addSpent(unsettled)
                try copyWork(from: source.store)
                try copyAnswers(from: source.store)
                try store.add(source.store.owners())
                if case .moving = purpose, let mark = try source.store.mark() { try store.save(mark: mark) }
                if try !replacesLostOne(), let lane = try source.store.generationLane() {
                    try store.save(generationLane: lane)
                }
            }
            if purpose == .restoring && report.wasBehind { try changeLane() }
            guard purpose == .moving(allowsConflicts: false), let uid = report.conflicts.first else { return }
            throw NTAGError(
                .wrongState,
                "the two registries have issued \(report.conflicts.count) of the cards, such as \(uid), with different keys",
                hint:
                    "nothing was moved; move to an empty registry, or \(command: "add --yes", library: "allow conflicts") to keep that registry's records of them",
                uid: uid)
        }
        return report
    }

    private func copyKeysets(from source: Registry) throws(NTAGError) -> Set<String> {
        let (theirs, ours) = (try source.keysets(), try keysets())
        for set in theirs where set.checkValue != nil {
            try Self.check(
                keyset: set.name, has: set.checkValue, in: ours,
                hint: "nothing was changed; check \(command: "--db", library: "which registry this is")")
        }
        try store.add(theirs)
        let retired = Set(theirs.filter(\.isRetired).map(\.name)).subtracting(ours.filter(\.isRetired).map(\.name))
        try save(isRetired: true, ofKeysets: retired)
        return retired
    }

    /// These cannot be worked out from the cards without their keys.
    private func copyIndexes(from source: any RegistryStore) throws(NTAGError) {
        var keys = try source.trialKeys(after: 0, limit: 1000)
        while let last = keys.last {
            try store.add(keys)
            keys = try source.trialKeys(after: last.position, limit: 1000)
        }
        var parts = try source.sharedURLParts(after: [])
        while let last = parts.last {
            let owners = try store.owners(ofURLIDs: Set(parts))
            try store.save(owners: Dictionary(parts.filter { owners[$0] == nil }.map { ($0, .several) }) { $1 })
            parts = try source.sharedURLParts(after: last)
        }
        var holders = try source.keyHolders(after: [])
        while let last = holders.last {
            try store.add(keyHolders: holders)
            holders = try source.keyHolders(after: last.fingerprint)
        }
    }

    private func copy(cards: [UID: FullRecord], for purpose: CopyPurpose, _ report: inout CopyReport) throws(NTAGError)
    {
        let known = try fullRecords(of: Array(cards.keys))
        let imports = cards.sorted { $0.key < $1.key }.map { uid, incoming in
            guard let own = known[uid] else { return CardImport(incoming, statesGeneration: true) }
            let isConflict = own.wasIssuedApart(from: incoming)
            if isConflict { report.conflicts.append(uid) }
            let card = isConflict ? incoming.yielding(to: own) : incoming.adding(to: own, for: purpose)
            return CardImport(card, statesGeneration: true)
        }
        let results = try merge(imports, over: known, keys: [])
        report.cardCount += cards.count
        if results.contains(where: { $0.record != $0.previous }) { report.wasBehind = true }
    }

    private func copyAnswers(from source: any RegistryStore) throws(NTAGError) {
        let now = try store.now()
        var page = try source.keptAnswers(after: [], at: now)
        while let last = page.last {
            for answer in page {
                _ = try store.keep(sealedAnswer: answer.sealed, named: answer.name, from: now, until: answer.end)
            }
            page = try source.keptAnswers(after: last.name, at: now)
        }
    }

    /// Claims, jobs and profiles. No reply of a service is dropped, since it may be the only copy of a card's keys.
    private func copyWork(from source: any RegistryStore) throws(NTAGError) {
        for name in try source.claimedSources() where try store.issues(from: [name]).isEmpty {
            let (own, theirs) = try (store.claim(on: name), source.claim(on: name))
            var claim = own == Claim() ? Claim(holder: theirs.holder, request: theirs.request) : own
            claim.replies = theirs.replies.filter { !own.replies.contains($0) } + own.replies
            if claim != own { try store.save(claim, on: name) }
        }
        let sealed = Set(try store.sealedClaims().map(\.source))
        try store.add(sealedClaims: source.sealedClaims().filter { !sealed.contains($0.source) })
        for name in try source.jobNames() {
            guard let theirs = try source.checkpoint(ofJob: name) else { continue }
            let own = try store.checkpoint(ofJob: name)
            if own.map(theirs.isFurther) ?? true { _ = try store.save(theirs, replacing: own?.stamp) }
        }
        for macKeys in try source.profileMACKeys() {
            let own = try store.profiles(sharing: macKeys)
            try store.save(source.profiles(sharing: macKeys).filter { !own.contains($0) } + own, sharing: macKeys)
        }
    }
}

extension JobCheckpoint {
    fileprivate func isFurther(than other: JobCheckpoint) -> Bool {
        identity == other.identity && (line > other.line || (line == other.line && verdicts.isEmpty))
    }
}

extension FullRecord {
    /// Whether each of the two copies has given the card keys that the other knows nothing of.
    fileprivate func wasIssuedApart(from other: FullRecord) -> Bool {
        guard let keyID = record.keyID, let otherID = other.record.keyID, keyID != otherID else { return false }
        return record.generation == other.record.generation
            || (record.generation < other.record.generation && changes(since: other).contains(.programmed))
    }

    /// What a card that was issued apart brings: its counters, its history and any revocation, and not its present issue.
    fileprivate func yielding(to own: FullRecord) -> FullRecord {
        var card = FullRecord(own.record)
        card.issues = issues.filter {
            $0.generation != own.record.generation && own.issues.gain(from: $0, sharing: nil)
        }
        card.counters = counters
        card.events = events
        card.record.openedAt = record.openedAt
        if hasRevocation(unknownTo: own) && own.record.acceptsTaps { card.record = card.record.with(.revoked) }
        return card
    }

    /// This card without what the registry has already, and without what an operator has changed there since.
    fileprivate func adding(to own: FullRecord, for purpose: Registry.CopyPurpose) -> FullRecord {
        var card = self
        let isSameIssue = own.record.generation == record.generation && own.record.keyID == record.keyID
        card.issues.removeAll { !own.issues.gain(from: $0, sharing: isSameIssue ? record.generation : nil) }
        if case .moving = purpose, isSameIssue, record.keyset != own.record.keyset, let issue = presentIssue,
            issue.sealedKeys != nil, issue.sealedKeys?.count == own.presentIssue?.sealedKeys?.count
        {
            card.issues.append(issue)
        }
        guard own.record.generation == record.generation else { return card }
        let since = own.changes(since: self)
        if since.contains(.labelled) || since.contains(.imported) && own.record.label != nil {
            card.record.label = own.record.label
        }
        if record.state == .revoked && since.contains(.restored) && !hasRevocation(unknownTo: own) {
            card.record.state = .active
        }
        if !since.isEmpty && card.presentIssue?.sealedKeys == nil { card.record.keyset = own.record.keyset }
        return card
    }

    /// What has happened to this card after the last event of the other copy.
    private func changes(since other: FullRecord) -> [CardEvent.Kind] {
        guard let last = other.events.last else { return events.map(\.kind) }
        return events.filter { $0.time > last.time }.map(\.kind)
    }
}
