extension TapChecker {
    /// Explains a URL under the nearest key set, with the registry's generations and stored keys, and adds what the
    /// registry would say. It spends nothing.
    public func explain(_ url: String) throws(NTAGError) -> TapExplainer.Explanation {
        let group = try authenticate([url])
        let verdict = try settle(group, as: .dryRun()).all[0]
        var explanation = try explainUnderNearestSet(url, genuine: verdict.tap)
        if registry != nil, let tap = verdict.tap {
            if explanation.tap == nil {
                explanation = TapExplainer.Explanation()
                explanation.tap = tap
                explanation.addStage(
                    "mac", passed: true, "matches under the keys or the URL that the registry has for the card")
            }
            explanation.status = verdict.status
            explanation.keyset = verdict.keyset
            let isFresh = verdict.status.isFresh
            explanation.addStage("registry", passed: isFresh, isFresh ? "the counter is fresh" : verdict.reason)
        } else if registry != nil, explanation.tap != nil {
            // The MAC holds under a set's keys, but the card is on record with others.
            explanation.status = .invalid
            explanation.tap = nil
            explanation.addStage("registry", passed: false, verdict.reason)
        } else if profile.keys.isVerifyOnly && explanation.stages.last?.name == "mac" && verdict.tap == nil {
            // Only the checker has had the card's key.
            explanation.stages.removeLast()
            explanation.addStage("mac", passed: false, verdict.reason)
        }
        if let registry, verdict.tap == nil, let (cause, advice) = try searchStoredKeys(for: url, in: registry) {
            explanation.causes = [cause]
            explanation.advice = advice
            explanation.cure = nil
        }
        if verdict.status == .tampered { explanation.failAtSeal() }
        return explanation
    }

    /// The set under which the URL verifies; else the one that gets furthest, and of those one with a cure.
    private func explainUnderNearestSet(_ url: String, genuine: VerifiedTap?) throws(NTAGError)
        -> TapExplainer.Explanation
    {
        let sets = profile.sets.filter { genuine == nil || genuine?.keyset == $0.name }
        let explanations = try sets.map { (set) throws(NTAGError) in
            var explanation = try TapExplainer(set).explainUpToMAC(url) { (uid) throws(NTAGError) in
                guard let uid else { return set.generation }
                return try registry?.card(uid)?.generation ?? set.generation
            }
            explanation.keyset = set.name
            return explanation
        }
        let rank: (TapExplainer.Explanation) -> Int = {
            3 * $0.stages.count(where: \.passed) + ($0.reading != nil ? 2 : $0.causes.isEmpty ? 0 : 1)
        }
        return explanations.dropFirst().reduce(explanations[0]) { rank($1) > rank($0) ? $1 : $0 }
    }
}
