internal import NTAG424IO

/// A wallet at LNbits that a registry can reach by itself. It holds the way to a guest's money, so it is stored only sealed.
package struct KeptWallet: Equatable, Sendable, CustomReflectable {
    /// As `IssueVerifier.lnbits` names the wallet.
    package let id: String
    /// The address of LNbits. It is sealed too, so that whoever can write to the registry cannot have the key sent elsewhere.
    package let server: String
    /// The wallet's admin key.
    package var apiKey: String
    /// Opens the wallet in a browser. Nil unless the wallet was made for its guest.
    package var link: String?
    /// The Lightning address that pays into the wallet. Nil unless LNbits gave one as the wallet was made.
    package var topUpAddress: String?
    /// Whether the operator has accepted that this LNbits gives the keys of the wallet's cards to strangers.
    package var allowsKeyExposure: Bool = false

    package init(id: String, server: String, apiKey: String, link: String? = nil, topUpAddress: String? = nil) {
        self.id = id
        self.server = server
        self.apiKey = apiKey
        self.link = link
        self.topUpAddress = topUpAddress
    }

    /// Hides the secrets from `dump` and from test reports.
    package var customMirror: Mirror { Mirror(self, children: [:]) }

    package func sealed(by sealer: Sealer) -> SealedWallet {
        let fields = JSON([
            "server": server, "api_key": apiKey, "link": link, "top_up_address": topUpAddress,
            "allows_key_exposure": allowsKeyExposure,
        ])
        return SealedWallet(id: id, bytes: sealer.seal(Array(fields.text.utf8), context: SealedWallet.context(id)))
    }
}

/// A `KeptWallet` as the registry and the JSON export hold it. Only a master key opens it, so no verifier's directory does.
package struct SealedWallet: Equatable, Sendable {
    package var id: String
    package var bytes: [UInt8]

    package init(id: String, bytes: [UInt8]) {
        self.id = id
        self.bytes = bytes
    }

    /// Nil under another master key.
    package func opened(by sealer: Sealer) -> KeptWallet? {
        guard let json = sealer.open(bytes, context: Self.context(id)).flatMap({ try? JSON(parsing: $0) }),
            let server = try? json.string("server"), let apiKey = try? json.string("api_key")
        else { return nil }
        var wallet = KeptWallet(
            id: id, server: server, apiKey: apiKey, link: try? json.string("link"),
            topUpAddress: try? json.string("top_up_address"))
        wallet.allowsKeyExposure = json["allows_key_exposure"] == .bool(true)
        return wallet
    }

    /// A copy under the sealer's current key set. A wallet that the sealer cannot open stays as it is.
    package func resealed(by sealer: Sealer) -> SealedWallet {
        SealedWallet(id: id, bytes: sealer.reseal(bytes, context: Self.context(id)) ?? bytes)
    }

    fileprivate static func context(_ id: String) -> [UInt8] { Array("wallet \(id)".utf8) }
}
