import NTAG424Bolt
import NTAG424IO
import NTAG424Service

extension Option {
    static let state: Option = Option(
        "state", "S", choices: CardState.allCases.map(\.rawValue), help: "Only the cards in this state")
    fileprivate static let onlyKeyset: Option = Option(
        "keyset", "NAME", help: "Only the cards that hold this set's keys")
    fileprivate static let onlyLabel: Option = Option(
        "label", "TEXT", help: "Only the cards whose label holds TEXT, whatever the case and accents")
    static let filter: [Option] = [.state, .onlyKeyset, .onlyLabel]

    static let lnbits: Option = Option("lnbits", "URL", help: "The LNbits server at which the card pays")
    static let apiKey: Option = Option(
        "api-key", "KEY", help: "The admin key of a wallet that the registry does not keep")
}

/// From options to cards, and to the service that has them too.
extension Arguments {
    static let cardNote: String = "A CARD is a UID, a label or a guest's name."

    func filter(in registry: Registry) throws -> CardFilter {
        try CardFilter(
            state: choice(.state), keyset: self[.onlyKeyset].map { try deployment().keyset($0, in: registry).name },
            label: self[.onlyLabel])
    }

    /// The card that the first operand names.
    func card(in registry: Registry, includingFormerLabels: Bool = false) throws(NTAGError) -> UID {
        try registry.resolve([operands[0]], includingFormer: includingFormerLabels)[0]
    }

    func lnbits() throws(NTAGError) -> LNbits? {
        try check(.lnbits, isNeededBy: .apiKey)
        try check(.apiKey, isNeededBy: .lnbits)
        guard let url = self[.lnbits], let apiKey = try key(.apiKey, { $0 }) else { return nil }
        return try LNbits(url: url, apiKey: apiKey, notices: console.notices)
    }

    /// The wallets that the registry keeps, and any that --lnbits and --api-key name.
    func wallets(in registry: Registry) throws(NTAGError) -> Wallets {
        Wallets(in: registry, given: try lnbits(), notices: console.notices) { try storedProfile() }
    }
}
