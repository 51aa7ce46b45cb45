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
        /// The label, the wallet and the limits of the card with this UID or label, which is revoked. The terms may
        /// give other limits.
        case replacement(of: String, CardTerms = CardTerms())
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
    /// Hears of long work, of waits for a service, and of changes to a list.
    public var notices: Notices = .ignored
    private var supply: Supply
    private let profile: Profile
    private var settings: ProgramSettings
    private var lnbits: LNbitsRun?

    /// New cards get the profile's current key set.
    public init(_ supply: Supply, under profile: Profile, _ settings: ProgramSettings = ProgramSettings()) {
        self.supply = supply
        self.profile = profile
        self.settings = settings
        self.settings.options.tamperOffset = profile.tamperOffset
    }

    /// Gives each card a record in one LNbits wallet, with the URL and the keys of that record. The wallet's key is never
    /// stored. A row of a list may name a wallet of its own.
    public mutating func enroll(at wallet: LNbits, _ terms: CardTerms) throws(NTAGError) {
        lnbits = try LNbitsRun(server: wallet.server, sharedWallet: wallet, terms: terms)
    }

    /// Gives each row of a list a card in a wallet of the row's own. The registry keeps those wallets' keys.
    ///
    /// - Parameter makesWallets: Whether a row that names no wallet gets a new one.
    public mutating func enrollGuests(at server: LNbitsServer, makesWallets: Bool, _ terms: CardTerms) throws(NTAGError)
    {
        lnbits = try LNbitsRun(server: server, sharedWallet: nil, makesWallets: makesWallets, terms: terms)
    }

    /// The plan for each order, on a model card. It needs no card, registry or service.
    public func preview() throws(NTAGError) -> [Preview] {
        try check(needsURL: true)
        return try orders.map { (row, order) throws(NTAGError) in
            let template = order.flatMap { $0.template ?? profile.template }
            var model = order ?? CardOrder(keys: CardKeys { _ in .random() })
            model.template = if let template { template } else { try URLTemplate(base: "lnurlw://service.example") }
            model.options = row?.order.options ?? model.options
            let plan = try Rehearsal(programming: model, under: profile, settings, hasService: lnbits != nil)
            let errand =
                lnbits == nil
                ? "ask the service for URL and keys" : "create the card at LNbits, disabled until its tap"
            let isTested = testsEveryTap || (order == nil && lnbits == nil && testTaps == .ofLinks)
            return Preview(
                row: row, url: template.flatMap { template in plan.layout.map { (template, $0) } },
                steps: (lnbits?.makesWallets == true && row?.apiKey == nil
                    ? ["make the row a wallet, unless it has one"] : [])
                    + (order == nil ? [errand] : []) + plan.steps
                    + (isTested ? ["send a fresh tap to the card's service"] : []))
        }
    }

    /// Checks every order, refuses each risk that the settings do not consent to, and makes sure that a wallet answers.
    ///
    /// - Returns: What makes a reader's station, from a registry connection of that reader's own.
    public func prepare() async throws(NTAGError) -> @Sendable (Registry) throws(NTAGError) -> Station {
        try checkWhole()
        try await lnbits?.connect()
        let roster = list.map { list in
            Roster(following: list, pattern: settings.numbering, lnbits: lnbits) { (changed) throws(NTAGError) in
                var run = self
                run.supply = .list(changed)
                try run.checkWhole()
            }
        }
        return { (registry) throws(NTAGError) in try station(on: registry, roster: roster) }
    }

    private var list: CardList? { if case .list(let list) = supply { list } else { nil } }

    /// Each order with its row, if it has one. The order is nil where a service will give the URL and the keys.
    private var orders: [(row: CardList.Row?, order: CardOrder?)] {
        switch supply {
        case .order(let order): [(nil, lnbits == nil ? order : nil)]
        case .link: [(nil, nil)]
        case .list(let list): list.rows.map { ($0, lnbits == nil && $0.link == nil ? $0.order : nil) }
        // Only the registry can tell what the new card gets.
        case .replacement: []
        }
    }

    private var testsEveryTap: Bool { testTaps == .all && lnbits == nil }

    private func station(on registry: Registry, roster: Roster?) throws(NTAGError) -> Station {
        var programmer = try profile.programmer(registry: registry)
        programmer.settings = settings
        // A list's guests have their numbers before their cards.
        if roster != nil { programmer.numbering = nil }
        var workbench = BoltWorkbench(programmer: programmer, repeatsUnanswered: repeatsUnanswered)
        let wallets = Wallets(in: registry, given: lnbits?.sharedWallet, notices: notices) { profile }
        workbench.sendsTestTap = testTaps != .none
        workbench.testsEveryTap = testsEveryTap
        workbench.wallets = wallets
        workbench.enrolment = lnbits.map {
            LNbitsEnrolment(lnbits: $0, wallets: wallets, takesKeptWallets: roster != nil)
        }
        workbench.client.service.notices = notices
        let client = workbench.client
        switch supply {
        case .order(let order): return Station(at: workbench, from: order)
        case .link(let link, let label):
            return Station(at: workbench, from: LinkOrders(link: link, label: label, client: client))
        case .list(let list):
            return Station(
                at: workbench, from: ListOrders(roster ?? Roster(fixed: list), client: client, wallets: wallets))
        case .replacement(let name, let terms): return Station(at: workbench, replacing: name, terms)
        }
    }

    private func checkWhole() throws(NTAGError) {
        try check(needsURL: settings.reissues)
        for (row, order) in orders {
            guard let risk = settings.risk(of: order ?? CardOrder(template: lnbits?.sampleTemplate)) else { continue }
            throw NTAGError(
                .usage, (row.map { "\($0.place): " } ?? "") + risk,
                hint: "no card was touched; give your consent if it is only for a test")
        }
    }

    /// - Parameter needsURL: If false, a lone order may lack a URL, since a card that is begun or finished has its own on record.
    private func check(needsURL: Bool) throws(NTAGError) {
        try settings.numbering?.check(isForList: list != nil)
        if !orders.isEmpty { _ = try lnbits?.terms.limits() }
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
        try row.link?.checkCanBeReached()
        guard settings.requiresKeyset || row.keyset ?? profile.keyset == profile.keyset else {
            throw row.refusal(
                "is for another key set than the current one, \(profile.keyset)",
                cure: "choose the set that all these cards are to get, and set `requiresKeyset`")
        }
        guard lnbits == nil || (row.link == nil && row.order.template == nil) else {
            throw row.refusal(
                "has a link or a url, and LNbits gives each card its own",
                cure: "a list for LNbits holds only labels, ids, UIDs and API keys")
        }
        guard row.order.options.fileData == nil || (lnbits == nil && row.link == nil) else {
            throw row.refusal("has file data, and a service's URL has no {enc} for it", cure: "empty that cell")
        }
        guard row.apiKey == nil || lnbits != nil else {
            throw row.refusal("has a wallet of its own at LNbits", cure: "enroll the run at that LNbits")
        }
        guard row.order.label != nil || settings.numbering == nil else {
            throw row.refusal("has no label for the pattern's {label}", cure: "give it one")
        }
    }
}
