internal import NTAG424IO

/// What a backup holds, and what became of it.
public struct BackupReport: Sendable {
    /// What restoring has made of the registry that was there.
    public enum Outcome: String, Sendable {
        /// There was none.
        case created
        /// It could be read, and has gained what the backup has.
        case merged
        /// It was damaged, and has been set aside.
        case replaced
    }

    /// When the backup was made, as RFC 3339.
    public let time: String
    /// How many cards it has.
    public let cardCount: Int
    /// How many guests' wallets it has.
    public let walletCount: Int
    /// What the operator should know.
    public fileprivate(set) var warnings: [String] = []
    /// Nil unless the backup was restored.
    public fileprivate(set) var outcome: Outcome?
}

/// Saves a profile, its keys and its registry to one file, and brings them back.
extension Deployment {
    /// Writes a backup, which holds the master keys in the clear. The registry is saved as it is at one moment, while others
    /// go on using it. Only an earlier backup of the same keys is replaced.
    public func backUp(to path: String) throws -> BackupReport {
        let directory = try requireDirectory()
        try directory.checkHasProfile()
        guard BackupFile.isBackup(path) || !needsFile(at: path) else { throw NTAGError.wouldOverwrite(path) }
        let registry = try open()
        try checkMayReplace(path, with: directory.contents().files, of: registry)
        return try withScratchDatabase { database in
            let time = Timestamp.now
            let registryTime = try registry.now()
            let (cards, wallets) = try copy(registry, to: database, at: registryTime)
            try checkIsWhole(database)
            // Read last, so that it has every key set that the registry knew.
            let (files, warnings) = try directory.contents()
            let wasElsewhere = isRegistryNamed || !usesOwnRegistry
            try BackupFile(
                time: time, wasRegistryElsewhere: wasElsewhere, cardCount: cards, walletCount: wallets, files: files
            )
            .write(to: path, database: database)
            // The time only feeds reminders, and a registry that can no longer be written needs its backup most.
            try? registry.recordBackup(at: registryTime)
            return BackupReport(time: Timestamp.text(time), cardCount: cards, walletCount: wallets, warnings: warnings)
        }
    }

    /// Brings a backup back. A registry that can still be read is merged with it, and a damaged one is set aside.
    ///
    /// Nothing is changed unless the whole backup is sound and fits the directory. A run that was cut short is run again.
    public func restore(from path: String) throws -> (report: BackupReport, registryName: String) {
        let directory = try requireDirectory()
        let address = try addressToRestore(in: directory)
        // Only a profile that is new here, or replaces a damaged one, saves the address.
        let saved = (try? directory.savedKeysets()) == nil ? addressToSave() : nil
        return try withScratchDatabase { database in
            let backup = try BackupFile.read(path, extractingTo: database)
            let owner = try directory.checkMayRestore(backup.files)
            try checkIsNoFork(backup, to: address, in: directory)
            // Opening it brings it to this release's schema, and refuses a later one's.
            _ = try Registry.sqlite(at: database)
            var report = BackupReport(
                time: Timestamp.text(backup.time), cardCount: backup.cardCount, walletCount: backup.walletCount)
            let suffix = ".damaged-\(Timestamp.now)"
            try directory.makeDirectory()
            report.outcome = try restoreRegistry(from: database, of: owner, to: address, keepingAs: suffix, &report)
            report.warnings += try directory.restore(backup.files, registry: saved, keepingAs: suffix).map {
                "a damaged file is now \($0), and the backup's has taken its place"
            }
            let revival = Self.revival(since: report.time)
            if !isRegistryNamed, try directory.restoreMarker(from: backup.files) {
                report.warnings += ["cards enroll again"] + (report.warnings.contains(revival) ? [] : [revival])
            }
            if backup.wasRegistryElsewhere && !isRegistryNamed && usesOwnRegistry {
                report.warnings.append(
                    "the backup was made from a registry outside the profile's directory, and is restored to \(address); if "
                        + "servers use the other registry, restore again and name that registry by its address")
            }
            return (report, Self.name(of: address))
        }
    }

    /// - Returns: How many cards and wallets the copy has. It is closed by then.
    private func copy(_ registry: Registry, to database: String, at time: Int64) throws(NTAGError) -> (
        cards: Int, wallets: Int
    ) {
        let copy = try Registry.sqlite(at: database)
        try copy.recordBackup(at: time)
        return try (copy.merge(from: registry).cardCount, copy.walletIDs().count)
    }

    private var usesOwnRegistry: Bool { (try? directory?.savedRegistry()) == nil }

