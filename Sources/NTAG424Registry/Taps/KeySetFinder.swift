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
        let needsTapKeys = sets.contains { $0.keys.usesSealedFileKeys }
        // Each round looks its cards up at once. Without a registry, no URL waits for that.
        while !searches.isEmpty {
            var attempts: [Attempt] = []
            var unsettled: [Search] = []
            if registry != nil { attempts.reserveCapacity(searches.count) }
            for search in searches {
                guard let attempt = open(search, in: &batch) else { continue }
                if registry != nil {
                    attempts.append(attempt)
                } else if try !settle(attempt, as: nil, in: &batch) {
                    unsettled.append(attempt.search)
                }
            }
            let uids = attempts.map { $0.unverified.uid }
            let cards = try registry?.cards(of: uids, in: &batch.lookup, withTapKeys: needsTapKeys) ?? []
            for (attempt, card) in zip(attempts, cards) where try !settle(attempt, as: card, in: &batch) {
                unsettled.append(attempt.search)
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

    /// Checks the MAC. Returns false if another set may still make it.
    @inline(__always)
    private func settle(_ attempt: Attempt, as card: CardStatus?, in batch: inout TapBatch) throws(NTAGError) -> Bool {
        let (index, url) = (attempt.search.index, batch.url(attempt.search.index))
        let outcome =
            if let card { try check(attempt, in: url, of: card) } else { try checkUnrecorded(attempt, in: url) }
        guard case .failure(let rejection) = outcome else {
            batch.findings[index].conclude(outcome, at: .cardOfKeyset)
            return true
        }
        let isInThisSet = card?.row.record.keyset == sets[attempt.set].name
        batch.findings[index].refuse(rejection, at: isInThisSet ? .cardOfKeyset : card == nil ? .uid : .card)
        return isInThisSet
    }

    @inline(__always)
    private func checkUnrecorded(_ attempt: Attempt, in url: UnsafeRawBufferPointer) throws(NTAGError)
        -> TapVerifier.Outcome
    {
        let unverified = attempt.unverified
        // Anyone can make up a UID in the clear, so no slow derivation is spent on one that would be refused anyway.
        if registry != nil, unverified.isPlain, unverified.uid != nil, !sets[attempt.set].enrolls,
            sets[attempt.set].keys.derivesSlowly
        {
            return .failure(.tooSlowToTry)
        }
        let outcome = try verifiers[attempt.set].check(unverified, in: url, generation: sets[attempt.set].generation)
        guard case .failure(.noFileKey) = outcome, sets[attempt.set].keys.isVerifyOnly else { return outcome }
        return .failure(.notOnRecordForVerifier)
    }

    @inline(__always)
    private func check(_ attempt: Attempt, in url: UnsafeRawBufferPointer, of card: CardStatus) throws(NTAGError)
        -> TapVerifier.Outcome
    {
        let (keyset, namesKey) = (card.row.record.keyset, card.row.record.keyID != nil)
        let isInThisSet = keyset == sets[attempt.set].name
        // Keys that are given without a profile have no name, so the MAC key on record has to vouch for them.
        guard isInThisSet || (namesKey && !sets.contains { $0.name == keyset }) else {
            return .failure(.otherKeyset(keyset))
        }
        let outcome = try verifiers[attempt.set].check(attempt.unverified, in: url, of: card)
        if case .failure(let rejection) = outcome {
            return isInThisSet || rejection == .otherMACKey ? outcome : .failure(.otherKeyset(keyset))
        }
        // A record that does not name its MAC key is still bound to stored keys, if it has them.
        guard !namesKey, sets[attempt.set].keys.tapSealer != nil else { return outcome }
        let issue = try registry?.sql.issues(of: [card.uid]).first { $0.issue.generation == card.row.record.generation }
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
