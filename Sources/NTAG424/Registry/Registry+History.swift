/// Writes and reads the events.
extension Registry {
    /// Oldest first.
    package func events(of uid: UID) throws(NTAGError) -> [CardEvent] { try store.events(of: [uid]) }

    /// Visits the events of all cards, oldest first and a page at a time.
    ///
    /// - Parameter time: The earliest time to include.
    package func forEachPageOfEvents(since time: Int64, _ visit: ([CardEvent]) throws -> Void) throws {
        var page = try store.events(afterTime: time, id: 0)
        while let last = page.last {
            try visit(page.map(\.event))
            page = try store.events(afterTime: last.event.time, id: last.id)
        }
    }

    /// Records that these cards' keys are about to be shown to the owner of their master key.
    ///
    /// - Returns: A warning if that fails. The keys may be all that saves a card, so a full disk must not withhold them.
    package func logRelease(ofKeys cards: [CardRecord], as cause: String) -> String? {
        do {
            try store.transaction(cards: [], locks: []) { () throws(NTAGError) in
                try log(.keysReleased, for: cards, cause: cause)
            }
            return nil
        } catch {
            return "the history lacks this release of keys: \(error)"
        }
    }

    /// Call it in the transaction that makes the change.
    ///
    /// - Parameter cause: Stands in where the operator has given no reason.
    func log(_ kind: CardEvent.Kind, for cards: [CardRecord], reader: String? = nil, cause: String? = nil)
        throws(NTAGError)
    {
        guard !cards.isEmpty else { return }
        let (time, name) = (try store.now(), operatorName())
        try store.append(
            cards.map {
                CardEvent(
                    kind, uid: $0.uid, generation: $0.generation, label: $0.label, time: time, operatorName: name,
                    reader: reader, reason: reason ?? cause)
            })
    }
}
