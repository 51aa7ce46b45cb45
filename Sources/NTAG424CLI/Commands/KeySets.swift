import NTAG424IO
import NTAG424Service

extension Option {
    fileprivate static let noInherit: Option = Option(
        "no-inherit", help: "Take the defaults of `init`, and not the current set's options")
}

extension Command {
    static let keysets: Command = Command(
        name: "keysets", summary: "Add, switch and retire key sets, or make a verifier's profile",
        discussion: "A key set is a template, a scheme and a master key. The one that `init` makes is called default.",
        example: "ntag424 keysets list", action: .choose([add, list, use, retire, verifier]))

    private static let add: Command = Command(
        name: "add", operands: "NAME", summary: "Add a key set",
        discussion: """
            The new set's master key is random unless you give one. Its other options default to those of the
            current set, but it takes over no key. New cards get the set only with `keysets use` or --keyset.
            """,
        options: Option.newKeyset + [.noInherit] + Option.store,
        example: "ntag424 keysets add gifts --url https://gift.example.com/t",
        action: .run { arguments in
            let directory = try arguments.directory()
            try directory.checkMayAdd(keyset: arguments.operands[0])
            let model = try arguments.has(.noInherit) ? nil : directory.savedKeysets().current
            let new = try NewKeySet(arguments, named: arguments.operands[0], like: model)
            try arguments.deployment().add(new.set, masterKeyCommand: arguments[.masterKeyCommand])
            try new.report()
        })

    private static let list: Command = Command(
        name: "list", summary: "List the key sets, and count the cards that hold their keys", options: Option.store,
        example: "ntag424 keysets list --json",
        action: .run { arguments in
            if arguments.has(.dir) { try arguments.directory().checkHasProfile() }
            let deployment = try arguments.deployment()
            let sets = try deployment.keysets(in: deployment.open())
            let lacking = sets.filter { $0.saved == nil }.map(\.name)
            if !lacking.isEmpty {
                arguments.console.warn(
                    "this machine lacks key sets that the registry knows: \(lacking.joined(separator: ", "))")
            }
            try arguments.console.emit(sets)
        })

    private static let use: Command = Command(
        name: "use", operands: "NAME", summary: "Give new cards this key set",
        discussion: """
            A retired set is accepted again, and the keys that the registry stores are encrypted anew under this
            set's master key. Give the set to every verifying host first.
            """,
        options: [.masterKey] + Option.store, example: "ntag424 keysets use gifts",
        action: .run { arguments in
            let profile = try arguments.storedProfile().using(keyset: arguments.operands[0])
            try arguments.console.emit([arguments.deployment().makeCurrent(profile)], status: "ok")
        })

    private static let retire: Command = Command(
        name: "retire", operands: "NAME", summary: "Refuse a key set's taps on every machine",
        discussion: "Its cards can still be wiped and reissued, and those with stored keys go on verifying.",
        options: [.yes] + Option.store, example: "ntag424 keysets retire default",
        action: .run { arguments in
            let retired = try arguments.deployment().retire(keyset: arguments.operands[0], confirm: arguments.confirm)
            if retired.cardCount > 0 {
                arguments.console.note(
                    "`ntag424 cards list --keyset \(retired.name)` shows the cards to move with `program --reissue`.")
            }
            try arguments.console.emit([retired], status: "ok")
        })

    private static let verifier: Command = Command(
        name: "verifier", operands: "DIR",
        summary: "Write a profile for a host that may verify and nothing else",
        discussion: """
            The new profile holds no master key, and must use the same registry as this one. Write it again after
            `keysets add`. It replaces an earlier verifier's profile in DIR, and no other profile.
            """,
        options: [.masterKey] + Option.store, example: "ntag424 keysets verifier public-host",
        action: .run { arguments in
            let target = ProfileDirectory(path: arguments.operands[0])
            let console = arguments.console
            let profile = try arguments.storedProfile()
            let (warnings, namesRegistry) = try arguments.deployment().saveVerifier(of: profile, to: target)
            for warning in warnings { console.warn(warning) }
            let names = profile.sets.map(\.name)
            try console.emit(
                JSON([
                    "status": "ok", "dir": target.path, "keysets": names, "warnings": warnings.isEmpty ? nil : warnings,
                ]),
                Console.table([("Directory", target.path), ("Key sets", names.joined(separator: ", "))])
                    + [
                        "",
                        "Copy it to the host. \(!namesRegistry ? "Name the shared registry there with `ntag424 registry use`." : "It names the same registry, without a password.")",
                    ])
        })
}

extension Console {
    fileprivate func emit(_ sets: [KeySetSummary], status: String? = nil) throws(NTAGError) {
        let width = (sets.map(\.name) + ["KEYSET"]).map(\.count).max() ?? 0
        let row: ([String]) -> String = {
            zip($0, [width, 8, 7, 18, 0]).map { $0.padded(to: $1) }.joined(separator: "  ")
        }
        if !isJSON { try write([row(["KEYSET", "STATE", "CARDS", "SCHEME", "TEMPLATE"])]) }
        for set in sets {
            let template = set.saved?.options.template?.description
            let scheme = set.saved?.scheme.description
            try emit(
                JSON([
                    "status": status, "keyset": set.name, "state": set.state.rawValue, "template": template.orNull,
                    "scheme": scheme.orNull, "cards": set.cardCount,
                ]), [row([set.name, set.state.rawValue, String(set.cardCount), scheme ?? "-", template ?? "-"])])
        }
    }
}
