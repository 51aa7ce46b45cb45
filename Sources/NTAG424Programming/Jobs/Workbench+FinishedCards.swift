/// Work on finished cards that changes nothing on them.
extension Workbench {
    /// Records an issue that only its service knows, with the keys, the URL, the label and the state that it has there.
    package func record(_ uid: UID, fromService order: CardOrder, state: ServiceState) throws(NTAGError) {
        let previous = try archive.wholeCard(uid)?.record
        let generation = try archive.issuingRules(for: uid).generation(after: previous?.generation, in: profile.current)
        var card = Card(
            CardRecord(
                uid: uid, state: .pending, generation: generation, label: order.label, origin: .imported,
                keyID: order.keys?.keyID, keyset: profile.keyset))
        card.record.isProved = false
        if let issue = order.issue(of: card.record, under: profile) { card.set(issue) }
        var changes: [CardChange] = [.begin(card)]
        if state != .unproved { changes.append(.finish(cause: "found at its service")) }
        if state == .disabled { changes.append(.revoke) }
        var update = CardUpdate(changes, to: uid, previous: previous)
        update.keysFingerprint = order.keysFingerprint(under: profile)
        try archive.apply(update, under: profile)
    }

    /// Throws unless a card's service accepts a fresh tap of it. Call it once the card is active, since its service may be
    /// a verifier on this archive.
    package func test(
        _ tag: DNATag, after outcome: CardOutcome, at confirm: (String) async throws(NTAGError) -> [String]
    ) async throws(NTAGError) -> CardOutcome {
        var outcome = outcome
        do {
            outcome.warnings += try await sendTap(of: tag, uid: outcome.uid, to: confirm)
            return outcome
        } catch var error {
            error.uid = outcome.uid
            error.label = outcome.label
            error.isHalfDone = outcome.status == .programmed
            // A later run finds the card finished, and would not repeat these.
            error.hint += outcome.warnings.map { ". Also, \($0)" }.joined()
            throw error
        }
    }

    /// The tap is spent here afterwards, whatever has become of it at the service.
    private func sendTap(of tag: DNATag, uid: UID, to confirm: (String) async throws(NTAGError) -> [String])
        async throws(NTAGError) -> [String]
    {
        guard let card = try archive.wholeCard(uid) else { throw .unknownCard(uid) }
        let keys = try profile.presentKeys(of: card).all(of: uid)
        let inspector = CardInspector(tag)
        try await inspector.survey()
        let search = CandidateSearch(at: nil) { _ in [keys] }
        guard let sample = try await inspector.observeTap().sample,
            let reading = try inspector.examine(sample, search)?.reading,
            let url = try NDEFMessage(file: sample.file).tap
        else {
            throw NTAGError(
                .proofFailed, "the card gives no tap that could be tested",
                hint: "if it has used up its read limit, raise that with `options.readLimit`",
                uid: uid)
        }
        let outcome: Result<[String], NTAGError>
        do { outcome = .success(try await confirm(url)) } catch { outcome = .failure(error) }
        try archive.spendTaps(upTo: reading)
        return try outcome.get()
    }

    /// The UID of a card that hides it.
    ///
    /// A key that a set's cards share needs no tap, so it is asked first if the card is laid out as that set's are. Any
    /// other card gives a tap first, since each wrong key brings it closer to its lock.
    package func uid(ofHidden tag: DNATag) async throws(NTAGError) -> UID {
        let inspector = CardInspector(tag)
        try await inspector.survey()
        let mirroring = inspector.connection.settings.mirroring
        let isLaidOutAlike = { (set: KeySet) in
            let layout = set.template.flatMap { try? CardLayout(programming: $0, cipher: set.cipher) }
            return mirroring?.mac == nil || layout?.settings.mirroring?.mac?.offset == mirroring?.mac?.offset
        }
        if let uid = try await inspector.uid(askingMetaKeysOf: profile.sets.filter(isLaidOutAlike)) { return uid }
        try await tag.selectApplication()
        if let sample = try await inspector.observeTap().sample,
            try inspector.examine(sample, CandidateSearch(at: self)) != nil,
            let uid = inspector.uid
        {
            return uid
        }
        if let uid = try await inspector.uid(askingMetaKeysOf: profile.sets.filter { !isLaidOutAlike($0) }) {
            return uid
        }
        throw NTAGError(
            .unknownCard, "the card hides its UID, and no key that is known here opens it",
            hint: "use the profile that programmed it")
    }
}

extension CardInspector {
    fileprivate func uid(askingMetaKeysOf sets: [KeySet]) async throws(NTAGError) -> UID? {
        for set in sets {
            guard let key = set.keys.metaKey else { continue }
            let slot = set.keys.roles.meta
            let held = try await tag.keyVersion(slot) == 0 ? .factory : key
            if let uid = try await tester.uid(trying: CardKeys { _ in held }, in: [slot]) { return uid }
        }
        return nil
    }
}
