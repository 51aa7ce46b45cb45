/// All that a run of many cards is asked to do. It is checked whole before the first card, so that a slip costs no link.
///
/// `prepare` gives each reader a ``Station``, whose worker goes to a `BatchRun`.
public struct IssuingRun: Sendable {
    /// Where each card's label, URL and keys come from.
    public enum Supply: Sendable {
        /// One `CardOrder` serves every card. The profile gives the URL and the keys that the order leaves out.
        case order(CardOrder)
        /// What a link answers for each card.
        case link(BoltLink, label: String?)
        /// A row for each card.
        case list(CardList)
    }

    /// Which cards must have a fresh tap accepted by the service that their URL names.
    public enum TestTaps: Sendable {
        /// No card.
        case none
        /// The cards that got their keys from a link.
        case ofLinks
        /// Every card.
        case all
    }

    /// What a dry run shows of one order.
    public struct Preview: Sendable {
        /// Nil unless the order is from a list.
        public let row: CardList.Row?
        /// The card's URL and its place in the NDEF file. Nil if a service will give the URL.
        public let url: (template: URLTemplate, layout: CardLayout)?
        /// What would be done, in order.
        public let steps: [String]
    }

    /// Which cards send a test tap. LNbits gets the proving tap of its cards, so it needs no other.
    public var testTaps: TestTaps = .ofLinks
    /// Consent to asking a link again after a request that got no usable answer.
    public var repeatsUnanswered: Bool = false
    /// Hears of each wait for a service that has had too many requests.
    public var notices: Notices = .ignored
    private let supply: Supply
    private let profile: Profile
    private var settings: ProgramSettings
    private var enrolment: LNbitsEnrolment?

    /// New cards get the profile's current key set.
    public init(_ supply: Supply, under profile: Profile, _ settings: ProgramSettings = ProgramSettings()) {
        self.supply = supply
        self.profile = profile
        self.settings = settings
        self.settings.options.tamperOffset = profile.tamperOffset
    }

    /// Gives each card a record in an LNbits wallet, with the URL and the keys of that record. The limits are in satoshis.
    ///
    /// - Parameter allowsKeyExposure: Consent to an LNbits that gives a card's keys to anyone who names its UID.
    public mutating func enroll(at wallet: LNbits, paymentLimit: Int, dailyLimit: Int, allowsKeyExposure: Bool = false)
        throws(NTAGError)
    {
        enrolment = try LNbitsEnrolment(
            wallet, paymentLimit: paymentLimit, dailyLimit: dailyLimit, allowsKeyExposure: allowsKeyExposure)
    }

    /// The plan for each order, on a model card. It needs no card, registry or service.
    public func preview() throws(NTAGError) -> [Preview] {
        try check(needsURL: true)
        return try orders.map { (row, order) throws(NTAGError) in
            let template = order.flatMap { $0.template ?? profile.template }
            var model = order ?? CardOrder(keys: CardKeys { _ in .random() })
            model.template = if let template { template } else { try URLTemplate(base: "lnurlw://service.example") }
            model.options = row?.order.options ?? model.options
            let plan = try Rehearsal(programming: model, under: profile, settings, hasService: enrolment != nil)
            let errand =
                enrolment == nil
                ? "ask the service for URL and keys" : "create the card at LNbits, disabled until its tap"
            let isTested = testsEveryTap || (order == nil && enrolment == nil && testTaps == .ofLinks)
            return Preview(
                row: row, url: template.flatMap { template in plan.layout.map { (template, $0) } },
                steps: (order == nil ? [errand] : []) + plan.steps
                    + (isTested ? ["send a fresh tap to the card's service"] : []))
        }
    }

