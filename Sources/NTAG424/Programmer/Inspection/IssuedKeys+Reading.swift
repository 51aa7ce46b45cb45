/// Reads a finished card with the keys on record, and changes nothing on it.
extension IssuedKeys {
    /// Gives one fresh tap of the card to its service. It is spent here afterwards, whatever has become of it there.
    ///
    /// - Returns: What `confirm` has returned.
    package func sendTap(of tag: DNATag, uid: UID, to confirm: (String) async throws(NTAGError) -> [String])
        async throws(NTAGError) -> [String]
    {
        let keys = try keys(of: registry.knownCard(uid))
        let inspector = CardInspector(tag)
        try await inspector.survey()
        let search = CandidateSearch(issuedKeys: nil, given: { _ in [keys] })
        guard let sample = try await inspector.observeTap().sample,
            let reading = try inspector.examine(sample, search)?.reading,
            let url = try NDEFMessage(file: sample.file).tap
        else {
            throw NTAGError(
                .proofFailed, "the card gives no tap that could be tested",
                hint:
                    "if it has used up its read limit, raise that with \(command: "--read-limit", library: "`options.readLimit`")",
                uid: uid)
        }
        let warnings: [String]
        do {
            warnings = try await confirm(url)
        } catch {
            try registry.spendTaps(upTo: reading)
            throw error
        }
        try registry.spendTaps(upTo: reading)
        return warnings
    }

    /// The UID of a card that hides it. A key that cards share is asked first, since that needs no tap.
    package func uid(ofHidden tag: DNATag) async throws(NTAGError) -> UID {
        let inspector = CardInspector(tag)
        try await inspector.survey()
        for set in sets {
            guard let key = try set.metaKey else { continue }
            let slot = set.keys.roles.meta
            let held = try await tag.keyVersion(slot) == 0 ? .factory : key
            if let uid = try await inspector.tester.uid(trying: CardKeys { _ in held }, in: [slot]) { return uid }
        }
        try await tag.selectApplication()
        if let sample = try await inspector.observeTap().sample,
            try inspector.examine(sample, CandidateSearch(issuedKeys: self, given: { _ in [] })) != nil,
            let uid = inspector.uid
        {
            return uid
        }
        throw NTAGError(
            .unknownCard, "the card hides its UID, and no key that is known here opens it",
            hint: "use the profile that programmed it")
    }
}
