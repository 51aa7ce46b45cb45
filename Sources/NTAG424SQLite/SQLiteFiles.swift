internal import NTAG424
internal import NTAG424IO

/// A registry's three files: the database, its write-ahead log and the log's index.
///
/// SQLite trusts whatever it finds. It pads a short file with zeros, starts a new log if one is gone, and replays an old
/// log into any database. Each of those would bring spent taps back, so they are checked here.
struct SQLiteFiles {
    /// How long a process that has just opened the database may take to make its side files.
    private static let openingTime: Duration = .seconds(3)
    private static let smallestPage: Int = 512

    /// As the user gave it.
    private let name: String
    /// The database, under an absolute path that keeps its links, and the side files beside its real place.
    private let paths: [String]

    init(at path: String) {
        let real = Files.resolved(path)
        name = path
        paths = [path.hasPrefix("/") ? path : "\(Files.resolved("."))/\(path)", "\(real)-wal", "\(real)-shm"]
    }

    private var log: String { paths[1] }
    private var index: String { paths[2] }

    /// What the files are now. They must stay the same for as long as a connection is open.
    var identities: [Files.Identity?] { paths.map(Files.identity) }

    /// Whether the database is the same, and its log has given way to none or to one that holds nothing.
    func hasLostLog(since earlier: [Files.Identity?]) -> Bool {
        let present = identities
        return present[0] == earlier[0] && !earlier.starts(with: present.prefix(2)) && Files.size(of: log) ?? 0 == 0
    }

    /// A lock among processes that is not SQLite's write lock, held until the descriptor is released. It lies on the log,
    /// since closing either of the other files would drop SQLite's own locks.
    func lock(patience: Duration) throws(NTAGError) -> Descriptor {
        let deadline = ContinuousClock.now + patience
        let file = try openLog()
        while retrying({ flock(file.number, LOCK_EX | LOCK_NB) }) != 0 {
            guard ContinuousClock.now < deadline else {
                throw NTAGError(
                    .registryUnavailable, "cannot use the registry \(name): an import has locked it",
                    hint: "let any import finish, then try again")
            }
            usleep(2000)
        }
        return file
    }

    /// Call it before the first connection reads. It changes nothing in files that it refuses.
    func checkBeforeOpening(patience: Duration) throws(NTAGError) {
        let start = ContinuousClock.now
        while true {
            let logSize = Files.size(of: log)
            let hasIndex = Files.exists(index)
            let size = Files.size(of: name) ?? 0
            try checkWholePages(of: Self.smallestPage)
            guard size > 0 || logSize ?? 0 == 0 else { throw damage("it is empty, but has a write-ahead log") }
            guard size > 0, try !checkIfUnused() else { return }
            let hasSideFiles = logSize != nil && hasIndex
            if hasSideFiles, try SQLiteDatabase(path: name, patience: .zero).readsUnlessBusy() { return }
            guard ContinuousClock.now - start < (hasSideFiles ? patience : Self.openingTime) else {
                throw NTAGError(
                    .registryUnavailable,
                    "cannot use the registry \(name): another process "
                        + (hasSideFiles ? "has locked it" : "has it open, and its -wal or -shm file is missing"),
                    hint: "end that process with SIGTERM, so that it saves what it holds, then try again")
            }
            usleep(UInt32.random(in: 1000...10_000))
        }
    }

    private func openLog() throws(NTAGError) -> Descriptor {
        do { return try Descriptor(path: log) } catch {
            throw NTAGError(.registryUnavailable, "cannot use the registry \(name): \(error)", hint: error.hint)
        }
    }

    /// A full disk can stop a checkpoint in the middle of a page. That is no damage, since the log still has the page.
    private func checkWholePages(of pageSize: Int) throws(NTAGError) {
        guard let size = Files.size(of: name), !size.isMultiple(of: pageSize) else { return }
        if Files.exists(log), try WriteAheadLog.hasCommittedPage(atOffset: size, in: openLog()) { return }
        // Another process may have finished the page, and emptied the log, since the size was taken.
        guard Files.size(of: name) == size else { return }
        throw damage("its size, \(size), is no whole number of pages")
    }

    /// The checks that only hold while nobody else has the database open. False if someone has.
    private func checkIfUnused() throws(NTAGError) -> Bool {
        let probe = try SQLiteDatabase(path: name, patience: .zero)
        // It cannot be locked, and can spend no tap either.
        if probe.isReadOnly { return true }
        guard try probe.lockUnlessBusy() else { return false }
        let header = try probe.numbers(
            "SELECT page_size, page_count FROM pragma_page_size, pragma_page_count", count: 2)
        try checkWholePages(of: header[0])
        try checkAgainstIndex(pageSize: header[0], pageCount: header[1])
        // Only a process that did not end cleanly leaves a log behind.
        guard Files.size(of: log) ?? 0 > 0 else { return true }
        try checkIntegrity(through: probe)
        return true
    }

    /// The index that a crash leaves tells how far the commits had come, in its mxFrame, nPage and nBackfill.
    ///
    /// Closing a file drops the process's locks on it, so call this only while no connection uses the index.
    private func checkAgainstIndex(pageSize: Int, pageCount: Int) throws(NTAGError) {
        guard let bytes = try? Descriptor(path: index).readAvailable(upTo: 100), bytes.count == 100
        else { return }
        let number = { (offset: Int) in
            Int(bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: UInt32.self) })
        }
        let frames = number(16)
        let pages = number(20)
        let framesInDatabase = number(96)
        guard frames <= framesInDatabase || Files.size(of: log) ?? 0 >= 32 + frames * (24 + pageSize) else {
            // This does not count as damage, or a restore would set aside a database that knows more than the backup.
            throw NTAGError(
                .registryUnavailable,
                "the write-ahead log of the registry \(name) is gone or cut short, and the last taps with it",
                hint: "put the whole of \(log) back; or, knowing that those taps will pass again, remove \(index)")
        }
        guard frames == 0 || pages <= pageCount else { throw damage("its side files belong to a larger database") }
    }

    /// It reads the whole database.
    func checkIntegrity(through database: SQLiteDatabase) throws(NTAGError) {
        let findings = try database.texts("PRAGMA integrity_check(1)")
        guard findings == ["ok"] else { throw damage("with its write-ahead log it fails SQLite's integrity check") }
    }

    /// Renames the three files, and keeps them together. SQLite would replay the log into any database in their place.
    ///
    /// - Returns: The database's new path; nil if none of them held anything.
    func setAside(suffix: String) throws(NTAGError) -> String? {
        let database = Files.resolved(name)
        let isEmpty = paths.allSatisfy { Files.size(of: $0) ?? 0 == 0 }
        for ending in ["", "-wal", "-shm"] where Files.exists(database + ending) {
            let path = database + ending
            let status = isEmpty ? unlink(path) : rename(path, database + suffix + ending)
            guard status == 0 else { throw .cannotWrite(path) }
        }
        return isEmpty ? nil : database + suffix
    }

    private func damage(_ cause: String) -> NTAGError {
        var error = NTAGError(.registryUnavailable, "the registry \(name) is damaged: \(cause)", hint: Self.restoreHint)
        error.registryFlaw = .damaged
        return error
    }

    static let restoreHint: String = "`ntag424 backup restore FILE` sets it aside and puts a backup in its place"
}
