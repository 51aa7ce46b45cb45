/// Verifies the taps of cards whose keys one of the profile's key sets derives.
///
/// Sets may share a URL, so each is tried in turn until one makes the MAC. A card on record is bound to its set, and no
/// other is asked.
struct KeySetVerifier {
    struct Member {
        let verifier: TapVerifier
        /// The key generation of a card that the registry has not met.
        let generation: UInt32
        /// Whether such a card joins the registry at its first genuine tap.
        let enrolls: Bool
    }

    /// What has become of the URLs of one call.
    struct Findings {
        var outcomes: [TapVerifier.Outcome]
        /// How near the set of each refusal has come. The nearest one's reason says most.
        var reach: [Reach]
        var lookup: CardLookup

        fileprivate mutating func refuse(_ index: Int, _ rejection: TapRejection, at stage: Reach) {
            guard stage > reach[index] else { return }
            (outcomes[index], reach[index]) = (.failure(rejection), stage)
        }
    }

    enum Reach: Comparable {
        case nothing
        case template
        case piccData
        /// The PICC data has decrypted, which a wrong key does now and then.
        case uid
        /// It names a card on record.
        case card
        /// That card is in this set.
        case ownCard
    }

    /// A URL, and the sets that have been tried on it, as bits.
    private typealias Search = (index: Int, tried: UInt64)

    private struct Attempt {
        let search: Search
        let member: Int
        let unverified: TapVerifier.UnverifiedTap
    }

    let members: [Member]
    let registry: Registry?

    func authenticate(_ lines: [Range<Int>], in text: UnsafeRawBufferPointer) throws(NTAGError) -> Findings {
        var findings = Findings(
            outcomes: Array(repeating: .failure(.otherMACKey), count: lines.count),
            reach: Array(repeating: .nothing, count: lines.count),
            lookup: try registry?.beginLookup(forURLs: lines.count) ?? CardLookup())
        var searches: [Search] = lines.indices.map { ($0, 0) }
        let opensTapKeys = members.contains { $0.verifier.keys.fileKeyCost != .quick }
        // Each round looks its cards up at once. Without a registry, nothing waits for that.
        while !searches.isEmpty {
            var (attempts, unsettled): ([Attempt], [Search]) = ([], [])
            if registry != nil { attempts.reserveCapacity(searches.count) }
            for search in searches {
                let url = text.part(lines[search.index])
                guard let attempt = open(url, search, &findings) else { continue }
                if registry != nil {
                    attempts.append(attempt)
                } else if try !settle(attempt, in: url, as: nil, &findings) {
                    unsettled.append(attempt.search)
                }
            }
            let cards =
                try registry?.cards(
                    of: attempts.map { $0.unverified.uid }, in: &findings.lookup, withTapKeys: opensTapKeys) ?? []
            for (attempt, card) in zip(attempts, cards) {
                if try !settle(attempt, in: text.part(lines[attempt.search.index]), as: card, &findings) {
                    unsettled.append(attempt.search)
                }
            }
            searches = unsettled
        }
        return findings
    }

    /// Finds the next set whose template fits and whose meta key decrypts. Those that have just met a URL like it go first.
    @inline(__always)
    private func open(_ url: UnsafeRawBufferPointer, _ search: Search, _ findings: inout Findings) -> Attempt? {
        var tried = search.tried
        for round in 0..<2 {
            for member in members.indices where tried & 1 << member == 0 {
                let verifier = members[member].verifier
                let recalled = verifier.recall(url)
                guard recalled != nil || round == 1 else { continue }
                tried |= 1 << member
                do throws(TapRejection) {
                    let fields = if let recalled { recalled } else { try verifier.locate(url) }
                    return Attempt(
                        search: (search.index, tried), member: member, unverified: try verifier.open(url, at: fields))
                } catch {
                    findings.refuse(search.index, error, at: error.kind == .malformed ? .template : .piccData)
                }
            }
        }
        return nil
    }

    /// False if another set may still make the MAC.
    @inline(__always)
    private func settle(
        _ attempt: Attempt, in url: UnsafeRawBufferPointer, as card: CardStatus?, _ findings: inout Findings
    )
        throws(NTAGError) -> Bool
    {
        let outcome = try check(attempt.unverified, in: url, as: card, in: members[attempt.member])
        guard case .failure(let rejection) = outcome else {
            findings.outcomes[attempt.search.index] = outcome
            return true
        }
        let isOwn = card?.keyset == members[attempt.member].verifier.keyset
        findings.refuse(attempt.search.index, rejection, at: isOwn ? .ownCard : card == nil ? .uid : .card)
        return isOwn
    }

    /// Checks a tap for the set, the generation and the MAC key that are on record for its card.
    @inline(__always)
    private func check(
        _ unverified: TapVerifier.UnverifiedTap, in url: UnsafeRawBufferPointer, as card: CardStatus?, in member: Member
    ) throws(NTAGError) -> TapVerifier.Outcome {
        let verifier = member.verifier
        guard let card else {
            // Anyone can make up a UID in the clear, so no slow derivation is spent on one that would be refused anyway.
            let isMadeUp = registry != nil && !member.enrolls && unverified.fields.ranges[.picc] == nil
            if isMadeUp && unverified.uid != nil && verifier.keys.fileKeyCost == .slow { return .failure(.notOnRecord) }
            return try verifier.authenticate(unverified, in: url, generation: member.generation)
        }
        // Keys that are given without a profile have no name, so the MAC key on record has to vouch for them.
        if card.keyset != verifier.keyset,
            card.keyID == nil || members.contains(where: { $0.verifier.keyset == card.keyset })
        {
            return .failure(.otherKeyset(card.keyset))
        }
        let outcome = try verifier.authenticate(unverified, in: url, generation: card.generation, card: card)
        guard case .success(let tap) = outcome else {
            return card.keyset == verifier.keyset ? outcome : .failure(.otherKeyset(card.keyset))
        }
        // A record that does not name its MAC key is still bound to stored keys, if it has them.
        if card.keyID == nil, verifier.keys.tapSealer != nil,
            try registry?.issue(of: card.uid, generation: card.generation)?.sealedKeys != nil
        {
            return .failure(.otherMACKey)
        }
        return card.isBound(to: tap.keyID) ? outcome : .failure(.otherMACKey)
    }
}

extension TapRejection {
    fileprivate static let notOnRecord: TapRejection = .invalid(
        "the card is not in the registry, so its key, which is slow to derive, was not tried; import the card, or enroll"
    )

    static let otherMACKey: TapRejection = .invalid(
        "the card is on record with another MAC key; if it has been given new keys elsewhere, import them")

    static func otherKeyset(_ name: String) -> TapRejection {
        .invalid("the card is on record in the key set \(name), and the tap fits none of that set's keys that are here")
    }
}
