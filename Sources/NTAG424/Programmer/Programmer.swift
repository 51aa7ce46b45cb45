/// Programs cards so that none can be stranded.
///
/// It looks at the card, works out what is left to do and does that, so after a tear the whole cure is to program the
/// card again. Keys are in the registry before they are on the card, and key 0 changes last.
public struct Programmer {
    /// The lowest generation for a new issue. Raise it after restoring a registry, to skip generations already used.
    public var firstGeneration: UInt32 = 0
    /// Refuses a card without NXP's signature before any key is sent.
    public var requiresGenuine: Bool = false
    /// Switches Random ID on for every card. That cannot be undone.
    public var enablesRandomID: Bool = false

    package let book: KeyBook
    private let template: URLTemplate?

    /// - Parameter template: May be nil if every card comes with a ``CardOrder`` that has one.
    public init(template: URLTemplate?, keys: Keyring, registry: Registry) throws(NTAGError) {
        book = try KeyBook(keyring: keys, registry: registry)
        self.template = template
        if let template { _ = try CardLayout(programming: template, cipher: .aes) }
    }

    /// Programs the card, or finishes it. Done means: writing locked, all keys changed, key 0 proved, one tap verified.
    public func program(_ tag: DNATag, order: CardOrder = CardOrder()) async throws(NTAGError) -> CardOutcome {
        try await program(tag, from: order)
    }

    package func program(_ tag: DNATag, from source: any OrderSource) async throws(NTAGError) -> CardOutcome {
        try book.registry.checkWritable()
        // A card comes round again after it had to be wiped first, or after it only looked new.
        var trustsLooks: Bool = true
        for _ in 0..<3 {
            let visit: CardVisit = CardVisit(tag)
            do {
                if let outcome: CardOutcome = try await program(visit, from: source, trustsLooks: trustsLooks) {
                    return outcome
                }
            } catch {
                guard error.code == .unknownKeys, trustsLooks, visit.lookedNew,
                    !source.knownKeys(for: visit.uid).isEmpty
                else {
                    throw visit.explain(
                        error, ifChanged: "The card is half done and safe: `program` finishes it and `wipe` blanks it")
                }
                trustsLooks = false
            }
        }
        throw NTAGError(.proofFailed, "the card still holds keys after a wipe", hint: "it is faulty; set it aside")
    }

    /// Nil if the card was wiped instead.
    private func program(_ visit: CardVisit, from source: any OrderSource, trustsLooks: Bool) async throws(NTAGError)
        -> CardOutcome?
    {
        try await visit.survey()
        try visit.check(is: source.uid)
        let search: KeySearch = KeySearch(
            book: book, given: source.knownKeys, defaultGeneration: firstGeneration)
        let uid: UID = try await trustsLooks ? unlock(visit, search) : visit.unlock(search)
        try visit.check(is: source.uid)
        let isGenuine: Bool = try await visit.checkGenuine(uid)
        guard isGenuine || !requiresGenuine else {
            throw NTAGError(
                .notGenuine, "the card does not hold NXP's originality signature",
                hint: "nothing was changed; it may be a clone, so return it, or program it without --require-genuine")
        }

        let record: CardRecord? = try book.registry.card(uid)
        var job: CardJob
        var warnings: [String] = []
        switch Course(record: record, owner: visit.owner) {
        case .wipeFirst:
            _ = try await Wiper(book: book).wipe(visit, uid: uid)
            return nil
        case .resume(let known):
            job = try resumption(of: known, visit)
            try Self.check(known, holding: job.keys, wanted: source.knownKeys(for: uid))
            if try !source.mayHaveMade(book.issue(of: uid, generation: known.generation)) {
                guard known.state == .active else {
                    throw NTAGError(
                        .wrongState, "the card is half programmed, and not from this link or list",
                        hint:
                            "nothing was changed; plain `ntag424 program` finishes it as it was begun, and `wipe` blanks it"
                    )
                }
                warnings.append("card \(uid) was issued before, not from this link or list; wipe it to issue it anew")
            }
        case .adopt(let generation):
            job = try resumption(
                of: CardRecord(uid: uid, state: .pending, generation: generation, label: record?.label), visit)
            // A card that is ours but not whole may have had its counter restarted, so it needs new keys.
            guard job.isFinished(on: visit) else {
                _ = try await Wiper(book: book).wipe(visit, uid: uid)
                return nil
            }
            try Self.check(job.record, holding: job.keys, wanted: source.knownKeys(for: uid))
        case .issue:
            try visit.checkSettingsCanChange()
            let order: CardOrder = try await source.order(for: uid)
            try visit.check(is: order.uid)
            job = try newIssue(of: uid, after: record, order: order, visit)
            warnings = try concerns(about: order, for: uid, visit)
        }
        job.enablesRandomID = enablesRandomID
        var outcome: CardOutcome = try await job.run(
            on: visit, replacing: record, in: book.registry, isGenuine: isGenuine)
        outcome.warnings += warnings
        return outcome
    }

