/// Programs one card: it asks the card, the archive, the order's source and any service, and leaves the deciding to a `Planner`.
struct ProgramJob {
    /// How one pass of inspecting, planning and acting has ended.
    private enum Pass {
        case finished(CardOutcome)
        /// The card had to be wiped first, and can now be programmed.
        case wiped
        /// The card looked new but holds a secret key. It is back as it was.
        case onlyLookedNew
    }

    let bench: Workbench
    let settings: ProgramSettings
    let source: any OrderSource
    let numbers: (any CardNumbering)?
    let service: (any CardService)?

    func run(on tag: DNATag) async throws(NTAGError) -> CardOutcome {
        guard Originality.isAvailable || !settings.requiresGenuine else {
            throw NTAGError(
                .notBuilt, "this system cannot check NXP's originality signature",
                hint: "do not require it, or program on Linux")
        }
        return try await tag.closingSession { () async throws(NTAGError) in
            try bench.archive.checkWritable()
            return try await makePasses(over: tag)
        }
    }

    private func makePasses(over tag: DNATag) async throws(NTAGError) -> CardOutcome {
        var mayAssumeNew = settings.mayAssumeNew(hasService: service != nil)
        // At worst one pass finds that the card only looked new, one wipes it, and one programs it.
        for _ in 0..<3 {
            let inspector = CardInspector(tag)
            let pass: Pass
            do {
                pass = try await makePass(inspector, mayAssumeNew: mayAssumeNew)
            } catch {
                let command = service == nil ? "`program`" : "the same command"
                throw inspector.explain(
                    error, at: bench, ifChanged: "half done", cure: "\(command) finishes it and `wipe` blanks it")
            }
            switch pass {
            case .finished(let outcome):
                return outcome
            case .wiped:
                continue
            case .onlyLookedNew:
                // The secret key may be one of the given keys, which a full inspection finds.
                guard !source.knownKeys(for: inspector.uid).isEmpty else {
                    throw inspector.unknownKeys("key 0 is the factory key, but another is not")
                }
                mayAssumeNew = false
            }
        }
        throw NTAGError(.proofFailed, "the card still holds keys after a wipe", hint: "it is faulty; set it aside")
    }

    private func makePass(_ inspector: CardInspector, mayAssumeNew: Bool) async throws(NTAGError) -> Pass {
        let search = CandidateSearch(at: bench, expecting: source.uid) {
            source.knownKeys(for: $0) + (service?.knownKeys(for: $0) ?? [])
        }
        let card = try await inspector.inspect(
            search, for: .programming(mayAssumeNew: mayAssumeNew, needsTamper: settings.enablesTamperDetection))
        let planner = try Planner(
            card: card, known: bench.archive.wholeCard(card.uid), rules: bench.archive.issuingRules(for: card.uid),
            profile: bench.profile, settings: settings, hasService: service != nil)
        var target: ProgramTarget
        switch try planner.action(singleOrder: source as? CardOrder) {
        case .reissue(let next):
            return try await carryOut(next, planner, inspector.connection)
        case .issueAnew:
            return try await issueAnew(planner, inspector)
        case .goOn(let begun):
            target = begun
        case .recoverFromService:
            target = try await planner.recovery(from: service?.card(card.uid))
        case .wipeFirst:
            let plan = try WipePlanner(card: planner.card, record: planner.known?.record).plan()
            _ = try await Executor(connection: inspector.connection, bench: bench, settings: settings, service: service)
                .run(plan)
            return .wiped
        }
        try planner.claim(&target, askedFor: source.order(forIssued: target.card), isSingleOrder: source is CardOrder)
        if let service {
            let needsExposureCheck = try await planner.claim(&target, at: service.card(card.uid))
            if needsExposureCheck { try await service.checkKeepsKeys(of: card.uid) }
        }
        return try await carryOut(target, planner, inspector.connection)
    }

    /// Takes an order from the source, and gives it back if this card cannot have it.
    private func issueAnew(_ planner: Planner, _ inspector: CardInspector) async throws(NTAGError) -> Pass {
        let uid = planner.card.uid
        let reader = inspector.tag.readerName
        var order = try await source.order(for: uid, on: reader)
        var number: String?
        func giveBack() throws(NTAGError) {
            try source.giveBack(order, from: uid)
            if let number { try numbers?.giveBack(number, from: uid) }
        }
        let pass: Pass
        do {
            try inspector.check(is: order.uid)
            number = try numbers?.label(for: uid, on: reader)
            if let number { order.label = number }
            if let service { order = try await service.register(order, for: uid, showsUID: planner.showsUID) }
            pass = try await carryOut(planner.newIssue(order), planner, inspector.connection)
        } catch var error {
            // A card that was lifted will be laid again, so it keeps its order. The refusal matters more than a
            // failure here, which leaves the order with this card.
            if error.code.category != .unreachable && error.code != .cardLost { try? giveBack() }
            error.label = order.label
            throw error
        }
        if case .onlyLookedNew = pass { try giveBack() }
        return pass
    }

    private func carryOut(_ target: ProgramTarget, _ planner: Planner, _ connection: CardConnection)
        async throws(NTAGError) -> Pass
    {
        try planner.checkConsent(to: target)
        let report = try await Executor(connection: connection, bench: bench, settings: settings, service: service).run(
            planner.plan(target))
        guard !report.isRolledBack else { return .onlyLookedNew }
        var record = target.card.record
        record.label = target.missingLabel ?? record.label
        var warnings = target.warnings
        // The card is done, so an archive that fails now must not make it look undone.
        let hasWrittenRecord = report.proof != nil || target.missingLabel != nil
        if hasWrittenRecord, let warning = try? bench.archive.warning(aboutLabelOf: record) { warnings.append(warning) }
        if bench.profile.set(named: record.keyset)?.cipher == .lrp && connection.tag.cipherMode == .aes {
            warnings.append("the profile is for LRP, and the card still uses AES; `enablesLRP` switches it")
        }
        warnings += report.warnings
        // Each run uses up a tap or two, which matters only if few are left.
        let counter = (report.proof?.reading ?? planner.card.tap.reading)?.counter
        if let counter, let limit = connection.settings.mirroring?.counter?.limit, limit < counter + 100 {
            warnings.append(
                "this run has counted toward the card's read limit; taps left: \(limit - min(limit, counter))")
        }
        let isProofSpent = target.card.issue.verifier == .registry || service != nil
        return .finished(
            CardOutcome(
                status: report.proof == nil ? .alreadyProgrammed : .programmed, uid: record.uid,
                generation: record.generation, isGenuine: planner.card.isGenuine,
                url: isProofSpent ? report.proof?.url : nil, label: record.label, keyset: record.keyset,
                warnings: warnings, counter: counter))
    }
}
