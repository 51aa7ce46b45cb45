/// What a registry knows of a key set.
struct KeySetRecord: Equatable, Sendable {
    static let table: Table<KeySetRecord> = Table(
        "keysets", key: "name", blank: KeySetRecord(name: ""),
        [
            Field("name", \.name), Field("check_value", \.checkValue),
            Field("sealed_fingerprint_key", \.sealedFingerprintKey),
        ], readOnly: [Field("is_retired", \.isRetired)])
    /// A set that is on record only gains what it lacks. Its fingerprint key must be from the master key that it is known by.
    static let completing: Table<KeySetRecord>.Conflict = .update(
        """
        check_value = excluded.check_value,
            sealed_fingerprint_key = coalesce(@keysets.sealed_fingerprint_key, excluded.sealed_fingerprint_key)
        WHERE coalesce(@keysets.check_value, excluded.check_value) = excluded.check_value
        """)

    var name: String
    /// Nil for `default`, whose master key is that of the registry's owner, and for a name that came with an import.
    var checkValue: [UInt8]?
    /// Rows and links are known by fingerprints under the set `default`. With this key, a later set makes the same ones.
    var sealedFingerprintKey: [UInt8]?
    var isRetired: Bool = false
}

/// A profile that the registry belongs to, known by the check values of its first key set, as `profile.json` has them.
struct OwnerRecord: Equatable {
    static let table: Table<OwnerRecord> = Table(
        "owners", key: "tap_key_check", blank: OwnerRecord(tapKeyCheck: []),
        [Field("tap_key_check", \.tapKeyCheck), Field("master_key_check", \.masterKeyCheck)])
    /// An owner that is on record only gains what it lacks.
    static let completing: Table<OwnerRecord>.Conflict = .update(
        "master_key_check = coalesce(@owners.master_key_check, excluded.master_key_check)")

    var tapKeyCheck: [UInt8]
    /// Nil while only a verifier's directory has used the registry.
    var masterKeyCheck: [UInt8]?
}

/// The options of a key set that cards in use may follow. A later `init` or `keysets add` is compared with them.
struct ProfileRecord: Equatable {
    static let table: Table<ProfileRecord> = Table(
        "profiles", key: "mac_keys, number", blank: ProfileRecord(macKeys: []),
        [
            Field("mac_keys", \.macKeys), Field("number", \.number), Field("settings", \.settings),
            Field("template", \.template),
        ])

    /// A fingerprint of the set's MAC keys. Sets with other MAC keys are not compared with it.
    var macKeys: [UInt8]
    /// A fingerprint of its keys, slots and mode. Nil for a profile that issued cards before profiles were recorded.
    var settings: [UInt8]?
    var template: String?
    private var number: Int = 0

    init(macKeys: [UInt8], settings: [UInt8]? = nil, template: String? = nil) {
        self.macKeys = macKeys
        self.settings = settings
        self.template = template
    }

    static func == (left: ProfileRecord, right: ProfileRecord) -> Bool {
        (left.macKeys, left.settings, left.template) == (right.macKeys, right.settings, right.template)
    }

    /// Saves these profiles, oldest first, in place of all that have the same MAC keys.
    static func replace(by profiles: [ProfileRecord], in sql: any SQLConnection) throws(NTAGError) {
        try sql.delete(from: table, where: "mac_keys", in: Set(profiles.map(\.macKeys)))
        var numbered = profiles
        for index in numbered.indices { numbered[index].number = index }
        try sql.insert(numbered, into: table)
    }
}

/// The one row of the table `registry_state`.
struct RegistryState {
    static let table: Table<RegistryState> = Table(
        "registry_state", key: "", blank: RegistryState(),
        [
            Field("is_closed", \.isClosed), Field("generation_lane", \.lane), Field("mark", \.mark),
            Field("backed_up_at", \.backedUpAt),
        ])

    /// Whether the registry's cards have moved to another.
    var isClosed: Bool = false
    /// Nil unless the registry replaces a lost one.
    var lane: GenerationLane?
    /// Random bytes by which two connections find out that they lead to one database. A move hands them on.
    var mark: [UInt8]?
    /// When the last backup read the registry.
    var backedUpAt: Int64?
}

/// The answer to a request with an `Idempotency-Key`.
struct KeptAnswer {
    static let table: Table<KeptAnswer> = Table(
        "kept_answers", key: "name", blank: KeptAnswer(),
        [Field("name", \.name), Field("sealed_answer", \.sealed), Field("expires_at", \.expiresAt)])

    var name: [UInt8] = []
    var sealed: [UInt8] = []
    var expiresAt: Int64 = 0
}
