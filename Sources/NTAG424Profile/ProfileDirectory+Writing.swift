internal import NTAG424IO

/// Keys are on disk before the profile names them, and no master key is ever overwritten.
extension ProfileDirectory {
    /// Saves a profile, keys first. It never overwrites a profile or a key.
    public func create(_ profile: Profile) throws(NTAGError) { try create(profile, masterKeyCommand: nil) }

    /// - Parameter masterKeyCommand: Is kept in place of the current set's master key.
    package func create(_ profile: Profile, masterKeyCommand: String?, registry: SavedRegistry? = nil) throws(NTAGError)
    {
        guard profile.keys.derivation != nil else {
            throw NTAGError(.usage, "a stored profile needs a master key", hint: "make its keyring from a derivation")
        }
        try prepare(for: profile)
        let lock = try lock()
        defer { withExtendedLifetime(lock) {} }
        let entries = try profile.sets.map { (set) throws(NTAGError) in
            try saveKeys(of: set, masterKeyCommand: set.name == profile.keyset ? masterKeyCommand : nil)
        }
        try write(
            ProfileFile(keysets: entries, current: profile.keyset, registry: registry?.address(in: self)).text,
            to: profilePath)
    }

    /// Makes the directory, once it is clear that the profile can be saved in it.
    package func prepare(for profile: Profile) throws(NTAGError) {
        for set in profile.sets { try set.checkCanProgram() }
        try checkHasNoProfile()
        try makeDirectory()
        for set in profile.sets { try checkKeyFiles(fit: set) }
    }

    /// Throws `profileExists` if a profile has been created here.
    public func checkHasNoProfile() throws(NTAGError) {
        guard !hasProfile else { throw exists(profilePath) }
    }

    /// Adds a key set, keys first.
    ///
    /// - Parameters:
    ///   - set: The new set.
    ///   - masterKeyCommand: Is kept in place of its master key.
    ///   - announce: Runs once the keys are saved and before the profile names them, and gives further warnings.
    /// - Returns: What the operator should know.
    package func add(_ set: KeySet, masterKeyCommand: String?, announce: () throws(NTAGError) -> [String])
        throws(NTAGError) -> [String]
    {
        try set.checkCanProgram()
        var warnings: [String] = []
        try edit { (file) throws(NTAGError) in
            try checkMayAdd(set.name, to: file)
            let entry = try saveKeys(of: set, masterKeyCommand: masterKeyCommand)
            warnings = file.warnings(aboutAdding: entry)
            warnings += try announce()
            file.keysets.append(entry)
        }
        return warnings
    }

    /// Throws unless a key set of this name could be added.
    public func checkMayAdd(keyset name: String) throws(NTAGError) { try checkMayAdd(name, to: readFile()) }

    /// `endRetirement` runs under the profile's lock, which keeps it from crossing with `whileNotCurrent`.
    package func makeCurrent(keyset name: String, endRetirement: () throws(NTAGError) -> Void) throws(NTAGError) {
        try edit { (file) throws(NTAGError) in
            let names = file.keysets.map(\.options.name)
            guard names.contains(name) else { throw .unknownKeyset(name, among: names) }
            try endRetirement()
            file.current = name
        }
    }

    /// Refuses the current set, and keeps any other from becoming current until it is retired.
    package func whileNotCurrent(keyset name: String, _ retire: () throws(NTAGError) -> Void) throws(NTAGError) {
        let lock = try lock()
        defer { withExtendedLifetime(lock) {} }
        guard try readFile().current != name else {
            throw NTAGError(
                .usage, "\(name) is the current key set, so new cards would be refused too",
                hint:
                    "nothing was retired; first make another one current, with `ntag424 keysets add` and `keysets use`")
        }
        try retire()
    }

