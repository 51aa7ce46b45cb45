/// Keeps what all machines must agree on about key sets: their names, their master keys and their retirement.
extension Registry {
    /// In order of name.
    package func keysets() throws(NTAGError) -> [KeySetRecord] { try store.keysets() }

    /// How many cards each key set has, wiped ones aside.
    package func cardCounts() throws(NTAGError) -> [String: Int] { try store.cardCounts() }

    /// Adds the sets that the registry lacks, and gives all that it knows. It throws if it knows one of these names under
    /// another master key.
    @discardableResult
    package func register(_ sources: [any CardKeySource]) throws(NTAGError) -> [KeySetRecord] {
        let added = sources.filter { $0.keyset != Keyring.defaultKeyset }
        var known = try keysets()
        let incomplete = added.filter { source in
            !known.contains { $0.name == source.keyset && $0.sealedFingerprintKey != nil }
        }
        if !incomplete.isEmpty {
            // A name that came with an import has no check value, and only its cards can tell its master key.
            for source in incomplete where known.contains(where: { $0.name == source.keyset && $0.checkValue == nil }) {
                try checkCardsFit(source)
            }
            let first = sources.compactMap { $0.fingerprinter(among: known) }.first
            let records = incomplete.map { source in
                KeySetRecord(
                    name: source.keyset, checkValue: source.checkValue,
                    sealedFingerprintKey: first.flatMap { source.sealer?.seal(fingerprintKeyOf: $0) })
            }
            try store.transaction(cards: [], locks: []) { () throws(NTAGError) in try store.add(records) }
            known = try keysets()
        }
        try Self.check(added, against: known)
        return known
    }

    /// Throws if the registry has cards in use in a set of this name, and the source gives the keys of none of the first.
    package func checkCardsFit(_ source: any CardKeySource) throws(NTAGError) {
        let cards = try firstCardsInUse(keyset: source.keyset)
        for card in cards {
            let issue = try issue(of: card.uid, generation: card.generation)
            let stored = source.sealer.flatMap { issue?.keys(under: $0) }
            let keyID =
                if let stored { stored.keyID } else {
                    try source.keys(for: card.uid, generation: card.generation).keyID
                }
            if card.keyID == nil || card.keyID == keyID { return }
        }
        guard let uid = cards.first?.uid else { return }
        throw NTAGError(
            .wrongMasterKey,
            "the registry has cards in the key set \(source.keyset), such as \(uid), with other keys than this set gives",
            hint:
                "give the master key, scheme, suffix and fixed keys that issued them, or choose another name for a new set"
        )
    }

    /// Deriving a card's keys is slow under one scheme, so a set is judged by its first hundred cards.
    func firstCardsInUse(keyset name: String) throws(NTAGError) -> [CardRecord] {
        try store.cardsInUse(keyset: name, limit: 100)
    }

    /// What to tell the operator of a machine with these sets, if the registry knows others. It throws as `register` does,
    /// and writes nothing.
    package func warning(aboutKeysetsBeyond sources: [any TapKeySource]) throws(NTAGError) -> String? {
        let known = try keysets()
        try Self.check(sources, against: known)
        let lacking = known.filter { record in !sources.contains { $0.keyset == record.name } }
        guard !lacking.isEmpty else { return nil }
        let names = lacking.map { $0.name + ($0.isRetired ? " (retired)" : "") }.joined(separator: ", ")
        return "this machine lacks key sets that the registry knows, and refuses their cards: \(names); "
            + "copy the profile here again, or write a verifier's anew with `ntag424 keysets verifier`"
    }

    /// The name under which the registry knows this master key. Nil also if it is that of `default`.
    package func keyset(of source: any TapKeySource) throws(NTAGError) -> String? {
        let checkValue = source.checkValue
        return try keysets().first { $0.checkValue != nil && $0.checkValue == checkValue }?.name
    }

    /// While a set is retired, the taps of the cards that it derives are `inactive`, and none enrolls in it.
    package func setRetired(_ isRetired: Bool, keyset name: String) throws(NTAGError) {
        try store.transaction(cards: [], locks: []) { () throws(NTAGError) in
            try save(isRetired: isRetired, ofKeysets: [name])
        }
    }

    /// Call it in a transaction.
    func save(isRetired: Bool, ofKeysets names: Set<String>) throws(NTAGError) {
        try store.add(names.map { KeySetRecord(name: $0) })
        for name in names.sorted() { try store.save(isRetired: isRetired, ofKeyset: name) }
    }

    package func isRetired(keyset name: String) throws(NTAGError) -> Bool {
        try keysets().contains { $0.name == name && $0.isRetired }
    }

    /// Passes if the registry has no check value for that name.
    static func check(keyset name: String, has checkValue: [UInt8]?, in known: [KeySetRecord], hint: String)
        throws(NTAGError)
    {
        guard let recorded = known.first(where: { $0.name == name })?.checkValue, recorded != checkValue else { return }
        throw NTAGError(.wrongMasterKey, "the registry knows the key set \(name) under another master key", hint: hint)
    }

    private static func check(_ sources: [any TapKeySource], against known: [KeySetRecord]) throws(NTAGError) {
        for source in sources {
            try check(
                keyset: source.keyset, has: source.checkValue, in: known,
                hint:
                    "check \(command: "--db", library: "which registry this is"); else give that set's own master key, or choose another name for a new set"
            )
        }
    }
}

extension CardKeySource {
    /// The set's sealer, making the fingerprints of the set `default`. Nil if the registry cannot give it those yet.
    func fingerprinter(among known: [KeySetRecord]) -> Sealer? {
        guard keyset != Keyring.defaultKeyset else { return sealer }
        return known.first { $0.name == keyset }?.sealedFingerprintKey.flatMap { sealer?.inheritingFingerprints($0) }
    }
}
