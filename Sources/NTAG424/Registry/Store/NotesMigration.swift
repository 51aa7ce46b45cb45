extension Registry {
    /// The part of the migration from SQLite schema 2 and PostgreSQL schema 1 that SQL cannot do. It moves the rows of
    /// the untyped table `notes` to their own tables, and indexes the issues. It needs no master key.
    ///
    /// Call it in the migration's transaction, after all other steps.
    package static func migrateNotes(in store: any RegistryStore) throws(NTAGError) {
        let rows = try store.sql.rows("SELECT name, value FROM @notes", []) { row in
            row.blob(0).flatMap { name in row.blob(1).map { (name, $0) } }
        }
        var notes = Dictionary(rows) { $1 }
        try moveJobs(from: &notes, to: store)
        try moveOthers(notes, to: store)
        try store.sql.execute("DROP TABLE @notes")

        var page: [UID] = []
        repeat {
            page = try store.cardsWithIssues(after: page.last, limit: 5000)
            try IssueIndex(store: store, keys: []).update(store.issues(of: page))
        } while !page.isEmpty
    }

    /// A job had three notes: its stamp under "job NAME", its checkpoint under that name and a byte 0, and the digest
    /// of its output under that name and a byte 1.
    private static func moveJobs(from notes: inout [[UInt8]: [UInt8]], to store: any RegistryStore) throws(NTAGError) {
        let (prefix, identitySize) = (Array("job ".utf8), 65)
        for (key, value) in notes where key.starts(with: prefix) && key.last == 0 {
            let name = Array(key.dropLast())
            var reader = ByteReader(value)
            let identity = reader.bytes(identitySize)
            let numbers = (0..<2 + JobCheckpoint.totalCounts.lowerBound).compactMap { _ in reader.bigEndian(8) }
                .filter(JobCheckpoint.plausibleCounts.contains)
            let isWhole = numbers.count == 2 + JobCheckpoint.totalCounts.lowerBound
            // A damaged checkpoint gets an identity that fits no input, so its job is refused as before.
            var checkpoint = JobCheckpoint(
                name: String(decoding: name.dropFirst(prefix.count), as: UTF8.self),
                identity: isWhole ? identity ?? [] : [])
            if isWhole {
                (checkpoint.line, checkpoint.outputSize) = (numbers[0], numbers[1])
                (checkpoint.totals, checkpoint.verdicts) = (Array(numbers[2...]), Array(reader.rest))
            }
            checkpoint.stamp = notes.removeValue(forKey: name) ?? []
            checkpoint.outputDigest = notes.removeValue(forKey: name + [1])
            notes[key] = nil
            _ = try store.save(checkpoint, replacing: nil)
        }
    }

    /// Options were under "options " and the UID. Key holders, profiles and claims were under fingerprints, and only
    /// their values tell them apart. The two other notes were change stamps, which hold nothing.
    private static func moveOthers(_ notes: [[UInt8]: [UInt8]], to store: any RegistryStore) throws(NTAGError) {
        let (optionsPrefix, fingerprintSize) = (Array("options ".utf8), 32)
        var holders: [(fingerprint: [UInt8], uid: UID)] = []
        var claims: [(source: [UInt8], sealed: [UInt8])] = []
        for (name, value) in notes {
            if name.starts(with: optionsPrefix), let uid = UID(bytes: name.dropFirst(optionsPrefix.count)) {
                try store.save(sealedOptions: value, of: uid)
            } else if name.count != fingerprintSize {
                continue
            } else if let uid = UID(bytes: value) {
                holders.append((name, uid))
            } else if let profiles = profiles(in: value) {
                try store.save(profiles, sharing: name)
            } else {
                claims.append((name, value))
            }
        }
        try store.add(keyHolders: holders)
        try store.add(sealedClaims: claims)
    }

    /// Each profile had a line of 64 hex digits and its template, or a question mark if it was unknown.
    private static func profiles(in note: [UInt8]) -> [ProfileRecord]? {
        let lines = note.split(separator: UInt8(ascii: "\n"))
        let profiles = lines.compactMap { line -> ProfileRecord? in
            if line.elementsEqual("?".utf8) { return .unknown }
            guard line.count >= 64, let settings = Hex.decode(line.prefix(64)) else { return nil }
            let template = String(decoding: line.dropFirst(64), as: UTF8.self)
            return ProfileRecord(settings: settings, template: template.isEmpty ? nil : template)
        }
        return profiles.count == lines.count ? profiles : nil
    }
}
