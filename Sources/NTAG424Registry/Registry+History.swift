/// Reads the cards' history, and records each release of their keys.
extension Registry {
    /// A card's history, oldest first.
    public func events(of uid: UID) throws(NTAGError) -> [CardEvent] { try wholeCard(uid)?.events ?? [] }

    /// Visits the events of all cards from a time on, oldest first and a page at a time.
    public func forEachPageOfEvents(since time: Int64 = 0, _ visit: ([CardEvent]) throws -> Void) throws {
        let later = "(time, id) > ($1, $2) ORDER BY time, id LIMIT 1000"
        var page = try sql.select(from: EventRow.table, where: later, time, 0)
        while let last = page.last {
            try visit(page.map(\.event))
            page = try sql.select(from: EventRow.table, where: later, last.event.time, last.id)
        }
    }

    /// Records that these cards' keys are about to be shown to the owner of their master key.
    ///
    /// - Returns: A warning if that fails. The keys may be all that saves a card, so a full disk must not withhold them.
    package func logRelease(ofKeys cards: [CardRecord], as cause: String) -> String? {
        do {
            try store.transaction { () throws(NTAGError) in
                let stamp = try stamp()
                let events = cards.map { EventRow(event: CardEvent(.keysReleased, of: $0, stamp, cause: cause)) }
                try sql.insert(events, into: EventRow.table)
            }
            return nil
        } catch {
            return "the history lacks this release of keys: \(error)"
        }
    }
}
