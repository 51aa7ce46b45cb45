/// A list row or a number, which goes to one card.
package struct QueuedRow {
    package let index: Int
    package let label: String?
    /// The fingerprint under which it is claimed.
    package let source: [UInt8]

    package init(index: Int, label: String?, source: [UInt8]) {
        self.index = index
        self.label = label
        self.source = source
    }

    /// A number is claimed under its label.
    static func source(ofLabel label: String) -> [UInt8] { SystemCrypto.digest(Array("label \(label)".utf8)) }
}

/// Hands out list rows or numbers in order, each to one card, across readers and processes.
///
/// A card that was lifted gets its own row again. A reader can reserve the row for its next card, so that its operator
/// knows which printed card to lay.
package final class RowQueue {
    private static let pageSize: Int = 200
    /// How long a reservation lasts unless it is renewed, in milliseconds.
    private static let lease: Int64 = 10_000
    /// Goes before a reader's name in a reservation, since two machines may have readers of one name.
    private static let process: String = SystemCrypto.randomBytes(8).hex

    private let registry: Registry
    private let retriesRefused: Bool
    /// The rows that were on no finished card when the registry was last asked.
    private var open: [QueuedRow]
    /// For numbers, which are added as they are needed.
    private var numbers: (pattern: NumberPattern, next: Int)?

    /// - Parameters:
    ///   - rows: In the order in which they are to go.
    ///   - registry: Knows which are used.
    ///   - retriesRefused: Whether a row whose link was turned down counts as free.
    package init(_ rows: [QueuedRow], registry: Registry, retriesRefused: Bool) {
        open = rows
        self.registry = registry
        self.retriesRefused = retriesRefused
    }

    package convenience init(_ pattern: NumberPattern, registry: Registry) {
        self.init([], registry: registry, retriesRefused: false)
        numbers = (pattern, 1)
    }

    /// Keeps a row for a card, or without one for the reader's next card. Nil if no row is free.
    package func take(for card: UID?, on reader: String?) throws(NTAGError) -> QueuedRow? {
        try refresh(first: Self.pageSize)
        let station = reader.map(Self.station)
        // What is kept for the card comes before what is reserved for its reader.
        let kept = try registry.sql.select(
            from: Claim.table, where: "uid = $1 OR station = $2 ORDER BY uid IS NULL", card, station)
        for row in kept.compactMap({ claim in open.first { $0.source == claim.source } }) {
            if try claim(row, for: card, at: station) { return row }
        }
        var index = 0
        while index < open.count {
            if try claim(open[index], for: card, at: station) { return open[index] }
            index += 1
            if index == open.count { addNumbers() }
        }
        return nil
    }

    /// Reserves this row for a reader's next card, in place of any other. False if the row is not free.
    package func reserve(_ source: [UInt8], for reader: String) throws(NTAGError) -> Bool {
        guard let row = open.first(where: { $0.source == source }) else { return false }
        try endReservations(of: reader)
        return try claim(row, for: nil, at: Self.station(of: reader))
    }

    /// The row that is kept for a card which was lifted before it got onto the record.
    package func row(keptFor card: UID) throws(NTAGError) -> QueuedRow? {
        let sources = try registry.sources(keptFor: card)
        return open.first { sources.contains($0.source) }
    }

    /// Frees what is reserved for a reader.
    package func endReservations(of reader: String) throws(NTAGError) {
        let station = Self.station(of: reader)
        for claim in try registry.sql.select(from: Claim.table, where: "station = $1", station) {
            try registry.updateClaim(on: claim.source) { if $0.station == station { $0.reserve(for: nil, until: nil) } }
        }
    }

    package func isExhausted() throws(NTAGError) -> Bool {
        try refresh(first: 1)
        return open.isEmpty
    }

    /// The rows of a list that are on no finished card.
    package func rowsLeft() throws(NTAGError) -> [QueuedRow] {
        try refresh(first: open.count)
        return open
    }

    /// The card that a row has gone to, or is kept for.
    package func card(with row: QueuedRow) throws(NTAGError) -> UID? {
        let holder = try registry.sql.claim(on: row.source).holder
        return try takers(of: [row])[row.source]?.card ?? holder
    }

    private static func station(of reader: String) -> String { "\(process) \(reader)" }

    /// False if the row is used, is kept for another card or reader, or has a link that was refused.
    private func claim(_ row: QueuedRow, for card: UID?, at station: String?) throws(NTAGError) -> Bool {
        try registry.updateClaim(on: row.source) { (claim) throws(NTAGError) in
            let now = try registry.store.now()
            let isOwn = claim.station == station
            let timeLeft = (claim.reservedUntil ?? 0) - now
            guard claim.holder == nil || claim.holder == card, isOwn || timeLeft <= 0,
                claim.request != .refused || retriesRefused, try takers(of: [row]).isEmpty
            else { return false }
            claim.holder = card
            if card != nil {
                claim.reserve(for: nil, until: nil)
            } else if !isOwn || timeLeft < Self.lease * 2 / 3 {
                claim.reserve(for: station, until: now + Self.lease)
            }
            return true
        }
    }

    /// Drops finished and refused rows, until this many at the front are known to be open.
    private func refresh(first count: Int) throws(NTAGError) {
        var checked = 0
        while checked < count {
            if checked == open.count { addNumbers() }
            let page = Array(open[checked...].prefix(Self.pageSize))
            guard !page.isEmpty else { return }
            let takers = try takers(of: page)
            let refused = try registry.sql.select(
                from: Claim.table, where: "source", in: retriesRefused ? [] : Set(page.map(\.source)),
                "AND request = 'refused'"
            ).map(\.source)
            let left = page.filter { takers[$0.source]?.isPending != false && !refused.contains($0.source) }
            open.replaceSubrange(checked..<checked + page.count, with: left)
            checked += left.count
        }
    }

    /// The card that is on record with each of these rows, by source. A list row is used once an issue names it as its
    /// source, and a number once any card has had its label.
    private func takers(of rows: [QueuedRow]) throws(NTAGError) -> [[UInt8]: (card: UID, isPending: Bool)] {
        var takers: [[UInt8]: (card: UID, isPending: Bool)] = [:]
        guard numbers != nil else {
            let issues = try registry.issues(from: Set(rows.map(\.source))).values
            let pending = try registry.cards(issues.map(\.uid)).filter { $0.value.state == .pending }
            for issue in issues {
                takers[issue.source ?? []] = (issue.uid, pending[issue.uid]?.generation == issue.generation)
            }
            return takers
        }
        let holders = try registry.cards(labelled: Set(rows.compactMap(\.label)), includingFormer: true)
            .compactMapValues(\.first)
        let pending = try registry.cards(Array(holders.values)).filter { $0.value.state == .pending }
        for (label, uid) in holders { takers[QueuedRow.source(ofLabel: label)] = (uid, pending[uid]?.label == label) }
        return takers
    }

    private func addNumbers() {
        guard let (pattern, next) = numbers else { return }
        open += (next..<next + Self.pageSize).map {
            QueuedRow(index: $0, label: pattern.label($0), source: QueuedRow.source(ofLabel: pattern.label($0)))
        }
        numbers = (pattern, next + Self.pageSize)
    }
}

extension RowQueue: CardNumbering {
    package func label(for uid: UID, on reader: String?) throws(NTAGError) -> String? {
        try take(for: uid, on: reader)?.label
    }

    package func giveBack(_ label: String, from uid: UID) throws(NTAGError) {
        try registry.release(QueuedRow.source(ofLabel: label), from: uid)
    }
}

extension Claim {
    fileprivate mutating func reserve(for station: String?, until time: Int64?) {
        self.station = station
        reservedUntil = station == nil ? nil : time
    }
}
