/// The tables of work in progress: `claims`, `service_replies`, `sealed_claims`, `jobs`, `profiles` and `write_checks`.
extension RegistryStore {
    /// Empty if nothing is on record.
    func claim(on source: [UInt8]) throws(NTAGError) -> Claim {
        let claims = try sql.rows(
            "SELECT request, uid, station, reserved_until FROM @claims WHERE source = $1", [.blob(source)]
        ) { row in
            row.text(0).flatMap(Claim.Request.init(rawValue:)).map { request in
                var claim = Claim(holder: row.uid(1), request: request)
                claim.reservation = row.text(2).map { Claim.Reservation(station: $0, until: row.integer(3) ?? 0) }
                return claim
            }
        }
        guard var claim = claims.first else { return Claim() }
        claim.replies = try sql.rows(
            "SELECT sealed_body, uid FROM @service_replies WHERE source = $1 ORDER BY number", [.blob(source)]
        ) { row in row.blob(0).map { ServiceReply(uid: row.uid(1), sealedBody: $0) } }
        return claim
    }

    func claimedSources() throws(NTAGError) -> [[UInt8]] {
        try sql.rows("SELECT source FROM @claims", []) { $0.blob(0) }
    }

    /// What is kept for the card comes before what is reserved for its reader.
    func sources(keptFor claimant: Claimant) throws(NTAGError) -> [[UInt8]] {
        try sql.rows(
            "SELECT source FROM @claims WHERE uid = $1 OR station = $2 ORDER BY uid IS NULL",
            [.init(claimant.card), .init(claimant.station)]
        ) { $0.blob(0) }
    }

