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
    /// Switches every card to LRP. That cannot be undone.
    public var enablesLRP: Bool = false
    /// Switches every card's tamper detection on, and refuses a chip without it. That cannot be undone.
    public var enablesTamperDetection: Bool = false
    /// File data, read limit and tamper offset. A card that is finished or resumed keeps the first two unless given.
    public var options: CardLayout.Options = CardLayout.Options()
    /// The mode in which taps without `{picc}` will be verified. A card of the other mode is refused such a template.
    public var plainMirrorCipher: CipherMode?
    /// Consent to giving a blank card the very keys under which its UID is on record as active or revoked. If it only
    /// shows that UID, it can then pass for the real card.
    public var allowsSameKeys: Bool = false
    /// The bound on catching a restarted counter up, and who hears of it.
    public var catchUp: CatchUp = CatchUp()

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
        try await tag.closingSession { () async throws(NTAGError) in try await visit(tag, from: source) }
    }

    private func visit(_ tag: DNATag, from source: any OrderSource) async throws(NTAGError) -> CardOutcome {
        guard Originality.isAvailable || !requiresGenuine else {
            throw NTAGError(
                .notBuilt, "this system cannot check NXP's originality signature",
                hint: "do not require it, or program on Linux")
        }
        try book.registry.checkWritable()
        // A card comes round again after it had to be wiped first, or after it only looked new.
        // Looks are not enough where a switch comes before the first change of a key would show them wrong.
        var trustsLooks = !enablesLRP && !enablesTamperDetection
        for _ in 0..<3 {
            let visit = CardVisit(tag)
            do {
                if let outcome = try await program(visit, from: source, trustsLooks: trustsLooks) {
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

    /// The one-way switches that are asked for.
    private var switches: [TagConfiguration] {
        TagConfiguration.switches(lrp: enablesLRP, tamperDetection: enablesTamperDetection, randomID: enablesRandomID)
    }

    /// Nil if the card was wiped instead.
    private func program(_ visit: CardVisit, from source: any OrderSource, trustsLooks: Bool) async throws(NTAGError)
        -> CardOutcome?
    {
        let (uid, isGenuine) = try await inspect(visit, for: source, trustsLooks: trustsLooks)
        let record = try book.registry.card(uid)
        guard var (job, warnings) = try await plan(for: uid, after: record, from: source, visit)
        else {
            _ = try await Wiper(book: book).wipe(visit, uid: uid)
            return nil
        }
        var outcome = try await job.run(
            on: visit, replacing: record, in: book.registry, isGenuine: isGenuine)
        if plainMirrorCipher == .lrp && visit.tag.cipherMode == .aes {
            warnings.append("the profile is for LRP, and the card still uses AES; --enable-lrp --yes switches it")
        }
        warnings += outcome.warnings
        outcome.warnings = warnings
        return outcome
    }

    /// Finds out which card it is and which keys it holds, and changes nothing.
    private func inspect(_ visit: CardVisit, for source: any OrderSource, trustsLooks: Bool) async throws(NTAGError)
        -> (uid: UID, isGenuine: Bool)
    {
        try await visit.survey()
        try visit.check(is: source.uid)
        if enablesTamperDetection { try await visit.surveyTamper() }
        let search = KeySearch(
            book: book, given: source.knownKeys, defaultGeneration: firstGeneration, expected: source.uid)
        let uid = try await trustsLooks ? unlock(visit, search) : visit.unlock(search)
        try visit.check(is: source.uid)
        if let inUse = visit.unproved, try await !visit.isTrulyBlank() { throw inUse.refusal }
        let isGenuine = try await visit.checkGenuine(uid)
        guard isGenuine || !requiresGenuine else {
            throw NTAGError(
                .notGenuine, "the card does not hold NXP's originality signature",
                hint: "nothing was changed; it may be a clone, so return it, or program it without --require-genuine")
        }
        return (uid, isGenuine)
    }

    /// The job and its warnings; nil if the card must be wiped first.
    private func plan(for uid: UID, after record: CardRecord?, from source: any OrderSource, _ visit: CardVisit)
        async throws(NTAGError) -> (CardJob, [String])?
    {
        switch Course(record: record, owner: visit.owner) {
        case .wipeFirst:
            return nil
        case .resume(let known):
            let job = try await resumption(of: known, visit)
            try Self.check(known, holding: job.keys, wanted: source.knownKeys(for: uid))
            let issue = try book.issue(of: uid, generation: known.generation)
            let warnings = try checkURL(job.template(on: visit), of: uid, issuedAs: issue, against: source)
            if source.mayHaveMade(issue) { return (job, warnings) }
            guard known.state == .active else {
                throw NTAGError(
                    .wrongState, "the card is half programmed, and not from this link or list",
                    hint:
                        "nothing was changed; plain `ntag424 program` finishes it as it was begun, and `wipe` blanks it"
                )
            }
            return (job, ["card \(uid) was issued before, not from this link or list; wipe it to issue it anew"])
        case .adopt(let generation):
            let job = try await resumption(
                of: CardRecord(uid: uid, state: .pending, generation: generation, label: record?.label), visit)
            // A card that is ours but not whole may have had its counter restarted, so it needs new keys.
            guard job.isFinished(on: visit) else { return nil }
            try Self.check(job.record, holding: job.keys, wanted: source.knownKeys(for: uid))
            return (job, try checkURL(job.template(on: visit), of: uid, issuedAs: nil, against: source))
        case .issue:
            try visit.checkSettingsCanChange()
            let order = try await source.order(for: uid)
            try visit.check(is: order.uid)
            let job = try newIssue(of: uid, after: record, order: order, visit)
            if let inUse = visit.unproved, inUse.sharesKeys(with: job.keys), !allowsSameKeys {
                throw NTAGError(
                    .wrongState,
                    "the card is blank, and would get the keys under which its UID is on record as \(inUse.record.state.rawValue)",
                    hint: "nothing was changed; add --yes if you are sure that it is that card, and no device that "
                        + "shows its UID")
            }
            let retirement = visit.unproved.map { [$0.retirementWarning] } ?? []
            return (job, retirement + (try concerns(about: order, for: uid, visit)))
        }
    }

    /// A card keeps the URL that it was issued with. Asking for another is refused; the profile's draws a warning.
    private func checkURL(
        _ own: URLTemplate?, of uid: UID, issuedAs issue: StoredIssue?, against source: any OrderSource
    )
        throws(NTAGError) -> [String]
    {
        let asked = source.knownTemplate(for: uid, issuedAs: issue)
        guard let own, let wanted = asked ?? (source is CardOrder ? template : nil), !own.isSame(as: wanted) else {
            return []
        }
        guard asked == nil else {
            throw NTAGError(
                .wrongState, "the card is already issued with another URL, \(own)",
                hint: "nothing was changed; run `ntag424 wipe` on it first")
        }
        return ["card \(uid) keeps its own URL, \(own), and not the profile's; wipe it first to change that"]
    }

    private func job(
        _ record: CardRecord, keys: CardKeys, template: URLTemplate?, options: CardLayout.Options, _ visit: CardVisit
    ) throws(NTAGError) -> CardJob {
        let cipher = enablesLRP ? .lrp : visit.tag.cipherMode ?? .aes
        guard template?.has(.picc) != false || cipher == plainMirrorCipher ?? cipher else {
            throw NTAGError(
                .unsupportedCard,
                "the card would mirror in plain with \(cipher.rawValue.uppercased()), which this profile could not verify",
                hint: "nothing was changed; "
                    + (cipher == .lrp
                        ? "use a profile made with --lrp, or a template with {picc}"
                        : "add --enable-lrp --yes, or use a profile without --lrp"))
        }
        var job = try CardJob(
            record: record, keys: keys, template: template, options: options, switches: switches, cipher: cipher,
            catchUp: catchUp)
        job.note = book.note(of: options, for: record)
        return job
    }

    private func concerns(about order: CardOrder, for uid: UID, _ visit: CardVisit) throws(NTAGError) -> [String] {
        var warnings: [String] = []
        if order.requestsRandomID && !enablesRandomID && !visit.hasRandomID {
            warnings.append(
                "the service asks for Random ID, which cannot be undone and was left off; "
                    + "`ntag424 program --random-id --yes` on this card switches it on")
        }
        guard let keys = order.keys else { return warnings }
        if [.master, .key1, .key2].contains(where: { keys[$0] == .factory }) {
            warnings.append(
                "key 0, 1 or 2 is all zeros, as on a new card, so anyone can rewrite, read or forge this card")
        }
        if let other = try book.noteHolder(uid, of: keys), other != uid {
            warnings.append("card \(other) was given the same keys, so whoever can wipe or forge one can do so to both")
        }
        return warnings
    }

    private func unlock(_ visit: CardVisit, _ search: KeySearch) async throws(NTAGError) -> UID {
        if let uid = visit.uid, try book.registry.card(uid)?.state ?? .wiped == .wiped,
            try await visit.unlockIfNew()
        {
            return uid
        }
        return try await visit.unlock(search)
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

    private func resumption(of record: CardRecord, _ visit: CardVisit) async throws(NTAGError) -> CardJob {
        let issue = try book.issue(of: record.uid, generation: record.generation)
        var template = issue?.sealedKeys == nil ? self.template : nil
        // An import may know only the path of a card's URL, which is enough to verify but not to write.
        if let text = issue?.template, !text.hasPrefix("/") { template = try URLTemplate(text) }
        let keys = try book.keys(of: record.uid, generation: record.generation)
        // A finished card shows what it has, which may have been edited since. A torn or silent one needs the record.
        var kept = try book.options(of: record)
        if record.keyVersion == nil || record.state != .pending, let mirroring = visit.settings.mirroring {
            kept.readLimit = mirroring.counter?.limit
            kept.fileData = visit.sample?.fileData(under: visit.keys) ?? kept.fileData
            if kept.fileData == nil && visit.hasReachedLimit && visit.keys == keys {
                kept.fileData = try await visit.storedFileData()
            }
        }
        let fileData = options.fileData ?? (template?.has(.fileData) == true ? kept.fileData : nil)
        return try job(
            record, keys: keys, template: template,
            options: CardLayout.Options(
                fileData: fileData, readLimit: options.readLimit ?? kept.readLimit, tamperOffset: options.tamperOffset),
            visit)
    }

    private func newIssue(
        of uid: UID, after record: CardRecord?, order: CardOrder, _ visit: CardVisit
    ) throws(NTAGError) -> CardJob {
        guard record?.generation != .max else {
            throw NTAGError(.wrongState, "the card has used up its generations", hint: "use another card")
        }
        let generation = max(firstGeneration, record.map { $0.generation + 1 } ?? 0)
        let keys =
            if let keys = order.keys { keys } else {
                try book.keyring.keys(for: uid, generation: generation)
            }
        let template = order.template ?? template
        var job = try job(
            CardRecord(uid: uid, state: .pending, generation: generation, label: order.label), keys: keys,
            template: template, options: options, visit)

        if order.keys != nil || order.template != nil || order.source != nil {
            job.issue = StoredIssue(
                uid: uid, generation: generation,
                sealedKeys: order.keys.map { book.sealer.seal($0, uid: uid, generation: generation) },
                template: template?.description, source: order.source)
        }
        return job
    }
}
