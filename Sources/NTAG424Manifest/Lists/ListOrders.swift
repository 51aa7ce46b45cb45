/// Hands a list's rows to cards. Readers and processes that share a registry never get the same row.
package final class ListOrders: OrderSource {
    /// Gets the URL and the keys of a row that has a link. `source` names the row.
    package typealias Fetch = (CardList.Link, UID, _ source: [UInt8]) async throws(NTAGError) -> CardOrder

    package let uid: UID? = nil
    /// The rows without a UID, which go in order.
    package let queue: RowQueue
    /// The others.
    private let namedRows: RowQueue
    private let rows: [(row: CardList.Row, source: [UInt8])]
    private let indexOfUID: [UID: Int]
    private let issuedKeys: IssuedKeys
    private let fetch: Fetch

    /// - Parameter retriesRefused: Whether a row whose link was turned down counts as free.
    package init(_ list: CardList, issuedKeys: IssuedKeys, retriesRefused: Bool, fetch: @escaping Fetch) {
        rows = list.rows.map { ($0, issuedKeys.sealer.fingerprint($0.identity)) }
        indexOfUID = Dictionary(list.rows.enumerated().compactMap { index, row in row.order.uid.map { ($0, index) } }) {
            $1
        }
        self.issuedKeys = issuedKeys
        self.fetch = fetch
        let queued = Dictionary(
            grouping: rows.enumerated().map { QueuedRow(index: $0, label: $1.row.order.label, source: $1.source) }
        ) { list.rows[$0.index].order.uid != nil }
        queue = RowQueue(queued[false] ?? [], registry: issuedKeys.registry, retriesRefused: retriesRefused)
        namedRows = RowQueue(queued[true] ?? [], registry: issuedKeys.registry, retriesRefused: retriesRefused)
    }

    package func knownKeys(for uid: UID?) -> [CardKeys] {
        let indices = uid.map { indexOfUID[$0].map { [$0] } ?? [] } ?? Array(indexOfUID.values)
        return indices.compactMap { rows[$0].row.order.keys }
    }

    package func knownTemplate(for uid: UID, issuedAs issue: StoredIssue?) -> URLTemplate? {
        (indexOfUID[uid] ?? rows.firstIndex { $0.source == issue?.source }).flatMap { rows[$0].row.order.template }
    }

    package func source(naming uid: UID) -> [UInt8]? {
        indexOfUID[uid].flatMap { rows[$0].row.link == nil ? rows[$0].source : nil }
    }

    package func mayHaveMade(_ issue: StoredIssue?) -> Bool {
        guard let issue else { return false }
        guard let source = issue.source else { return indexOfUID[issue.uid] != nil }
        return rows.contains { $0.source == source }
    }

    /// Whether every row has gone onto a card that is finished.
    package func isExhausted() throws(NTAGError) -> Bool { try queue.isExhausted() ? namedRows.isExhausted() : false }

    /// The rows that are on no finished card, in order.
    package func rowsLeft() throws(NTAGError) -> [QueuedRow] {
        try (queue.rowsLeft() + namedRows.rowsLeft()).sorted { $0.index < $1.index }
    }

    package func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder {
        let taken = indexOfUID[uid] == nil ? try queue.take(for: Claimant(card: uid, reader: reader)) : nil
        guard let index = indexOfUID[uid] ?? taken?.index else {
            throw NTAGError(
                .noRow, "the list has no row for this card, and no free row without a UID",
                hint: "nothing was changed; add a row for it. Rows stay used once they have gone to a card, and a row "
                    + "that another reader shows as its next goes only to a card on that reader")
        }
        let (row, source) = rows[index]
        try row.options.checkTamperOffset(is: issuedKeys.current.tamperOffset, at: row.place)
        guard let options = row.options.opened(with: issuedKeys, for: row.order.template) else {
            throw NTAGError(
                .badFile, "\(row.place) has its file data sealed under another master key",
                hint:
                    "nothing was changed; export the list \(command: "with --with-keys", library: "with its keys"), or give it a column file_data"
            )
        }
        var order = row.order
        if let link = row.link {
            order = try await fetch(link, uid, source)
            order.label = row.order.label ?? order.label
        }
        (order.source, order.options) = (source, options)
        return order
    }

    package func giveBack(_ order: CardOrder, from uid: UID) throws(NTAGError) {
        if let source = order.source { try issuedKeys.registry.release(source, from: uid) }
    }
}
