internal import NTAG424IO

/// One wallet at LNbits, through the API of its boltcards extension.
package struct LNbits: Sendable, CustomReflectable {
    /// A card as LNbits lists it.
    package struct Card: Sendable {
        let id: String
        let externalID: String
        let isEnabled: Bool
        let limits: [JSON?]
        package let keys: BoltKeys
    }

    /// Enough for a hundred thousand cards.
    private static let listLimit: Int = 64 << 20

    let link: BoltLink
    let client: ServiceClient
    private let apiKey: String

    /// - Parameter url: Where LNbits itself is, without `/boltcards`.
    package init(url: String, apiKey: String, client: ServiceClient) throws(NTAGError) {
        let base = url.trimmedOfSpace.replacing(/(\/boltcards)?\/*$/, with: "")
        guard base.lowercased().hasPrefix("http"), !base.contains(where: "?#{}".contains) else {
            throw NTAGError(
                .usage, "--lnbits takes the address of the server alone", hint: "write it like https://lnbits.example")
        }
        guard (1...256).contains(apiKey.utf8.count), apiKey.utf8.allSatisfy({ (0x21...0x7E).contains($0) }) else {
            throw NTAGError(
                .badKey, "the API key is empty, too long, or holds a space or an unusual character",
                hint: "copy the wallet's admin key from its API section in LNbits")
        }
        (link, self.apiKey, self.client) = (try BoltLink(base), apiKey, client)
        try HTTPClient.checkCanReach(link)
    }

    /// Hides the API key from `dump` and from test reports.
    package var customMirror: Mirror { Mirror(self, children: ["host": link.host]) }

    /// Whether only this machine can reach it, and so no wallet.
    package var isLoopback: Bool { link.isLoopback }

    /// The wallet's cards. LNbits has no route for one card.
    package func cards() async throws(NTAGError) -> [UID: Card] {
        let reply = try checked(await request("GET", "/cards"))
        var (outline, cards): (JSONOutline, [UID: Card]) = (JSONOutline(reply), [:])
        do throws(FormatFlaw) {
            guard outline.isArray else { throw FormatFlaw("it is no list of cards") }
            while let piece = try outline.nextPiece() {
                // A card that someone has entered with a mistake is none that could be laid here.
                if let card = try? Card(JSON(parsing: piece)), let uid = card.keys.uid { cards[uid] = card }
            }
            try outline.checkIsComplete()
        } catch {
            throw unusable(error)
        }
        return cards
    }

    package func setEnabled(_ isEnabled: Bool, _ card: Card) async throws(NTAGError) {
        guard card.isEnabled != isEnabled else { return }
        _ = try checked(await request("GET", "/cards/enable/\(card.id)/\(isEnabled)"))
    }

    /// Creates a card, or replaces the one that has its UID.
    func save(_ fields: JSON, uid: UID) async throws(NTAGError) -> Card {
        var answer = try await request("POST", "/cards", fields)
        if answer.status == 400, let known = try await cards()[uid] {
            // If another card still holds the old keys, these fields are the only copy of them.
            let earlier = [KeySlot.master, .key1, .key2].map {
                JSON.Member("prev_k\($0.rawValue)", known.keys.keys[$0].exposedHex().json)
            }
            answer = try await request("PUT", "/cards/\(known.id)", .object(fields.members + earlier))
        }
        let reply = try checked(answer)
        do throws(FormatFlaw) {
            return try Card(JSON(parsing: reply))
        } catch {
            throw unusable(error)
        }
    }

    /// What a card's URL starts with, up to its id.
    var scanBase: String { "lnurlw" + link.address.drop { $0 != ":" } + Manifest.lnbitsPath }

    private func request(_ method: String, _ route: String, _ body: JSON? = nil) async throws(NTAGError) -> (
        status: Int, body: [UInt8]
    ) {
        do {
            return try await client.send(
                HTTPClient.Request(
                    link: BoltLink(link.address + "/boltcards/api/v1" + route), method: method, body: body?.text,
                    header: "X-Api-Key: \(apiKey)", replyLimit: Self.listLimit))
        } catch var error {
            error.message = withheld(error.message)
            throw error
        }
    }

    private func checked(_ answer: (status: Int, body: [UInt8])) throws(NTAGError) -> [UInt8] {
        guard let complaint = LinkReply.complaint(status: answer.status, answer.body) else { return answer.body }
        throw NTAGError(
            .serviceRefused, "LNbits at \(link) has refused (HTTP \(answer.status)): \(withheld(complaint))",
            hint: answer.status == 400
                ? "if another wallet there has this card, use that wallet's key, or delete the card there"
                : "check the address, that --api-key is the wallet's admin key, and that its user has the Bolt Cards extension"
        )
    }

    private func unusable(_ flaw: FormatFlaw) -> NTAGError {
        NTAGError(
            .serviceRefused, "the reply from \(link) cannot be used: \(flaw)",
            hint: "check that --lnbits names an LNbits server with the Bolt Cards extension")
    }

    private func withheld(_ text: String) -> String { text.replacing(apiKey, with: "…") }
}

extension LNbits.Card {
    fileprivate init(_ json: JSON) throws(FormatFlaw) {
        (id, externalID, isEnabled) = try (json.string("id"), json.string("external_id"), json.bool("enable"))
        limits = [json["tx_limit"], json["daily_limit"]]
        // Both go into URLs.
        guard [id, externalID].allSatisfy({ $0.wholeMatch(of: /[A-Za-z0-9_-]{1,64}/) != nil }) else {
            throw FormatFlaw("a card's id is none that fits a URL")
        }
        keys = try BoltKeys(Entry(place: "a card", fields: json.members))
    }
}
