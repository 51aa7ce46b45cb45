/// Keeps the answer to a request for a day, so that a client which has lost it can ask again.
extension Registry {
    private static let answerLifetime: Int64 = 24 * 60 * 60 * 1000

    /// Nil if none is kept under this name.
    package func keptAnswer(named name: [UInt8]) throws(NTAGError) -> [UInt8]? {
        try store.keptAnswer(named: name, at: store.now())
    }

    /// Call it from `beforeCommit` of ``TapChecker``, so that it is committed together with the request's counters.
    ///
    /// - Returns: False if another process has kept an answer under this name meanwhile.
    package func keep(sealedAnswer: [UInt8], named name: [UInt8]) throws(NTAGError) -> Bool {
        let now = try store.now()
        return try store.keep(sealedAnswer: sealedAnswer, named: name, from: now, until: now + Self.answerLifetime)
    }

    /// - Returns: Whether more may be left.
    package func removeExpiredAnswers() throws(NTAGError) -> Bool {
        try store.transaction(cards: [], locks: [.keptAnswers]) { () throws(NTAGError) in
            try store.removeAnswers(expiredAt: store.now())
        }
    }
}
