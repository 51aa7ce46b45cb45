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

    package func order(forIssued card: CardRecord, as issue: StoredIssue?) throws(NTAGError) -> CardOrder? {
        guard let index = try index(ofIssued: card, as: issue) else { return nil }
        var order = rows[index].row.order
        order.source = rows[index].source
        order.service = rows[index].row.link.map { issuedKeys.verifier(behind: $0.address) }
        // A card that was programmed under its row's label stays that row's when it is renamed.
        let events = try issuedKeys.registry.events(of: card.uid)
        if events.contains(where: {
            $0.kind == .programmed && $0.generation == card.generation && $0.label == order.label
        }) {
            order.label = nil
        }
        return order
    }

    /// The row that a card came from, else the one that names its UID, else a free one that has nothing but its label.
    private func index(ofIssued card: CardRecord, as issue: StoredIssue?) throws(NTAGError) -> Int? {
        if let index = rows.firstIndex(where: { $0.source == issue?.source }) { return index }
        if let index = indexOfUID[card.uid] {
            guard let link = rows[index].row.link else { return index }
            return issue?.verifier == issuedKeys.verifier(behind: link.address) ? index : nil
        }
        guard let label = card.label, issue?.source == nil else { return nil }
        return try queue.rowsLeft().first { free in
            let row = rows[free.index].row
            return free.label == label && row.link == nil && row.order.template == nil
        }?.index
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
