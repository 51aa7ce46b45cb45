/// The table `kept_answers`.
extension RegistryStore {
    func keptAnswer(named name: [UInt8], at time: Int64) throws(NTAGError) -> [UInt8]? {
        try sql.rows(
            "SELECT sealed_answer FROM @kept_answers WHERE name = $1 AND expires_at > $2",
            [.blob(name), .integer(time)]
        ) { $0.blob(0) }.first
    }

    /// False if the name has an answer that has not expired.
    func keep(sealedAnswer: [UInt8], named name: [UInt8], from now: Int64, until end: Int64) throws(NTAGError) -> Bool {
        try !sql.rows(
            """
            INSERT INTO @kept_answers VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE
            SET (sealed_answer, expires_at) = (excluded.sealed_answer, excluded.expires_at)
            WHERE @kept_answers.expires_at <= $4 RETURNING 1
            """, [.blob(name), .blob(sealedAnswer), .integer(end), .integer(now)]
        ) { _ in () }.isEmpty
    }

    /// A page of the answers that have not expired, in order of name. An answer may have megabytes, so pages are short.
    func keptAnswers(after name: [UInt8], at time: Int64) throws(NTAGError)
        -> [(name: [UInt8], sealed: [UInt8], end: Int64)]
    {
        try sql.rows(
            """
            SELECT name, sealed_answer, expires_at FROM @kept_answers WHERE name > $1 AND expires_at > $2
            ORDER BY name LIMIT 16
            """, [.blob(name), .integer(time)]
        ) { row in
            guard let name = row.blob(0), let sealed = row.blob(1), let end = row.integer(2) else { return nil }
            return (name, sealed, end)
        }
    }

    /// It takes few enough to keep no tap waiting. False if there were none.
    func removeAnswers(expiredAt time: Int64) throws(NTAGError) -> Bool {
        try !sql.rows(
            """
            DELETE FROM @kept_answers WHERE expires_at <= $1
                AND name IN (SELECT name FROM @kept_answers WHERE expires_at <= $1 LIMIT 200) RETURNING 1
            """, [.integer(time)]
        ) { _ in () }.isEmpty
    }
}
