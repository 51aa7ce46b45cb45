internal import NTAG424IO

/// A CSV or JSON file with a row for each card to program. It is checked whole when it is read.
///
/// A row with a UID goes to that card, and the others go in order. The registry remembers which rows are used, by their
/// content, so a run can be restarted and the file extended.
public struct CardList: Sendable {
    struct Row: Sendable {
        let place: String
        var order: CardOrder
        let link: BoltLink?
        /// What makes it this row and no other. It holds keys, so only its fingerprint is stored.
        let identity: [UInt8]
    }

    private static let columns: Set<String> = Set(
        [
            "link", "url", "template", "lnurlwbase", "lnurlw", "uid", "carduid", "label", "cardname", "name",
            "uidprivacy", "action",
        ]
            + ["protocolname", "protocolversion", "id", "version"]
            + KeySlot.allCases.flatMap { ["k\($0.rawValue)", "key\($0.rawValue)"] })

    let rows: [Row]
    /// Columns that mean nothing here, which may be misspelt ones that do.
    public let ignoredColumns: [String]

    /// Reads a file, or stdin for `-`.
    public init(path: String) throws(NTAGError) {
        let hint: String =
            "no card was touched; each row needs a link, or a url with all of k0 to k4 or none, and may have a uid and a label"
        (rows, ignoredColumns) = try EntryFile.read(path, hint: hint) { (entries) throws(FormatFlaw) in
            let ignored: [String] = entries.reduce(into: Set<String>()) { $0.formUnion($1.names) }.subtracting(
                Self.columns
            ).sorted()
            // Passing over one of these would send a row to the wrong card, or derive keys in place of the given ones.
            if let name: String = ignored.first(where: Self.resemblesUIDOrKey) {
                throw FormatFlaw("the column \"\(name.prefix(12))\" is unknown; call it uid, or k0 to k4, or remove it")
            }
            return (try Self.rows(from: entries), ignored.map { String($0.prefix(12)) })
        }
    }

    private static func resemblesUIDOrKey(_ name: String) -> Bool {
        name.contains("uid") || name.contains("key")
            || (name.hasPrefix("k") && name.dropFirst().first?.isNumber == true)
    }

    /// How many rows there are.
    public var count: Int { rows.count }

    /// Each row's place and URL, which is nil where it comes from a link.
    public var templates: [(place: String, template: URLTemplate?)] { rows.map { ($0.place, $0.order.template) } }

    private static func rows(from entries: [Entry]) throws(FormatFlaw) -> [Row] {
        var placeOfUID: [UID: String] = [:]
        var repeats: [String: Int] = [:]
        return try entries.map { (entry) throws(FormatFlaw) in
            let (order, link): (CardOrder, BoltLink?) = try read(entry)
            if let uid: UID = order.uid, let earlier: String = placeOfUID.updateValue(entry.place, forKey: uid) {
                throw entry.flaw("card \(uid) already has \(earlier)")
            }
            // Mending a label or a URL must not hand the same keys or one-time link to a second card.
            let isLabelled: Bool = order.keys == nil && order.uid == nil && link?.kind != .oneTime
            let content: String = JSON([
                "link": link?.address, "url": order.keys == nil ? order.template?.description : nil, "uid": order.uid,
                "keys": order.keys.map { JSON.object($0.exposedMembers) }, "label": isLabelled ? order.label : nil,
            ]).text
            repeats[content, default: 0] += 1
            return Row(
                place: entry.place, order: order, link: link,
                identity: Array("row \(repeats[content] ?? 0) \(content)".utf8))
        }
    }

    private static func read(_ entry: Entry) throws(FormatFlaw) -> (CardOrder, BoltLink?) {
        var order: CardOrder = try CardOrder(
            template: entry.template(), keys: entry.keys(), uid: entry.uid(), label: entry.label())
        order.requestsRandomID = try entry.flag("uidprivacy") == true
        let address: String? = try entry.text("link")
        guard try entry.text("action")?.lowercased() != "wipe" else {
            throw entry.flaw("these are keys for `ntag424 wipe --keys`")
        }
        guard address == nil ? order.template != nil : order.template == nil && order.keys == nil else {
            throw entry.flaw(
                address == nil ? "it has neither a link nor a url" : "it has a link as well as a url or keys")
        }
        do throws(NTAGError) {
            if let template: URLTemplate = order.template { _ = try CardLayout(programming: template, cipher: .aes) }
            let link: BoltLink? = try address.map(BoltLink.init)
            try link?.check(isForWiping: false)
            return (order, link)
        } catch {
            throw entry.flaw("\(error.message); \(error.hint)")
        }
    }
}

/// Hands a list's rows to cards. Readers and processes that share a registry never get the same row.
final class ListOrders: OrderSource {
    let uid: UID? = nil
    private let rows: [(row: CardList.Row, source: [UInt8])]
    private let indexOfUID: [UID: Int]
    private let ledger: Ledger
    /// Every row before this one is used up.
    private var firstOpen: Int = 0

    init(_ list: CardList, ledger: Ledger) {
        rows = list.rows.map { ($0, ledger.source(named: $0.identity)) }
        indexOfUID = Dictionary(list.rows.enumerated().compactMap { index, row in row.order.uid.map { ($0, index) } }) {
            $1
        }
        self.ledger = ledger
    }

    func knownKeys(for uid: UID?) -> [CardKeys] {
        let indices: [Int] = uid.map { indexOfUID[$0].map { [$0] } ?? [] } ?? Array(indexOfUID.values)
        return indices.compactMap { rows[$0].row.order.keys }
    }

    func mayHaveMade(_ issue: StoredIssue?) -> Bool {
        guard let issue else { return false }
        guard let source: [UInt8] = issue.source else { return indexOfUID[issue.uid] != nil }
        return rows.contains { $0.source == source }
    }

    /// Whether every row has gone onto a card that is finished.
    func isExhausted() throws(NTAGError) -> Bool {
        while firstOpen < rows.count, try ledger.isFinished(rows[firstOpen].source) { firstOpen += 1 }
        return firstOpen == rows.count
    }

    func order(for uid: UID) async throws(NTAGError) -> CardOrder {
        let (row, source): (CardList.Row, [UInt8]) = try claimRow(for: uid)
        var order: CardOrder = row.order
        if let link: BoltLink = row.link {
            order = try await ledger.order(from: link, for: uid, source: source)
            order.label = row.order.label ?? order.label
        }
        order.source = source
        return order
    }

    private func claimRow(for uid: UID) throws(NTAGError) -> (row: CardList.Row, source: [UInt8]) {
        if let index: Int = indexOfUID[uid] { return rows[index] }
        _ = try isExhausted()
        for open: (row: CardList.Row, source: [UInt8]) in rows[firstOpen...] where open.row.order.uid == nil {
            if try ledger.claim(open.source, for: uid) { return open }
        }
        throw NTAGError(
            .noRow, "the list has no row for this card, and no free row without a UID",
            hint: "nothing was changed; add a row for it. Rows stay used once they have gone to a card")
    }
}
