/// Work on finished cards that changes nothing on them.
extension Workbench {
    /// Records a card that only its service knows as pending, with the keys, the URL and the label that it has there.
    package func record(_ uid: UID, fromService order: CardOrder) throws(NTAGError) {
        let generation = try archive.issuingRules(for: uid).generation(after: nil, in: profile.current)
        var card = Card(
            CardRecord(
                uid: uid, state: .pending, generation: generation, label: order.label, origin: .imported,
                keyID: order.keys?.keyID, keyset: profile.keyset))
        if let issue = order.issue(of: card.record, under: profile) { card.set(issue) }
        var update = CardUpdate([.begin(card)], to: uid, previous: nil)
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

    /// The UID of a card that hides it. A key that cards share is asked first, since that needs no tap.
    package func uid(ofHidden tag: DNATag) async throws(NTAGError) -> UID {
        let inspector = CardInspector(tag)
        try await inspector.survey()
        for set in profile.sets {
            guard let key = set.keys.metaKey else { continue }
            let slot = set.keys.roles.meta
            let held = try await tag.keyVersion(slot) == 0 ? .factory : key
            if let uid = try await inspector.tester.uid(trying: CardKeys { _ in held }, in: [slot]) { return uid }
        }
        try await tag.selectApplication()
        if let sample = try await inspector.observeTap().sample,
            try inspector.examine(sample, CandidateSearch(at: self)) != nil,
            let uid = inspector.uid
        {
            return uid
        }
        throw NTAGError(
            .unknownCard, "the card hides its UID, and no key that is known here opens it",
            hint: "use the profile that programmed it")
    }
}
