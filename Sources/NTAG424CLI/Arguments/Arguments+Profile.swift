import NTAG424IO
import NTAG424Service

/// From options and environment to a profile.
extension Arguments {
    func directory() throws -> ProfileDirectory {
        guard
            let path = try self[.dir] ?? environmentPath("NTAG424_DIR")
                ?? environmentPath("XDG_DATA_HOME").map({ "\($0)/ntag424" })
                ?? environmentPath("HOME").map({ "\($0)/.local/share/ntag424" })
        else {
            throw misuse("neither --dir nor NTAG424_DIR nor HOME is set")
        }
        return ProfileDirectory(path: path)
    }

    /// The stored profile, with the set of --keyset as the current one. A master key on the command line stands in for a
    /// stored one, and is checked like it. So is every other option that decides the keys.
    ///
    /// - Parameter needsMasterKey: Whether a verifier's profile is refused.
    func storedProfile(needsMasterKey: Bool = true) throws -> Profile {
        let profile = try directory().load(masterKey: key(.masterKey, MasterKey.init(hex:)))
        if needsMasterKey && profile.keys.isVerifyOnly { throw NTAGError.verifyOnly }
        let sets = try directory().savedKeysets().all
        let keys = profile.sets.map(\.keys)
        let agreements: [(option: Option, agrees: Bool?)] = [
            (.scheme, try self[.scheme].map(KeyScheme.init(named:)).map(sets.map(\.scheme).contains)),
            (.suffix, try hex(.suffix).map(sets.map(\.suffix).contains)),
            (.metaKey, try key(.metaKey, AESKey.init(hex:)).map(keys.compactMap(\.metaKey).contains)),
            (.fileKey, try key(.fileKey, AESKey.init(hex:)).map(keys.compactMap(\.fixedFileKey).contains)),
        ]
        if let option = agreements.first(where: { $0.agrees == false })?.option {
            throw NTAGError(
                option.value == "KEY" ? .wrongMasterKey : .usage,
                "--\(option.name) is not that of the profile in \(try directory().path)",
                hint: "leave it out; or, to verify without this profile, give keys and no --dir")
        }
        return try self[.keyset].map(profile.using(keyset:)) ?? profile
    }

    /// For a command that can do without a profile: it uses one that is there, or that an option calls for.
    func profileIfAny(needsMasterKey: Bool = true) throws -> Profile? {
        guard !hasProfile, ![.masterKey, .generation, .keyset].contains(where: has) else {
            return try storedProfile(needsMasterKey: needsMasterKey)
        }
        if has(.dir) { console.warn("there is no profile in \(try directory().path), so it is not used") }
        return nil
    }

    /// A key set from the options, and else from `model`, which lends all but its name and its keys.
    func newKeySet(masterKey: MasterKey?, like model: SavedKeySet? = nil) throws -> KeySet {
        let meta = try key(.metaKey, AESKey.init(hex:))
        let file = try key(.fileKey, AESKey.init(hex:))
        var keys: Keyring
        if let masterKey {
            let scheme = try self[.scheme].map(KeyScheme.init(named:)) ?? model?.scheme ?? .bolt
            // A suffix means something else under each scheme.
            let suffix = try hex(.suffix) ?? (scheme == model?.scheme ? model?.suffix : nil) ?? []
            keys = Keyring(try KeyDerivation(scheme, master: masterKey, suffix: suffix), metaKey: meta, fileKey: file)
        } else {
            guard let file else { throw misuse("there is no key for the MAC: give --file-key or --master-key") }
            guard !has(.scheme), !has(.suffix) else { throw misuse("--scheme and --suffix need --master-key") }
            keys = Keyring(metaKey: meta, fileKey: file)
        }
        let roles = model?.options.keys.roles ?? .standard
        keys.roles = try KeyRoles(meta: slot(.metaSlot) ?? roles.meta, file: slot(.fileSlot) ?? roles.file)
        var set = model?.options ?? KeySet(template: nil, keys: keys)
        set.keys = keys
        try override(&set)
        guard keys.metaKey != nil || set.template?.has(.picc) != true else {
            throw misuse("there is no key for {picc}: give --meta-key or --master-key")
        }
        return set
    }

    var hasProfile: Bool { (try? directory().hasProfile) == true }

    var hasKeys: Bool { has(.masterKey) || has(.metaKey) || has(.fileKey) }

    func warnOfFactoryKeys(in profile: Profile) {
        guard profile.sets.contains(where: \.keys.usesFactoryKeys) else { return }
        console.warn("a key is all zeros, as on a new card, so anyone can read or forge these taps")
    }

    /// Applies the options that hold no key, to every key set.
    func overriding(_ stored: Profile) throws -> Profile {
        try stored.changingEachSet(override)
    }

    private func override(_ set: inout KeySet) throws {
        set.template = try template() ?? set.template
        set.generation = try integer(.generation, in: 0...UInt32.max) ?? set.generation
        set.tamperOffset = try integer(.tamperOffset, in: 0...110) ?? set.tamperOffset
        if has(.lrp) { set.cipher = .lrp }
        if has(.enroll) { set.enrolls = true }
    }

    private func template() throws -> URLTemplate? {
        try checkExclusive(.url, .template, .offer, .address)
        // On a card command, --record is another option.
        let record: RecordName? = command.options.contains(.record) ? try choice(.record) : nil
        if let payee = try self[.offer].map(PaymentRecord.Payee.init(offer:))
            ?? self[.address].map({ .address($0) })
        {
            guard record ?? .binary == .binary else { throw misuse("--offer and --address make a binary record") }
            guard self[.address].map({ $0.split(separator: "@").count == 2 }) ?? true else {
                throw misuse("--address takes NAME@DOMAIN")
            }
            let chain: PaymentRecord.Chain? = try choice(
                .chain, among: [("mainnet", .mainnet), ("testnet3", .testnet3), ("testnet4", .testnet4)])
            return try URLTemplate(PaymentRecord(payee, chain: chain ?? .mainnet, usesBolt11: has(.bolt11)))
        }
        guard record != .binary, !has(.chain), !has(.bolt11) else {
            throw misuse("a binary record needs --offer or --address")
        }
        guard record == .text else {
            return try self[.template].map { try URLTemplate($0) } ?? self[.url].map(URLTemplate.init(base:))
        }
        guard has(.template) || has(.url) else { throw misuse("--record text needs its text, as --template or --url") }
        return try self[.template].map {
            try URLTemplate(($0.hasPrefix(URLTemplate.textMark) ? "" : URLTemplate.textMark) + $0)
        } ?? self[.url].map(URLTemplate.init(text:))
    }
}
