/// Keeps the keys in the registry under the right seal: stored keys under the current key set, and each card's tap keys
/// where a verifier's directory can open them.
///
/// Both passes go over the cards a page at a time, so taps go on meanwhile. One that was cut short is simply run again.
extension Registry {
    /// Seals under the current set all stored keys, replies and wallets that another set of the profile opens.
    ///
    /// - Returns: How many cards have moved to the current set.
    package func resealStoredKeys(under profile: Profile) throws(NTAGError) -> Int {
        var moved = 0
        var pages = UIDPages(of: IssueRow.table, in: sql)
        while let page = try pages.next() {
            try store.transaction(cards: page, locks: [.issues]) { () throws(NTAGError) in
                let stored = try load(page, .whole)
                let cards = stored.values.map(profile.resealed)
                try save(cards, replacing: stored, under: profile)
                moved += cards.count { $0.record.keyset != stored[$0.uid]?.record.keyset }
            }
        }
        let sealer = profile.sealer
        for source: [UInt8] in try sql.column("SELECT DISTINCT source FROM @service_replies") {
            try updateClaim(on: source) { claim in
                for (index, reply) in claim.replies.enumerated() {
                    let resealed = sealer.reseal(reply.sealedBody, context: ServiceReply.sealingContext)
                    claim.replies[index].sealedBody = resealed ?? reply.sealedBody
                }
            }
        }
        try sql.forEachPage(of: WalletRow.table) { (rows) throws(NTAGError) in
            try store.transaction { () throws(NTAGError) in
                for row in rows { try save(row.wallet.resealed(by: sealer), isChecked: row.isChecked) }
            }
        }
        return moved
    }

    /// Seals the tap keys of the cards that an earlier release, or a process without their master key, has recorded.
    ///
    /// - Returns: The cards whose keys the profile does not give, wiped ones aside; and those whose key 0 is a tap key too.
    package func completeTapKeys(under profile: Profile) throws(NTAGError) -> (foreign: [UID], exposed: [UID]) {
        var foreign: [UID] = []
        var exposed: [UID] = []
        var tapKeys = TapKeySealer(profile)
        var pages = UIDPages(of: CardRow.table, in: sql)
        while let page = try pages.next() {
            try store.transaction(cards: page) { () throws(NTAGError) in
                let stored = try load(page, .issues)
                var cards = page.compactMap { stored[$0] }
                for (index, card) in cards.enumerated() {
                    let sealed = try tapKeys.seal(card)
                    cards[index].sealedTapKeys = sealed ?? card.sealedTapKeys
                    if sealed == nil && card.record.state != .wiped { foreign.append(card.uid) }
                    guard let keys = card.issues.last?.storedKeys(under: profile.sealer) else { continue }
                    if let master = keys[.master], [keys.metaKey, keys.fileKey].contains(master) {
                        exposed.append(card.uid)
                    }
                }
                try save(cards, replacing: stored, under: nil)
            }
        }
        var position: Int64 = 0
        while let last = try trialKeys(after: position, under: profile).last { position = last.position }
        return (foreign, exposed)
    }

    /// The next page of trial keys. Placeholders that the profile opens are replaced, and their keys come in a later page.
    func trialKeys(after position: Int64, under profile: Profile) throws(NTAGError) -> [TrialKey] {
        let page = try sql.select(from: TrialKey.table, where: "id > $1 ORDER BY id LIMIT 1000", position)
        let placeholders = page.filter { $0.kind == .unopened }.map(\.name)
        let keys = profile.sets.map(\.keys)
        let opened = try sql.select(from: IssueRow.table, where: "trial_key", in: placeholders)
            .filter { keys.storedKeys(of: $0.issue) != nil }
        guard !opened.isEmpty else { return page }
        try store.transaction(locks: [.issues]) { () throws(NTAGError) in
            try IssueIndex(sql, under: profile).reindex(Set(opened.map(\.issue.uid)))
        }
        return page
    }
}
