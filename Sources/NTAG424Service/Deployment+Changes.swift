internal import NTAG424IO

/// Gives a profile another registry: an empty one, or one that takes over all that the present one holds.
extension Deployment {
    /// Asks the operator to accept a consequence, and throws if they do not.
    package typealias Consent = (_ consequence: String) throws(NTAGError) -> Void

    /// Makes an empty registry, and refuses an address that has one.
    ///
    /// - Parameter confirm: Asked if the profile has lost the registry that it had.
    package func create(confirm: Consent) throws(NTAGError) -> Registry {
        if try Self.hasRegistry(at: address) { throw exists }
        var replacesLostOne = false
        // A verifier's directory begins without a registry.
        if let directory, case let own = try directory.registryAddress(),
            !directory.isVerifyOnly || own != directory.registryPath
        {
            // A registry that is damaged or out of reach may be lost too.
            replacesLostOne = (try? Self.hasRegistry(at: own)) != true
        }
        if replacesLostOne {
            try confirm(
                "the profile has had a registry, which `ntag424 backup restore` brings back. An empty one knows none "
                    + "of its cards, so revoked cards and spent URLs would pass if they enroll or are programmed again")
        }
        let registry = try Registry.open(at: address, RegistryOpening(creates: true, migration: .none))
        guard registry.schemaChange == .created else { throw exists }
        if replacesLostOne { try registry.recordLoss() }
        return registry
    }

    /// Merges the profile's present registry into this one, closes the present one, and saves this address.
    ///
    /// - Parameters:
    ///   - saved: This registry's address, as the profile keeps it.
    ///   - allowsConflicts: Whether this registry keeps its record of a card that the two have issued apart.
    ///   - confirm: Asked if there is no open registry to merge.
    package func makeOwn(as saved: SavedRegistry, allowsConflicts: Bool, confirm: Consent) throws(NTAGError) -> Registry
    {
        guard let directory else { throw NTAGError(.noProfile, "there is no profile", hint: "name its directory") }
        var opening = RegistryOpening()
        opening.admitsClosed = true
        let target = try open(for: nil, opening)
        try directory.save(saved) { (presentAddress) throws(NTAGError) in
            let isLocal = !presentAddress.isPostgresAddress
            let source: Registry
            do throws(NTAGError) {
                source = try Deployment(directory: directory, address: presentAddress).open(for: nil, opening)
            } catch {
                guard error.registryFlaw != .outdated else { throw error }
                guard try !target.isClosed() else { throw .registryClosed }
                // A verifier's directory begins without a registry.
                if directory.isVerifyOnly && isLocal && !Files.exists(presentAddress) { return }
                try confirm(
                    "\(error.message), so nothing of it can be merged, and taps that it has spent may pass again")
                return try target.recordLoss()
            }
            if try source.hasMoved(to: target) { return }
            if try !source.isSame(as: target) { return try source.move(to: target, allowsConflicts: allowsConflicts) }
            guard try target.isClosed() else { return }
            try confirm(
                "this registry was closed by a move, and taps that the other has spent since then would pass again")
            try target.setClosed(false)
            try target.recordLoss()
        }
        return target
    }

    private var exists: NTAGError {
        NTAGError(
            .usage, "the registry \(name) exists already",
            hint: "it was not changed; use it as it is, or give another address")
    }

    /// A registry that is damaged, closed or out of reach is an error.
    private static func hasRegistry(at address: String) throws(NTAGError) -> Bool {
        do {
            _ = try Registry.open(at: address, RegistryOpening(migration: .none))
            return true
        } catch {
            guard [.missing, .outdated].contains(error.registryFlaw) else { throw error }
            return error.registryFlaw == .outdated
        }
    }
}
