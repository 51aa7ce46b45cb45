internal import NTAG424IO
internal import NTAG424Manifest

/// One wallet at LNbits, through the API of its boltcards extension.
public struct LNbits: Sendable, CustomReflectable {
    /// A card as LNbits lists it.
    struct Card: Sendable, CustomReflectable {
        let uid: UID
        let id: String
        let externalID: String
        /// Nil if LNbits has not named it.
        let wallet: String?
        var isEnabled: Bool
        /// Whether LNbits has accepted a tap under these keys.
        let hasTapped: Bool
        let keys: BoltKeys
        /// The whole record, keys included. An update must repeat each field that is to stay.
        private let record: [JSON.Member]

        /// Hides the keys from `dump` and from test reports.
        var customMirror: Mirror { Mirror(self, children: ["uid": uid]) }

        /// Its record, as `isEnabled` has it.
        fileprivate var fields: [JSON.Member] {
            record.map { $0.name == "enable" ? JSON.Member($0.name, isEnabled.json) : $0 }
        }

        /// Its name there, unless that is only its UID.
        var label: String? { keys.label == uid.description ? nil : keys.label }

        /// Whether each of these fields has this value.
        func has(_ wanted: [JSON.Member]) -> Bool { wanted.allSatisfy { JSON.object(fields)[$0.name] == $0.value } }

        /// Whether this is the record against which the issue's taps are checked.
        func verifies(_ issue: CardIssue) -> Bool {
            issue.template?.lowercased().contains(IssueVerifier.lnbitsPath + externalID.lowercased() + "?") == true
        }
    }

    /// Enough for a hundred thousand cards.
    private static let listLimit: Int = 64 << 20

    let link: BoltLink
    let client: ServiceClient
    private let apiKey: String