    /// Servers may still share the PostgreSQL registry of the backup's profile. A file beside it would accept their taps a
    /// second time, and its revocations would never reach them, so the operator must choose one of the two.
    private func checkIsNoFork(_ backup: BackupFile, to address: String, in directory: ProfileDirectory)
        throws(NTAGError)
    {
        guard let shared = ProfileDirectory.savedRegistry(in: backup.files), shared.isPostgresAddress else { return }
        guard !isRegistryNamed, usesOwnRegistry, !Files.exists(address) else { return }
        throw NTAGError(
            .usage,
            "the backup's profile uses a PostgreSQL registry, and a second registry would accept its taps again",
            hint: "nothing was changed; name the registry by its address: \(shared) to go on with it, or "
                + "\(directory.registryPath) for a separate copy")
    }

    /// A damaged profile may have saved another registry, so the directory's own is taken only if it is there.
    private func addressToRestore(in directory: ProfileDirectory) throws(NTAGError) -> String {
        guard !isRegistryNamed else { return try address() }
        do {
            return try directory.registryAddress()
        } catch var error {
            guard !Files.exists(directory.registryPath) else { return directory.registryPath }
            error.hint =
                "nothing was changed; name the profile's registry by its address, such as \(directory.registryPath)"
            throw error
        }
    }

    private func restoreRegistry(
        from database: String, of owner: RegistryOwner, to path: String, keepingAs suffix: String,
        _ report: inout BackupReport
    ) throws -> BackupReport.Outcome {
        let opening = RegistryOpening(creatingFor: owner)
        guard !path.isPostgresAddress else {
            return try merge(database, of: owner, into: connect(to: path, opening), &report)
        }
        do {
            if let size = Files.size(of: path), size > 0 {
                return try merge(database, of: owner, into: .checkedSQLite(at: path, opening), &report)
            }
        } catch let error as NTAGError where error.registryFlaw == .damaged {
            report.warnings.append(error.message)
        }
        try Registry.sqlite(at: database).recordLoss()
        try checkIsWhole(database)
        let kept = try Registry.replaceSQLite(at: path, with: database, keepingAs: suffix)
        if let kept { report.warnings.append("the damaged registry is now \(kept), with its side files beside it") }
        report.warnings.append(Self.revival(since: report.time))
        return kept == nil ? .created : .replaced
    }

    private func merge(
        _ database: String, of owner: RegistryOwner, into registry: Registry, _ report: inout BackupReport
    ) throws -> BackupReport.Outcome {
        try registry.admit(owner, records: false)
        let before = try registry.cardCount()
        let copy = try registry.merge(from: .sqlite(at: database), for: .restoring)
        if let uid = copy.conflicts.first {
            report.warnings.append(
                "\(copy.conflicts.count) of the cards, such as \(uid), have been issued here with other keys than in the "
                    + "backup, and keep them; restoring into an empty directory gives the backup's")
        }
        if before > 0 {
            report.warnings += copy.retired.sorted().map {
                "the backup has the key set \($0) as retired, so it is now retired here; `ntag424 keysets use` ends that"
            }
        }
        if copy.wasBehind { report.warnings.append(Self.revival(since: report.time)) }
        return before == 0 ? .created : .merged
    }

    private static func revival(since time: String) -> String {
        "what happened after \(time) is forgotten, so taps and cards may be revived. Taps that were spent since then pass "
            + "again until the card's next tap. Repeat any later revoking, wiping and retiring. Cards that were programmed "
            + "since then have lost their labels, and are unknown until `ntag424 program` sees them again. Key sets and "
            + "wallets that were added since then are not in the backup"
    }

    /// The file may be the only copy of a key, so it is replaced only by a backup that has all its keys and as many
    /// cards and wallets.
    private func checkMayReplace(_ path: String, with files: ProfileDirectory.Contents, of registry: Registry)
        throws(NTAGError)
    {
        guard let size = Files.size(of: path), size > 0 else { return }
        guard let earlier = try? BackupFile.read(path, extractingTo: nil),
            ProfileDirectory.contents(files, cover: earlier.files)
        else {
            throw NTAGError(
                .usage, "the output would overwrite \(path), which is no earlier backup of these keys",
                hint: "name another file")
        }
        let counts = try [
            (noun: "cards", earlier: earlier.cardCount, present: registry.cardCount()),
            (noun: "wallets", earlier: earlier.walletCount, present: registry.walletIDs().count),
        ]
        if let fewer = counts.first(where: { $0.present < $0.earlier }) {
            throw NTAGError(
                .usage,
                "the backup in \(path) has \(fewer.earlier) \(fewer.noun), and the registry only \(fewer.present)",
                hint:
                    "check which registry this is, or restore that backup if the registry was lost; else name another file"
            )
        }
    }

    /// SQLite moves its log into a database when it closes it. A log that is left over means that the disk was full.
    private func checkIsWhole(_ database: String) throws(NTAGError) {
        if let logSize = Files.size(of: "\(database)-wal"), logSize > 0 {
            throw .cannotWrite(database, ENOSPC)
        }
    }

    private func withScratchDatabase<Value>(_ body: (String) throws -> Value) throws -> Value {
        let folder = try Files.makeTemporaryDirectory()
        defer { Files.removeDirectory(folder) }
        return try body("\(folder)/backup.sqlite")
    }
}
