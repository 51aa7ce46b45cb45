@_exported public import NTAG424
internal import NTAG424IO

/// One key set as `profile.json` has it: all that is no secret, and a check value of each of its keys.
public struct SavedKeySet: Sendable {
    /// A key that has a file of its own.
    enum Key: String, CaseIterable {
        case master
        case meta
        case file
        /// Stands in for the master key in a verifier's directory.
        case tap

        fileprivate var field: String { "\(rawValue)_key_check" }
    }

    /// These are always there, even if they are null.
    private static let requiredFields: [String] = [
        "template", "scheme", "suffix", "generation", "mode", "tamper_offset", "enroll", Key.master.field,
        Key.meta.field,
        Key.file.field,
    ]
    /// Both are left out if the keys are in their usual slots.
    private static let slotFields: [String] = ["meta_slot", "file_slot"]
    private static let format2Fields: [String] = ["name", "master_key_command", Key.tap.field]

    /// The set without its keys: its keyring has only the name and the roles.
    public private(set) var options: KeySet
    /// How the master key derives the cards' keys.
    public let scheme: KeyScheme
    /// The bytes that end the derivation's input.
    public let suffix: [UInt8]
    private(set) var checkValues: [Key: [UInt8]] = [:]
    /// Prints the master key, which then has no file.
    let masterKeyCommand: String?

    var isVerifyOnly: Bool { checkValues[.master] == nil }

    /// - Parameters:
    ///   - set: Gives the options.
    ///   - keys: The keys that are saved, which may be only those that verifying needs.
    ///   - masterKeyCommand: Takes the place of the master key's file.
    init(_ set: KeySet, keys: Keyring, masterKeyCommand: String? = nil) {
        options = set.with(Keyring(metaKey: nil, fileKey: nil, tapKey: nil))
        scheme = set.keys.derivation?.scheme ?? .bolt
        suffix = set.keys.derivation?.suffix ?? []
        self.masterKeyCommand = masterKeyCommand
        checkValues = Self.keys(of: keys).mapValues(\.checkValue)
    }

    /// Refuses a missing or unknown field, so that a typing mistake cannot change a setting unnoticed.
    init(_ entry: JSON, isNamed: Bool) throws {
        let names = entry.members.map(\.name)
        for name in Self.requiredFields where !names.contains(name) { _ = try entry.member(name) }
        let known = Self.requiredFields + Self.slotFields + (isNamed ? Self.format2Fields : [])
        guard names.allSatisfy(known.contains) else { throw FormatFlaw.unknownField }
        options = KeySet(template: nil, keys: Keyring(metaKey: nil, fileKey: nil, tapKey: nil))
        if isNamed { options.name = try entry.string("name") }
        try KeySet.check(name: options.name)
        if entry["template"] != nil { options.template = try URLTemplate(stored: entry.string("template")) }
        scheme = try KeyScheme(named: entry.string("scheme"))
        suffix = try entry.bytes("suffix")
        options.generation = try entry.integer("generation")
        options.cipher = try entry.choice("mode")
        if entry["tamper_offset"] != nil { options.tamperOffset = try entry.integer("tamper_offset", in: 0...110) }
        options.enrolls = try entry.bool("enroll")
        if Self.slotFields.contains(where: names.contains) {
            let slots = try Self.slotFields.map { KeySlot.allCases[try entry.integer($0, in: 1...4)] }
            options.keys.roles = try KeyRoles(meta: slots[0], file: slots[1])
        }
        masterKeyCommand = entry["master_key_command"] == nil ? nil : try entry.string("master_key_command")
        let secret: Key = entry[Key.tap.field] == nil ? .master : .tap
        for key in [secret] + [.meta, .file].filter({ entry[$0.field] != nil }) {
            checkValues[key] = try entry.bytes(key.field, count: 8)
        }
    }

    /// The keys that make up a keyring.
    static func keys(of keyring: Keyring) -> [Key: MasterKey] {
        let keys: [Key: MasterKey?] = [
            .master: keyring.derivation?.master, .tap: keyring.isVerifyOnly ? keyring.tapKey : nil,
            .meta: keyring.fixedMetaKey.map(MasterKey.init), .file: keyring.fixedFileKey.map(MasterKey.init),
        ]
        return keys.compactMapValues { $0 }
    }

    /// - Parameter load: Gives a key, once it has matched it against the check value.
    func keySet(load: (Key, _ checkValue: [UInt8]) throws(NTAGError) -> MasterKey) throws(NTAGError) -> KeySet {
        var keys: [Key: MasterKey] = [:]
        for key in Key.allCases {
            if let checkValue = checkValues[key] { keys[key] = try load(key, checkValue) }
        }
        let fixed = try [Key.meta, .file].map { (key) throws(NTAGError) in
            try keys[key].map { (key) throws(NTAGError) in try AESKey(hex: key.exposedHex()) }
        }
        guard let master = keys[.master] else {
            return options.with(Keyring(metaKey: fixed[0], fileKey: fixed[1], tapKey: keys[.tap]))
        }
        let derivation = try KeyDerivation(scheme, master: master, suffix: suffix)
        return options.with(Keyring(derivation, metaKey: fixed[0], fileKey: fixed[1]))
    }

    var json: JSON {
        let hasSlots = options.keys.roles != .standard
        return JSON([
            "name": options.name, "template": (options.template?.description).orNull,
            "scheme": scheme.description, "suffix": suffix.hex, "generation": options.generation,
            "mode": options.cipher.rawValue, "tamper_offset": options.tamperOffset.orNull, "enroll": options.enrolls,
            "meta_slot": hasSlots ? options.keys.roles.meta.index : nil,
            "file_slot": hasSlots ? options.keys.roles.file.index : nil,
            "master_key_command": masterKeyCommand, Key.master.field: (checkValues[.master]?.hex).orNull,
            Key.meta.field: (checkValues[.meta]?.hex).orNull, Key.file.field: (checkValues[.file]?.hex).orNull,
            Key.tap.field: checkValues[.tap]?.hex,
        ])
    }
}

extension KeySet {
    /// This set with other keys, which take over its name and its roles.
    fileprivate func with(_ keys: Keyring) -> KeySet {
        var set = self
        set.keys = keys
        set.keys.roles = self.keys.roles
        set.name = name
        return set
    }
}
