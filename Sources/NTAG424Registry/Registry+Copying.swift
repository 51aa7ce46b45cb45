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
        /// Whether this registry was empty, or lacked a card, a wallet or a change that the source has.
        package fileprivate(set) var wasBehind: Bool = false
    }

    /// Why a registry is copied.
    package enum CopyPurpose: Equatable {
        case saving
        /// The source is a backup. A registry that is behind it has not seen what came after it either.
        case restoring
        case moving(allowsConflicts: Bool)
    }

    /// Adds all that the source holds at one moment, or nothing. No spent tap and no revoked card comes back.
    package func merge(from source: Registry, for purpose: CopyPurpose = .saving) throws(NTAGError) -> CopyReport {
        var report = CopyReport()
        let isMove = purpose != .saving && purpose != .restoring
        try store.transaction(locks: [.allCards, .issues, .profiles, .guests]) { () throws(NTAGError) in
            report.wasBehind = try cardCount() == 0
            let walletCount = try walletIDs().count
            try source.store.snapshot { (unsettled) throws(NTAGError) in
                report.retired = try copyKeysets(from: source)
                try copyIndexes(from: source.sql)
                try copyCards(from: source, as: isMove ? .move : .backup, &report)
                try addSpent(unsettled)
                try copyWork(from: source.sql)
                try copyGuests(from: source.sql)
                try sql.insert(source.owners(), into: OwnerRecord.table, onConflict: OwnerRecord.completing)
                let theirs = try source.state()
                try sql.execute(
                    """
                    UPDATE @registry_state SET generation_lane = coalesce(generation_lane, $1), mark = coalesce($2, mark),
                        backed_up_at = coalesce(backed_up_at, $3)
                    """, theirs.lane, isMove ? theirs.mark : nil, theirs.backedUpAt)
            }
            if try walletIDs().count > walletCount { report.wasBehind = true }
            if purpose == .restoring && report.wasBehind { try changeLane() }
            guard purpose == .moving(allowsConflicts: false), let uid = report.conflicts.first else { return }
            throw NTAGError(
                .wrongState,
                "the two registries have issued \(report.conflicts.count) of the cards, such as \(uid), with different keys",
                hint:
                    "nothing was moved; move to an empty registry, or allow conflicts to keep that registry's records of them",
                uid: uid)
        }
        return report
    }

    private func copyKeysets(from source: Registry) throws(NTAGError) -> Set<String> {
        let (theirs, ours) = (try source.keysets(), try keysets())
        for set in theirs where set.checkValue != nil {
            try ours.check(set.name, has: set.checkValue, hint: "nothing was changed; check which registry this is")
        }
        let retired = try source.retiredKeysets().subtracting(retiredKeysets())
        try sql.insert(theirs, into: KeySetRecord.table, onConflict: KeySetRecord.completing)
        try save(isRetired: true, ofKeysets: retired)
        return retired
    }

    /// Copies what cannot be worked out from the cards without their keys, or without the cards that have gone.
    private func copyIndexes(from source: any SQLConnection) throws(NTAGError) {
        try copyMissingRows(of: TrialKey.table, from: source)
        try copyMissingRows(of: URLPart.table, from: source, where: "uid IS NULL")
        try copyMissingRows(of: CardBytes.keyHolders, from: source)
    }

    private func copyCards(from source: Registry, as origin: MergeSource, _ report: inout CopyReport) throws(NTAGError)
    {
        var pages = UIDPages(of: CardRow.table, in: source.sql)
        while let page = try pages.next() {
            let (theirs, ours) = try (source.load(page, .whole), load(page, .whole))
            let merges = page.compactMap { uid in theirs[uid].map { CardMerge($0, into: ours[uid], from: origin) } }
            try saveMerged(merges.map(\.card), replacing: ours, under: nil, copying: source.sql.issues(of: page))
            report.cardCount += merges.count
            report.conflicts += merges.filter { $0.outcome == .conflict }.map(\.card.uid)
            if merges.contains(where: \.hasChanged) { report.wasBehind = true }
        }
        // Editing a card that is not on record spends its taps too.
        let unrecorded = "NOT EXISTS (SELECT 1 FROM @cards WHERE @cards.uid = @counters.uid)"
        try addSpent(source.sql.select(from: CounterRow.table, where: unrecorded))
    }

    /// Claims, jobs, answers and profiles. No reply of a service is dropped, since it may be the only copy of a card's keys.
    private func copyWork(from source: any SQLConnection) throws(NTAGError) {
        for name in try source.select(from: Claim.table).map(\.source)
        where try sql.select(from: IssueRow.table, where: "source = $1", name).isEmpty {
            let (own, theirs) = try (sql.claim(on: name), source.claim(on: name))
            var claim = own.isEmpty ? Claim(source: name, holder: theirs.holder, request: theirs.request) : own
            claim.replies = theirs.replies.filter { !own.replies.contains($0) } + own.replies
            if claim != own { try sql.save(claim) }
        }
        try copyMissingRows(of: SealedClaim.table, from: source)
        // A job's verdicts and a kept answer may each have megabytes, so their pages are short.
        try source.forEachPage(of: JobCheckpoint.table, size: 1) { (jobs) throws(NTAGError) in
            for job in jobs where try checkpoint(ofJob: job.name).map(job.isFurther) ?? true {
                try sql.insert([job], into: JobCheckpoint.table, onConflict: .replace)
            }
        }
        let now = try store.now()
        try source.forEachPage(of: KeptAnswer.table, size: 16) { (answers) throws(NTAGError) in
            for answer in answers where answer.expiresAt > now { _ = try keep(answer, at: now) }
        }
        let theirs = try source.select(from: ProfileRecord.table, where: "true ORDER BY number")
        for (macKeys, profiles) in Dictionary(grouping: theirs, by: \.macKeys) {
            let own = try self.profiles(sharing: macKeys)
            try ProfileRecord.replace(by: profiles.filter { !own.contains($0) } + own, in: sql)
        }
    }

    /// No wallet is dropped, since it may hold money. A guest who has one on each side keeps this registry's.
    private func copyGuests(from source: any SQLConnection) throws(NTAGError) {
        try copyMissingRows(of: WalletRow.table, from: source)
        try source.forEachPage(of: Guest.table) { (guests) throws(NTAGError) in
            try sql.insert(
                guests, into: Guest.table, onConflict: .update("wallet = coalesce(@guests.wallet, excluded.wallet)"))
        }
    }

    private func copyMissingRows<Row>(
        of table: Table<Row>, from source: any SQLConnection, where condition: String = "true"
    ) throws(NTAGError) {
        try source.forEachPage(of: table, where: condition) { (rows) throws(NTAGError) in
            try sql.insert(rows, into: table, onConflict: .keepStored)
        }
    }
}
