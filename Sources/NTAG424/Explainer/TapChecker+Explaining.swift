extension TapChecker {
    /// Explains a URL with the registry's generations and stored keys, and adds what the registry would say. It spends
    /// nothing.
    ///
    /// - Parameter explainers: One for each of this checker's key sets, in their order.
    package func explain(_ url: String, with explainers: [TapExplainer]) throws(NTAGError) -> TapExplainer.Explanation {
        let group = try authenticate([url])
        let outcome = group.outcomes.first
        let genuine = try? outcome?.get()
        let (nearest, keys) = explainUnderNearestSet(url, explainers, genuine: genuine)
        var explanation = nearest
        guard registry != nil, let outcome else {
            if genuine?.showsOpenedSeal == true { explanation.failAtSeal() }
            return explanation
        }
        guard let tap = genuine else {
            guard case .failure(let rejection) = outcome else { return explanation }
            if explanation.tap != nil {
                // The MAC holds under a set's keys, but the card is on record with others.
                (explanation.status, explanation.tap) = (.invalid, nil)
                explanation.stages.append(TapExplainer.Stage(name: "registry", passed: false, detail: rejection.reason))
            } else if keys?.isVerifyOnly == true && explanation.stages.last?.name == "mac" {
                // Only the checker has had the card's key.
                explanation.stages.removeLast()
                explanation.stages.append(TapExplainer.Stage(name: "mac", passed: false, detail: rejection.reason))
            }
            return explanation
        }
        if explanation.tap == nil {
            let detail = "matches under the keys or the URL that the registry has for the card"
            explanation = TapExplainer.Explanation(
                stages: [TapExplainer.Stage(name: "mac", passed: true, detail: detail)], tap: tap)
        }
        guard let verdict = try preview(group).first else { return explanation }
        (explanation.status, explanation.keyset) = (verdict.status, verdict.keyset)
        let refusal = verdict.status.isFresh ? nil : verdict.reason
        explanation.stages.append(
            TapExplainer.Stage(name: "registry", passed: refusal == nil, detail: refusal ?? "the counter is fresh"))
        if verdict.status == .tampered { explanation.failAtSeal() }
        return explanation
    }

    /// The set under which the URL verifies; else the one that gets furthest, and of those one with a cure.
    private func explainUnderNearestSet(_ url: String, _ explainers: [TapExplainer], genuine: VerifiedTap?) -> (
        TapExplainer.Explanation, Keyring?
    ) {
        let sets = zip(explainers, keysets.members).filter { genuine == nil || genuine?.keyset == $1.verifier.keyset }
        let explanations = sets.map { explainer, member in
            var explanation = explainer.explainUpToMAC(url) { uid in
                uid.flatMap { try? registry?.card($0)?.generation } ?? member.generation
            }
            explanation.keyset = member.verifier.keyset
            return (explanation, explainer.keys)
        }
        let rank: (TapExplainer.Explanation) -> Int = {
            3 * $0.stages.count(where: \.passed) + ($0.reading != nil ? 2 : $0.causes.isEmpty ? 0 : 1)
        }
        return explanations.min { rank($0.0) > rank($1.0) } ?? (TapExplainer.Explanation(status: .invalid), nil)
    }
}
