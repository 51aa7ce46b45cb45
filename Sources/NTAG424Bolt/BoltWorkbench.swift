internal import NTAG424IO

/// Programs and wipes cards with keys that come from a Bolt service or a list.
///
/// The card is inspected before a service is asked, and a reply is stored before the card is written. A torn card is
/// finished from the registry, without another request.
public struct BoltWorkbench {
    /// A list, as it stands in this workbench's registry.
    public struct Progress {
        fileprivate let orders: ListOrders

        /// Whether every row has gone onto a finished card.
        public func isComplete() throws(NTAGError) -> Bool { try orders.isExhausted() }
    }

    /// Whether a card from a link must have a fresh tap accepted by its service. Nothing else shows that the link was
    /// made for this card, since its reply names no UID.
    public var sendsTestTap: Bool = true

    /// Whether every other card must too.
    var testsEveryTap: Bool = false
    /// Gives each new card its URL and keys. The card stays pending until LNbits has accepted its proving tap.
    var enrolment: LNbitsEnrolment?
    var wallets: Wallets
    private(set) var programmer: Programmer
    var client: LinkClient

    /// - Parameters:
    ///   - programmer: Its registry keeps the keys, encrypted under its master key.
    ///   - timeout: How long a service may take.
    ///   - repeatsUnanswered: Consent to asking again after a request that got no usable answer.
    ///   - transport: Sends the requests. Without one, links need the trait Network.
    public init(
        programmer: Programmer, timeout: Duration = .seconds(30), repeatsUnanswered: Bool = false,
        transport: (any LinkTransport)? = nil
    ) {
        self.programmer = programmer
        wallets = Wallets(in: programmer.registry) { programmer.bench.profile }
        client = LinkClient(
            profile: programmer.bench.profile, registry: programmer.registry, timeout: timeout,
            repeatsUnanswered: repeatsUnanswered, service: ServiceClient(transport: transport))
    }

    /// Starts a list, or goes on where it stopped.
    public func progress(of list: CardList) -> Progress {
        Progress(orders: ListOrders(Roster(fixed: list), client: client, wallets: wallets))
    }

    /// Programs a card with its row, or with the next free one.
    public func program(_ tag: DNATag, from list: Progress) async throws(NTAGError) -> CardOutcome {
        try await program(tag, with: list.orders)
    }

    /// Programs a card from a one-time link or a `boltcard://program` link.
    public func program(_ tag: DNATag, link: BoltLink, label: String? = nil) async throws(NTAGError) -> CardOutcome {
        try client.service.checkCanReach(link)
        try link.check(isForWiping: false)

        return try await program(tag, with: LinkOrders(link: link, label: label, client: client))
    }

    /// Throws unless the card can be replaced as the run asks.
    func checkCanReplace(_ name: String, _ terms: CardTerms) async throws(NTAGError) {
        let server = try await Replacement(of: name, in: wallets, terms, usualTerms: nil).lnbits?.server
        let isLimitIgnored = server == nil && (terms.paymentLimit != nil || terms.dailyLimit != nil)
        guard isLimitIgnored || enrolment.map({ $0.lnbits.server.link.address != server?.link.address }) == true else {
            return
        }
        throw NTAGError(
            .usage, "the card that is to be replaced does not pay at \(server == nil ? "" : "this ")LNbits",
            hint: "nothing was changed; the new card gets the old one's wallet and limits, so name no others")
    }

    func program(_ tag: DNATag, replacing name: String, _ terms: CardTerms) async throws(NTAGError) -> CardOutcome {
        let replacement = try await Replacement(of: name, in: wallets, terms, usualTerms: enrolment?.lnbits.terms)
        var workbench = self
        workbench.programmer.numbering = nil
        workbench.programmer.reissues = false
        workbench.enrolment = replacement.lnbits.map { LNbitsEnrolment(lnbits: $0, wallets: wallets) }
        return try await workbench.program(tag, with: replacement)
    }

    func program(_ tag: DNATag, with source: any OrderSource) async throws(NTAGError) -> CardOutcome {
        try programmer.numbering?.check(isForList: false)
        try await (source as? ListOrders)?.refresh()
        return try await wallets.recovering(tag) { () async throws(NTAGError) in try await attempt(tag, with: source) }
    }

    private func attempt(_ tag: DNATag, with source: any OrderSource) async throws(NTAGError) -> CardOutcome {
        let outcome = try await programmer.bench.program(
            tag, programmer.settings, from: source, numbers: programmer.numbers, service: enrolment)
        if let enrolment {
            // A card that has just been programmed has given LNbits its proving tap.
            guard outcome.status == .alreadyProgrammed else { return outcome }
            return try await programmer.bench.test(tag, after: outcome, at: enrolment.test)
        }
        var isFromLink = source is LinkOrders
        if source is ListOrders, case .service(link: .some) = try client.registry.wholeCard(outcome.uid)?.issue.verifier
        {
            isFromLink = true
        }
        guard testsEveryTap || (sendsTestTap && isFromLink) else { return outcome }
        return try await programmer.bench.test(tag, after: outcome, at: client.service.confirm)
    }

    /// Wipes a card with the keys from a `boltcard://reset` link.
    ///
    /// The keys are kept until the wipe is done, so a torn card is finished with any link or with none.
    public func wipe(_ tag: DNATag, link: BoltLink) async throws(NTAGError) -> CardOutcome {
        try client.service.checkCanReach(link)
        try link.check(isForWiping: true)
        try client.registry.checkWritable()

        if let url = try await Self.liveURL(of: tag) {
            let kept = try client.keptWipeKeys()
            let isAtHand =
                Self.signer(of: url, .factory) != nil || kept.contains { $0.uid == Self.signer(of: url, $0.keys)?.uid }
            if !isAtHand { try await fetchKeys(for: url, tag, from: link) }
        }
        var wiper = try client.profile.wiper(registry: client.registry)
        wiper.allowsSameKeys = programmer.allowsSameKeys
        wiper.progress = programmer.progress
        return try await wiper.wipe(tag, keys: [])
    }

    private func fetchKeys(for url: String, _ tag: DNATag, from link: BoltLink) async throws(NTAGError) {
        let shown = try await tag.checkedVersion().uid
        let source = client.source(named: "reset \(shown?.description ?? "") \(link.address)")
        let reply = try await client.ask(link, body: JSON(["LNURLW": url]).text, about: shown, source: source)
        let keys = try LinkReply.keys(in: reply, from: link)
        // Keys that fit neither the card's URL nor a known UID are not this card's.
        if let uid = shown ?? Self.signer(of: url, keys.keys)?.uid { try client.keepWipeKeys(reply, for: uid) }
        try client.registry.removeReplies(to: source, about: shown)
    }

    /// Nil once mirroring is off, when the URL holds only its placeholders.
    private static func liveURL(of tag: DNATag) async throws(NTAGError) -> String? {
        try await tag.selectApplication()
        guard try await tag.settings(of: .ndef).mirroring?.mac != nil else { return nil }
        return try await tag.readNDEF().url
    }

    /// The tap, if its MAC is these keys'. A torn wipe has reset key 1 and not yet key 2.
    private static func signer(of url: String, _ keys: CardKeys) -> VerifiedTap? {
        [keys[.key1], .factory].lazy.compactMap {
            try? TapVerifier(template: nil, keys: Keyring(metaKey: $0, fileKey: keys[.key2])).verify(url)
        }.first
    }
}
