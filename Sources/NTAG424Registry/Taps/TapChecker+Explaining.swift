extension TapChecker {
    /// Explains a URL under the nearest key set, with the registry's generations and stored keys, and adds what the
    /// registry would say. It spends nothing.
    ///
    /// - Parameters:
    ///   - url: The tap.
    ///   - withWorksheet: Whether to add the intermediate values, which include the MAC that would be genuine.
    public func explain(_ url: String, withWorksheet: Bool = false) throws(NTAGError) -> TapExplainer.Explanation {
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
        if let registry {
            let search = verdict.tap == nil ? try searchStoredKeys(for: url, in: registry) : nil
            if let (cause, advice) = search?.finding {
                explanation.causes = [cause]
                explanation.advice = advice
                explanation.cure = nil
            }
            if let uid = verdict.tap?.uid ?? search?.namedCard, let card = try registry.wholeCard(uid),
                let worksheet = try worksheet(for: url, of: card)
            {
                explanation.worksheet = worksheet
                explanation.blame(worksheet.mistakes)
            }
        }
        if verdict.status == .tampered { explanation.failAtSeal() }
        if !withWorksheet { explanation.worksheet = nil }
        return explanation
    }

    /// The worksheet under a card's present keys and URL, which may be its own. Nil if the profile lacks those keys.
    private func worksheet(for url: String, of card: Card) throws(NTAGError) -> MACWorksheet? {
        guard profile.keys.derivation != nil,
            let keys = try unlessForeign({ () throws(NTAGError) in try profile.presentKeys(of: card) })
        else { return nil }
        let set = profile.setOrCurrent(named: card.record.keyset)
        let verifier = TapVerifier(set)
        let decryptor = (keys.metaKey ?? set.keys.metaKey).map(PICCCipher.init(key:))
        let worksheets: [MACWorksheet] = Array(url.utf8).withUnsafeBytes { url in
            templates(of: card.issue).compactMap { template in
                let tap = try? verifier.open(
                    url, at: verifier.locate(url, with: template.map(URLMatcher.init)), with: decryptor)
                return tap.flatMap { MACWorksheet(of: $0, in: url, decryptor: decryptor, fileKey: keys.fileKey) }
            }
        }
        // A card without a URL of its own may fit several shapes, which differ in the text under the MAC.
        return worksheets.first { $0.expectedMAC == $0.receivedMAC || !$0.mistakes.isEmpty } ?? worksheets.last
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
