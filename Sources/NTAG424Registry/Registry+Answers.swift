/// Keeps the answer to a request for a day, so that a client which has lost it can ask again.
extension Registry {
    private static let answerLifetime: Int64 = 24 * 60 * 60 * 1000

    /// Nil if none is kept under this name.
    package func keptAnswer(named name: [UInt8]) throws(NTAGError) -> [UInt8]? {
        try sql.select(from: KeptAnswer.table, where: "name = $1 AND expires_at > $2", name, store.now()).first?.sealed
    }

    /// Call it from `beforeCommit` of ``TapChecker``, so that it is committed together with the request's counters.
    ///
    /// - Returns: False if another process has kept an answer under this name meanwhile.
    package func keep(sealedAnswer: [UInt8], named name: [UInt8]) throws(NTAGError) -> Bool {
        let now = try store.now()
        return try keep(KeptAnswer(name: name, sealed: sealedAnswer, expiresAt: now + Self.answerLifetime), at: now)
    }

    /// Removes a few expired answers, so as to keep no tap waiting.
    ///
    /// - Returns: Whether more may be left.
    package func removeExpiredAnswers() throws(NTAGError) -> Bool {
        try store.transaction(locks: [.keptAnswers]) { () throws(NTAGError) in
            let removed: [Int] = try sql.column(
                """
                DELETE FROM @kept_answers WHERE expires_at <= $1
                    AND name IN (SELECT name FROM @kept_answers WHERE expires_at <= $1 LIMIT 200) RETURNING 1
                """, store.now())
            return !removed.isEmpty
        }
    }

    /// False if the name has an answer that has not expired.
    func keep(_ answer: KeptAnswer, at now: Int64) throws(NTAGError) -> Bool {
        try sql.save(answer, in: KeptAnswer.table, replacingIf: "expires_at <= ?", now)
    }
}
