/// Who verifies the taps of an issue, and so must be told when its card is revoked.
package enum IssueVerifier: Equatable, Sendable {
    /// The registry that holds the record.
    case registry
    /// The service that gave the card its keys.
    case service
    /// A wallet at LNbits.
    case lnbits
}

/// As the registry and the JSON export hold it.
extension IssueVerifier: RawRepresentable {
    package init?(rawValue: String) {
        guard let verifier = [Self.registry, .service, .lnbits].first(where: { $0.rawValue == rawValue }) else {
            return nil
        }
        self = verifier
    }

    package var rawValue: String {
        switch self {
        case .registry: "registry"
        case .service: "service"
        case .lnbits: "lnbits"
        }
    }
}
