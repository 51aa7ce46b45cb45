import NTAG424IO
import NTAG424Service

/// The profile and the registry with which `verify`, `explain` and `serve` work.
///
/// If the options hold keys that are not the usual profile's, and no --dir, no stored profile is used. There is then a
/// registry only if one is named, and cards enroll in it at their first genuine tap.
struct Verification: Sendable {
    let profile: Profile
    /// Nil without a registry.
    private let deployment: Deployment?
    private let usesStoredProfile: Bool
    private let arguments: Arguments
    /// How long to wait for the registry.
    var patience: Duration = .seconds(60)
    let window: Int
    /// Nil unless nothing is to be spent.
    var dryRun: DryRunCounters?

    var hasRegistry: Bool { deployment != nil }

    /// - Parameter usesRegistry: If false, none is opened even where there is one.
    init(_ arguments: Arguments, usesRegistry: Bool = true) throws {
        self.arguments = arguments
        window = try arguments.integer(.window, in: 0...SpentCounters.widestWindow) ?? 0
        usesStoredProfile = try arguments.namesProfile || (usesRegistry && arguments.keysAreTheProfiles())
        let keys = try arguments.profileOfOptions(isStored: usesStoredProfile)
        if keys.keys.isVerifyOnly, !keys.sets.allSatisfy(\.keys.hasSharedFileKey),
            let option = ([Option.enroll] + (usesRegistry ? [] : [.noReplayCheck])).first(where: arguments.has)
        {
            throw NTAGError(
                .verifyOnly,
                "--\(option.name) cannot work with a verifier's profile, whose MAC keys are in the registry",
                hint: "leave it out, or use the profile that this one was made from")
        }
        deployment =
            usesRegistry && (usesStoredProfile || arguments.explicitRegistry != nil)
            ? try Deployment(directory: usesStoredProfile ? arguments.directory() : nil, address: arguments[.db]) : nil
        profile = try deployment.map { try arguments.allowedToVerify(keys, in: $0) } ?? keys
        arguments.warnOfFactoryKeys(in: profile)
    }

    /// Refuses to go on without a registry, unless the operator has said that replays need no check.
    func checkHasRegistry() throws(NTAGError) {
        guard !hasRegistry, !arguments.has(.noReplayCheck) else { return }
        throw NTAGError(
            .usage, "these keys are not the profile's and no registry is named, so every URL would pass for ever",
            hint: "give --dir or --db; or --no-replay-check, to ask only whether a tap is genuine")
    }

    /// Makes a checker with a registry connection of its own.
    @Sendable func checker() throws -> sending TapChecker {
        let (profile, registry) = try open()
        let checker = profile.checker(registry: registry)
        (checker.window, checker.dryRun) = (window, dryRun)
        return checker
    }

    /// The registry, and the profile checked against its key sets. A master key among the options gets its set's name there.
    func open() throws -> (profile: Profile, registry: Registry?) {
        guard let deployment else { return (profile, nil) }
        let opening = RegistryOpening(patience: patience, migration: dryRun == nil ? .sqliteOnly : .none)
        let registry = try arguments.open(deployment, for: profile, opening)
        var named = profile
        if !usesStoredProfile, let name = try registry.keyset(of: profile.keys) { named.keys.keyset = name }
        try arguments.checkKeysets(of: named, in: registry)
        return (named, registry)
    }
}

extension Arguments {
    /// Whether the options leave no doubt that the stored profile is meant.
    var namesProfile: Bool { has(.dir) || !hasKeys }

    /// The profile, with enrolling off if its registry replaces a lost one.
    func allowedToVerify(_ profile: Profile, in deployment: Deployment) throws -> Profile {
        try deployment.profileForVerifying(profile) { refusal in
            guard !has(.enroll) else { throw refusal }
            console.warn("\(refusal.message); \(refusal.hint)")
        }
    }

    /// Whether the keys among the options are those of a key set of the usual profile.
    fileprivate func keysAreTheProfiles() throws -> Bool {
        guard hasProfile else { return false }
        let (directory, scheme) = try (directory(), self[.scheme].map(KeyScheme.init(named:)))
        // A registry that is named checks the keys itself, so another user's profile need not be readable then.
        if explicitRegistry != nil, (try? directory.keysets()) == nil { return false }
        return try directory.hasKeyset(
            master: key(.masterKey, MasterKey.init(hex:)), meta: key(.metaKey, AESKey.init(hex:)),
            file: key(.fileKey, AESKey.init(hex:)), scheme: scheme, suffix: hex(.suffix))
    }

    fileprivate func profileOfOptions(isStored: Bool) throws -> Profile {
        guard !isStored else { return try overriding(storedProfile(needsMasterKey: false)) }
        var profile = try newProfile(masterKey: key(.masterKey, MasterKey.init(hex:)))
        profile.enrolls = true
        return profile
    }
}
