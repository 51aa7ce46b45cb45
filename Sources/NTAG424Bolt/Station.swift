/// What one reader works with. Each has its own, since a registry connection serves one task.
public struct Station {
    /// Programs or wipes each card.
    public let worker: BatchRun.Worker
    /// Nil where nothing is recorded.
    public let registry: Registry?
    /// Nil for work that hands out no rows or numbers.
    let workbench: BoltWorkbench?
    /// Nil without a list.
    let list: ListOrders?
    private let prepare: () async throws(NTAGError) -> Void

    /// For work that hands out no rows or numbers, such as wiping.
    public init(registry: Registry?, perform: @escaping (DNATag) async throws -> CardOutcome) {
        worker = BatchRun.Worker(perform: perform)
        self.registry = registry
        workbench = nil
        list = nil
        prepare = {}
    }

    init(at workbench: BoltWorkbench, from source: any OrderSource) {
        let list = source as? ListOrders
        self.list = list
        self.workbench = workbench
        registry = workbench.client.registry
        worker = BatchRun.Worker(
            isComplete: { try list?.isExhausted() ?? false },
            perform: { try await workbench.program($0, with: source) })
        prepare = { () async throws(NTAGError) in try await list?.refresh() }
    }

    init(at workbench: BoltWorkbench, replacing name: String, _ terms: CardTerms) {
        list = nil
        self.workbench = workbench
        registry = workbench.client.registry
        worker = BatchRun.Worker { try await workbench.program($0, replacing: name, terms) }
        prepare = { () async throws(NTAGError) in try await workbench.checkCanReplace(name, terms) }
    }

    /// Does what can be done without a card. It reads a list again if that has changed, and gives each new guest a number
    /// and a wallet, which may take minutes. Call it before the first card, and then now and again.
    public func refresh() async throws(NTAGError) { try await prepare() }

    /// Refreshes twice a second until the task is cancelled, so that a list may grow while no card is laid.
    public func followList() async {
        while list != nil, (try? await Task.sleep(for: .milliseconds(500))) != nil {
            // A registry that fails here will fail the next card too, which reports it.
            try? await refresh()
        }
    }

    /// Reserves the next row or number for a reader, and says what its next card will get. Call it every few seconds, or
    /// the reservation runs out.
    public func forecast(for reader: String) throws(NTAGError) -> String? {
        guard try queue() != nil else { return nil }
        if let row = try nextRow(for: reader) { return try name(of: row) }
        return try list?.rows().indexOfUID.isEmpty == false ? "the row with its UID" : "no row is free"
    }

    /// Frees what is reserved for a reader.
    public func endReservations(of reader: String) throws(NTAGError) { try queue()?.endReservations(of: reader) }

    /// How many of the list's rows are on no finished card, and the names of the first `limit`. Nil without a list.
    public func rowsLeft(naming limit: Int = 0) throws(NTAGError) -> (count: Int, outOf: Int, names: [String])? {
        guard let rows = try list?.rows() else { return nil }
        let left = try rows.left()
        let names = try left.prefix(limit).map { (row) throws(NTAGError) in
            try name(of: row) + (rows.queue.card(with: row).map { " (begun on card \($0))" } ?? "")
        }
        return (left.count, rows.entries.count, names)
    }

    /// Reserves the row or number that a reader's next card will get. Nil if none is free.
    package func nextRow(for reader: String) throws(NTAGError) -> QueuedRow? { try queue()?.take(for: nil, on: reader) }

    /// The rows or numbers that go to cards in order.
    func queue() throws(NTAGError) -> RowQueue? { try list?.rows().queue ?? workbench?.programmer.numbers }

    private func name(of row: QueuedRow) throws(NTAGError) -> String {
        if let label = row.label { return label }
        return try list?.rows().entries.first { $0.source == row.source }?.row.place ?? ""
    }
}
