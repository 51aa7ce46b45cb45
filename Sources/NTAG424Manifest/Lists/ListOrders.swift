/// Hands a list's rows to cards. Readers and processes that share a registry never get the same row.
package final class ListOrders: OrderSource {
    /// Gets the URL and the keys of a row that has a link. `source` names the row.
    package typealias Fetch = (CardList.Link, UID, _ source: [UInt8]) async throws(NTAGError) -> CardOrder

    private static let rowsInQuery: Int = 200

    package let uid: UID? = nil
    private let rows: [(row: CardList.Row, source: [UInt8])]
    private let indexOfUID: [UID: Int]
    private let registry: Registry
    private let retriesRefused: Bool
    private let fetch: Fetch
    /// The rows that are known to be used up. The registry is not asked about them again.
    private var isFinished: [Bool]

    /// - Parameter retriesRefused: Whether a row whose link was turned down counts as free.
    package init(_ list: CardList, issuedKeys: IssuedKeys, retriesRefused: Bool, fetch: @escaping Fetch) {
        rows = list.rows.map { ($0, issuedKeys.sealer.fingerprint($0.identity)) }
        indexOfUID = Dictionary(list.rows.enumerated().compactMap { index, row in row.order.uid.map { ($0, index) } }) {
            $1
        }
        registry = issuedKeys.registry
        self.retriesRefused = retriesRefused
        self.fetch = fetch
        isFinished = Array(repeating: false, count: rows.count)
    }

    package func knownKeys(for uid: UID?) -> [CardKeys] {
        let indices = uid.map { indexOfUID[$0].map { [$0] } ?? [] } ?? Array(indexOfUID.values)
        return indices.compactMap { rows[$0].row.order.keys }
    }

    package func knownTemplate(for uid: UID, issuedAs issue: StoredIssue?) -> URLTemplate? {
        (indexOfUID[uid] ?? rows.firstIndex { $0.source == issue?.source }).flatMap { rows[$0].row.order.template }
    }

    package func mayHaveMade(_ issue: StoredIssue?) -> Bool {
        guard let issue else { return false }
        guard let source = issue.source else { return indexOfUID[issue.uid] != nil }
        return rows.contains { $0.source == source }
    }

    /// Whether every row has gone onto a card that is finished.
    package func isExhausted() throws(NTAGError) -> Bool {
        try firstUnfinished(among: Array(rows.indices)) { _ in true } == nil
    }

    package func order(for uid: UID) async throws(NTAGError) -> CardOrder {
        let (row, source) = rows[try claimRow(for: uid)]
        var order = row.order
        if let link = row.link {
            order = try await fetch(link, uid, source)
            order.label = row.order.label ?? order.label
        }
        order.source = source
        return order
    }

    package func giveBack(_ order: CardOrder, from uid: UID) throws(NTAGError) {
        if let source = order.source { try registry.release(source, from: uid) }
    }

    private func claimRow(for uid: UID) throws(NTAGError) -> Int {
        if let index = indexOfUID[uid] { return index }
        let claimed = try firstUnfinished(among: rows.indices.filter { rows[$0].row.order.uid == nil }) {
            (source) throws(NTAGError) in try registry.claim(source, for: uid, retriesRefused: retriesRefused)
        }
        guard let claimed else {
            throw NTAGError(
                .noRow, "the list has no row for this card, and no free row without a UID",
                hint: "nothing was changed; add a row for it. Rows stay used once they have gone to a card")
        }
        return claimed
    }

    /// The first of these rows that is not used up and whose source is accepted.
    private func firstUnfinished(among indices: [Int], where accepts: ([UInt8]) throws(NTAGError) -> Bool)
        throws(NTAGError) -> Int?
    {
        let open = indices.filter { !isFinished[$0] }
        for start in stride(from: 0, to: open.count, by: Self.rowsInQuery) {
            let page = open[start...].prefix(Self.rowsInQuery)
            let finished = try registry.finishedSources(
                among: Set(page.map { rows[$0].source }), retriesRefused: retriesRefused)
            for index in page { isFinished[index] = finished.contains(rows[index].source) }
            for index in page where !isFinished[index] {
                if try accepts(rows[index].source) { return index }
            }
        }
        return nil
    }
}
