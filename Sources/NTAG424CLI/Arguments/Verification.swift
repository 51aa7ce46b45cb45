import NTAG424IO
import NTAG424Profile

/// The profile and the registry with which `verify`, `explain` and `serve` work.
///
/// If the options hold a key and no --dir, the stored profile is not used. There is then a registry only if one is
/// named, and cards enroll in it at their first genuine tap.
struct Verification: Sendable {
    let profile: Profile
    let hasRegistry: Bool
    private let arguments: Arguments
    /// How long to wait for the registry.
    var patience: Duration = .seconds(60)
    let window: Int
    /// Nil unless nothing is to be spent.
    var dryRun: DryRunCounters?

    init(_ arguments: Arguments, checksReplays: Bool = true) throws {
        self.arguments = arguments
        window = try arguments.integer(.window, in: 0...SpentCounters.widestWindow) ?? 0
        hasRegistry = checksReplays && (arguments.verifiesWithProfile || arguments.explicitRegistry != nil)
        if !arguments.verifiesWithProfile {
            var direct = try arguments.newProfile(masterKey: arguments.key(.masterKey, MasterKey.init(hex:)))
            direct.enrolls = true
            profile = direct
            if checksReplays && !hasRegistry && arguments.hasProfile {
                arguments.console.warn(
                    "with a key among the options the profile is not used, so replays and revocations are not checked; add --dir"
                )
            }
        } else {
            let stored = try arguments.overriding(arguments.storedProfile(needsMasterKey: false))
            if stored.keys.isVerifyOnly, !stored.sets.allSatisfy(\.keys.hasSharedFileKey),
                let option = [Option.enroll, .noReplayCheck].first(where: arguments.has)
            {
                throw NTAGError(
                    .verifyOnly,
                    "--\(option.name) cannot work with a verifier's profile, whose MAC keys are in the registry",
                    hint: "leave it out, or use the profile that this one was made from")
            }
            profile = hasRegistry ? try arguments.allowedToVerify(stored) : stored
        }
        arguments.warnOfFactoryKeys(in: profile)
    }

    /// Makes a checker with a registry connection of its own.
    @Sendable func checker() throws -> sending TapChecker {
        let registry = hasRegistry ? try arguments.openRegistry(patience: patience) : nil
        let checker = try profile(for: registry).checker(registry: registry)
        (checker.window, checker.dryRun) = (window, dryRun)
        return checker
    }

    /// The profile, checked against the registry's key sets. A master key among the options gets its set's name from there.
    func profile(for registry: Registry?) throws -> Profile {
        guard let registry else { return profile }
        var named = profile
        if !arguments.verifiesWithProfile, let name = try registry.keyset(of: profile.keys) { named.keys.keyset = name }
        try arguments.checkKeysets(of: named, in: registry)
        return named
    }
}

extension Arguments {
    var verifiesWithProfile: Bool { has(.dir) || !hasKeys }

    /// The profile, with enrolling off if the directory's registry is the one in use and replaces a lost one.
    func allowedToVerify(_ profile: Profile) throws -> Profile {
        guard explicitRegistry == nil else { return profile }
        let allowed = try LostRegistryPolicy(directory()).profileForVerifying(profile, mustEnroll: has(.enroll))
        if let warning = allowed.warning { console.warn(warning) }
        return allowed.profile
    }
}
