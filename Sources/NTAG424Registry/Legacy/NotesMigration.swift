extension Registry {
    /// The part of the migration from SQLite schema 2 and PostgreSQL schema 1 that SQL cannot do. It moves the rows of
    /// the untyped table `notes` to their own tables, and indexes the issues. It needs no master key.

    func migrateNotes() throws(NTAGError) {
        let table = Table(
            "notes", key: "name", blank: (name: [UInt8](), value: [UInt8]()),
            [Field("name", \.name), Field("value", \.value)])
        var notes = Dictionary(try sql.select(from: table).map { $0 }) { $1 }
        try moveJobs(from: &notes)
        try moveOthers(notes)
        try sql.execute("DROP TABLE @notes")

        var pages = UIDPages(of: IssueRow.table, in: sql)
        while let page = try pages.next() {
            try IssueIndex(sql, under: nil).reindex(page)
        }
    }

    /// A job had three notes: its stamp under "job NAME", its checkpoint under that name and a byte 0, and the digest
    /// of its output under that name and a byte 1.
    private func moveJobs(from notes: inout [[UInt8]: [UInt8]]) throws(NTAGError) {
        let prefix = Array("job ".utf8)
        let identitySize = 65
        for (key, value) in notes where key.starts(with: prefix) && key.last == 0 {
            let name = Array(key.dropLast())
            var reader = ByteReader(value)
            let identity = reader.bytes(identitySize)
            let numbers = (0..<2 + JobCheckpoint.fewestTotals).compactMap { _ in reader.bigEndian(8) }
                .filter(JobCheckpoint.plausibleCounts.contains)
            let isWhole = numbers.count == 2 + JobCheckpoint.fewestTotals
            // A damaged checkpoint gets an identity that fits no input, so its job is refused as before.
            var checkpoint = JobCheckpoint(
                name: String(decoding: name.dropFirst(prefix.count), as: UTF8.self),
                identity: isWhole ? identity ?? [] : [])
            if isWhole {
                checkpoint.line = numbers[0]
                checkpoint.outputSize = numbers[1]
                checkpoint.totals = Array(numbers[2...])
                checkpoint.verdicts = Array(reader.rest)
            }
            checkpoint.stamp = notes.removeValue(forKey: name) ?? []
            checkpoint.outputDigest = notes.removeValue(forKey: name + [1])
            notes[key] = nil
            try sql.insert([checkpoint], into: JobCheckpoint.table)
        }
    }

    /// Options were under "options " and the UID. Key holders, profiles and claims were under fingerprints, and only
    /// their values tell them apart. The two other notes were change stamps, which hold nothing.
    private func moveOthers(_ notes: [[UInt8]: [UInt8]]) throws(NTAGError) {
        let optionsPrefix = Array("options ".utf8)
        let fingerprintSize = 32
        for (name, value) in notes {
            if name.starts(with: optionsPrefix), let uid = UID(bytes: name.dropFirst(optionsPrefix.count)) {
                try sql.insert([CardBytes(uid: uid, bytes: value)], into: CardBytes.options)
            } else if name.count != fingerprintSize {
                continue
            } else if let uid = UID(bytes: value) {
                try sql.insert([CardBytes(uid: uid, bytes: name)], into: CardBytes.keyHolders)
            } else if let profiles = profiles(in: value, sharing: name) {
                try ProfileRecord.replace(by: profiles, in: sql)
            } else {
                try sql.insert([SealedClaim(source: name, sealed: value)], into: SealedClaim.table)
            }
        }
    }

    /// Each profile had a line of 64 hex digits and its template, or a question mark if it was unknown.
    private func profiles(in note: [UInt8], sharing macKeys: [UInt8]) -> [ProfileRecord]? {
        let lines = note.split(separator: UInt8(ascii: "\n"))
        let profiles = lines.compactMap { line -> ProfileRecord? in
            if line.elementsEqual("?".utf8) { return ProfileRecord(macKeys: macKeys) }
            guard line.count >= 64, let settings = Hex.decode(line.prefix(64)) else { return nil }
            let template = String(decoding: line.dropFirst(64), as: UTF8.self)
            return ProfileRecord(macKeys: macKeys, settings: settings, template: template.isEmpty ? nil : template)
        }
        return profiles.count == lines.count ? profiles : nil
    }
}
