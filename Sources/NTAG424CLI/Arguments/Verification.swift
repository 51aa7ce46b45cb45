import NTAG424IO
import NTAG424Service

/// The profile and the registry with which `verify`, `explain` and `serve` work.
///
/// If the options hold keys that are not the usual profile's, and no --dir, no stored profile is used. There is then a
/// registry only if one is named, and cards enroll in it at their first genuine tap.
struct Verification: Sendable {
    let profile: Profile
    /// Nil without a registry.
    var deployment: Deployment?
    let window: Int
    var settling: Settling = .spending

    /// - Parameter usesRegistry: If false, none is opened even where there is one.
    init(_ arguments: Arguments, usesRegistry: Bool = true) throws {
        window = try arguments.integer(.window, in: 0...SpentCounters.widestWindow) ?? 0
        let isStored = try arguments.namesProfile || (usesRegistry && arguments.keysAreTheProfiles())
        let keys = try arguments.profileOfOptions(isStored: isStored)
        if keys.keys.isVerifyOnly, !keys.sets.allSatisfy(\.keys.hasSharedFileKey),
            let option = ([Option.enroll] + (usesRegistry ? [] : [.noReplayCheck])).first(where: arguments.has)
        {
            throw NTAGError(
                .verifyOnly,
                "--\(option.name) cannot work with a verifier's profile, whose MAC keys are in the registry",
                hint: "leave it out, or use the profile that this one was made from")
        }
        if usesRegistry && (isStored || arguments.isRegistryNamed) {
            deployment = try arguments.deployment(in: isStored ? arguments.directory() : nil)
        }
        profile = try deployment?.limitingEnrolment(of: keys, insisting: arguments.has(.enroll)) ?? keys
        arguments.warnOfFactoryKeys(in: profile)
    }

    /// Refuses to go on without a registry, unless the operator has said that replays need no check.
    func checkHasRegistry(_ arguments: Arguments) throws(NTAGError) {
        guard deployment == nil, !arguments.has(.noReplayCheck) else { return }
        throw NTAGError(
            .usage, "these keys are not the profile's and no registry is named, so every URL would pass for ever",
            hint: "give --dir or --db; or --no-replay-check, to ask only whether a tap is genuine")
    }

    /// Makes a checker with a registry connection of its own.
    @Sendable func checker() throws -> sending TapChecker {
        let checker = try deployment?.checker(for: profile, settling: settling) ?? profile.checker(registry: nil)
        checker.window = window
        checker.settling = settling
        return checker
    }
}

extension Arguments {
    /// Whether the options leave no doubt that the stored profile is meant.
    var namesProfile: Bool { has(.dir) || !hasKeys }

    /// Whether the keys among the options are those of a key set of the usual profile.
    fileprivate func keysAreTheProfiles() throws -> Bool {
        guard hasProfile else { return false }
        let directory = try directory()
        // A registry that is named checks the keys itself, so another user's profile need not be readable then.
        if isRegistryNamed, (try? directory.savedKeysets()) == nil { return false }
        return try directory.hasKeyset(
            master: key(.masterKey, MasterKey.init(hex:)), meta: key(.metaKey, AESKey.init(hex:)),
            file: key(.fileKey, AESKey.init(hex:)), scheme: self[.scheme].map(KeyScheme.init(named:)),
            suffix: hex(.suffix))
    }

    fileprivate func profileOfOptions(isStored: Bool) throws -> Profile {
        guard !isStored else { return try overriding(storedProfile(needsMasterKey: false)) }
        var set = try newKeySet(masterKey: key(.masterKey, MasterKey.init(hex:)))
        set.enrolls = true
        return Profile(set)
    }
}
