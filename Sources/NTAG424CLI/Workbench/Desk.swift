import NTAG424Bolt

/// What one reader works with. Each has its own, since a registry connection serves one task.
struct Desk {
    let worker: BatchRun.Worker
    /// Nil where nothing is recorded.
    var registry: Registry?
    /// The rows or numbers that go to cards in order.
    var queue: RowQueue?
    var list: (rows: CardList, orders: ListOrders)?

    /// Reserves the next row for a reader, and says what its next card will get.
    func forecast(for reader: String) throws(NTAGError) -> String? {
        guard let queue else { return nil }
        guard let row = try queue.take(for: nil, on: reader) else {
            return list?.rows.rows.contains { $0.order.uid != nil } == true ? "the row with its UID" : "no row is free"
        }
        return name(of: row)
    }

    func name(of row: QueuedRow) -> String { row.label ?? list?.rows.rows[row.index].place ?? "" }
}
