/// Hands out list rows or numbers in order, each to one card, across readers and processes.
///
/// A card that was lifted gets its own row again. A reader can reserve the row for its next card, so that its operator
/// knows which printed card to lay.
package final class RowQueue {
    private static let pageSize: Int = 200

    private let registry: Registry
    private let retriesRefused: Bool
    /// The rows that were on no finished card when the registry was last asked.
    private var open: [QueuedRow]
    /// For numbers, which are added as they are needed.
    private var numbers: (pattern: NumberPattern, next: Int)?

    /// - Parameter retriesRefused: Whether a row whose link was turned down counts as free.
    package init(_ rows: [QueuedRow], registry: Registry, retriesRefused: Bool) {
        (open, self.registry, self.retriesRefused) = (rows, registry, retriesRefused)
    }

    package convenience init(_ pattern: NumberPattern, registry: Registry) {
        self.init([], registry: registry, retriesRefused: false)
        numbers = (pattern, 1)
    }

    /// Nil for a list.
    var pattern: NumberPattern? { numbers?.pattern }

    /// Nil if no row is free.
    package func take(for claimant: Claimant) throws(NTAGError) -> QueuedRow? {
        try refresh(first: Self.pageSize)
        let kept = try registry.sources(keptFor: claimant).compactMap { source in open.first { $0.source == source } }
        for row in kept where try registry.claim(row, for: claimant, retriesRefused: retriesRefused) { return row }
        var index = 0
        while index < open.count {
            if try registry.claim(open[index], for: claimant, retriesRefused: retriesRefused) { return open[index] }
            index += 1
            if index == open.count && numbers != nil { addNumbers() }
        }
        return nil
    }

    /// Frees a row that this card cannot take. It does nothing once the card is on record with it.
    func giveBack(_ row: QueuedRow, from uid: UID) throws(NTAGError) { try registry.release(row.source, from: uid) }

    package func isExhausted() throws(NTAGError) -> Bool {
        try refresh(first: 1)
        return open.isEmpty
    }

    /// For a list.
    package func rowsLeft() throws(NTAGError) -> [QueuedRow] {
        try refresh(first: open.count)
        return open
    }

    /// Drops finished rows, until this many at the front are known to be open.
    private func refresh(first count: Int) throws(NTAGError) {
        var checked = 0
        while checked < count {
            if checked == open.count { addNumbers() }
            let page = Array(open[checked...].prefix(Self.pageSize))
            guard !page.isEmpty else { return }
            let finished = try registry.finishedSources(among: page, retriesRefused: retriesRefused)
            let left = page.filter { !finished.contains($0.source) }
            open.replaceSubrange(checked..<checked + page.count, with: left)
            checked += left.count
        }
    }

    private func addNumbers() {
        guard let (pattern, next) = numbers else { return }
        open += (next..<next + Self.pageSize).map { QueuedRow(index: $0, number: pattern.label($0)) }
        numbers = (pattern, next + Self.pageSize)
    }
}
