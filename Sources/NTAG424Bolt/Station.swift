/// What one reader works with. Each has its own, since a registry connection serves one task.
public struct Station {
    /// Programs or wipes each card.
    public let worker: BatchRun.Worker
    /// Nil where nothing is recorded.
    public let registry: Registry?
    /// The rows or numbers that go to cards in order.
    private var queue: RowQueue?
    private var list: ListOrders?

    /// For work that hands out no rows or numbers, such as wiping.
    public init(registry: Registry?, perform: @escaping (DNATag) async throws -> CardOutcome) {
        worker = BatchRun.Worker(perform: perform)
        self.registry = registry
    }

    init(at workbench: BoltWorkbench, from source: any OrderSource) {
        let list = source as? ListOrders
        self.list = list
        queue = list?.queue ?? workbench.programmer.numbers
        registry = workbench.client.registry
        worker = BatchRun.Worker(
            isComplete: { try list?.isExhausted() ?? false },
            perform: { try await workbench.program($0, with: source) })
    }

    /// Reserves the next row or number for a reader, and says what its next card will get. Call it every few seconds, or
    /// the reservation runs out.
    public func forecast(for reader: String) throws(NTAGError) -> String? {
        guard let queue else { return nil }
        guard let row = try queue.take(for: nil, on: reader) else {
            return list?.namesCards == true ? "the row with its UID" : "no row is free"
        }
        return name(of: row)
    }

    /// Frees what is reserved for a reader.
    public func endReservations(of reader: String) throws(NTAGError) { try queue?.endReservations(of: reader) }

    /// How many of the list's rows are on no finished card, and the names of the first `limit`. Nil without a list.
    public func rowsLeft(naming limit: Int = 0) throws(NTAGError) -> (count: Int, outOf: Int, names: [String])? {
        guard let list else { return nil }
        let left = try list.rowsLeft()
        let names = try left.prefix(limit).map { (row) throws(NTAGError) in
            try name(of: row) + (list.queue.card(with: row).map { " (begun on card \($0))" } ?? "")
        }
        return (left.count, list.rows.count, names)
    }

    private func name(of row: QueuedRow) -> String { row.label ?? list?.rows[row.index].row.place ?? "" }
}
