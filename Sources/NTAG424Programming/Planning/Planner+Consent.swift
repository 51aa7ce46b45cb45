/// Refuses to write what would give a card away or leave it useless, unless the operator has consented.
extension Planner {
    /// A card that a workbench has begun was consented to then, and one that is whole gets nothing new.
    func checkConsent(to target: ProgramTarget) throws(NTAGError) {
        guard !target.card.record.origin.isWorkbench, !target.isReached(by: card) else { return }
        if !settings.allowsLoopback, let risk = target.url?.template.loopbackRisk {
            throw NTAGError(
                .usage, risk,
                hint: "nothing was changed; use the address that phones reach")
        }
        guard !settings.allowsPublicKeys, let risk = try publicKeyRisk(of: target) else { return }
        throw NTAGError(
            .usage, risk,
            hint: "nothing was changed; use secret keys, or set `allowsPublicKeys` for a test card")
    }

    private func publicKeyRisk(of target: ProgramTarget) throws(NTAGError) -> String? {
        if let risk = target.keys.factoryKeyRisk { return risk }
        let record = target.card.record
        let keyring = profile.setOrCurrent(named: record.keyset).keys
        guard let master = keyring.derivation?.master,
            try master == MasterKey(hex: [UInt8].zeros(master.size).hex),
            try keyring.keys(for: record.uid, generation: record.generation) == target.keys
        else { return nil }
        return "the master key is all zeros, so anyone could work out the card's keys"
    }
}

extension ProgramSettings {
    /// Why an order needs a consent that these settings lack, as far as that shows before any card is seen.
    public func risk(of order: CardOrder) -> String? {
        (allowsPublicKeys ? nil : order.keys?.factoryKeyRisk) ?? (allowsLoopback ? nil : order.template?.loopbackRisk)
    }
}

extension CardKeys {
    /// Why these keys need consent; nil if key 0 and both keys of a tap are secret.
    var factoryKeyRisk: String? {
        [.master, roles.meta, roles.file].first { self[$0] == .factory }.map {
            "\($0) is all zeros, as on a new card, so anyone could rewrite, read or forge the card"
        }
    }
}

extension URLTemplate {
    /// Why this URL needs consent on a real card; nil unless it leads to the phone itself.
    var loopbackRisk: String? {
        guard let host, host.isLoopbackHost || host.hasSuffix(".localhost") || host == "0.0.0.0" else { return nil }
        return "the card's URL would lead to \(host), which no phone can reach"
    }
}

extension String {
    /// Whether this host, in lower case, is certain to be this machine. A number with a leading zero is not, since a
    /// resolver may take the host for a name.
    package var isLoopbackHost: Bool {
        let parts = split(separator: ".", omittingEmptySubsequences: false)
        let isIPv4 = parts.count == 4 && parts.allSatisfy { UInt8($0).map { "\($0)" } == String($0) }
        return self == "localhost" || self == "[::1]" || (isIPv4 && hasPrefix("127."))
    }
}
