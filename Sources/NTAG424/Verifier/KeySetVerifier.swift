/// Verifies the taps of cards whose keys one of the profile's key sets derives.
///
/// Sets may share a URL, so each is tried in turn until one makes the MAC. A card on record is bound to its set, and no
/// other is asked.
struct KeySetVerifier {
    struct Member {
        let verifier: TapVerifier
        /// The key generation of a card that the registry has not met.
        let generation: UInt32
    }

    /// What has become of the URLs of one call.
    struct Findings {
        var outcomes: [TapVerifier.Outcome]
        /// How near the set of each refusal has come. The nearest one's reason says most.
        var reach: [Reach]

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
    private typealias Attempt = (search: Search, member: Int, unverified: TapVerifier.UnverifiedTap)

    let members: [Member]
    let registry: Registry?

    func authenticate(_ lines: [Range<Int>], in text: UnsafeRawBufferPointer) throws(NTAGError) -> Findings {
        var findings = Findings(
            outcomes: Array(repeating: .failure(.otherMACKey), count: lines.count),
            reach: Array(repeating: .nothing, count: lines.count))
        var searches: [Search] = lines.indices.map { ($0, 0) }
        var cards: [UID: CardStatus] = [:]
        while !searches.isEmpty {
            var attempts: [Attempt] = []
            attempts.reserveCapacity(searches.count)
            for search in searches {
                if let attempt = open(text.part(lines[search.index]), search, &findings) { attempts.append(attempt) }
            }
            if let registry {
                var uids: Set<UID> = Set(minimumCapacity: min(attempts.count, 1024))
                for attempt in attempts { if let uid = attempt.unverified.uid { uids.insert(uid) } }
                let fetched = try registry.statuses(of: cards.isEmpty ? uids : uids.filter { cards[$0] == nil })
                cards = cards.isEmpty ? fetched : cards.merging(fetched) { $1 }
            }
            searches = []
            for (search, member, unverified) in attempts {
                let card = cards.isEmpty ? nil : unverified.uid.flatMap { cards[$0] }
                let outcome = try check(unverified, in: text.part(lines[search.index]), as: card, in: members[member])
                guard case .failure(let rejection) = outcome else {
                    findings.outcomes[search.index] = outcome
                    continue
                }
                let isOwn = card?.keyset == members[member].verifier.keyset
                findings.refuse(search.index, rejection, at: isOwn ? .ownCard : card == nil ? .uid : .card)
                if !isOwn { searches.append(search) }
            }
        }
        return findings
    }

    /// Finds the next set whose template fits and whose meta key decrypts. Those that have just met a URL like it go first.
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
                    return ((search.index, tried), member, try verifier.open(url, at: fields))
                } catch {
                    findings.refuse(search.index, error, at: error.kind == .malformed ? .template : .piccData)
                }
            }
        }
        return nil
    }

    /// Checks a tap for the set, the generation and the MAC key that are on record for its card.
    private func check(
        _ unverified: TapVerifier.UnverifiedTap, in url: UnsafeRawBufferPointer, as card: CardStatus?, in member: Member
    ) throws(NTAGError) -> TapVerifier.Outcome {
        let verifier = member.verifier
        guard let card else { return try verifier.authenticate(unverified, in: url, generation: member.generation) }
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
    static let otherMACKey: TapRejection = .invalid(
        "the card is on record with another MAC key; if it has been given new keys elsewhere, import them")

    static func otherKeyset(_ name: String) -> TapRejection {
        .invalid("the card is on record in the key set \(name), and the tap fits none of that set's keys that are here")
    }
}
