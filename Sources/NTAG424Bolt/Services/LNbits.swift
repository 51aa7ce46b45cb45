internal import NTAG424IO

/// One wallet at LNbits, through the API of its boltcards extension.
public struct LNbits: Sendable, CustomReflectable {
    let server: LNbitsServer
    /// The id under which the registry keeps the wallet. Nil for a wallet that is given for one command.
    private(set) var keptID: String?
    private let apiKey: String

    /// - Parameters:
    ///   - url: Where LNbits itself is, without `/boltcards`.
    ///   - apiKey: The wallet's admin key.
    ///   - notices: Hears of each wait for an LNbits that has had too many requests.
    public init(url: String, apiKey: String, notices: Notices = .ignored) throws(NTAGError) {
        server = try LNbitsServer(url: url, notices: notices)
        guard Self.isAPIKey(apiKey) else {
            throw NTAGError(
                .badKey, "the API key is empty, too long, or holds a space or an unusual character",
                hint: "copy the wallet's admin key from its API section in LNbits")
        }
        self.apiKey = apiKey
    }

    init(_ kept: KeptWallet, notices: Notices) throws(NTAGError) {
        try self.init(url: kept.server, apiKey: kept.apiKey, notices: notices)
        keptID = kept.id
    }

    /// Hides the API key from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: ["host": server.link.host]) }

    /// Whether the text can go into a header as it is.
    static func isAPIKey(_ text: String) -> Bool {
        (1...256).contains(text.utf8.count) && text.utf8.allSatisfy { (0x21...0x7E).contains($0) }
    }

    /// The wallet's cards. LNbits has no route for one card.
    func cards() async throws(NTAGError) -> [UID: Card] {
        // A card that someone has entered with a mistake is none that could be laid here.
        let cards = try await list("/cards").compactMap { try? Card($0, in: self) }
        return Dictionary(cards.map { ($0.uid, $0) }) { $1 }
    }

    /// In satoshis.
    func balance() async throws(NTAGError) -> Int {
        let json = try await summary()
        do {
            return try json.integer("balance", in: Int.min...Int.max) / 1000
        } catch {
            throw server.unusable(error)
        }
    }

    /// Throws unless the key is the wallet's admin key, and the wallet's user has the extension.
    ///
    /// - Returns: The wallet's id, if LNbits tells it.
    func checkCanHoldCards() async throws(NTAGError) -> String? {
        let id = (try? await summary().string("id")).flatMap { IssueVerifier.isWalletID($0) ? $0 : nil }
        _ = try await cards()
        guard id == nil else { return id }
        // An invoice key lists cards too. LNbits looks at the key before it looks for the card, which does not exist.
        let answer = try await request("GET", "/cards/enable/none/false")
        if LinkReply.words(of: answer.body).lowercased().contains("admin") { _ = try checked(answer) }
        return nil
    }

    /// The satoshis that a card has paid today. LNbits does not tell its time zone, so the day is that of UTC.
    func spentToday(by card: Card) async throws(NTAGError) -> Int {
        let today = Timestamp.text(Timestamp.now).prefix(10)
        var total = 0
        for text in try await list("/hits") {
            do throws(FormatFlaw) {
                let hit = try JSON(parsing: text)
                guard try hit.string("card_id") == card.id else { continue }
                // Early versions of the extension give seconds since 1970.
                let seconds: Int64? = try? hit.integer("time", in: 0...1 << 36)
                let time = if let seconds { Timestamp.text(seconds * 1000) } else { try hit.string("time") }
                if time.hasPrefix(today) { total += try hit.integer("amount", in: 0...1 << 40) }
            } catch {
                throw server.unusable(error)
            }
        }
        return total
    }

    /// Throws unless LNbits shows the card so afterwards. Up to version 1.0.1, the extension answers and changes nothing.
    ///
    /// - Returns: The card as LNbits has it then.
    @discardableResult
    func setEnabled(_ isEnabled: Bool, _ card: Card) async throws(NTAGError) -> Card {
        let reply = try checked(await request("GET", "/cards/enable/\(card.id)/\(isEnabled)"))
        if let changed = try? Card(reply, in: self), changed.isEnabled == isEnabled { return changed }
        if let changed = try await cards()[card.uid], changed.isEnabled == isEnabled { return changed }
        throw NTAGError(
            .serviceRefused,
            "LNbits at \(server.link) has answered, but has not \(isEnabled ? "enabled" : "disabled") the card",
            hint: "update its Bolt Cards extension to 1.0.2 or later", uid: card.uid)
    }

    /// Creates a card, which LNbits always enables. Nil if any wallet of the server has a card with its UID.
    func create(_ fields: [JSON.Member]) async throws(NTAGError) -> Card? {
        let answer = try await request("POST", "/cards", .object(fields))
        return answer.status == 400 ? nil : try card(in: answer)
    }

    /// Changes these fields of a card, and no others.
    func update(_ card: Card, with changes: [JSON.Member]) async throws(NTAGError) -> Card {
        let kept = card.fields.filter { field in !changes.contains { $0.name == field.name } }
        return try self.card(in: await request("PUT", "/cards/\(card.id)", .object(kept + changes)))
    }

    func delete(_ card: Card) async throws(NTAGError) { _ = try checked(await request("DELETE", "/cards/\(card.id)")) }

    private func summary() async throws(NTAGError) -> JSON {
        let reply = try checked(await send("GET", "/api/v1/wallet", nil))
        do {
            return try JSON(parsing: reply)
        } catch {
            throw server.unusable(error)
        }
    }

    /// The text of each item that a route lists.
    private func list(_ route: String) async throws(NTAGError) -> [[UInt8]] {
        let reply = try checked(await request("GET", route))
        let outline = JSONOutline(reply, reach: .firstLevel)
        guard outline.isWhole, outline.nodes.first?.kind == .array else {
            throw server.unusable(FormatFlaw("it is no list of \(route.dropFirst())"))
        }
        return outline.nodes.dropFirst().map { Array(reply[$0.range]) }
    }

    private func request(_ method: String, _ route: String, _ body: JSON? = nil) async throws(NTAGError)
        -> LNbitsServer.Answer
    {
        try await send(method, LNbitsServer.cardRoutes + route, body)
    }

    private func send(_ method: String, _ path: String, _ body: JSON?) async throws(NTAGError) -> LNbitsServer.Answer {
        do {
            return try await server.request(method, path, body: body, apiKey: apiKey)
        } catch var error {
            error.message = withheld(error.message)
            throw error
        }
    }

    private func card(in answer: LNbitsServer.Answer) throws(NTAGError) -> Card {
        let reply = try checked(answer)
        do throws(FormatFlaw) {
            return try Card(reply, in: self)
        } catch {
            throw server.unusable(error)
        }
    }

    private func checked(_ answer: LNbitsServer.Answer) throws(NTAGError) -> [UInt8] {
        guard let complaint = LinkReply.complaint(status: answer.status, answer.body) else { return answer.body }
        throw NTAGError(
            .serviceRefused, "LNbits at \(server.link) has refused (HTTP \(answer.status)): \(withheld(complaint))",
            hint:
                "check the address, that the API key is the wallet's admin key, and that its user has the Bolt Cards extension"
        )
    }

    private func withheld(_ text: String) -> String { text.replacing(apiKey, with: "…") }
}
