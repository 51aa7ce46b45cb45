import NTAG424Bolt
import NTAG424Service

extension Command {
    static let wipe: Command = Command(
        name: "wipe", operands: "[CARD]", summary: "Return cards to the factory state",
        discussion: """
            A card's taps are refused from the first step on. If the card leaves the reader too early, run the
            command again. With --keys or --lnbits no profile is needed. If the registry keeps the card's wallet,
            the card is first disabled at LNbits, and its balance is shown. \(Arguments.cardNote) If you name a
            CARD, any other card is refused.
            """,
        options: Option.bulk + [
            .keys, .link, .lnbits, .apiKey, .reason, .cardUID, .yes, .askAgain, .dryRun, .generation, .masterKey,
        ] + Option.card
            + Option.store,
        example: "ntag424 wipe --reader ACR122 --keys wipe.json",
        action: .run { arguments in
            try arguments.checkExclusive(.keys, .link, .lnbits)
            try arguments.checkExclusive(.link, .cardUID)
            let name = arguments.operands.first
            if name != nil, let other = [Option.link, .cardUID].first(where: arguments.has) {
                throw arguments.misuse("give either CARD or --\(other.name)")
            }
            let statedUID = try arguments[.cardUID].map(arguments.uid)
            let run = try CardRun(arguments)
            let keys = try arguments[.keys].map(BoltKeys.read(path:)) ?? []
            let link = try arguments[.link].map(BoltLink.init)
            try link?.checkCanBeReached()
            try link?.check(isForWiping: true)
            let lnbits = try arguments.lnbits()
            let needsProfile =
                (keys.isEmpty && lnbits == nil) || name != nil || arguments.has(.reason) || arguments.isRegistryNamed
            let profile = try (needsProfile ? arguments.storedProfile() : arguments.profileIfAny())
                .map(arguments.overriding)
            if arguments.has(.dryRun) {
                let errand =
                    link.map { _ in "ask the service for the keys" } ?? lnbits.map { _ in "disable the card at LNbits" }
                let plan = try Rehearsal(
                    wiping: errand == nil ? keys.first?.keys : CardKeys { _ in .random() }, under: profile)
                return try arguments.console.emitDryRun(
                    (errand.map { [$0] } ?? []) + plan.steps, settings: TagFile.ndef.factorySettings)
            }
            let deployment = try profile.map { _ in try arguments.deployment() }
            try await run.run {
                let registry = try deployment?.open(for: profile)
                if let link, let profile, let registry {
                    var programmer = try profile.programmer(registry: registry)
                    programmer.progress = run.progress
                    programmer.allowsSameKeys = arguments.has(.yes)
                    let workbench = BoltWorkbench(programmer: programmer, repeatsUnanswered: arguments.has(.askAgain))
                    return Station(registry: registry) { try await workbench.wipe($0, link: link) }
                }
                var wiper = try registry.flatMap { try profile?.wiper(registry: $0) } ?? Wiper()
                wiper.progress = run.progress
                wiper.allowsSameKeys = arguments.has(.yes)
                guard let registry, let profile else {
                    return Station(registry: nil) { [wiper] tag in
                        guard let lnbits else { return try await wiper.wipe(tag, keys: keys, expecting: statedUID) }
                        return try await wiper.wipe(tag, at: lnbits, expecting: statedUID)
                    }
                }
                let wallets = Wallets(in: registry, given: lnbits, notices: arguments.console.notices) { profile }
                wallets.goesOnWithoutLNbits = arguments.has(.yes)
                return Station(registry: registry) { [wiper] tag in
                    let uid = if let name { try await wallets.resolve([name])[0] } else { statedUID }
                    return try await wallets.wipe(tag, with: wiper, keys: keys, expecting: uid)
                }
            }
        })
}