    /// - Parameters:
    ///   - url: Where LNbits itself is, without `/boltcards`.
    ///   - apiKey: The wallet's admin key.
    ///   - notices: Hears of each wait for an LNbits that has had too many requests.
    public init(url: String, apiKey: String, notices: Notices = .ignored) throws(NTAGError) {
        let base = url.trimmed.replacing(/(\/boltcards)?\/*$/, with: "")
        guard base.lowercased().hasPrefix("http"), !base.contains(where: "?#{}".contains) else {
            throw NTAGError(
                .usage, "LNbits is named by the address of the server alone",
                hint: "write it like https://lnbits.example")
        }
        guard (1...256).contains(apiKey.utf8.count), apiKey.utf8.allSatisfy({ (0x21...0x7E).contains($0) }) else {
            throw NTAGError(
                .badKey, "the API key is empty, too long, or holds a space or an unusual character",
                hint: "copy the wallet's admin key from its API section in LNbits")
        }
        link = try BoltLink(base)
        self.apiKey = apiKey
        client = ServiceClient(notices: notices)
        try link.checkCanBeReached()
    }

    /// Hides the API key from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: ["host": link.host]) }

    /// The wallet's cards. LNbits has no route for one card.
    func cards() async throws(NTAGError) -> [UID: Card] {
        let reply = try checked(await request("GET", "/cards"))
        let outline = JSONOutline(reply, reach: .firstLevel)
        guard outline.isWhole, outline.nodes.first?.kind == .array else {
            throw unusable(FormatFlaw("it is no list of cards"))
        }
        // A card that someone has entered with a mistake is none that could be laid here.
        let cards = outline.nodes.dropFirst().compactMap { try? Card(Array(reply[$0.range])) }
        return Dictionary(cards.map { ($0.uid, $0) }) { $1 }
    }

    /// Throws unless LNbits shows the card so afterwards. Up to version 1.0.1, the extension answers and changes nothing.
    func setEnabled(_ isEnabled: Bool, _ card: Card) async throws(NTAGError) {
        let reply = try checked(await request("GET", "/cards/enable/\(card.id)/\(isEnabled)"))
        if (try? JSON(parsing: reply).bool("enable")) == isEnabled { return }
        guard try await cards()[card.uid]?.isEnabled != isEnabled else { return }
        throw NTAGError(
            .serviceRefused,
            "LNbits at \(link) has answered, but has not \(isEnabled ? "enabled" : "disabled") the card",
            hint: "update its Bolt Cards extension to 1.0.2 or later", uid: card.uid)
    }

    /// Creates a card, which LNbits always enables. If the wallet has one with its UID, that one is given unchanged.
    func create(_ fields: [JSON.Member], uid: UID) async throws(NTAGError) -> (card: Card, isNew: Bool) {
        let answer = try await request("POST", "/cards", .object(fields))
        guard answer.status == 400 else { return (try card(in: answer), true) }
        if let known = try await cards()[uid] { return (known, false) }
        throw NTAGError(
            .serviceRefused,
            "LNbits at \(link) has refused the card, which this wallet does not have: "
                + withheld(LinkReply.words(of: answer.body)),
            hint: "nothing was changed; if another wallet there has its UID, delete it in that wallet, and lay it again"
        )
    }

    /// Changes these fields of a card, and no others.
    func update(_ card: Card, with changes: [JSON.Member]) async throws(NTAGError) -> Card {
        let kept = card.fields.filter { field in !changes.contains { $0.name == field.name } }
        return try self.card(in: await request("PUT", "/cards/\(card.id)", .object(kept + changes)))
    }

    func delete(_ card: Card) async throws(NTAGError) { _ = try checked(await request("DELETE", "/cards/\(card.id)")) }

    /// Asks for the card's keys as anyone could who has held a phone to it: by its UID, and without the API key.
    func givesKeys(of card: Card) async throws(NTAGError) -> Bool {
        let answer = try await client.send(
            LinkRequest(BoltLink(apiBase + "/auth?a=x"), json: JSON(["UID": card.uid]).text))
        let text = String(utf8: answer.body).uppercased()
        return KeySlot.allCases.contains { text.contains(card.keys.keys[$0].exposedHex().uppercased()) }
    }

    /// The URL of the card with this external id.
    func template(id: String) throws(NTAGError) -> URLTemplate {
        try URLTemplate(base: "lnurlw" + link.address.drop { $0 != ":" } + IssueVerifier.lnbitsPath + id)
    }

    /// What it takes to program the card as LNbits has it.
    func order(for card: Card) throws(NTAGError) -> CardOrder {
        var order = CardOrder(template: try template(id: card.externalID), keys: card.keys.keys, label: card.label)
        order.service = .lnbits(wallet: card.wallet)
        return order
    }

    private var apiBase: String { link.address + "/boltcards/api/v1" }

    private func request(_ method: String, _ route: String, _ body: JSON? = nil) async throws(NTAGError) -> (
        status: Int, body: [UInt8]
    ) {
        var request = try LinkRequest(BoltLink(apiBase + route), json: body?.text)
        request.method = method
        request.headers["X-Api-Key"] = apiKey
        request.replyLimit = Self.listLimit
        do {
            return try await client.send(request)
        } catch var error {
            error.message = withheld(error.message)
            throw error
        }
    }

    private func card(in answer: (status: Int, body: [UInt8])) throws(NTAGError) -> Card {
        let reply = try checked(answer)
        do throws(FormatFlaw) {
            return try Card(reply)
        } catch {
            throw unusable(error)
        }
    }

    private func checked(_ answer: (status: Int, body: [UInt8])) throws(NTAGError) -> [UInt8] {
        guard let complaint = LinkReply.complaint(status: answer.status, answer.body) else { return answer.body }
        throw NTAGError(
            .serviceRefused, "LNbits at \(link) has refused (HTTP \(answer.status)): \(withheld(complaint))",
            hint:
                "check the address, that the API key is the wallet's admin key, and that its user has the Bolt Cards extension"
        )
    }

    private func unusable(_ flaw: FormatFlaw) -> NTAGError {
        NTAGError(
            .serviceRefused, "the reply from \(link) cannot be used: \(flaw)",
            hint: "check that the address is that of an LNbits server with the Bolt Cards extension")
    }

    private func withheld(_ text: String) -> String { text.replacing(apiKey, with: "…") }
}

extension LNbits.Card {
    fileprivate init(_ text: [UInt8]) throws(FormatFlaw) {
        let json = try JSON(parsing: text)
        id = try json.string("id")
        externalID = try json.string("external_id")
        isEnabled = try json.bool("enable")
        wallet = (try? json.string("wallet")).flatMap { IssueVerifier.isWalletID($0) ? $0 : nil }
        hasTapped = json["counter"] != 0.json
        record = json.members
        // Both go into URLs.
        guard [id, externalID].allSatisfy({ $0.wholeMatch(of: /[A-Za-z0-9_-]{1,64}/) != nil }) else {
            throw FormatFlaw("a card's id is none that fits a URL")
        }
        keys = try BoltKeys(Entry(json: text, place: "a card"))
        guard let uid = keys.uid else { throw FormatFlaw("a card has no uid") }
        self.uid = uid
    }
}

extension [UID: LNbits.Card] {
    /// The keys of one card, or of all while Random ID hides the UID.
    func keys(for uid: UID?) -> [CardKeys] {
        (uid.map { self[$0].map { [$0] } ?? [] } ?? Array(values)).map(\.keys.keys)
    }
}
