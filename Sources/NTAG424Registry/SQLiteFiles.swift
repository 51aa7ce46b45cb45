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

    /// Call it before the first connection reads. It changes nothing in files that it refuses.
    func checkBeforeOpening(patience: Duration) throws(NTAGError) {
        let start = ContinuousClock.now
        while true {
            let (logSize, hasIndex, size) = (Files.size(of: log), Files.exists(index), Files.size(of: name) ?? 0)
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

    private func checkWholePages(of pageSize: Int) throws(NTAGError) {
        guard let size = Files.size(of: name), !size.isMultiple(of: pageSize) else { return }
        throw damage("its size, \(size), is no whole number of pages")
    }

    /// The checks that only hold while nobody else has the database open. False if someone has.
    private func checkIfUnused() throws(NTAGError) -> Bool {
        let probe = try SQLiteDatabase(path: name, patience: .zero)
        // It cannot be locked, and can spend no tap either.
        if probe.isReadOnly { return true }
        // SQLite makes the index after the log and removes it first, so it is never there alone.
        let lacksLog = Files.exists(index) && !Files.exists(log)
        guard try probe.lockUnlessBusy() else { return false }
        for pageSize in try probe.query("PRAGMA page_size", decode: { $0.count(0) }) {
            try checkWholePages(of: Int(pageSize))
        }
        guard Files.size(of: log) ?? 0 > 0 else {
            guard lacksLog, Files.exists(index) else { return true }
            // The probe has made an empty one, which would hide the loss from the next process.
            unlink(log)
            var error = damage("its write-ahead log is gone, and the last taps with it")
            error.hint = "put \(log) back; or, knowing that those taps will pass again, remove \(index) too"
            throw error
        }
        // Only a process that did not end cleanly leaves a log behind.
        let findings = try probe.query("PRAGMA integrity_check(1)") { $0.text(0) }
        guard findings == ["ok"] else { throw damage("with its write-ahead log it fails SQLite's integrity check") }
        return true
    }

    private func damage(_ cause: String) -> NTAGError {
        NTAGError(.registryUnavailable, "the registry \(name) is damaged: \(cause)", hint: Self.restoreHint)
    }

    static let restoreHint: String =
        "move it and its -wal and -shm files away, then restore it from a backup as docs/security.md describes"
}
