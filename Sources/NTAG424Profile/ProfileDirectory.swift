internal import NTAG424IO

/// A directory, for its owner alone, that holds a profile, its keys and its SQLite registry.
///
/// The profile holds a check value of each key, so a wrong key is refused before any card is touched.
public struct ProfileDirectory: Sendable {
    enum KeyFile: String, CaseIterable {
        case master
        case meta
        case file
    }

    private struct Enrollment: Decodable {
        let enroll: Bool
    }

    /// Where it is.
    public let path: String

    /// Names the directory, without touching it.
    public init(path: String) {
        self.path = path
    }

    /// The file to back up: losing it loses the cards.
    public var masterKeyPath: String { path(of: .master) }
    private var profilePath: String { "\(path)/profile.json" }

    /// The profile and its keys.
    package var irreplaceableFiles: [String] { [profilePath] + KeyFile.allCases.map(path(of:)) }

    /// Whether a profile has been created here.
    public var hasProfile: Bool { Files.exists(profilePath) }

    /// Whether the profile enrolls. This needs no keys, and is false if the file cannot be read.
    var enrolls: Bool { (try? JSONFile.decode(Enrollment.self, from: readProfile()).enroll) == true }

    /// The master key in the directory, if there is one. An interrupted `create` leaves a key without a profile.
    public func storedMasterKey() throws(NTAGError) -> MasterKey? {
        Files.exists(masterKeyPath) ? try readKey(.master) : nil
    }

    /// Makes the directory, once it is clear that the profile can be saved in it.
    package func prepare(for profile: Profile) throws(NTAGError) {
        if let template = profile.template {
            _ = try CardLayout(
                programming: template, cipher: profile.cipher,
                options: CardLayout.Options(tamperOffset: profile.tamperOffset))
        }
        guard !hasProfile else { throw exists(profilePath) }
        try write([])
    }

    /// Saves a profile, keys first. It never overwrites a profile or a key.
    public func create(_ profile: Profile) throws(NTAGError) {
        guard let derivation = profile.keys.derivation else {
            throw NTAGError(.usage, "a stored profile needs a master key", hint: "make its keyring from a derivation")
        }
        try prepare(for: profile)
        let keys: [(KeyFile, MasterKey?)] = [
            (.master, derivation.master), (.meta, profile.keys.fixedMetaKey.map(MasterKey.init)),
            (.file, profile.keys.fixedFileKey.map(MasterKey.init)),
        ]
        var files: [(path: String, text: [UInt8])] = []
        for (file, key) in keys {
            if Files.exists(path(of: file)) {
                guard try readKey(file) == key else { throw exists(path(of: file)) }
            } else if let key {
                files.append((path(of: file), Array("\(key.exposedHex())\n".utf8)))
            }
        }
        try write(files + [(profilePath, encode(ProfileFile(profile, derivation: derivation)))])
    }

    /// Reads the profile and checks its keys.
    ///
    /// - Parameter masterKey: For a master key that is kept elsewhere than in the directory.
    public func load(masterKey: MasterKey? = nil) throws(NTAGError) -> Profile {
        try checkHasProfile()
        do {
            return try ProfileFile(text: readProfile()).profile { file, checkValue in
                try checkedKey(file, given: file == .master ? masterKey : nil, against: checkValue)
            }
        } catch let error as NTAGError where error.code == .wrongMasterKey {
            throw error
        } catch {
            throw NTAGError(
                .badProfile, "the profile \(profilePath) cannot be used: \(error)",
                hint: "restore it from a backup; or move it away, keep master.key where it is, and run `ntag424 init` "
                    + "with the same options as before")
        }
    }

    package func checkHasProfile() throws(NTAGError) {
        guard hasProfile else {
            throw NTAGError(
                .noProfile, "there is no profile in \(path)",
                hint: "make one with `ntag424 init --url URL`, or name its directory with --dir")
        }
    }

    private func readProfile() throws(NTAGError) -> [UInt8] { try Files.readText(profilePath, limit: 1 << 20) }

    private func encode(_ file: ProfileFile) throws(NTAGError) -> [UInt8] {
        do {
            return try JSONFile.encode(file)
        } catch {
            throw NTAGError(
                .badProfile, "the profile cannot be written as JSON: \(error)", hint: "check its template and scheme")
        }
    }

    private func checkedKey(_ file: KeyFile, given: MasterKey?, against expected: [UInt8]) throws(NTAGError)
        -> MasterKey
    {
        let key = if let given { given } else { try readKey(file) }
        guard SystemCrypto.equal(key.checkValue, expected) else {
            throw NTAGError(
                .wrongMasterKey,
                "\(given == nil ? path(of: file) : "the key given") is not the \(file.rawValue) key of this profile",
                hint: "use the key that the profile was made with, from your backup; no card was touched")
        }
        return key
    }

    private func readKey(_ file: KeyFile) throws(NTAGError) -> MasterKey {
        do {
            return try MasterKey(hex: String(utf8: Files.readText(path(of: file), limit: 4096).trimmed))
        } catch {
            throw NTAGError(
                .wrongMasterKey, "the \(file.rawValue) key in \(path(of: file)) cannot be used: \(error)",
                hint: "restore that file from your backup; do not make a new key, which would open none of your cards")
        }
    }

    private func write(_ files: [(path: String, text: [UInt8])]) throws(NTAGError) {
        do {
            try Files.makeDirectory(path)
            // Close the directory to other users, unless its sticky bit shows that it is shared on purpose.
            var status = stat()
            if stat(path, &status) == 0 && status.st_mode & S_ISVTX == 0 { chmod(path, status.st_mode & 0o700) }
            for (path, text) in files { try Files.create(path, text) }
        } catch {
            guard error.number != EEXIST else { throw exists(profilePath) }
            throw NTAGError(
                .badFile, "cannot write the profile to \(path): \(error)",
                hint: "check that it is a directory that you may write to, on a disk with room")
        }
    }

    private func path(of file: KeyFile) -> String { "\(path)/\(file.rawValue).key" }

    private func exists(_ file: String) -> NTAGError {
        NTAGError(
            .profileExists, "\(file) exists, and cards may depend on it",
            hint: "it was not changed; use another --dir for a new profile, or see docs/keys.md for changing this one")
    }
}
