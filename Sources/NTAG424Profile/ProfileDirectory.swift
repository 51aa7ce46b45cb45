internal import NTAG424IO

/// A directory, for its owner alone, that holds a profile, its keys and its SQLite registry.
///
/// The profile holds a check value of each key, so a wrong key is refused before any card is touched.
public struct ProfileDirectory: Sendable {
    /// Where it is.
    public let path: String

    /// Names the directory, without touching it.
    public init(path: String) {
        self.path = path
    }

    /// The file to back up: losing it loses the cards of its key set.
    public func masterKeyPath(of keyset: String = "default") -> String { path(of: .master, in: keyset) }

    var profilePath: String { "\(path)/profile.json" }

    /// The profile and its keys.
    package var irreplaceableFiles: [String] {
        let names = Set(((try? readFile().keysets) ?? []).map(\.options.name) + [Keyring.defaultKeyset])
        return [profilePath] + names.flatMap { name in SavedKeySet.Key.allCases.map { path(of: $0, in: name) } }
    }

    /// Whether a profile has been created here.
    public var hasProfile: Bool { Files.exists(profilePath) }

    /// Whether the profile is a verifier's. This needs no keys, and is false if the file cannot be read.
    package var isVerifyOnly: Bool { (try? readFile().isVerifyOnly) == true }

    /// The master key in the directory, if there is one. An interrupted `create` leaves a key without a profile.
    public func storedMasterKey(of keyset: String = "default") throws(NTAGError) -> MasterKey? {
        Files.exists(masterKeyPath(of: keyset)) ? try readKey(.master, in: keyset) : nil
    }

    /// Reads the profile and checks its keys. It runs the command of a master key that has one, once in a process.
    ///
    /// - Parameter masterKey: For a master key that is kept elsewhere than in the directory. It may be any set's.
    public func load(masterKey: MasterKey? = nil) throws(NTAGError) -> Profile {
        let file = try readFile()
        if let masterKey, !file.keysets.contains(where: { masterKey.matches($0.checkValues[.master]) }) {
            throw file.isVerifyOnly ? .verifyOnly : wrongKey("the key given", .master, of: "this profile")
        }
        let sets = try file.keysets.map { (entry) throws(NTAGError) in
            do throws(NTAGError) {
                return try entry.keySet { (key, checkValue) throws(NTAGError) in
                    if key == .master, let masterKey, masterKey.matches(checkValue) { return masterKey }
                    return try checkedKey(key, of: entry, against: checkValue)
                }
            } catch {
                throw [.wrongMasterKey, .keyCommandFailed].contains(error.code) ? error : unusable(error)
            }
        }
        return try Profile(sets[0], others: Array(sets.dropFirst())).using(keyset: file.current)
    }

    /// The key sets in the order in which they were added, and the current one. This needs no keys.
    public func savedKeysets() throws(NTAGError) -> (all: [SavedKeySet], current: SavedKeySet) {
        let file = try readFile()
        return (file.keysets, file.keysets.first { $0.options.name == file.current } ?? file.keysets[0])
    }

    /// The check value of each key set's master key. This needs no keys.
    package func masterKeyChecks() throws(NTAGError) -> [[UInt8]] {
        try readFile().keysets.compactMap { $0.checkValues[.master] }
    }

    /// Whether one of the key sets has all of these that are given. This needs no keys.
    public func hasKeyset(master: MasterKey?, meta: AESKey?, file: AESKey?, scheme: KeyScheme?, suffix: [UInt8]?)
        throws(NTAGError) -> Bool
    {
        let given: [SavedKeySet.Key: MasterKey?] = [
            .master: master, .meta: meta.map(MasterKey.init), .file: file.map(MasterKey.init),
        ]
        return try readFile().keysets.contains { entry in
            given.allSatisfy { kind, key in key?.matches(entry.checkValues[kind]) ?? true }
                && (scheme == nil || scheme == entry.scheme)
                && (suffix == nil || suffix == entry.suffix)
        }
    }

    /// Throws `noProfile` unless a profile has been created here.
    public func checkHasProfile() throws(NTAGError) {
        guard hasProfile else {
            throw NTAGError(
                .noProfile, "there is no profile in \(path)",
                hint: "check the path, or make one with `ntag424 init`")
        }
    }

    func readFile() throws(NTAGError) -> ProfileFile {
        try checkHasProfile()
        do {
            return try ProfileFile(text: readText())
        } catch {
            throw unusable(error)
        }
    }

    func path(of key: SavedKeySet.Key, in keyset: String) -> String {
        "\(path)/\(fileName(of: key, in: keyset))"
    }

    func fileName(of key: SavedKeySet.Key, in keyset: String) -> String {
        "\(keyset == Keyring.defaultKeyset ? "" : "\(keyset).")\(key.rawValue).key"
    }

    func readKey(_ key: SavedKeySet.Key, in keyset: String) throws(NTAGError) -> MasterKey {
        let path = path(of: key, in: keyset)
        do {
            return try MasterKey(hex: String(utf8: Files.readText(path, limit: 4096).trimmed))
        } catch {
            throw NTAGError(
                .wrongMasterKey, "the \(key.rawValue) key in \(path) cannot be used: \(error)",
                hint: "restore that file from your backup; do not make a new key, which would open none of your cards")
        }
    }

    func readText() throws(NTAGError) -> [UInt8] { try Files.readText(profilePath, limit: 1 << 20) }

    func checkedKey(_ kind: SavedKeySet.Key, of entry: SavedKeySet, against checkValue: [UInt8])
        throws(NTAGError) -> MasterKey
    {
        let name = entry.options.name
        let command = kind == .master ? entry.masterKeyCommand : nil
        let key = if let command { try MasterKey(printedBy: command, for: name) } else { try readKey(kind, in: name) }
        guard key.matches(checkValue) else {
            throw wrongKey(
                command == nil ? path(of: kind, in: name) : "what the master key command prints", kind,
                of: name == Keyring.defaultKeyset ? "this profile" : "the key set \(name)")
        }
        return key
    }

    private func wrongKey(_ subject: String, _ kind: SavedKeySet.Key, of owner: String) -> NTAGError {
        NTAGError(
            .wrongMasterKey, "\(subject) is not the \(kind.rawValue) key of \(owner)",
            hint: "use the key that the profile was made with, from your backup; no card was touched")
    }

    private func unusable(_ cause: any Error) -> NTAGError {
        NTAGError(
            .badProfile, "the profile \(profilePath) cannot be used: \(cause)",
            hint:
                "restore it from a backup; or move it away, keep the .key files where they are, and run `ntag424 init` "
                + "and any `ntag424 keysets add` with the same options as before")
    }
}

extension MasterKey {
    fileprivate func matches(_ checkValue: [UInt8]?) -> Bool {
        checkValue.map { SystemCrypto.equal(self.checkValue, $0) } ?? false
    }
}
