/// Finds the cards whose URLs one of the profile's key sets opens, with its template and its meta key.
///
/// Sets may share a URL, so each is tried in turn until one makes the MAC. A card on record is bound to its set, and no
/// other is asked.
struct KeySetFinder {
    /// A URL, and the sets that have been tried on it, as bits.
    private typealias Search = (index: Int, tried: UInt64)

    private struct Attempt {
        let search: Search
        /// The place of the set that has opened the URL.
        let set: Int
        let unverified: TapVerifier.UnverifiedTap
    }

    let sets: [KeySet]
    /// One for each set.
    let verifiers: [TapVerifier]
    let registry: Registry?

    func search(_ batch: inout TapBatch) throws(NTAGError) {
        var searches: [Search] = batch.lines.indices.map { ($0, 0) }
        let needsTapKeys = verifiers.contains { $0.fileKeySealer != nil }
        // Each round looks its cards up at once. Without a registry, no URL waits for that.
        while !searches.isEmpty {
            var attempts: [Attempt] = []
            var unsettled: [Search] = []
            if registry != nil { attempts.reserveCapacity(searches.count) }
            for search in searches {
                guard let attempt = open(search, in: &batch) else { continue }
                if registry != nil {
                    attempts.append(attempt)
                } else if try !settleUnrecorded(attempt, in: &batch) {
                    unsettled.append(attempt.search)
                }
            }
            let uids = attempts.map { $0.unverified.uid }
            let cards = try registry?.cards(of: uids, in: &batch.lookup, withTapKeys: needsTapKeys) ?? []
            for (attempt, card) in zip(attempts, cards) {
                let isSettled =
                    if let card { try settle(attempt, of: card, in: &batch) } else {
                        try settleUnrecorded(attempt, in: &batch)
                    }
                if !isSettled { unsettled.append(attempt.search) }
            }
            searches = unsettled
        }
    }

    /// Finds the next set whose template fits and whose meta key decrypts. Sets that have just met such a URL go first.
    @inline(__always)
    private func open(_ search: Search, in batch: inout TapBatch) -> Attempt? {
        let url = batch.url(search.index)
        var tried = search.tried
        for round in 0..<2 {
            for set in verifiers.indices where tried & 1 << set == 0 {
                let verifier = verifiers[set]
                let recalled = verifier.recall(url)
                guard recalled != nil || round == 1 else { continue }
                tried |= 1 << set
                do throws(TapRejection) {
                    let fields = if let recalled { recalled } else { try verifier.locate(url) }
                    return Attempt(
                        search: (search.index, tried), set: set, unverified: try verifier.open(url, at: fields))
                } catch {
                    batch.findings[search.index].refuse(error, at: error.kind == .malformed ? .template : .piccData)
                }
            }
        }
        return nil
    }

    /// Checks the MAC of a card that is not on record. Returns false if another set may still make it.
    @inline(__always)
    private func settleUnrecorded(_ attempt: Attempt, in batch: inout TapBatch) throws(NTAGError) -> Bool {
        let index = attempt.search.index
        // Anyone can make up a UID in the clear, so no slow derivation is spent on one that would be refused anyway.
        if registry != nil, attempt.unverified.isPlain, attempt.unverified.uid != nil, !sets[attempt.set].enrolls,
            sets[attempt.set].keys.derivesSlowly
        {
            batch.findings[index].refuse(.tooSlowToTry, at: .uid)
            return false
        }
        let generation = sets[attempt.set].generation
        switch try verifiers[attempt.set].check(attempt.unverified, in: batch.url(index), generation: generation) {
        case .success(let tap):
            batch.findings[index].tap = tap
            return true
        case .failure(let rejection):
            let lacksKey = rejection == .noFileKey && sets[attempt.set].keys.isVerifyOnly
            batch.findings[index].refuse(lacksKey ? .notOnRecordForVerifier : rejection, at: .uid)
            return false
        }
    }

    /// Checks the MAC of a card on record. Returns false if another set may still make it.
    @inline(__always)
    private func settle(_ attempt: Attempt, of card: CardStatus, in batch: inout TapBatch) throws(NTAGError) -> Bool {
        let index = attempt.search.index
        switch try check(attempt, in: batch.url(index), of: card) {
        case .success(let tap):
            batch.findings[index].tap = tap
            return true
        case .failure(let rejection):
            let isInThisSet = card.keyset == verifiers[attempt.set].name
            batch.findings[index].refuse(rejection, at: isInThisSet ? .cardOfKeyset : .card)
            return isInThisSet
        }
    }

    @inline(__always)
    private func check(_ attempt: Attempt, in url: UnsafeRawBufferPointer, of card: CardStatus) throws(NTAGError)
        -> TapVerifier.Outcome
    {
        let keyset = card.keyset
        let namesKey = card.keyID != nil
        let isInThisSet = keyset == verifiers[attempt.set].name
        // Keys that are given without a profile have no name, so the MAC key on record has to vouch for them.
        guard isInThisSet || (namesKey && !verifiers.contains { $0.name == keyset }) else {
            return .failure(.otherKeyset(keyset))
        }
        let outcome = try verifiers[attempt.set].check(attempt.unverified, in: url, of: card)
        if case .failure(let rejection) = outcome {
            return isInThisSet || rejection == .otherMACKey ? outcome : .failure(.otherKeyset(keyset))
        }
        // A record that does not name its MAC key is still bound to stored keys, if it has them.
        guard !namesKey, sets[attempt.set].keys.tapSealer != nil else { return outcome }
        let issue = try registry?.sql.issues(of: [card.uid]).first { $0.issue.generation == card.generation }
        return issue?.issue.keys ?? .derived == .derived ? outcome : .failure(.otherMACKey)
    }
}

extension TapRejection {
    fileprivate static let tooSlowToTry: TapRejection = .invalid(
        "the card is not in the registry, so its key, which is slow to derive, was not tried; import the card, or enroll"
    )
    fileprivate static let notOnRecordForVerifier: TapRejection = .invalid(
        "the card is not in the registry, so a verifier's profile has no key to check its MAC")
}
