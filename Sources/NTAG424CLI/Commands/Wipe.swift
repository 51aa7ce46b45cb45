import NTAG424Bolt
import NTAG424Profile

extension Command {
    static let wipe: Command = Command(
        name: "wipe", summary: "Return cards to the factory state",
        discussion: """
            A card's taps are refused from the first step on. If it is lifted too early, lay it again. With --keys
            no profile is needed.
            """,
        options: Option.bulk + [.keys, .link, .cardUID, .askAgain, .dryRun, .generation, .masterKey] + Option.card
            + Option.store,
        example: "ntag424 wipe --reader ACR122 --keys wipe.json",
        action: .run { arguments in
            try arguments.checkExclusive(.keys, .link)
            try arguments.checkExclusive(.link, .cardUID)
            let uid = try arguments[.cardUID].map(arguments.uid)
            let run = try CardRun(arguments)
            let keys = try arguments[.keys].map(BoltKeys.read(path:)) ?? []
            let link = try arguments[.link].map(BoltLink.init)
            try link?.check(isForWiping: true)
            let needsProfile = keys.isEmpty || arguments.explicitRegistry != nil
            let profile = try (needsProfile ? arguments.storedProfile() : arguments.profileIfAny())
                .map(arguments.overriding)
            if arguments.has(.dryRun) {
                try DryRun(console: arguments.console).wipe(keys: keys.first?.keys, profile, asksService: link != nil)
                return 0
            }
            return try await run.run {
                if let link, let profile {
                    var programmer = try profile.programmer(registry: arguments.openRegistry(for: profile))
                    programmer.progress = arguments.console.show
                    let workbench = try arguments.workbench(programmer)
                    return BatchRun.Worker { try await workbench.wipe($0, link: link) }
                }
                var wiper = try profile.map { try $0.wiper(registry: arguments.openRegistry(for: $0)) } ?? Wiper()
                wiper.progress = arguments.console.show
                return BatchRun.Worker { [wiper] in try await wiper.wipe($0, keys: keys, expecting: uid) }
            }
        })
}
