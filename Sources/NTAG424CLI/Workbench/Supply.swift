import NTAG424Bolt
import NTAG424IO
import NTAG424Service

/// Where each card's label, URL and keys come from. It is read and checked whole before the first card.
enum Supply: Sendable {
    case order(CardOrder)
    case link(BoltLink)
    case list(CardList)

    init(_ arguments: Arguments, _ profile: Profile) throws {
        if let path = arguments[.list] {
            self = .list(try Self.list(at: path, arguments, profile))
        } else if let text = arguments[.link] {
            let link = try BoltLink(text)
            try link.checkCanBeReached()
            try link.check(isForWiping: false)
            self = .link(link)
        } else {
            var order = try arguments[.keys].map { try Self.order(inFile: $0, arguments) } ?? CardOrder()
            if order.keys != nil && order.template == nil && profile.template != nil {
                arguments.console.note("The keys come without a URL, so the profile's is used.")
            }
            if let label = try arguments.text(arguments[.label]) {
                order.label = label
                order.suggestedLabel = nil
            }
            let named = try arguments[.cardUID].map(arguments.uid)
            guard named == nil || order.uid == nil || named == order.uid else {
                throw arguments.misuse("--keys are for another card than --uid")
            }
            order.uid = named ?? order.uid
            self = .order(order)
        }
    }

    private static func list(at path: String, _ arguments: Arguments, _ profile: Profile) throws -> CardList {
        let list = try CardList(path: path, columns: arguments.all(.column))
        for link in list.rows.compactMap(\.link) { try link.checkCanBeReached() }
        for warning in list.warnings { arguments.console.warn(warning) }

        if !arguments.has(.keyset), let row = list.rows.first(where: { $0.keyset ?? profile.keyset != profile.keyset })
        {
            throw NTAGError(
                .badFile, "\(row.place) of the list is for another key set than the current one, \(profile.keyset)",
                hint: "no card was touched; name the set that all these cards are to get with --keyset")
        }
        if arguments.has(.lnbits), let row = list.rows.first(where: { $0.link != nil || $0.order.template != nil }) {
            throw NTAGError(
                .badFile, "\(row.place) of the list has a link or a url, and LNbits gives each card its own",
                hint: "no card was touched; with --lnbits, a list holds only labels and UIDs")
        }
        return list
    }

    private static func order(inFile path: String, _ arguments: Arguments) throws -> CardOrder {
        let keys = try BoltKeys.read(path: path)
        guard keys.count == 1, !arguments.has(.batch), arguments[.count] ?? "1" == "1" else {
            throw NTAGError(
                .usage, "--keys is for one card, since cards must not share keys", hint: "for several, use --list")
        }
        return try keys[0].order()
    }
}
