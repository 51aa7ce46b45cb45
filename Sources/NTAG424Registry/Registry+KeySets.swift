/// Keeps what all machines must agree on about key sets: their names, their master keys and their retirement.
extension Registry {
    /// In order of name.
    func keysets() throws(NTAGError) -> [KeySetRecord] {
        try sql.select(from: KeySetRecord.table).sorted { $0.name < $1.name }
    }

    /// The names of the key sets that the registry knows, in order.
    public func keysetNames() throws(NTAGError) -> [String] { try keysets().map(\.name) }

    /// The key sets whose derived cards are `inactive`, and in which no card enrolls.
    public func retiredKeysets() throws(NTAGError) -> Set<String> {
        Set(try keysets().filter(\.isRetired).map(\.name))
    }

    /// How many cards each key set has. Wiped cards hold no set's keys, and are left out.
    package func cardCounts() throws(NTAGError) -> [String: Int] {
        let counts = Table(
            "cards", key: "keyset", blank: (keyset: "", count: 0),
            [Field("keyset", \.keyset), Field("count(*)", \.count)])
        return Dictionary(try sql.select(from: counts, where: "state <> 'wiped' GROUP BY keyset").map { $0 }) { $1 }
    }

    /// Makes a profile's key sets known, before it keeps cards here. It throws if the profile has no master key, or if the
    /// registry knows one of its sets' names under another master key.
    ///
    /// - Returns: The profile, whose sealer now makes the fingerprints that this registry knows rows and links by.
    package func register(_ profile: Profile) throws(NTAGError) -> Profile {
        guard profile.keys.derivation != nil else {
            guard !profile.keys.isVerifyOnly else { throw .verifyOnly }
            throw NTAGError(.usage, "two fixed keys are not enough to keep cards", hint: "give a master key as well")
        }
        let sets = profile.sets.map(\.keys)
        let named = sets.filter { $0.keyset != Keyring.defaultKeyset }
        var known = try keysets()
        let incomplete = named.filter { set in
            !known.contains { $0.name == set.keyset && $0.sealedFingerprintKey != nil }
        }
        if !incomplete.isEmpty {
            // A name that came with an import has no check value, and only its cards can tell its master key.
            for set in incomplete where known.contains(where: { $0.name == set.keyset && $0.checkValue == nil }) {
                try checkCardsFit(set)
            }
            let first = sets.compactMap(known.fingerprinter).first
            let records = incomplete.sorted { $0.keyset < $1.keyset }.map { set in
                KeySetRecord(
                    name: set.keyset, checkValue: set.registryCheckValue,
                    sealedFingerprintKey: first.flatMap { set.sealer?.seal(fingerprintKeyOf: $0) })
            }
            try store.transaction { () throws(NTAGError) in
                try sql.insert(records, into: KeySetRecord.table, onConflict: KeySetRecord.completing)
            }
            known = try keysets()
        }
        try known.check(named)
        var registered = profile
        registered.keys.sealer = known.fingerprinter(for: profile.keys) ?? profile.keys.sealer
        return registered
    }

    /// Throws if the registry has cards in use in a set of this name, and these keys give those of none of the first.
    package func checkCardsFit(_ set: Keyring) throws(NTAGError) {
        let cards = try firstCardsInUse(keyset: set.keyset)
        for card in cards {
            let stored = set.sealer.flatMap(card.issue.storedKeys)
            let keys =
                if let stored { stored } else {
                    KnownKeys(try set.keys(for: card.uid, generation: card.record.generation))
                }
            if card.record.isBound(to: keys.keyID) { return }
        }
        guard let uid = cards.first?.uid else { return }
        throw NTAGError(
            .wrongMasterKey,
            "the registry has cards in the key set \(set.keyset), such as \(uid), with other keys than this set gives",
            hint:
                "give the master key, scheme, suffix and fixed keys that issued them, or choose another name for a new set"
        )
    }

    /// Deriving a card's keys is slow under one scheme, so a set is judged by its first hundred cards.
    func firstCardsInUse(keyset name: String) throws(NTAGError) -> [Card] {
        let uids: [UID] = try sql.column(
            "SELECT uid FROM @cards WHERE keyset = $1 AND state IN ('active', 'revoked') ORDER BY uid LIMIT 100", name)
        return try load(uids, .issues).values.sorted { $0.uid < $1.uid }
    }

    /// The key sets that the registry knows and the profile lacks, as a message names them. It throws if the registry knows one of the profile's
    /// under another master key, and writes nothing.
    @discardableResult
    package func keysets(beyond profile: Profile) throws(NTAGError) -> [String] {
        let known = try keysets()
        try known.check(profile.sets.map(\.keys))
        return known.filter { profile.set(named: $0.name) == nil }.map { $0.name + ($0.isRetired ? " (retired)" : "") }
    }

    /// The name under which the registry knows this master key. Nil also if it is that of `default`.
    package func keyset(of keys: Keyring) throws(NTAGError) -> String? {
        let checkValue = keys.registryCheckValue
        return try keysets().first { $0.checkValue != nil && $0.checkValue == checkValue }?.name
    }

    package func setRetired(_ isRetired: Bool, keyset name: String) throws(NTAGError) {
        try store.transaction { () throws(NTAGError) in try save(isRetired: isRetired, ofKeysets: [name]) }
    }

    /// Call it in a transaction.
    func save(isRetired: Bool, ofKeysets names: Set<String>) throws(NTAGError) {
        try addKeysets(named: names)
        for name in names.sorted() {
            try sql.execute("UPDATE @keysets SET is_retired = $1 WHERE name = $2", isRetired, name)
        }
    }

    /// Call it in a transaction.
    func addKeysets(named names: some Sequence<String>) throws(NTAGError) {
        try sql.insert(names.sorted().map { KeySetRecord(name: $0) }, into: KeySetRecord.table, onConflict: .keepStored)
    }
}

extension [KeySetRecord] {
    /// Passes if these have no check value for that name.
    func check(_ name: String, has checkValue: [UInt8]?, hint: String) throws(NTAGError) {
        guard let recorded = first(where: { $0.name == name })?.checkValue, recorded != checkValue else { return }
        throw NTAGError(.wrongMasterKey, "the registry knows the key set \(name) under another master key", hint: hint)
    }

    fileprivate func check(_ sets: [Keyring]) throws(NTAGError) {
        for set in sets {
            try check(
                set.keyset, has: set.registryCheckValue,
                hint:
                    "check which registry this is; else give that set's own master key, or choose another name for a new set"
            )
        }
    }

    /// The set's sealer, making the fingerprints of the set `default`. Nil if the registry cannot give it those yet.
    fileprivate func fingerprinter(for set: Keyring) -> Sealer? {
        guard set.keyset != Keyring.defaultKeyset else { return set.sealer }
        return first { $0.name == set.keyset }?.sealedFingerprintKey.flatMap { set.sealer?.inheritingFingerprints($0) }
    }
}

extension Keyring {
    /// How a registry recognises the set's master key. A verifier's directory can compute it too.
    var registryCheckValue: [UInt8]? { tapSealer.map { Array($0.fingerprint(Array("key set".utf8)).prefix(8)) } }
}
