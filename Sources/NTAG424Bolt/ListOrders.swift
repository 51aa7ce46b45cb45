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
        let indices = uid.map { indexOfUID[$0].map { [$0] } ?? [] } ?? Array(indexOfUID.values)
        return indices.compactMap { rows[$0].row.order.keys }
    }

    func knownTemplate(for uid: UID, issuedAs issue: StoredIssue?) -> URLTemplate? {
        (indexOfUID[uid] ?? rows.firstIndex { $0.source == issue?.source }).flatMap { rows[$0].row.order.template }
    }

    func mayHaveMade(_ issue: StoredIssue?) -> Bool {
        guard let issue else { return false }
        guard let source = issue.source else { return indexOfUID[issue.uid] != nil }
        return rows.contains { $0.source == source }
    }

    /// Whether every row has gone onto a card that is finished.
    func isExhausted() throws(NTAGError) -> Bool {
        while firstOpen < rows.count, try ledger.isFinished(rows[firstOpen].source) { firstOpen += 1 }
        return firstOpen == rows.count
    }

    func order(for uid: UID) async throws(NTAGError) -> CardOrder {
        let (row, source) = try claimRow(for: uid)
        var order = row.order
        if let link = row.link {
            order = try await ledger.order(from: BoltLink(link.text), for: uid, source: source)
            order.label = row.order.label ?? order.label
        }
        order.source = source
        return order
    }

    private func claimRow(for uid: UID) throws(NTAGError) -> (row: CardList.Row, source: [UInt8]) {
        if let index = indexOfUID[uid] { return rows[index] }
        _ = try isExhausted()
        for open in rows[firstOpen...] where open.row.order.uid == nil {
            if try ledger.claim(open.source, for: uid) { return open }
        }
        throw NTAGError(
            .noRow, "the list has no row for this card, and no free row without a UID",
            hint: "nothing was changed; add a row for it. Rows stay used once they have gone to a card")
    }
}
