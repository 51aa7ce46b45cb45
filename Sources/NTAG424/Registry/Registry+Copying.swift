/// Copies a whole registry into another, of either store. That makes a backup, and restores one. It needs no keys.
extension Registry {
    /// What a copy has brought.
    package struct CopyReport {
        package fileprivate(set) var cardCount: Int = 0
        /// The cards that the two have issued apart from each other. Each keeps the record that it had here.
        package fileprivate(set) var conflicts: [UID] = []
        /// The key sets that were retired only in the source.
        package fileprivate(set) var retired: Set<String> = []
    }

    /// Adds all that the source holds at one moment, or nothing. No spent tap and no revoked card comes back.
    package func merge(from source: Registry) throws(NTAGError) -> CopyReport {
        var report = CopyReport()
        try store.transaction(cards: [], locks: [.allCards, .issues, .profiles]) { () throws(NTAGError) in
            try source.store.snapshot { (unsettled) throws(NTAGError) in
                report.retired = try copyKeysets(from: source)
                try copyIndexes(from: source.store)
                var page = try source.uids(after: nil)
                while !page.isEmpty {
                    report.cardCount += page.count
                    report.conflicts += try copy(cards: source.fullRecords(of: page))
                    page = try source.uids(after: page.last)
                }
                try addSpent(unsettled)
                try copyWork(from: source.store)
            }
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

    /// - Returns: The conflicts.
    private func copy(cards: [UID: FullRecord]) throws(NTAGError) -> [UID] {
        let known = try fullRecords(of: Array(cards.keys))
        var conflicts: [UID] = []
        let imports = cards.sorted { $0.key < $1.key }.map { uid, card in
            guard let own = known[uid] else { return CardImport(card, statesGeneration: true) }
            var card = card
            let isSameIssue = own.record.generation == card.record.generation && own.record.keyID == card.record.keyID
            card.issues.removeAll { !own.issues.gain(from: $0, sharing: isSameIssue ? own.record.generation : nil) }
            let since = own.events.filter { $0.time > card.events.last?.time ?? .min }.map(\.kind)
            let hasOtherKeys =
                own.record.keyID != nil && card.record.keyID != nil && own.record.keyID != card.record.keyID
            if hasOtherKeys, own.record.generation <= card.record.generation,
                own.record.generation == card.record.generation || since.contains(.programmed)
            {
                conflicts.append(uid)
                card.issues.removeAll { $0.generation == own.record.generation }
                (card.record, card.sealedOptions, card.sealedFormerKeys, card.sealedTapKeys) = (
                    own.record, nil, nil, nil
                )
            } else if own.record.generation == card.record.generation {
                // What an operator has done here since the source's last event stands.
                if since.contains(.labelled) || since.contains(.imported) && own.record.label != nil {
                    card.record.label = own.record.label
                }
                if card.record.state == .revoked && since.contains(.restored) { card.record.state = .active }
                if !since.isEmpty { card.record.keyset = own.record.keyset }
            }
            return CardImport(card, statesGeneration: true)
        }
        _ = try merge(imports, over: known, keys: [])
        return conflicts
    }

    /// Work that this registry knows of is further on here.
    private func copyWork(from source: any RegistryStore) throws(NTAGError) {
        for name in try source.claimedSources() where try store.claim(on: name) == Claim() {
            var claim = try source.claim(on: name)
            claim.reservation = nil
            if try store.issues(from: [name]).isEmpty { try store.save(claim, on: name) }
        }
        let sealed = Set(try store.sealedClaims().map(\.source))
        try store.add(sealedClaims: source.sealedClaims().filter { !sealed.contains($0.source) })
        for name in try source.jobNames() {
            if let checkpoint = try source.checkpoint(ofJob: name) { _ = try store.save(checkpoint, replacing: nil) }
        }
        for macKeys in try source.profileMACKeys() {
            let own = try store.profiles(sharing: macKeys)
            try store.save(source.profiles(sharing: macKeys).filter { !own.contains($0) } + own, sharing: macKeys)
        }
    }
}
