/// Who verifies the taps of an issue, and so must be told when its card is revoked.
package enum IssueVerifier: Equatable, Sendable {
    /// The registry that holds the record.
    case registry
    /// The service that gave the card its keys and its URL. `link` is the fingerprint of the link that was asked; it is
    /// nil if the keys came from a file, or the issue did not record it.
    case service(link: [UInt8]?)
    /// A wallet at LNbits, by its id. The id is nil if the issue did not record it.
    case lnbits(wallet: String?)

    /// The path of an LNbits card's URL, up to the card's id.
    package static let lnbitsPath: String = "/boltcards/api/v1/scan/"

    /// The id of the wallet, if it is one at LNbits and its id is on record.
    package var walletID: String? { if case .lnbits(let id) = self { id } else { nil } }

    /// Whether the text can be a wallet's id, which goes into messages.
    package static func isWalletID(_ text: String) -> Bool {
        (1...64).contains(text.utf8.count)
            && text.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "-") }
    }
}

/// As the registry and the JSON export hold it: `registry`, `service`, `service:LINK`, `lnbits` or `lnbits:WALLET`.
extension IssueVerifier: RawRepresentable {
    package init?(rawValue: String) {
        let parts = rawValue.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
        switch (parts.first, parts.dropFirst().first) {
        case ("registry", nil):
            self = .registry
        case ("service", nil):
            self = .service(link: nil)
        case ("service", let digits?):
            guard let link = Hex.decode(digits.utf8), (1...64).contains(link.count) else { return nil }
            self = .service(link: link)
        case ("lnbits", nil):
            self = .lnbits(wallet: nil)
        case ("lnbits", let wallet?) where Self.isWalletID(String(wallet)):
            self = .lnbits(wallet: String(wallet))
        default:
            return nil
        }
    }

    package var rawValue: String {
        switch self {
        case .registry: "registry"
        case .service(let link): "service" + (link.map { ":\($0.hex)" } ?? "")
        case .lnbits(let wallet): "lnbits" + (wallet.map { ":\($0)" } ?? "")
        }
    }
}

extension CardIssue {
    /// Its verifier as messages name it, such as "the service at bolt.example".
    package var verifierName: String {
        let place = template.flatMap { try? URLTemplate(stored: $0) }?.host.map { " at \($0)" } ?? ""
        return switch verifier {
        case .registry: "this registry"
        case .service: "the service\(place)"
        // Older versions of LNbits let a wallet's whole id see its payments.
        case .lnbits(let wallet?): "the LNbits wallet \(wallet.prefix(8))…\(place)"
        case .lnbits(nil): "an LNbits wallet\(place)"
        }
    }
}
