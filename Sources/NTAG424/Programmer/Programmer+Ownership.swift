/// Refuses a card that is, or was begun as, someone else's. It does not touch the card.
///
/// Whoever lays a card hands it on if the run says that it is programmed. It must then have the label, the keys and the
/// verifier that the run was asked for.
extension Programmer {
    /// Throws unless a card that is begun or finished is this run's, and adds to the target what follows from that.
    ///
    /// - Returns: What the source asks of the card.
    @discardableResult
    func claim(
        _ target: inout ProgramTarget, on card: CardSnapshot, issuedAs issue: StoredIssue?, for source: any OrderSource
    ) async throws(NTAGError) -> CardOrder {
        let record = target.record
        try checkIsNotRevoked(record)
        let owner = Owner(card: record, issue: issue)
        guard let asked = try source.order(forIssued: record, as: issue) else {
            throw owner.refusal("it is not from this link or list")
        }
        if let label = record.label {
            guard asked.requiredLabel ?? label == label, numbers?.pattern?.makes(label) != false else {
                throw owner.refusal("this run gives another label", otherCure: "`ntag424 cards label` renames it")
            }
        } else {
            target.missingLabel = asked.requiredLabel
        }
        if let service {
            try await claim(&target, on: card, at: service, from: owner)
            return asked
        }
        if case .lnbits = target.verifier, record.state == .pending {
            throw owner.refusal(
                "only that wallet can prove and enable it",
                otherCure: "the command that began it finishes it\(command: ", with --lnbits")")
        }
        // A run that asks for nothing only finishes or checks a card, whoever verifies it.
        let asksForNothing = source is CardOrder && numbers == nil && target.missingLabel == nil
        guard target.verifier == .registry || asked.verifier != .registry || asksForNothing else {
            throw owner.refusal("this run makes cards for this registry")
        }
        guard asked.keys ?? target.keys == target.keys else { throw owner.refusal("it has other keys") }
        let ownURL = target.url?.template ?? card.template
        if let ownURL, let wanted = asked.template, !ownURL.isSame(as: wanted) {
            throw owner.refusal("it has another URL, \(ownURL)")
        }
        let keysetWarning = try checkKeyset(of: record, issuedAs: issue)
        guard source is CardOrder, asked.template == nil else { return asked }
        if let keysetWarning {
            target.warnings.append(keysetWarning)
        } else if let ownURL, let template, !ownURL.isSame(as: template) {
            target.warnings.append(
                "card \(card.uid) keeps its own URL, \(ownURL), and not the profile's; \(command: "--reissue", library: "`reissues`") changes that"
            )
        }
        return asked
    }

    func checkIsNotRevoked(_ card: CardRecord) throws(NTAGError) {
        guard card.state == .revoked else { return }
        throw NTAGError(
            .wrongState, "the card is revoked",
            hint: "`ntag424 cards restore \(card.uid)` accepts it again; to issue it anew, wipe it first")
    }

    /// The service is asked, since the record of an older issue names no wallet, and a card may have been deleted there.
    private func claim(
        _ target: inout ProgramTarget, on card: CardSnapshot, at service: any CardService, from owner: Owner
    ) async throws(NTAGError) {
        let ownURL = target.url?.template ?? card.template
        guard let known = try await service.card(card.uid), known.order.keys?.fileKey == target.keys.fileKey,
            known.order.template?.description.lowercased() == ownURL?.description.lowercased()
        else { throw owner.refusal("this wallet does not have it") }
        // Proving a card enables it, which is right only for one that a workbench has left disabled.
        let isBegunHere = target.record.state == .pending && target.record.keyVersion != nil
        guard known.state != .disabled || isBegunHere else {
            throw NTAGError(
                .serviceRefused, "the card is disabled at its service",
                hint: "nothing was changed; enable it there if it is to pay again")
        }
        let isFinished = target.isReached(by: card) && !isBegunHere && known.state == .enabled
        if isFinished { target.warnings += known.warnings }
        if !isFinished && showsUID(card) { try await service.checkKeepsKeys(of: card.uid) }
        target.isUnprovedAtService = known.state == .unproved
    }
}

/// Whose a card is: its label and its verifier.
private struct Owner {
    let card: CardRecord
    let issue: StoredIssue?

    func refusal(_ cause: String, otherCure: String? = nil) -> NTAGError {
        let name = card.label.map { " as \"\($0.prefix(100))\"" } ?? ""
        let verb = card.state == .pending ? "was begun" : "is already issued"
        let cure = otherCure ?? (card.state == .pending ? "the command that began it finishes it" : nil)
        return NTAGError(
            .wrongState, "the card \(verb)\(name) for \(issue?.verifierName ?? "this registry"), and \(cause)",
            hint: "nothing was changed, so do not hand it out as a new card; \(cure.map { "\($0), and " } ?? "")"
                + "`ntag424 wipe` frees it for someone else")
    }
}
