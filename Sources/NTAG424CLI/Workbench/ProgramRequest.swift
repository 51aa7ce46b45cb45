import NTAG424Bolt
import NTAG424Service

/// All that the options of `program` ask for. It is checked before any card, so that a slip costs no link.
struct ProgramRequest: Sendable {
    let profile: Profile
    private let supply: Supply
    private(set) var settings: ProgramSettings
    let enrolment: LNbitsEnrolment?
    private let arguments: Arguments
    private let deployment: Deployment

    init(_ arguments: Arguments) throws {
        try arguments.checkExclusive(.reissue, .keys, .link, .list)
        try arguments.checkExclusive(.reissue, .keys, .link, .lnbits)
        try arguments.checkExclusive(.list, .label, .numbered)
        try arguments.checkExclusive(.list, .link, .cardUID)
        try arguments.checkExclusive(.reissue, .numbered)
        // LNbits reads only AES taps.
        try arguments.checkExclusive(.lnbits, .enableLRP)
        try arguments.check(.list, isNeededBy: .column)
        try arguments.check(.lnbits, isNeededBy: .paymentLimit, .dailyLimit, .allowKeyExposure)
        try arguments.checkExclusive(.noTestTap, .testTap)
        try arguments.checkExclusive(.noTestTap, .lnbits)
        self.arguments = arguments
        settings = try arguments.programSettings()
        enrolment = try arguments.lnbits().map { lnbits in
            let limits = try [Option.paymentLimit, .dailyLimit].map { option in
                guard let limit = try arguments.integer(option, in: 1...Int(Int32.max)) else {
                    throw arguments.misuse(
                        "--lnbits needs --\(option.name), since LNbits' default of 0 fails every tap")
                }
                return limit
            }
            return try LNbitsEnrolment(
                lnbits, paymentLimit: limits[0], dailyLimit: limits[1],
                allowsKeyExposure: arguments.has(.allowKeyExposure))
        }
        profile = try arguments.overriding(arguments.storedProfile())
        supply = try Supply(arguments, profile)
        settings.options.tamperOffset = profile.tamperOffset
        deployment = try arguments.deployment()
        for (row, order) in orders { try check(order, row: row) }
    }

    /// Requires consent to each risk that shows in the options or the list, before a service is asked or a card is
    /// touched. The programmer refuses the rest card by card.
    func confirmRisks() throws(NTAGError) {
        try arguments.confirm(settings.switches)
        let samples = orders.map {
            (place: $0.row?.place, order: $0.order ?? CardOrder(template: enrolment?.sampleTemplate))
        }
        for (place, order) in samples {
            guard
                let risk = settings.risk(of: order)
            else { continue }
            throw NTAGError(
                .usage, (place.map { "\($0): " } ?? "") + risk,
                hint: "no card was touched; add --yes if it is only for a test")
        }
    }

    /// Each order with its row, if it has one. The order is nil where a service will give the URL and the keys.
    var orders: [(row: CardList.Row?, order: CardOrder?)] {
        switch supply {
        case .order(let order): [(nil, enrolment == nil ? order : nil)]
        case .link: [(nil, nil)]
        case .list(let list): list.rows.map { ($0, enrolment == nil && $0.link == nil ? $0.order : nil) }
        }
    }

    /// Whether every card sends a test tap. LNbits gets the proving tap, so it needs no other.
    private var testsEveryTap: Bool { arguments.has(.testTap) && enrolment == nil }

    /// Whether a card sends a test tap.
    ///
    /// - Parameter order: Nil if a service gives the card its URL and keys.
    func testsTap(of order: CardOrder?) -> Bool {
        testsEveryTap || (order == nil && enrolment == nil && !arguments.has(.noTestTap))
    }

    func desk(progress: @escaping StepProgress) throws -> Desk {
        var programmer = try profile.programmer(registry: deployment.open(for: profile))
        programmer.settings = settings
        programmer.progress = progress
        programmer.service = enrolment
        var workbench = arguments.workbench(programmer)
        workbench.sendsTestTap = !arguments.has(.noTestTap) && !testsEveryTap
        workbench.serviceClient = arguments.serviceClient
        var list: (rows: CardList, progress: BoltWorkbench.Progress)?
        let program: (DNATag) async throws -> CardOutcome
        switch supply {
        case .order(let order):
            program = { try await programmer.program($0, order: order) }
        case .link(let link):
            let label = try arguments.text(arguments[.label])
            program = { try await workbench.program($0, link: link, label: label) }
        case .list(let rows):
            let progress = workbench.progress(of: rows)
            list = (rows, progress)
            program = { try await workbench.program($0, from: progress) }
        }
        let worker = BatchRun.Worker(isComplete: list?.progress.isComplete ?? { false }) { tag in
            try await test(tag, after: program(tag), at: programmer.bench)
        }
        return Desk(
            worker: worker, registry: programmer.registry,
            queue: list?.progress.orders.queue ?? programmer.numbers,
            list: list.map { ($0.rows, $0.progress.orders) })
    }

    private func check(_ order: CardOrder?, row: CardList.Row?) throws {
        let place = row?.place
        guard let order else {
            guard settings.options.fileData == nil else {
                throw arguments.misuse("a service's URL has no {enc} for --file-data")
            }
            if let row, row.order.options.fileData != nil {
                throw NTAGError(
                    .badFile, "\(row.place) of the list has file data, and a service's URL has no {enc} for it",
                    hint: "no card was touched; empty that cell")
            }
            return
        }
        guard let template = order.template ?? profile.template else {
            // A card that is begun or finished has its URL on record. The programmer refuses a blank one.
            if row == nil && order.keys == nil && !settings.reissues && !arguments.has(.dryRun) { return }
            throw NTAGError(
                .usage, "there is no URL to write\(place.map { " for \($0)" } ?? "")",
                hint: "give --keys, --link or --list with a URL; or add a key set that has one, with "
                    + "`ntag424 keysets add NAME --url URL`")
        }
        do throws(NTAGError) {
            _ = try CardLayout(
                programming: template, cipher: settings.enablesLRP ? .lrp : profile.cipher,
                options: settings.options.completed(by: order.options))
            if testsEveryTap { try ServiceClient.checkCanTest(template) }
        } catch var error {
            if let place { error.message = "\(place): \(error.message)" }
            throw error
        }
    }

    private func test(_ tag: DNATag, after outcome: CardOutcome, at bench: Workbench) async throws(NTAGError)
        -> CardOutcome
    {
        if testsEveryTap { return try await bench.test(tag, after: outcome, at: arguments.serviceClient.confirm) }
        guard let enrolment, outcome.status == .alreadyProgrammed else { return outcome }
        return try await bench.test(tag, after: outcome, at: enrolment.test)
    }
}

extension Arguments {
    fileprivate func programSettings() throws -> ProgramSettings {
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

    func workbench(_ programmer: Programmer) -> BoltWorkbench {
        // A short --timeout is about waiting for cards, and must not cut off a reply that cannot be had again.
        BoltWorkbench(programmer: programmer, repeatsUnanswered: has(.askAgain))
    }
}
