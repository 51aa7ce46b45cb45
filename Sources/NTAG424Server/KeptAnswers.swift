internal import NTAG424Jobs

/// Gives a request with an `Idempotency-Key` its first answer again, on any server that shares the registry.
///
/// An answer may hold file data, so it is sealed under the key and the body of its request. It opens for no other
/// request, which is also how another body is told. Only the thread that runs the service's rounds uses this.
final class KeptAnswers {
    static let keyLimit: Int = 255

    private static let sweepInterval: Duration = .seconds(60)
    private static let mismatch: Reply = .failure(
        422, "usage", "that Idempotency-Key was used with another body",
        hint: "nothing was spent; send the first body again, byte for byte, or use a new key")

    private var nextSweep: ContinuousClock.Instant = .now

    /// - Returns: No verdict if the answer is an earlier one.
    func answer(
        key: String, body: [UInt8], isDryRun: Bool, _ checker: TapChecker, _ group: TapChecker.Group,
        _ checkIsWanted: @escaping CancellationCheck
    ) throws(NTAGError) -> (reply: Reply, verdicts: [Verdict]) {
        guard let registry = checker.registry else { return (.unavailable, []) }
        if ContinuousClock.now >= nextSweep, try !registry.removeExpiredAnswers() {
            nextSweep = .now + Self.sweepInterval
        }
        let name = SystemCrypto.digest(Array(key.utf8))
        let sealer = Sealer(MasterKey(digestOf: key.utf8 + [0] + body))
        func earlier() throws(NTAGError) -> Reply? {
            try registry.keptAnswer(named: name).map { sealed in
                sealer.open(sealed, context: name).map {
                    Reply(status: 200, body: $0, headers: [("Idempotent-Replayed", "true")])
                } ?? Self.mismatch
            }
        }
        if let reply = try earlier() { return (reply, []) }

        var text: [UInt8] = []
        var isOvertaken = false
        do throws(NTAGError) {
            let verdicts = try checker.settle(group, as: isDryRun ? .dryRun() : nil) { verdicts in
                text = BackendRoutes.results(verdicts.all)
                isOvertaken = try !registry.keep(sealedAnswer: sealer.seal(text, context: name), named: name)
                if isOvertaken { throw NTAGError(.wrongState, "another server has answered first", hint: "ask again") }
                try checkIsWanted()
            }
            return (Reply(status: 200, body: text), verdicts.all)
        } catch {
            guard isOvertaken, let reply = try earlier() else { throw error }
            return (reply, [])
        }
    }
}
