internal import NTAG424IO

/// An LNbits server with the boltcards extension, as far as it can be used without a wallet's key.
public struct LNbitsServer: Sendable {
    typealias Answer = (status: Int, body: [UInt8])

    static let cardRoutes: String = "/boltcards/api/v1"
    /// Enough for a hundred thousand cards.
    private static let replyLimit: Int = 64 << 20

    let link: BoltLink
    let client: ServiceClient

    /// - Parameters:
    ///   - url: Where LNbits itself is, without `/boltcards`.
    ///   - notices: Hears of each wait for an LNbits that has had too many requests.
    public init(url: String, notices: Notices = .ignored) throws(NTAGError) {
        let base = url.trimmed.replacing(/(\/boltcards)?\/*$/, with: "")
        guard base.lowercased().hasPrefix("http"), !base.contains(where: "?#{}".contains) else {
            throw NTAGError(
                .usage, "LNbits is named by the address of the server alone",
                hint: "write it like https://lnbits.example")
        }
        link = try BoltLink(base)
        client = ServiceClient(notices: notices)
        try link.checkCanBeReached()
    }

    /// What the URL of each of this server's cards begins with.
    var cardURLPrefix: String { "lnurlw" + link.address.drop { $0 != ":" } + IssueVerifier.lnbitsPath }

    /// Whether a card with this URL pays at this server.
    func serves(_ url: String?) -> Bool { url?.lowercased().hasPrefix(cardURLPrefix.lowercased()) == true }

    /// The URL of the card with this external id.
    func template(id: String) throws(NTAGError) -> URLTemplate { try URLTemplate(base: cardURLPrefix + id) }

    /// Whether the server gives any answer that is no failure of its own, within a few seconds.
    package func isAnswering() async -> Bool {
        guard let health = try? BoltLink(link.address + "/api/v1/health") else { return false }
        var request = LinkRequest(health)
        request.timeout = .seconds(5)
        guard case .answered(let status, _, _) = await client.attempt(request) else { return false }
        return status < 500
    }

    /// Makes an account with one wallet. Each call makes another.
    func makeWallet(named name: String) async throws(NTAGError) -> KeptWallet {
        let answer = try await request("POST", "/api/v1/account", body: JSON(["name": name]))
        if let complaint = LinkReply.complaint(status: answer.status, answer.body) {
            throw NTAGError(
                .serviceRefused, "LNbits at \(link) makes no new wallet (HTTP \(answer.status)): \(complaint)",
                hint: "the server needs LNBITS_ALLOW_NEW_ACCOUNTS=true, no LNBITS_ALLOWED_USERS, and room under "
                    + "LNBITS_MAX_USERS; or give the list a column api_key with wallets that exist")
        }
        do throws(FormatFlaw) {
            let json = try JSON(parsing: answer.body)
            let id = try json.string("id")
            let user = try json.string("user")
            let apiKey = try json.string("adminkey")
            guard [id, user].allSatisfy(IssueVerifier.isWalletID), LNbits.isAPIKey(apiKey) else {
                throw FormatFlaw("the new wallet's id, user or key has an unusual form")
            }
            return KeptWallet(
                id: id, server: link.address, apiKey: apiKey, link: "\(link.address)/wallet?usr=\(user)&wal=\(id)",
                topUpAddress: (try? json.string("lightning_address")).flatMap(lightningAddress))
        } catch {
            throw unusable(error)
        }
    }

    /// What to tell the operator if this server refuses the link by which a guest opens a wallet.
    func warning(aboutLinkOf wallet: KeptWallet) async -> String? {
        guard let page = try? wallet.link.map(BoltLink.init),
            case .answered(let status, _, _) = await client.attempt(LinkRequest(page)), [401, 403].contains(status)
        else { return nil }
        return
            "guests cannot open their wallets by link until LNbits at \(link) has user-id-only in AUTH_ALLOWED_METHODS"
    }

    /// Asks for the card's keys as anyone could who has held a phone to it: by its UID, and without the API key.
    func givesKeys(of card: LNbits.Card) async throws(NTAGError) -> Bool {
        let answer = try await request("POST", Self.cardRoutes + "/auth?a=x", body: JSON(["UID": card.uid]))
        let text = String(utf8: answer.body).uppercased()
        return KeySlot.allCases.contains { text.contains(card.keys.keys[$0].exposedHex().uppercased()) }
    }

    func request(_ method: String, _ path: String, body: JSON? = nil, apiKey: String? = nil) async throws(NTAGError)
        -> Answer
    {
        var request = try LinkRequest(BoltLink(link.address + path), json: body?.text)
        request.method = method
        request.headers["X-Api-Key"] = apiKey
        request.replyLimit = Self.replyLimit
        return try await client.send(request)
    }

    func unusable(_ flaw: FormatFlaw) -> NTAGError {
        NTAGError(
            .serviceRefused, "the reply from \(link) cannot be used: \(flaw)",
            hint: "check that the address is that of an LNbits server with the Bolt Cards extension")
    }

    /// LNbits gives only the part before the @, and LUD-16 allows few characters there.
    private func lightningAddress(_ name: String) -> String? {
        guard name.wholeMatch(of: /[a-z0-9_.+-]{1,210}/) != nil else { return nil }
        return "\(name)@\(link.address.split(separator: "/").dropFirst().first ?? "")"
    }
}
