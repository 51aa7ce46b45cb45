extension Wiper {
    /// Wipes a card with the keys that name it or no card, or with those that a reset link gave for an unfinished wipe.
    public func wipe(_ tag: DNATag, keys: [BoltKeys], expecting expected: UID? = nil) async throws(NTAGError)
        -> CardOutcome
    {
        try await wipe(tag, keys: keys, expecting: expected) { (_) async throws(NTAGError) in false }
    }

    /// - Parameter disable: Called before the card is changed. It returns whether it has disabled the card at its service.
    func wipe(_ tag: DNATag, keys: [BoltKeys], expecting expected: UID?, disable: (UID) async throws(NTAGError) -> Bool)
        async throws(NTAGError) -> CardOutcome
    {
        var isDisabled = false
        let client = registry.flatMap { registry in
            job.bench.map { LinkClient(profile: $0.profile, registry: registry) }
        }
        let kept = try client?.keptWipeKeys() ?? []
        var outcome = try await job.run(on: tag, expecting: expected ?? (keys.count == 1 ? keys[0].uid : nil)) { uid in
            (keys.map { (uid: $0.uid, keys: $0.keys) } + kept).filter { uid == nil || $0.uid == nil || $0.uid == uid }
                .map(\.keys)
        } beforeWiping: { (uid) async throws(NTAGError) in
            isDisabled = try await disable(uid)
        }
        let hadKeptKeys = kept.contains { $0.uid == outcome.uid }
        if hadKeptKeys { try client?.dropWipeKeys(of: outcome.uid) }
        guard !isDisabled, outcome.status == .wiped || outcome.hasEndedIssue else { return outcome }
        if let registry, outcome.generation != nil {
            outcome.warnings += try registry.serviceWarning(for: [outcome.uid]).map { [$0] } ?? []
        } else if !keys.isEmpty || hadKeptKeys {
            outcome.warnings.append(
                "card \(outcome.uid) got its keys from elsewhere; if a service verifies its taps, it is still enabled there "
                    + "until you disable it")
        }
        return outcome
    }
}
