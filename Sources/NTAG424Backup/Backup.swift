internal import NTAG424IO
package import NTAG424Profile
internal import NTAG424SQLite

/// Saves a profile, its keys and its registry to one file, and brings them back.
package struct Backup {
    /// Where a restored registry goes.
    package enum Target {
        case sqlite(path: String)
        /// One that is open, and so can be read.
        case registry(() throws -> Registry)
    }

    /// What became of the registry that was there.
    package enum Outcome: String {
        /// There was none.
        case created
        case merged
        /// It was damaged, and has been set aside.
        case replaced
    }

    package struct Report {
        /// When the backup was made, as RFC 3339.
        package let time: String
        package let cardCount: Int
        package var warnings: [String]
    }

    private let directory: ProfileDirectory
    /// Whether the registry is another than the directory's own.
    private let isRegistryElsewhere: Bool

    package init(of directory: ProfileDirectory, isRegistryElsewhere: Bool) {
        (self.directory, self.isRegistryElsewhere) = (directory, isRegistryElsewhere)
    }

    /// The registry is saved as it is at one moment, while others go on using it.
    package func create(at path: String, from registry: Registry) throws -> Report {
        try checkMayReplace(path, with: directory.contents().files)
        return try withScratchDatabase { database in
            let time = Timestamp.now
            let count = try Registry.sqlite(at: database).merge(from: registry).cardCount
            // Closing the copy has moved its log into it, unless the disk is full.
            guard !Files.exists("\(database)-wal") else { throw NTAGError.cannotWrite(database, SystemError(ENOSPC)) }
            // Read last, so that it has every key set that the registry knew.
            let (files, warnings) = try directory.contents()
            do throws(SystemError) {
                try BackupFile(time: time, wasRegistryElsewhere: isRegistryElsewhere, files: files)
                    .write(to: path, database: database)
            } catch {
                throw NTAGError.cannotWrite(path, error)
            }
            return Report(time: Timestamp.text(time), cardCount: count, warnings: warnings)
        }
    }

    /// Nothing is changed unless the whole backup is sound and fits the directory. A run that was cut short is run again.
    package func restore(from path: String, to target: Target) throws -> (Outcome, Report) {
        try withScratchDatabase { database in
            let backup = try BackupFile.read(path, extractingTo: database)
            let restoration = try directory.restoration(of: backup.files)
            let count = try Registry.sqlite(at: database).cardCount()
            var report = Report(time: Timestamp.text(backup.time), cardCount: count, warnings: [])
            let suffix = ".damaged-\(Timestamp.now)"
            try directory.makeDirectory()
            let outcome = try restoreRegistry(from: database, to: target, keepingAs: suffix, &report)
            report.warnings += try directory.restore(restoration, keepingAs: suffix).map {
                "a damaged file is now \($0), and the backup's has taken its place"
            }
            if backup.wasRegistryElsewhere && !isRegistryElsewhere {
                report.warnings.append(
                    "the backup is of a registry that --db named, and has gone to the directory's own; if servers use "
                        + "the other, restore it there too")
            }
            return (outcome, report)
        }
    }

    private func restoreRegistry(
        from database: String, to target: Target, keepingAs suffix: String, _ report: inout Report
    )
        throws -> Outcome
    {
        switch target {
        case .registry(let open):
            return try merge(database, into: open(), &report)
        case .sqlite(let path):
            do {
                if Files.size(of: path) ?? 0 > 0 { return try merge(database, into: .checkedSQLite(at: path), &report) }
            } catch let error as NTAGError where error.isDamage {
                report.warnings.append(error.message)
            }
            let kept = try Registry.replaceSQLite(at: path, with: database, keepingAs: suffix)
            if let kept { report.warnings.append("the damaged registry is now \(kept), with its side files beside it") }
            report.warnings.append(Self.revival(since: report.time))
            return kept == nil ? .created : .replaced
        }
    }

    private func merge(_ database: String, into registry: Registry, _ report: inout Report) throws -> Outcome {
        let before = try registry.cardCount()
        let copy = try registry.merge(from: .sqlite(at: database))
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
        // A registry that lacked cards of the backup has not seen all that came after it either.
        if try registry.cardCount() > before { report.warnings.append(Self.revival(since: report.time)) }
        return before == 0 ? .created : .merged
    }

    private static func revival(since time: String) -> String {
        "what only the lost registry knew after \(time) is gone, and may be revived: taps spent since then pass again "
            + "until the card's next one, and cards revoked or wiped and key sets retired since then are accepted, so "
            + "repeat those. Cards issued since then are unknown until `ntag424 program` sees them again"
    }

    /// The file may be the only copy of a master key, so only a backup whose keys the new one has too is replaced.
    private func checkMayReplace(_ path: String, with files: ProfileDirectory.Contents) throws(NTAGError) {
        guard Files.size(of: path) ?? 0 > 0 else { return }
        let keys = (try? BackupFile.read(path, extractingTo: nil))?.files.filter { $0.key.hasSuffix(".key") }
        guard keys?.allSatisfy({ files[$0.key] == $0.value }) == true else {
            throw NTAGError(
                .usage, "the output would overwrite \(path), which is no earlier backup of these keys",
                hint: "name another file")
        }
    }

    private func withScratchDatabase<Value>(_ body: (String) throws -> Value) throws -> Value {
        let folder = try Files.makeTemporaryDirectory()
        defer { Files.removeDirectory(folder) }
        return try body("\(folder)/backup.sqlite")
    }
}
