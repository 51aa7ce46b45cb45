internal import NTAG424IO

/// The contents of `profile.json`. docs/reference/keys.md describes the file.
///
/// Format 2 lists the key sets. Format 1, which is only read, is the fields of one.
struct ProfileFile {
    private static let newestFormat: Int = 2

    /// In the order in which they were added.
    var keysets: [SavedKeySet]
    var current: String
    /// A PostgreSQL address without a password, or an absolute path. Nil for the file in the profile's directory.
    var registry: String?

    var isVerifyOnly: Bool { keysets.contains(where: \.isVerifyOnly) }

    /// What a registry knows the profile by: see `RegistryOwner`.
    var ownerCheck: [UInt8]? {
        let first = keysets.firstKeyset(named: \.options.name)
        return first?.checkValues[.master] ?? first?.checkValues[.tap]
    }

    init(keysets: [SavedKeySet], current: String, registry: String?) {
        self.registry = registry
        self.keysets = keysets
        self.current = current
    }

    init(text: [UInt8]) throws {

        let file = try JSON(parsing: text)
        let fields = file.members.filter { $0.name != "format" }
        guard try file.format(upTo: Self.newestFormat) > 1 else {
            current = Keyring.defaultKeyset
            keysets = [try SavedKeySet(.object(fields), isNamed: false)]
            return
        }
        guard fields.allSatisfy({ ["current", "keysets", "registry"].contains($0.name) }) else {
            throw FormatFlaw.unknownField
        }
        current = try file.string("current")
        if file["registry"] != nil { registry = try file.string("registry") }
        guard registry.map({ $0.isPostgresAddress || $0.hasPrefix("/") }) ?? true else {
            throw FormatFlaw("\"registry\" is neither an absolute path nor postgres://USER@HOST/DATABASE")
        }
        keysets = try file.array("keysets").map { try SavedKeySet($0, isNamed: true) }
        let names = keysets.map(\.options.name)
        guard names.contains(current) else { throw FormatFlaw("\"current\" names none of its key sets") }
        guard Set(names.map { $0.lowercased() }).count == names.count, names.count <= KeySet.countLimit else {
            throw FormatFlaw("it has a key set twice, or more than \(KeySet.countLimit)")
        }
        guard keysets.allSatisfy({ $0.isVerifyOnly == isVerifyOnly }) else {
            throw FormatFlaw("only some of its key sets have a master key")
        }
    }

    var text: [UInt8] {
        JSON(["format": Self.newestFormat, "current": current, "registry": registry, "keysets": keysets.map(\.json)])
            .fileText
    }
}

extension FormatFlaw {
    static let unknownField: FormatFlaw = FormatFlaw("it has a field that this release does not know")
}
