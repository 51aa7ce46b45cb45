import NTAG424Bolt
import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let list: Option = Option(
        "list", "FILE", help: "Take each card's link, or URL and keys, from a row of CSV or JSON")
    fileprivate static let label: Option = Option("label", "TEXT", help: "A name for the card in the registry")
    fileprivate static let randomID: Option = Option(
        "random-id", help: "Hide the UID from readers, for good; needs --yes")

    fileprivate static let requireGenuine: Option = Option(
        "require-genuine", help: "Refuse a card without NXP's signature")
}

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give cards their URL and their keys, and prove them",
        discussion: "If a card is lifted too early, lay it again: whatever is left gets finished.",
        options: Option.bulk + [
            .keys, .link, .list, .label, .requireGenuine, .randomID, .yes, .askAgain, .dryRun, .generation, .masterKey,
        ]
            + Option.card + Option.store,
        example: "ntag424 program --reader ACR122 --count 50",
        action: .run { arguments in
            try arguments.checkExclusive(.keys, .link, .list)
            try arguments.checkExclusive(.list, .label)
            let run: CardRun = try CardRun(arguments)
            let profile: Profile = try arguments.overriding(arguments.storedProfile())
            let supply: Supply = try Supply(arguments, profile)
            if arguments.has(.dryRun) {
                for (place, template): (String?, URLTemplate?) in supply.templates(profile) {
                    try DryRun(console: arguments.console).program(
                        template, cipher: profile.cipher, randomID: arguments.has(.randomID), place: place)
                }
                return 0
            }
            if arguments.has(.randomID) {
                try arguments.confirm("--random-id hides a card's UID from readers for good")
            }
            return try await run.run { try supply.task(arguments, profile) }
        })
}

/// Where each card's URL and keys come from. It is read and checked whole before the first card.
private enum Supply: Sendable {
    case order(CardOrder)
    case link(BoltLink)
    case list(CardList)

    init(_ arguments: Arguments, _ profile: Profile) throws {
        if let path: String = arguments[.list] {
            let list: CardList = try CardList(path: path)
            if !list.ignoredColumns.isEmpty {
                arguments.console.warn("these columns are ignored: \(list.ignoredColumns.joined(separator: ", "))")
            }
            self = .list(list)
        } else if let text: String = arguments[.link] {
            let link: BoltLink = try BoltLink(text)
            try link.check(isForWiping: false)
            self = .link(link)
        } else {
            var order: CardOrder = try arguments[.keys].map { try Self.order(inFile: $0, arguments) } ?? CardOrder()
            guard order.template != nil || profile.template != nil else {
                throw NTAGError(
                    .usage, "there is no URL to write",
                    hint: "make a profile with `init --url`, or give --keys, --link or --list with a URL")
            }
            if order.keys == nil { arguments.warnOfFactoryKeys(in: profile) }
            if order.keys != nil && order.template == nil {
                arguments.console.note("The keys come without a URL, so the profile's is used.")
            }
            order.label = arguments[.label] ?? order.label
            self = .order(order)
        }
    }

    private static func order(inFile path: String, _ arguments: Arguments) throws -> CardOrder {
        let keys: [BoltKeys] = try BoltKeys.read(path: path)
        guard keys.count == 1, !arguments.has(.batch), arguments[.count] ?? "1" == "1" else {
            throw NTAGError(
                .usage, "--keys is for one card, since cards must not share keys", hint: "for several, use --list")
        }
        return try keys[0].order()
    }

    func templates(_ profile: Profile) -> [(String?, URLTemplate?)] {
        switch self {
        case .order(let order): [(nil, order.template ?? profile.template)]
        case .link: [(nil, nil)]
        case .list(let list): list.templates.map { ($0.place, $0.template) }
        }
    }

    func task(_ arguments: Arguments, _ profile: Profile) throws -> CardTask {
        var programmer: Programmer = try profile.programmer(registry: arguments.openRegistry())
        programmer.requiresGenuine = arguments.has(.requireGenuine)
        programmer.enablesRandomID = arguments.has(.randomID)
        let workbench: BoltWorkbench = try arguments.workbench(programmer)
        switch self {
        case .order(let order):
            return CardTask { [programmer] in try await programmer.program($0, order: order) }
        case .link(let link):
            return CardTask { try await workbench.program($0, link: link, label: arguments[.label]) }
        case .list(let list):
            let progress: BoltWorkbench.Progress = workbench.progress(of: list)
            return CardTask(
                perform: { try await workbench.program($0, from: progress) }, isComplete: progress.isComplete)
        }
    }
}

extension Arguments {
    func workbench(_ programmer: Programmer) throws -> BoltWorkbench {
        // A short --timeout is about waiting for cards, and must not cut off a reply that cannot be had again.
        BoltWorkbench(programmer: programmer, repeatsUnanswered: has(.askAgain))
    }

    /// Passes with --yes, or if a person types it.
    func confirm(_ consequence: String) throws(NTAGError) {
        guard !has(.yes) else { return }
        if Descriptor.standardInput.isTerminal {
            console.note("\(consequence). Type yes to go on:")
            if readLine()?.foldedName == "yes" { return }
        }
        throw NTAGError(.usage, "\(consequence), and that was not confirmed", hint: "add --yes if you mean it")
    }
}
