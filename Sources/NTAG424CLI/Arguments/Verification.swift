import NTAG424IO
import NTAG424Profile

/// The profile and the registry with which `verify`, `explain` and `serve` work.
///
/// With any key among the options and no --dir, there is no directory, and no registry unless one is named, which then
/// enrolls.
struct Verification: Sendable {
    let profile: Profile
    let hasRegistry: Bool
    private let arguments: Arguments
    /// How long to wait for the registry.
    var patience: Duration = .seconds(60)
    private let window: Int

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
            let directory = try arguments.directory()
            var stored = try arguments.overriding(arguments.storedProfile())
            if hasRegistry && stored.enrolls && arguments.explicitRegistry == nil {
                try directory.checkRegistryIsThere()
                // Cards that the new registry knows still verify.
                if let loss = directory.registryLoss {
                    guard !arguments.has(.enroll) else { throw loss }
                    arguments.console.warn("\(loss.message); \(loss.hint)")
                    stored.enrolls = false
                }
            }
            profile = stored
        }
        arguments.warnOfFactoryKeys(in: profile)
    }

    /// Each has a registry connection of its own.
    @Sendable func checker() throws -> sending TapChecker {
        let checker = profile.checker(
            registry: hasRegistry ? try arguments.openRegistry(patience: patience) : nil)
        checker.window = window
        return checker
    }
}

extension Arguments {
    var verifiesWithProfile: Bool { has(.dir) || !hasKeys }
}
