package import NTAG424IO

/// A kept wallet in the clear, as `cards keys` and an export with keys give it.
extension KeptWallet {
    /// In the order of the columns of a CSV export.
    static let fieldNames: [String] = ["lnbits", "wallet_id", "api_key", "wallet_link", "top_up_address"]

    package var exposedJSON: JSON {
        .object(zip(Self.fieldNames, [server, id, apiKey, link, topUpAddress]).map { JSON.Member($0, $1.orNull) })
    }

    /// Nil if the entry has no API key.
    init?(_ entry: Entry) throws(FormatFlaw) {
        guard let apiKey = try entry.text("apikey") else { return nil }
        guard let id = try entry.text("walletid"), IssueVerifier.isWalletID(id), let server = try entry.text("lnbits")
        else {
            throw entry.flaw(
                "its api_key lacks the wallet_id and lnbits that an export gives with it; remove that column")
        }
        self.init(
            id: id, server: server, apiKey: apiKey, link: try entry.text("walletlink"),
            topUpAddress: try entry.text("topupaddress"))
    }
}

/// A kept wallet as the JSON export gives it.
extension SealedWallet {
    var json: JSON { JSON(["id": id, "sealed": bytes.hex]) }

    init(_ json: JSON) throws(FormatFlaw) {
        try self.init(id: json.string("id"), bytes: json.bytes("sealed"))
        guard IssueVerifier.isWalletID(id) else { throw FormatFlaw("a wallet's id is damaged") }
    }
}
