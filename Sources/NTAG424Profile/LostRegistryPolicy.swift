internal import NTAG424IO

/// Decides what may go on when a profile's SQLite registry is lost.
///
/// An empty registry does not know which counters were spent, so a card that enrolled in it could replay its old URLs.
/// A profile that does not enroll is safe, because an empty registry accepts none of its cards. Call the method that
/// fits the work before opening the registry. None applies to a registry that the profile does not know of.
package struct LostRegistryPolicy: Sendable {
    private let directory: ProfileDirectory
    private let address: String

    package init(_ directory: ProfileDirectory) throws(NTAGError) {
        address = try directory.registryAddress()
        self.directory = directory
    }

    /// For work that may go on with an empty registry, such as programming and wiping. If the registry is lost, this
    /// leaves a marker file, which stops enrolling until the operator removes it.
    package func allowEmptyRegistry() throws(NTAGError) {
        try checkVerifierHasRegistry()
        if isRegistryMissing && directory.enrolls { try directory.markRegistryAsLost() }
    }

    /// For work on the cards that the registry knows, such as listing them. Throws if there is no profile, or if the
    /// profile enrolls and its registry is lost.
    package func requireExistingRegistry() throws(NTAGError) {
        try directory.checkHasProfile()
        if directory.enrolls { try checkRegistryIsThere() }
    }

    /// The profile to verify with. Throws if it enrolls and the registry is lost.
    ///
    /// If the registry replaces a lost one, the cards that it knows still verify, but enrolling is switched off and
    /// there is a warning for the operator.
    ///
    /// - Parameter mustEnroll: Throw instead of switching enrolling off.
    package func profileForVerifying(
        _ profile: Profile, mustEnroll: Bool
    ) throws(NTAGError) -> (profile: Profile, warning: String?) {
        guard profile.sets.contains(where: \.enrolls) else { return (profile, nil) }
        try checkRegistryIsThere()
        guard let refusal = refusalToEnroll else { return (profile, nil) }
        guard !mustEnroll else { throw refusal }
        return (profile.changingEachSet { $0.enrolls = false }, "\(refusal.message); \(refusal.hint)")
    }

    fileprivate func checkMayEnroll() throws(NTAGError) {
        try checkRegistryIsThere()
        if let refusalToEnroll { throw refusalToEnroll }
    }

    private var name: String { address.isPostgresAddress ? "in PostgreSQL" : address }
    private var markerPath: String { directory.lostRegistryMarkerPath }

    /// An empty file counts as missing, because SQLite would take it for a new database.
    private var isRegistryMissing: Bool { !address.isPostgresAddress && Files.size(of: address) ?? 0 == 0 }

    /// Nil unless the registry replaces a lost one.
    private var refusalToEnroll: NTAGError? {
        guard Files.exists(markerPath) else { return nil }
        return NTAGError(
            .registryUnavailable,
            "the registry \(name) replaces a lost one, so no card enrolls: that would accept spent URLs again",
            hint: "restore it with `ntag424 backup restore`; or accept that risk, and remove \(markerPath)")
    }

    /// A verifier's directory has no registry of its own, and an empty one would refuse every card.
    private func checkVerifierHasRegistry() throws(NTAGError) {
        guard isRegistryMissing, directory.isVerifyOnly, address == directory.registryPath else { return }
        throw NTAGError(
            .usage, "\(directory.path) holds a verifier's profile, which has no registry of its own",
            hint: "name the shared registry with \(command: "--db or NTAG424_DB", library: "`ntag424 registry use`")")
    }

    package func checkRegistryIsThere() throws(NTAGError) {
        try checkVerifierHasRegistry()
        guard isRegistryMissing else { return }
        throw NTAGError(
            .registryUnavailable,
            "the registry \(name) is missing or empty, and a new one would accept spent URLs again",
            hint:
                "if the registry is elsewhere, \(command: "give --db", library: "save its address with `ntag424 registry use`"); "
                + "else restore it from a backup"
                + "\(command: "; or, knowing that risk, start an empty one with `ntag424 cards list --db \(address)`")")
    }
}

extension ProfileDirectory {
    static let lostRegistryMarkerName: String = "registry-was-lost"

    var lostRegistryMarkerPath: String { "\(path)/\(Self.lostRegistryMarkerName)" }

    /// Call it before enrolling. It throws if the registry at `registryPath` is lost, replaces a lost one or is not
    /// the profile's, each of which would accept spent URLs.
    public func checkHasRegistry() throws(NTAGError) {
        guard try savedRegistry() == nil else {
            throw NTAGError(
                .registryUnavailable, "the profile in \(path) has saved another registry than \(registryPath)",
                hint: "open the one at `registryAddress()`, as `TapService(profile:)` does")
        }
        try LostRegistryPolicy(self).checkMayEnroll()
    }

    func markRegistryAsLost() throws(NTAGError) {
        do {
            try Files.create(lostRegistryMarkerPath, Array("While this file is here, no card enrolls.\n".utf8))
        } catch {
            guard error.number == EEXIST else { throw .cannotWrite(lostRegistryMarkerPath, error) }
        }
    }
}
