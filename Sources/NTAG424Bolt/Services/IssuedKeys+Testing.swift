extension IssuedKeys {
    /// Throws unless a card's service accepts a fresh tap of it.
    ///
    /// Call it once the card is active, since its service may be a verifier on this registry.
    package func test(
        _ tag: DNATag, after outcome: CardOutcome, at confirm: (String) async throws(NTAGError) -> [String]
    ) async throws(NTAGError) -> CardOutcome {
        var outcome = outcome
        do {
            outcome.warnings += try await sendTap(of: tag, uid: outcome.uid, to: confirm)
            return outcome
        } catch var error {
            error.uid = outcome.uid
            error.label = outcome.label
            error.isHalfDone = outcome.status == .programmed
            // A later run finds the card finished, and would not repeat these.
            error.hint += outcome.warnings.map { ". Also, \($0)" }.joined()
            throw error
        }
    }
}
