/// The table `events`.
extension RegistryStore {
    func append(_ events: [CardEvent]) throws(NTAGError) {
        try sql.write(
            "INSERT INTO @events (event, uid, generation, label, time, operator, reader, reason) VALUES $rows",
            rows: events
        ) {
            [
                .text($0.kind.rawValue), .init($0.uid), .init($0.generation), .init($0.label), .integer($0.time),
                .text($0.operatorName), .init($0.reader), .init($0.reason),
            ]
        }
    }

    /// Each card's are oldest first.
    func events(of uids: [UID]) throws(NTAGError) -> [CardEvent] {
        try sql.rows(
            """
            SELECT event, uid, generation, label, time, operator, reader, reason FROM @events WHERE uid = ANY($1)
            ORDER BY time, id
            """, anyOf: uids.map { .init($0) }, decode: CardEvent.init(row:))
    }

    /// A page of all events, oldest first. Events of one time are in the order of their ids.
    func events(afterTime time: Int64, id: Int64) throws(NTAGError) -> [(event: CardEvent, id: Int64)] {
        try sql.rows(
            """
            SELECT event, uid, generation, label, time, operator, reader, reason, id FROM @events
            WHERE (time, id) > ($1, $2) ORDER BY time, id LIMIT 1000
            """, [.integer(time), .integer(id)]
        ) { row in CardEvent(row: row).flatMap { event in row.integer(8).map { (event, $0) } } }
    }

    /// The cards that had these labels at one of their events.
    func cards(onceLabelled labels: Set<String>) throws(NTAGError) -> [String: [UID]] {
        try holders(
            of: labels, "SELECT label, uid FROM @events WHERE substr(label, 1, 100) = ANY($1) AND label IS NOT NULL")
    }
}

extension CardEvent {
    fileprivate init?(row: any SQLRow) {
        guard let kind = row.text(0).flatMap(Kind.init(rawValue:)), let uid = row.uid(1), let generation = row.count(2),
            let time = row.integer(4), let operatorName = row.text(5)
        else { return nil }
        self.init(
            kind, uid: uid, generation: generation, label: row.text(3), time: time, operatorName: operatorName,
            reader: row.text(6), reason: row.text(7))
    }
}
