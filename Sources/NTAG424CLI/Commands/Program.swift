import NTAG424Bolt
import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let list: Option = Option(
        "list", "FILE", help: "Take each card's link, or URL and keys, from a row of CSV or JSON")
    fileprivate static let label: Option = Option("label", "TEXT", help: "A name for the card in the registry")
    fileprivate static let reissue: Option = Option(
        "reissue", help: "Give a card in use the key set's URL and keys; it keeps its label")
    fileprivate static let fileData: Option = Option("file-data", "HEX", help: "The plaintext of the template's {enc}")
    fileprivate static let requireGenuine: Option = Option(
        "require-genuine", help: "Refuse a card without NXP's signature")
    fileprivate static let catchUpLimit: Option = Option(
        "catch-up-limit", "N", help: "How many reads may bring a restarted counter past the spent ones (5000)")
}

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give cards their URL and their keys, and prove them",
        discussion: "If a card is lifted too early, lay it again: whatever is left gets finished.",
        options: Option.bulk + [
            .keyset, .reissue, .keys, .link, .list, .label, .cardUID, .fileData, .readLimit, .requireGenuine, .randomID,
            .enableLRP,
            .enableTamper,
            .yes, .askAgain, .catchUpLimit, .dryRun, .generation, .masterKey,
        ]
            + Option.card + Option.store,
        example: "ntag424 program --reader ACR122 --count 50",
        action: .run { arguments in
            try arguments.checkExclusive(.reissue, .keys, .link, .list)
            try arguments.checkExclusive(.list, .label)
            try arguments.checkExclusive(.list, .link, .cardUID)
            let run = try CardRun(arguments)
            let profile = try arguments.overriding(arguments.storedProfile())
            let supply = try Supply(arguments, profile)
            let options = CardLayout.Options(
                fileData: try arguments.hex(.fileData), readLimit: try arguments.readLimit(),
                tamperOffset: profile.tamperOffset)
            let cipher = arguments.has(.enableLRP) ? .lrp : profile.cipher
            for (place, order) in supply.orders {
                // Laid out before any card, so that options that do not fit are wrong usage and cost no link.
                if let template = order.flatMap({ $0.template ?? profile.template }) {
                    _ = try CardLayout(programming: template, cipher: cipher, options: options)
                } else if options.fileData != nil {
                    throw arguments.misuse("a service's URL has no {enc} for --file-data")
                }
                guard arguments.has(.dryRun) else { continue }
                try DryRun(console: arguments.console)
                    .program(
                        order, profile, options: options, switches: arguments.switches,
                        reissues: arguments.has(.reissue), place: place)
            }
            if arguments.has(.dryRun) { return 0 }
            try arguments.confirm(arguments.switches)
            return try await run.run { try supply.worker(arguments, profile, options) }
        })
}

/// Where each card's URL and keys come from. It is read and checked whole before the first card.
private enum Supply: Sendable {
    case order(CardOrder)
    case link(BoltLink)
    case list(CardList)

    init(_ arguments: Arguments, _ profile: Profile) throws {
        if let path = arguments[.list] {
            let list = try CardList(path: path)
            if !list.ignoredColumns.isEmpty {
                arguments.console.warn("these columns are ignored: \(list.ignoredColumns.joined(separator: ", "))")
            }
            self = .list(list)
        } else if let text = arguments[.link] {
            let link = try BoltLink(text)
            try link.check(isForWiping: false)
            self = .link(link)
        } else {
            var order = try arguments[.keys].map { try Self.order(inFile: $0, arguments) } ?? CardOrder()
            guard order.template != nil || profile.template != nil else {
                throw NTAGError(
                    .usage, "there is no URL to write",
                    hint:
                        "give --keys, --link or --list with a URL; or add a key set that has one, with "
                        + "`ntag424 keysets add NAME --url URL`")
            }
            if order.keys == nil { arguments.warnOfFactoryKeys(in: profile.sets[0]) }
            if order.keys != nil && order.template == nil {
                arguments.console.note("The keys come without a URL, so the profile's is used.")
            }
            order.label = arguments[.label] ?? order.label
            let named = try arguments[.cardUID].map(arguments.uid)
            guard named == nil || order.uid == nil || named == order.uid else {
                throw arguments.misuse("--keys are for another card than --uid")
            }
            order.uid = named ?? order.uid
            self = .order(order)
        }
    }

    private static func order(inFile path: String, _ arguments: Arguments) throws -> CardOrder {
        let keys = try BoltKeys.read(path: path)
        guard keys.count == 1, !arguments.has(.batch), arguments[.count] ?? "1" == "1" else {
            throw NTAGError(
                .usage, "--keys is for one card, since cards must not share keys", hint: "for several, use --list")
        }
        return try keys[0].order()
    }

    /// Each order with its place in the list. It is nil where a service will give it.
    var orders: [(place: String?, order: CardOrder?)] {
        switch self {
        case .order(let order): [(nil, order)]
        case .link: [(nil, nil)]
        case .list(let list): list.rows.map { ($0.place, $0.link == nil ? $0.order : nil) }
        }
    }

    func worker(_ arguments: Arguments, _ profile: Profile, _ options: CardLayout.Options) throws -> BatchRun.Worker {
        var programmer = try profile.programmer(registry: arguments.openRegistry(for: profile))
        programmer.reissues = arguments.has(.reissue)
        programmer.requiresKeyset = arguments.has(.keyset)
        programmer.requiresGenuine = arguments.has(.requireGenuine)
        programmer.enablesRandomID = arguments.has(.randomID)
        programmer.enablesLRP = arguments.has(.enableLRP)
        programmer.enablesTamperDetection = arguments.has(.enableTamper)
        programmer.options = options
        programmer.progress = arguments.console.show
        programmer.allowsSameKeys = arguments.has(.yes)
        programmer.catchUp.limit =
            try arguments.integer(.catchUpLimit, in: 0...DNATag.lastCounter) ?? programmer.catchUp.limit
        programmer.catchUp.progress = { [console = arguments.console] uid, done, total in
            let line = "Catching up the counter of card \(uid): \(done) of \(total) reads. Leave it on the reader."
            if done.isMultiple(of: 1000) { console.note(line) } else { console.live(line) }
        }
        let workbench = try arguments.workbench(programmer)
        switch self {
        case .order(let order):
            return BatchRun.Worker { [programmer] tag in
                let outcome = try await programmer.program(tag, order: order)
                if arguments.has(.label) && outcome.label != order.label {
                    arguments.console.warn("card \(outcome.uid) was on record, and keeps its label until it is wiped")
                }
                return outcome
            }
        case .link(let link):
            return BatchRun.Worker { try await workbench.program($0, link: link, label: arguments[.label]) }
        case .list(let list):
            let progress = workbench.progress(of: list)
            return BatchRun.Worker(isComplete: progress.isComplete) { try await workbench.program($0, from: progress) }
        }
    }
}

extension Arguments {
    func workbench(_ programmer: Programmer) throws -> BoltWorkbench {
        // A short --timeout is about waiting for cards, and must not cut off a reply that cannot be had again.
        BoltWorkbench(programmer: programmer, repeatsUnanswered: has(.askAgain))
    }

    fileprivate var switches: [TagConfiguration] {
        TagConfiguration.switches(lrp: has(.enableLRP), tamperDetection: has(.enableTamper), randomID: has(.randomID))
    }
}
