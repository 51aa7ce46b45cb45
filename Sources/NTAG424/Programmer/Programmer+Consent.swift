/// Refuses to write what would give a card away or leave it useless, unless the operator has consented.
extension Programmer {
    /// A card that a workbench has begun was consented to then, and one that is whole gets nothing new.
    func checkConsent(to target: ProgramTarget, on card: CardSnapshot) throws(NTAGError) {
        guard target.record.keyVersion == nil, !target.isReached(by: card) else { return }
        if !allowsLoopback, let risk = target.url?.template.loopbackRisk {
            throw NTAGError(
                .usage, risk,
                hint:
                    "nothing was changed; use the address that phones reach\(command: ", or add --yes for a test card")"
            )
        }
        guard !allowsPublicKeys, let risk = try publicKeyRisk(of: target) else { return }
        throw NTAGError(
            .usage, risk,
            hint:
                "nothing was changed; use secret keys, or \(command: "add --yes", library: "set `allowsPublicKeys`") for a test card"
        )
    }

    private func publicKeyRisk(of target: ProgramTarget) throws(NTAGError) -> String? {
        if let risk = target.keys.factoryKeyRisk { return risk }
        guard let keyring = issuedKeys.setOrCurrent(named: target.record.keyset).keys as? Keyring,
            let master = keyring.derivation?.master,
            try master == MasterKey(hex: [UInt8].zeros(master.size).hex),
            try keyring.keys(for: target.record.uid, generation: target.record.generation) == target.keys
        else { return nil }
        return "the master key is all zeros, so anyone could work out the card's keys"
    }
}

extension CardKeys {
    /// Why these keys need consent; nil if key 0 and both keys of a tap are secret.
    package var factoryKeyRisk: String? {
        [.master, roles.meta, roles.file].first { self[$0] == .factory }.map {
            "\($0) is all zeros, as on a new card, so anyone could rewrite, read or forge the card"
        }
    }
}

extension URLTemplate {
    /// The host of its URL, in lower case. Nil if it is only a path, or no URL.
    package var host: String? {
        let parts = description.prefix { $0 != "?" && $0 != "#" }.split(
            separator: "/", omittingEmptySubsequences: false)
        guard parts.count > 2, parts[0].hasSuffix(":"), parts[1].isEmpty,
            let authority = parts[2].split(separator: "@").last
        else { return nil }
        let host = authority.hasPrefix("[") ? authority.prefix { $0 != "]" } + "]" : authority.prefix { $0 != ":" }
        return host.lowercased()
    }

    /// Why this URL needs consent on a real card; nil unless it leads to the phone itself.
    package var loopbackRisk: String? {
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