    private func concerns(about order: CardOrder, for uid: UID, _ visit: CardVisit) throws(NTAGError) -> [String] {
        var warnings: [String] = []
        if order.requestsRandomID && !enablesRandomID && !visit.hasRandomID {
            warnings.append(
                "the service asks for Random ID, which cannot be undone and was left off; "
                    + "`ntag424 program --random-id --yes` on this card switches it on")
        }
        guard let keys: CardKeys = order.keys else { return warnings }
        if [.master, .key1, .key2].contains(where: { keys[$0] == .factory }) {
            warnings.append(
                "key 0, 1 or 2 is all zeros, as on a new card, so anyone can rewrite, read or forge this card")
        }
        if let other: UID = try book.noteHolder(uid, of: keys), other != uid {
            warnings.append("card \(other) was given the same keys, so whoever can wipe or forge one can do so to both")
        }
        return warnings
    }

    private func unlock(_ visit: CardVisit, _ search: KeySearch) async throws(NTAGError) -> UID {
        if let uid: UID = visit.uid, try book.registry.card(uid)?.state ?? .wiped == .wiped,
            try await visit.unlockIfNew()
        {
            return uid
        }
        return try await visit.unlock(search)
    }

    /// What to do with a card, given its record and whose keys it holds.
    private enum Course {
        /// Start a generation: the card is blank, or holds keys that the operator gave.
        case issue
        /// Go on with the recorded generation.
        case resume(CardRecord)
        /// The card holds a generation of ours that the registry has lost.
        case adopt(generation: UInt32)
        case wipeFirst

        init(record: CardRecord?, owner: KeyCandidate?) {
            guard let owner else {
                self = if let record, record.state == .pending { .resume(record) } else { .issue }
                return
            }
            if let record, owner.isRecorded {
                self = record.state == .wiping ? .wipeFirst : .resume(record)
            } else if let generation: UInt32 = owner.generation {
                self = record.map { $0.generation < generation } ?? true ? .adopt(generation: generation) : .wipeFirst
            } else {
                self = .issue
            }
        }
    }

    private static func check(_ record: CardRecord, holding keys: CardKeys, wanted: [CardKeys]) throws(NTAGError) {
        guard record.state != .revoked else {
            throw NTAGError(
                .wrongState, "the card is revoked",
                hint: "`ntag424 cards restore \(record.uid)` accepts it again; to issue it anew, wipe it first")
        }
        guard wanted.isEmpty || wanted.contains(keys) else {
            throw NTAGError(
                .wrongState, "the card is already issued with other keys",
                hint: "nothing was changed; run `ntag424 wipe` on it first")
        }
    }

    private func resumption(of record: CardRecord, _ visit: CardVisit) throws(NTAGError) -> CardJob {
        let issue: StoredIssue? = try book.issue(of: record.uid, generation: record.generation)
        var template: URLTemplate? = issue?.sealedKeys == nil ? self.template : nil
        // An import may know only the path of a card's URL, which is enough to verify but not to write.
        if let text: String = issue?.template, !text.hasPrefix("/") { template = try URLTemplate(text) }
        return try CardJob(
            record: record, keys: book.keys(of: record.uid, generation: record.generation), template: template, visit)
    }

    private func newIssue(
        of uid: UID, after record: CardRecord?, order: CardOrder, _ visit: CardVisit
    ) throws(NTAGError) -> CardJob {
        guard record?.generation != .max else {
            throw NTAGError(.wrongState, "the card has used up its generations", hint: "use another card")
        }
        let generation: UInt32 = max(firstGeneration, record.map { $0.generation + 1 } ?? 0)
        let keys: CardKeys =
            if let keys: CardKeys = order.keys { keys } else {
                try book.keyring.keys(for: uid, generation: generation)
            }
        let template: URLTemplate? = order.template ?? template
        var job: CardJob = try CardJob(
            record: CardRecord(uid: uid, state: .pending, generation: generation, label: order.label), keys: keys,
            template: template, visit)

        if order.keys != nil || order.template != nil || order.source != nil {
            job.issue = StoredIssue(
                uid: uid, generation: generation,
                sealedKeys: order.keys.map { book.vault.seal($0, uid: uid, generation: generation) },
                template: template?.description, source: order.source)
        }
        return job
    }
}
