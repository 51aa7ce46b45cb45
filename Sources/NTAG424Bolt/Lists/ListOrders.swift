internal import NTAG424Manifest

/// Hands a list's rows to cards. Readers and processes that share a registry never get the same row.
final class ListOrders: OrderSource {
    let uid: UID? = nil
    /// The rows without a UID, which go in order.
    let queue: RowQueue
    /// The rows that name a UID.
    private let namedRows: RowQueue
    let rows: [(row: CardList.Row, source: [UInt8])]
    private let indexOfUID: [UID: Int]
    private let client: LinkClient

    init(_ list: CardList, client: LinkClient) {
        let sealer = client.profile.sealer
        rows = list.rows.map { ($0, sealer.fingerprint($0.identity)) }
        indexOfUID = Dictionary(list.rows.enumerated().compactMap { index, row in row.order.uid.map { ($0, index) } }) {
            $1
        }
        self.client = client
        let queued = Dictionary(
            grouping: rows.enumerated().map { QueuedRow(index: $0, label: $1.row.order.label, source: $1.source) }
        ) { list.rows[$0.index].order.uid != nil }
        queue = RowQueue(queued[false] ?? [], registry: client.registry, retriesRefused: client.repeatsUnanswered)
        namedRows = RowQueue(queued[true] ?? [], registry: client.registry, retriesRefused: client.repeatsUnanswered)
    }

    func knownKeys(for uid: UID?) -> [CardKeys] {
        let indices = uid.map { indexOfUID[$0].map { [$0] } ?? [] } ?? Array(indexOfUID.values)
        return indices.compactMap { rows[$0].row.order.keys }
    }

    func order(forIssued card: Card) throws(NTAGError) -> CardOrder? {
        guard let index = try index(ofIssued: card) else { return nil }
        var order = rows[index].row.order
        order.source = rows[index].source
        order.service = rows[index].row.link.map { client.profile.verifier(behind: $0.address) }
        // A card that was programmed under its row's label stays that row's when it is renamed.
        if card.events.contains(where: {
            $0.kind == .programmed && $0.generation == card.record.generation && $0.label == order.label
        }) {
            order.label = nil
        }
        return order
    }

    /// The row that a card came from, else the one that names its UID, else a free one that has nothing but its label.
    private func index(ofIssued card: Card) throws(NTAGError) -> Int? {
        if let index = rows.firstIndex(where: { $0.source == card.issue.source }) { return index }
        if let index = indexOfUID[card.uid] {
            guard let link = rows[index].row.link else { return index }
            return card.issue.verifier == client.profile.verifier(behind: link.address) ? index : nil
        }
        guard let label = card.record.label, card.issue.source == nil else { return nil }
        return try queue.rowsLeft().first { free in
            let row = rows[free.index].row
            return free.label == label && row.link == nil && row.order.template == nil
        }?.index
    }

    var namesCards: Bool { !indexOfUID.isEmpty }

    /// Whether every row has gone onto a card that is finished.
    func isExhausted() throws(NTAGError) -> Bool { try queue.isExhausted() ? namedRows.isExhausted() : false }

    /// The rows that are on no finished card, in order.
    func rowsLeft() throws(NTAGError) -> [QueuedRow] {
        try (queue.rowsLeft() + namedRows.rowsLeft()).sorted { $0.index < $1.index }
    }

    func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder {
        let taken = indexOfUID[uid] == nil ? try queue.take(for: uid, on: reader) : nil
        guard let index = indexOfUID[uid] ?? taken?.index else {
            throw NTAGError(
                .noRow, "the list has no row for this card, and no free row without a UID",
                hint: "nothing was changed; add a row for it. Rows stay used once they have gone to a card, and a row "
                    + "that another reader shows as its next goes only to a card on that reader")
        }
        let (row, source) = rows[index]
        try row.options.checkTamperOffset(is: client.profile.tamperOffset, at: row.place)
        guard let options = row.options.opened(under: client.profile, for: row.order.template) else {
            throw NTAGError(
                .badFile, "\(row.place) has its file data sealed under another master key",
                hint: "nothing was changed; export the list with its keys, or give it a column file_data")
        }
        var order = row.order
        if let link = row.link {
            order = try await client.order(from: link, for: uid, source: source)
            if let label = row.order.label { order.label = label }
        }
        order.source = source
        order.options = options
        return order
    }

    func giveBack(_ order: CardOrder, from uid: UID) throws(NTAGError) {
        if let source = order.source { try client.registry.release(source, from: uid) }
    }
}
