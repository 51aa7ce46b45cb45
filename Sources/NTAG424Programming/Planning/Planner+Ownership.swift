/// Refuses a card that is, or was begun as, someone else's.
///
/// Whoever lays a card hands it on if the run says that it is programmed. It must then have the label, the keys and the
/// verifier that the run was asked for.
extension Planner {
    /// Throws unless a card that is begun or finished is this run's, and adds to the target what follows from that.
    ///
    /// - Parameters:
    ///   - target: The issue that the card holds.
    ///   - asked: What the run's source asks of the card; nil if the card did not come from that source.
    ///   - isSingleOrder: False if the source is a list or a link.
    func claim(_ target: inout ProgramTarget, askedFor asked: CardOrder?, isSingleOrder: Bool) throws(NTAGError) {
        let held = target.card
        try checkIsNotRevoked(held.record)
        guard let asked else { throw held.refusal("it is not from this link or list") }
        if let label = held.record.label {
            guard asked.requiredLabel ?? label == label, settings.numbering?.makes(label) != false else {
                throw held.refusal("this run gives another label", otherCure: "`ntag424 cards label` renames it")
            }
        } else {
            target.missingLabel = asked.requiredLabel
        }
        takeRow(of: asked, for: &target)
        guard !hasService else { return }
        if case .lnbits = held.issue.verifier, held.record.state == .pending {
            throw held.refusal(
                "only that wallet can prove and enable it",
                otherCure: "the command that began it with that wallet finishes it")
        }
        // A run that asks for nothing only finishes or checks a card, whoever verifies it.
        let asksForNothing = isSingleOrder && settings.numbering == nil && target.missingLabel == nil
        guard held.issue.verifier == .registry || asked.verifier != .registry || asksForNothing else {
            throw held.refusal("this run makes cards for this registry")
        }
        guard asked.keys ?? target.keys == target.keys else { throw held.refusal("it has other keys") }
        let ownURL = target.url?.template ?? card.template
        if let ownURL, let wanted = asked.template, !ownURL.isSame(as: wanted) {
            throw held.refusal("it has another URL, \(ownURL)")
        }
        let keysetWarning = try checkKeyset(of: held)
        guard isSingleOrder, asked.template == nil else { return }
        if let keysetWarning {
            target.warnings.append(keysetWarning)
        } else if let ownURL, let template = profile.template, !ownURL.isSame(as: template) {
            target.warnings.append(
                "card \(card.uid) keeps its own URL, \(ownURL), and not the profile's; `reissues` changes that")
        }
    }

    /// Throws unless the run's service has the card too. The service is asked, since the record of an older issue names no
    /// wallet, and a card may have been deleted there.
    ///
    /// - Returns: Whether the service has yet to show that it keeps the card's keys from strangers.
    func claim(_ target: inout ProgramTarget, at serviceCard: ServiceCard?) throws(NTAGError) -> Bool {
        let ownURL = target.url?.template ?? card.template
        guard let serviceCard, serviceCard.order.keys?.fileKey == target.keys.fileKey,
            serviceCard.order.template?.description.lowercased() == ownURL?.description.lowercased()
        else { throw target.card.refusal("this wallet does not have it") }
        // Proving a card enables it, which is right only for one that a workbench has left disabled.
        let isBegunHere = target.card.record.isHalfProgrammed
        guard serviceCard.state != .disabled || isBegunHere else {
            throw NTAGError(
                .serviceRefused, "the card is disabled at its service",
                hint: "nothing was changed; enable it there if it is to pay again")
        }
        let isFinished = target.isReached(by: card) && !isBegunHere && serviceCard.state == .enabled
        if isFinished { target.warnings += serviceCard.warnings }
        target.isUnprovedAtService = serviceCard.state == .unproved
        return !isFinished && showsUID
    }

    func checkIsNotRevoked(_ record: CardRecord?) throws(NTAGError) {
        guard record?.state == .revoked else { return }
        throw NTAGError(
            .wrongState, "the card is revoked",
            hint: "`ntag424 cards restore \(card.uid)` accepts it again; to issue it anew, wipe it first")
    }

    /// A list's row is used up by a pending card whose issue is not on record yet, as one from an export of a batch that
    /// is not yet active, or one that is recovered from its service.
    private func takeRow(of asked: CardOrder, for target: inout ProgramTarget) {
        let record = target.card.record
        let isRecovered = record.generation != known?.record.generation && target.card.issue.verifier != .registry
        let isPendingOnRecord = known?.record.state == .pending && record.generation == known?.record.generation
        guard let row = asked.source, isRecovered || isPendingOnRecord, known?.hasOwnIssue(record.generation) != true
        else { return }
        var issue = target.card.issue
        issue.source = row
        target.card.set(issue)
    }

    /// A card stays in its key set unless it is reissued.
    ///
    /// - Returns: A warning if that is another set than the current one.
    private func checkKeyset(of held: Card) throws(NTAGError) -> String? {
        guard held.issue.keys == .derived else { return nil }
        let own = held.record.keyset
        let current = profile.keyset
        guard !rules.retiredKeysets.contains(own) else {
            throw NTAGError(
                .wrongState, "the card is in the retired key set \(own), so its taps are refused",
                hint: "nothing was changed; a programmer with `reissues` moves it to the current set")
        }
        guard own != current else { return nil }
        guard !settings.requiresKeyset else {
            throw NTAGError(
                .wrongState, "the card is in the key set \(own), not in \(current)",
                hint: "nothing was changed; set `reissues` to move it")
        }
        return "card \(held.uid) stays in the key set \(own); a programmer with `reissues` moves it to \(current)"
    }
}

extension Card {
    /// Says whose the card is: its label and its verifier.
    package func refusal(_ cause: String, otherCure: String? = nil) -> NTAGError {
        let name = record.label.map { " as \"\($0.prefix(100))\"" } ?? ""
        let verb = record.state == .pending ? "was begun" : "is already issued"
        let cure = otherCure ?? (record.state == .pending ? "the command that began it finishes it" : nil)
        return NTAGError(
            .wrongState, "the card \(verb)\(name) for \(issue.verifierName), and \(cause)",
            hint: "nothing was changed, so do not hand it out as a new card; \(cure.map { "\($0), and " } ?? "")"
                + "`ntag424 wipe` frees it for someone else")
    }
}

extension URLTemplate {
    /// Whether both describe the same URL. LNbits writes its scheme in upper case.
    func isSame(as other: URLTemplate) -> Bool {
        let spelling: (String) -> String = { $0.prefix { $0 != ":" }.lowercased() + $0.drop { $0 != ":" } }
        return spelling(description) == spelling(other.description)
    }
}
