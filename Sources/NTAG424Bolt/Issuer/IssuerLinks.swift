internal import NTAG424IO

/// The two links of an issuer. The apps send no credential, so each link holds a secret of its own.
package struct IssuerLinks: Sendable, CustomReflectable {
    package enum Action: String, CaseIterable, Sendable {
        case program
        case reset
    }

    private let secrets: [Action: String]
    private let expiry: ContinuousClock.Instant

    package init(lifetime: Duration) {
        secrets = Dictionary(Action.allCases.map { ($0, SystemCrypto.randomBytes(16).hex.lowercased()) }) { $1 }
        expiry = .now + lifetime
    }

    /// Hides the secrets from `dump` and from test reports.
    package var customMirror: Mirror { Mirror(self, children: [:]) }

    /// Throws unless keys can be sent from this address without showing them to the network.
    package static func check(base: String) throws(NTAGError) {
        guard base.lowercased().hasPrefix("http"), !base.contains(where: "?#".contains), base.utf8.count <= 1000,
            (try? BoltLink(base)) != nil
        else {
            throw NTAGError(
                .usage, "the links carry keys, so they need https unless they stay on loopback",
                hint: "put the issuer behind a proxy with TLS, and give its address, without a query, as --public-url")
        }
    }

    /// - Parameter base: The address under which phones reach the issuer.
    package func link(_ action: Action, base: String) -> String {
        let address = base.replacing(/\/+$/, with: "") + path(of: action)
        return "boltcard://\(action.rawValue)?url="
            + address.replacing(/[^A-Za-z0-9._~-]/) { "%" + Array($0.output.utf8).hex }
    }

    /// Nil for a wrong secret, and once the links have expired. A proxy may leave a prefix before the path.
    package func action(at target: String) -> Action? {
        let sent = target.utf8.prefix { $0 != UInt8(ascii: "?") }
        let matches = Action.allCases.filter { action in
            let own = Array(path(of: action).utf8)
            return SystemCrypto.equal(Array(sent.suffix(own.count)), own)
        }
        return ContinuousClock.now < expiry ? matches.first : nil
    }

    private func path(of action: Action) -> String { "/\(action.rawValue)/\(secrets[action] ?? "")" }
}
