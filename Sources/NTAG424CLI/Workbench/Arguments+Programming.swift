import NTAG424Bolt
import NTAG424Service

/// From the options of `program` to a run.
extension Arguments {
    /// Checks the run, and asks for any consent that it needs.
    ///
    /// - Returns: What makes each reader's station. Nil after a dry run, which has been printed by then.
    func prepareIssuing(progress: @escaping StepProgress) async throws -> (@Sendable () throws -> Station)? {
        var settings = try programSettings()
        settings.progress = progress
        let profile = try overriding(storedProfile())
        let run = try issuingRun(settings, under: profile)
        let deployment = try deployment()
        guard !has(.dryRun) else {
            for plan in try run.preview() {
                try console.emitDryRun(plan.steps, row: plan.row, url: plan.url, settings: plan.url?.layout.settings)
            }
            return nil
        }
        try confirm(settings.switches)
        let makeStation = try await run.prepare()
        return { try makeStation(deployment.open(for: profile)) }
    }

    private func issuingRun(_ settings: ProgramSettings, under profile: Profile) throws -> IssuingRun {
        var run = try IssuingRun(supply(under: profile), under: profile, settings)
        run.testTaps = has(.testTap) ? .all : has(.noTestTap) ? .none : .ofLinks
        run.repeatsUnanswered = has(.askAgain)
        run.notices = console.notices
        // A row of a list and a card that is replaced may have a wallet of their own, and then need no --api-key.
        if let url = self[.lnbits], !has(.apiKey), has(.list) || has(.replaces) {
            let server = try LNbitsServer(url: url, notices: console.notices)
            try run.enrollGuests(at: server, makesWallets: has(.newWallets), cardTerms())
        } else if let wallet = try lnbits() {
            try run.enroll(at: wallet, cardTerms())
        }
        return run
    }

    private func cardTerms() throws(NTAGError) -> CardTerms {
        let limits = try [Option.paymentLimit, .dailyLimit].map { (option) throws(NTAGError) in
            guard has(option) || has(.replaces) else {
                throw misuse("--lnbits needs --\(option.name), since LNbits' default of 0 fails every tap")
            }
            return try integer(option, in: 1...Int(Int32.max))
        }
        return CardTerms(paymentLimit: limits[0], dailyLimit: limits[1], allowsKeyExposure: has(.allowKeyExposure))
    }

    private func programSettings() throws -> ProgramSettings {
        try checkExclusive(.reissue, .keys, .link, .list)
        try checkExclusive(.reissue, .keys, .link, .lnbits)
        try checkExclusive(.list, .label)
        try checkExclusive(.label, .numbered)
        // A replacement is one card, and the registry says what it gets.
        for other in [Option.batch, .count, .reissue, .keys, .link, .list, .label, .numbered, .cardUID, .dryRun] {
            try checkExclusive(.replaces, other)
        }
        try checkExclusive(.apiKey, .newWallets)
        try checkExclusive(.list, .link, .cardUID)
        try checkExclusive(.reissue, .numbered)
        // LNbits reads only AES taps.
        try checkExclusive(.lnbits, .enableLRP)
        try check(.list, isNeededBy: .column, .newWallets)
        try check(.lnbits, isNeededBy: .newWallets)
        if !has(.replaces) { try check(.lnbits, isNeededBy: .paymentLimit, .dailyLimit, .allowKeyExposure) }
        try checkExclusive(.noTestTap, .testTap)
        try checkExclusive(.noTestTap, .lnbits)
        var settings = ProgramSettings()
        settings.numbering = try self[.numbered].map(NumberPattern.init)
        settings.options = try CardLayout.Options(fileData: hex(.fileData), readLimit: readLimit())
        settings.reissues = has(.reissue)
        settings.requiresKeyset = has(.keyset)
        settings.requiresGenuine = has(.requireGenuine)
        settings.enablesRandomID = has(.randomID)
        settings.enablesLRP = has(.enableLRP)
        settings.enablesTamperDetection = has(.enableTamper)
        settings.allowsSameKeys = has(.yes)
        settings.allowsPublicKeys = has(.yes)
        settings.allowsLeavingService = has(.yes)
        settings.allowsLoopback = has(.yes) || !hasRealReader
        settings.catchUp.limit = try integer(.catchUpLimit, in: 0...DNATag.lastCounter) ?? settings.catchUp.limit
        settings.catchUp.progress = { [console] uid, done, total in
            let line = "Catching up the counter of card \(uid): \(done) of \(total) reads. Leave it on the reader."
            if done.isMultiple(of: 1000) { console.note(line) } else { console.live(line) }
        }
        return settings
    }

    private func supply(under profile: Profile) throws -> IssuingRun.Supply {
        if let name = self[.replaces] { return .replacement(of: name, try cardTerms()) }
        let label = try text(self[.label])
        if let text = self[.link] { return .link(try BoltLink(text), label: label) }
        if let path = self[.list] {
            let list = try CardList(path: path, columns: all(.column))
            list.warnings.forEach(console.warn)
            return .list(list)
        }
        var order = CardOrder()
        if let keys = try self[.keys].map(BoltKeys.read(path:)) {
            guard keys.count == 1, !has(.batch), self[.count] ?? "1" == "1" else {
                throw NTAGError(
                    .usage, "--keys is for one card, since cards must not share keys", hint: "for several, use --list")
            }
            order = try keys[0].order()
            if order.template == nil && profile.template != nil {
                console.note("The keys come without a URL, so the profile's is used.")
            }
        }
        if let label { order.label = label }
        if let uid = try self[.cardUID].map(uid) {
            guard order.uid ?? uid == uid else { throw misuse("--keys are for another card than --uid") }
            order.uid = uid
        }
        return .order(order)
    }
}