    /// Checks every order, refuses each risk that the settings do not consent to, and makes sure that a wallet answers.
    ///
    /// - Returns: What makes a reader's station, from a registry connection of that reader's own.
    public func prepare() async throws(NTAGError) -> @Sendable (Registry) throws(NTAGError) -> Station {
        try check(needsURL: settings.reissues)
        for (row, order) in orders {
            guard let risk = settings.risk(of: order ?? CardOrder(template: enrolment?.sampleTemplate)) else {
                continue
            }
            throw NTAGError(
                .usage, (row.map { "\($0.place): " } ?? "") + risk,
                hint: "no card was touched; give your consent if it is only for a test")
        }
        try await enrolment?.connect()
        return station
    }

    /// Each order with its row, if it has one. The order is nil where a service will give the URL and the keys.
    private var orders: [(row: CardList.Row?, order: CardOrder?)] {
        switch supply {
        case .order(let order): [(nil, enrolment == nil ? order : nil)]
        case .link: [(nil, nil)]
        case .list(let list): list.rows.map { ($0, enrolment == nil && $0.link == nil ? $0.order : nil) }
        }
    }

    private var testsEveryTap: Bool { testTaps == .all && enrolment == nil }

    @Sendable private func station(on registry: Registry) throws(NTAGError) -> Station {
        var programmer = try profile.programmer(registry: registry)
        programmer.settings = settings
        var workbench = BoltWorkbench(programmer: programmer, repeatsUnanswered: repeatsUnanswered)
        workbench.sendsTestTap = testTaps != .none
        workbench.testsEveryTap = testsEveryTap
        workbench.enrolment = enrolment
        workbench.client.service.notices = notices
        switch supply {
        case .order(let order): return Station(at: workbench, from: order)
        case .link(let link, let label):
            return Station(at: workbench, from: LinkOrders(link: link, label: label, client: workbench.client))
        case .list(let list): return Station(at: workbench, from: ListOrders(list, client: workbench.client))
        }
    }

    /// - Parameter needsURL: If false, a lone order may lack a URL, since a card that is begun or finished has its own on record.
    private func check(needsURL: Bool) throws(NTAGError) {
        if case .link(let link, _) = supply {
            try link.checkCanBeReached()
            try link.check(isForWiping: false)
        }
        for (row, order) in orders {
            if let row { try check(row) }
            guard let order else {
                guard settings.options.fileData != nil else { continue }
                throw NTAGError(.usage, "a service's URL has no {enc} for the file data", hint: "leave it out")
            }
            guard let template = order.template ?? profile.template else {
                guard needsURL || row != nil || order.keys != nil else { continue }
                throw NTAGError(
                    .usage, "there is no URL to write\(row.map { " for \($0.place)" } ?? "")",
                    hint: "give the programmer or the order a template")
            }
            do throws(NTAGError) {
                _ = try CardLayout(
                    programming: template, cipher: settings.enablesLRP ? .lrp : profile.cipher,
                    options: settings.options.completed(by: order.options))
                if testsEveryTap { try ServiceClient.checkCanTest(template) }
            } catch var error {
                if let row { error.message = "\(row.place): \(error.message)" }
                throw error
            }
        }
    }

    private func check(_ row: CardList.Row) throws(NTAGError) {
        func refusal(_ cause: String, cure: String) -> NTAGError {
            NTAGError(.badFile, "\(row.place) of the list \(cause)", hint: "no card was touched; \(cure)")
        }
        try row.link?.checkCanBeReached()
        guard settings.requiresKeyset || row.keyset ?? profile.keyset == profile.keyset else {
            throw refusal(
                "is for another key set than the current one, \(profile.keyset)",
                cure: "choose the set that all these cards are to get, and set `requiresKeyset`")
        }
        guard enrolment == nil || (row.link == nil && row.order.template == nil) else {
            throw refusal(
                "has a link or a url, and LNbits gives each card its own",
                cure: "a list for LNbits holds only labels and UIDs")
        }
        guard row.order.options.fileData == nil || (enrolment == nil && row.link == nil) else {
            throw refusal("has file data, and a service's URL has no {enc} for it", cure: "empty that cell")
        }
    }
}