    private func checkMayAdd(_ name: String, to file: ProfileFile) throws(NTAGError) {
        try KeySet.check(name: name)
        guard !file.isVerifyOnly else { throw .verifyOnly }
        // Some file systems take two such names for one.
        if let twin = file.keysets.first(where: { $0.options.name.lowercased() == name.lowercased() }) {
            throw NTAGError(
                .profileExists, "the key set \(twin.options.name) exists, and cards may depend on it",
                hint: "it was not changed; choose another name")
        }
        guard file.keysets.count < KeySet.countLimit else {
            throw NTAGError(
                .usage, "the profile has \(KeySet.countLimit) key sets, which is the most", hint: "use another profile")
        }
    }

    /// Keeps other processes from changing the profile until the descriptor is released.
    func lock() throws(NTAGError) -> Descriptor {
        let lock = try Descriptor(path: path)
        guard retrying({ flock(lock.number, LOCK_EX) }) == 0 else { throw .cannotWrite(path) }
        return lock
    }

    /// Changes the profile while no other process can.
    func edit(_ change: (inout ProfileFile) throws(NTAGError) -> Void) throws(NTAGError) {
        try checkHasProfile()
        let lock = try lock()
        defer { withExtendedLifetime(lock) {} }
        var file = try readFile()
        try change(&file)
        try write(file.text, to: profilePath, replacing: true)
    }

    private func saveKeys(of set: KeySet, masterKeyCommand: String?) throws(NTAGError) -> SavedKeySet {
        try checkKeyFiles(fit: set)
        let keys = SavedKeySet.keys(of: set.keys)
        for kind in SavedKeySet.Key.allCases where kind != .master || masterKeyCommand == nil {
            let path = path(of: kind, in: set.name)
            if let key = keys[kind], !Files.exists(path) { try write(key.fileText, to: path) }
        }
        return SavedKeySet(set, keys: set.keys, masterKeyCommand: masterKeyCommand)
    }

    private func checkKeyFiles(fit set: KeySet) throws(NTAGError) {
        let keys = SavedKeySet.keys(of: set.keys)
        for kind in SavedKeySet.Key.allCases {
            let path = path(of: kind, in: set.name)
            if Files.exists(path), try readKey(kind, in: set.name) != keys[kind] { throw exists(path) }
        }
    }

    package func makeDirectory() throws(NTAGError) {
        try Files.makeDirectory(path)
        guard let status = Files.status(of: path), status.st_mode & S_IFMT == S_IFDIR else {
            throw .cannotWrite(path, ENOTDIR)
        }
        // Close the directory to other users, unless its sticky bit shows that it is shared on purpose.
        if status.st_mode & S_ISVTX == 0 { chmod(path, status.st_mode & 0o700) }
    }

    func write(_ text: [UInt8], to path: String, replacing: Bool = false) throws(NTAGError) {
        guard try Files.save(text, to: path, overwrites: replacing) != nil else { throw exists(path) }
    }

    func exists(_ file: String) -> NTAGError {
        NTAGError(
            .profileExists, "\(file) exists, and cards may depend on it",
            hint:
                "it was not changed; use another directory for a new profile, or see docs/reference/keys.md for changing this one"
        )
    }
}

extension KeySet {
    fileprivate func checkCanProgram() throws(NTAGError) {
        // A template with {any} only verifies, but its taps too must fit a card and show their counter.
        guard let template = try template?.filling(any: "0") else { return }
        _ = try CardLayout(
            programming: template, cipher: cipher, options: CardLayout.Options(tamperOffset: tamperOffset))
    }
}

extension ProfileFile {
    fileprivate func warnings(aboutAdding entry: SavedKeySet) -> [String] {
        SavedKeySet.Key.allCases.compactMap { key in
            guard let checkValue = entry.checkValues[key] else {
                guard keysets.contains(where: { $0.options.name == current && $0.checkValues[key] != nil }) else {
                    return nil
                }
                return "the fixed \(key.rawValue) key of \(current) is not taken over, so the new set derives its own"
            }
            return keysets.first { $0.checkValues[key] == checkValue }.map {
                "the key set \($0.options.name) has the same \(key.rawValue) key, so a leak of it reaches both"
            }
        }
    }
}

extension MasterKey {
    var fileText: [UInt8] { Array("\(exposedHex())\n".utf8) }
}
