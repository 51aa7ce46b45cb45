internal import NTAG424
internal import NTAG424IO

/// What `Registry` needs of SQLite to migrate it. `RegistryStore` describes each member.
extension SQLiteStore {
    /// "N424", in the file's header.
    private static let applicationID: Int64 = 0x4E34_3234

    var name: String { database.path }

    var ownSchemaSteps: [String] { SQLiteSchema.steps }

    func schemaVersion() throws(NTAGError) -> Int {
        let header = try database.numbers(
            """
            SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version
            """, count: 3)
        guard header == [0, 0, 0] || (header[0] == Self.applicationID && header[1] > 0) else {
            throw NTAGError(
                .registryUnavailable, "\(name) is a database of another program, not a registry",
                hint: "check the path; the file was not changed")
        }
        return header[1]
    }

    func migrate(to version: Int, _ body: () throws(NTAGError) -> Void) throws(NTAGError) {
        try database.configure()
        try database.transaction { () throws(NTAGError) in
            try body()
            try database.execute(
                script: "PRAGMA application_id = \(Self.applicationID); PRAGMA user_version = \(version)")
        }
    }

    /// A second connection does not see the migration until its commit, and the migration's lock keeps other writers out.
    func saveCopy(ofSchema version: Int) throws(NTAGError) -> String? {
        let draft = "\(Files.resolved(name)).schema-\(version)"
        let copy = "\(draft)-\(Timestamp.now)"
        unlink(draft)
        defer { unlink(draft) }
        try Files.save([], to: draft, overwrites: false)
        try SQLiteDatabase(path: name, patience: database.patience).run("VACUUM INTO $1", [.text(draft)]) { _ in true }
        try Descriptor(path: draft).synchronize()
        guard rename(draft, copy) == 0 else { throw .cannotWrite(copy) }
        return copy
    }
}