    func refusedSources(among sources: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]] {
        try sql.rows(
            "SELECT source FROM @claims WHERE source = ANY($1) AND request = 'refused'",
            anyOf: sources.map { .blob($0) }
        ) { $0.blob(0) }
    }

    func sourcesWithReplies() throws(NTAGError) -> [[UInt8]] {
        try sql.rows("SELECT DISTINCT source FROM @service_replies", []) { $0.blob(0) }
    }

    /// An empty claim leaves no row.
    func save(_ claim: Claim, on source: [UInt8]) throws(NTAGError) {
        try sql.execute("DELETE FROM @service_replies WHERE source = $1", .blob(source))
        try sql.execute("DELETE FROM @claims WHERE source = $1", .blob(source))
        guard claim != Claim() else { return }
        try sql.execute(
            "INSERT INTO @claims VALUES ($1, $2, $3, $4, $5)", .blob(source), .init(claim.holder),
            .text(claim.request.rawValue), .init(claim.reservation?.station), .init(claim.reservation?.until))
        try sql.write("INSERT INTO @service_replies VALUES $rows", rows: Array(claim.replies.enumerated())) {
            [.blob(source), .init($0), .init($1.uid), .blob($1.sealedBody)]
        }
    }

    func sealedClaims() throws(NTAGError) -> [(source: [UInt8], sealed: [UInt8])] {
        try sql.rows("SELECT source, sealed_claim FROM @sealed_claims", []) { row in
            row.blob(0).flatMap { source in row.blob(1).map { (source, $0) } }
        }
    }

    func add(sealedClaims: [(source: [UInt8], sealed: [UInt8])]) throws(NTAGError) {
        try sql.write("INSERT INTO @sealed_claims VALUES $rows", rows: sealedClaims) {
            [.blob($0.source), .blob($0.sealed)]
        }
    }

    /// False if it was gone already.
    func removeSealedClaim(on source: [UInt8]) throws(NTAGError) -> Bool {
        try !sql.rows("DELETE FROM @sealed_claims WHERE source = $1 RETURNING 1", [.blob(source)]) { _ in () }.isEmpty
    }

    func jobNames() throws(NTAGError) -> [String] { try sql.rows("SELECT name FROM @jobs", []) { $0.text(0) } }

    func unfinishedJobNames() throws(NTAGError) -> [String] {
        try sql.rows("SELECT name FROM @jobs WHERE length(verdicts) > 0", []) { $0.text(0) }
    }

    func checkpoint(ofJob name: String) throws(NTAGError) -> JobCheckpoint? {
        try sql.rows(
            "SELECT identity, stamp, line, output_size, output_digest, totals, verdicts FROM @jobs WHERE name = $1",
            [.text(name)]
        ) { row -> JobCheckpoint? in
            let totals = (row.text(5) ?? "").split(separator: " ").compactMap { Int($0) }
            guard let identity = row.blob(0), let line = row.integer(2), let outputSize = row.integer(3),
                let verdicts = row.blob(6), JobCheckpoint.totalCounts.contains(totals.count),
                (totals + [Int(line), Int(outputSize)]).allSatisfy(JobCheckpoint.plausibleCounts.contains)
            else { return nil }
            var checkpoint = JobCheckpoint(name: name, identity: identity)
            (checkpoint.stamp, checkpoint.line, checkpoint.outputSize) = (row.blob(1), Int(line), Int(outputSize))
            (checkpoint.outputDigest, checkpoint.totals, checkpoint.verdicts) = (row.blob(4), totals, verdicts)
            checkpoint.totals += repeatElement(0, count: TapStatus.allCases.count - totals.count)
            return checkpoint
        }.first
    }

    /// False if the job's stored checkpoint has another stamp than `earlier`.
    func save(_ checkpoint: JobCheckpoint, replacing earlier: [UInt8]?) throws(NTAGError) -> Bool {
        let saved: [Void] = try sql.rows(
            """
            INSERT INTO @jobs VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name) DO UPDATE
            SET (stamp, line, output_size, output_digest, totals, verdicts) = (excluded.stamp, excluded.line,
                excluded.output_size, excluded.output_digest, excluded.totals, excluded.verdicts)
            WHERE @jobs.stamp = $9 RETURNING 1
            """,
            [
                .text(checkpoint.name), .blob(checkpoint.identity), .init(checkpoint.stamp), .init(checkpoint.line),
                .init(checkpoint.outputSize), .init(checkpoint.outputDigest),
                .text(checkpoint.totals.map { String($0) }.joined(separator: " ")), .blob(checkpoint.verdicts),
                .init(earlier),
            ]
        ) { _ in () }
        return !saved.isEmpty
    }

    func profileMACKeys() throws(NTAGError) -> [[UInt8]] {
        try sql.rows("SELECT DISTINCT mac_keys FROM @profiles", []) { $0.blob(0) }
    }

    /// Oldest first.
    func profiles(sharing macKeys: [UInt8]) throws(NTAGError) -> [ProfileRecord] {
        try sql.rows("SELECT settings, template FROM @profiles WHERE mac_keys = $1 ORDER BY number", [.blob(macKeys)]) {
            ProfileRecord(settings: $0.blob(0), template: $0.text(1))
        }
    }

    func save(_ profiles: [ProfileRecord], sharing macKeys: [UInt8]) throws(NTAGError) {
        try sql.execute("DELETE FROM @profiles WHERE mac_keys = $1", .blob(macKeys))
        try sql.write("INSERT INTO @profiles VALUES $rows", rows: Array(profiles.enumerated())) {
            [.blob(macKeys), .init($0), .init($1.settings), .init($1.template)]
        }
    }

    func countWriteCheck() throws(NTAGError) { try sql.execute("UPDATE @write_checks SET total = total + 1") }
}

extension JobCheckpoint {
    /// How many totals a stored checkpoint has. One of version 0.1 lacks that of `tampered`, the last status.
    static let totalCounts: ClosedRange<Int> = 6...TapStatus.allCases.count
    /// Adding to a count in this range cannot overflow.
    static let plausibleCounts: Range<Int> = 0..<1 << 60
}
