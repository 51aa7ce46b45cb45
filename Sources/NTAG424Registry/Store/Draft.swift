/// A table that a draft may change.
private struct DraftedTable {
    static let all: [DraftedTable] = [
        DraftedTable(CardRow.table), DraftedTable(CounterRow.table), DraftedTable(IssueRow.table),
        DraftedTable(URLPart.table), DraftedTable(CardBytes.options), DraftedTable(CardBytes.formerKeys),
        DraftedTable(KeySetRecord.table), DraftedTable(WalletRow.table), DraftedTable(TrialKey.table, isNumbered: true),
        DraftedTable(EventRow.table, isNumbered: true),
    ]

    let name: String
    let key: String
    /// The other columns, if the database numbers the rows. The numbers of a draft mean nothing outside it.
    let unnumbered: String?

    init(_ table: Table<some Any>, isNumbered: Bool = false) {
        name = table.name
        key = table.key
        unnumbered = isNumbered ? table.columns : nil
    }

    /// Whether others can add a row with the same key. The lock `issues` keeps them out of two tables.
    var isContested: Bool { unnumbered == nil && !["issues", "url_ids"].contains(name) }
}

/// A long change is worked out on private copies of the tables, while taps go on in the real ones. They then wait only
/// while the database copies the rows that differ.
extension RegistryStore {
    /// All that `body` writes is committed at once, or nothing is.
    ///
    /// - Parameter addSpent: Gets the counters of the draft that the real table has too, since taps may have raised those.
    /// - Returns: False if another process has meanwhile changed any other row that the draft changes. Nothing is
    ///   written then.
    func drafting(_ body: () throws(NTAGError) -> Void, addSpent: ([CounterRow]) throws(NTAGError) -> Void)
        throws(NTAGError) -> Bool
    {
        var tables: [DraftedTable] = []
        var isOvertaken = false
        do {
            try transaction { () throws(NTAGError) in
                try dropDifferences()
                for table in DraftedTable.all where try hide(table.name) { tables.append(table) }
                try body()
                for table in tables { try keepDifference(in: table.name) }
            } apply: { (lockCards) throws(NTAGError) in
                willChangeCards()
                if try changesCardsOnRecord() { try lockCards() }
                for table in tables where table.name != CounterRow.table.name {
                    isOvertaken = try !applyDifference(to: table)
                    if isOvertaken { throw NTAGError(.wrongState, "the draft is out of date", hint: "") }
                }
                let known = try applyNewCounters()
                // After the commit, a pooler may give this connection to another client.
                try dropDifferences()
                try lockCards()
                try addSpent(known)
            }
        } catch {
            guard isOvertaken else { throw error }
        }
        return !isOvertaken
    }

    /// From now on the table's name stands for a copy. False if it needs none.
    private func hide(_ name: String) throws(NTAGError) -> Bool {
        guard let shadow = try shadow(of: name) else { return false }
        try sql.execute(
            script: """
                CREATE TEMP TABLE @before_\(name) AS SELECT * FROM @\(name);
                \(shadow);
                INSERT INTO \(temporarySchema).@\(name) SELECT * FROM @before_\(name)
                """)
        return true
    }

    /// A row that has changed is both removed and added. Rows are quickest to insert in the order of their keys.
    private func keepDifference(in name: String) throws(NTAGError) {
        // EXCEPT sorts every row, even where it has none to take away, as at the first import.
        let wasEmpty = try sql.number("SELECT 1 FROM @before_\(name) LIMIT 1") == nil
        let without = { (table: String) in wasEmpty ? "" : "EXCEPT SELECT * FROM @\(table)" }
        try sql.execute(
            script: """
                CREATE TEMP TABLE @added_\(name) AS SELECT * FROM @\(name) \(without("before_\(name)")) ORDER BY 1;
                CREATE TEMP TABLE @removed_\(name) AS SELECT * FROM @before_\(name) \(without(name));
                DROP TABLE \(temporarySchema).@\(name);
                DROP TABLE \(temporarySchema).@before_\(name)
                """)
    }

    private func dropDifferences() throws(NTAGError) {
        for name in DraftedTable.all.flatMap({ ["added_\($0.name)", "removed_\($0.name)"] }) {
            try sql.execute(script: "DROP TABLE IF EXISTS \(temporarySchema).@\(name)")
        }
    }

    private func changesCardsOnRecord() throws(NTAGError) -> Bool {
        try sql.number(
            """
                SELECT 1 FROM @removed_cards UNION ALL
                SELECT 1 FROM @added_counters AS added WHERE EXISTS (SELECT 1 FROM @cards WHERE uid = added.uid) LIMIT 1
            """
        ) != nil
    }

    /// False if a row that the draft removes is not as it was, or one that it adds is there.
    private func applyDifference(to table: DraftedTable) throws(NTAGError) -> Bool {
        let name = table.name
        let key = table.key
        let rows = { (kind: String) in "FROM @\(name) WHERE (\(key)) IN (SELECT \(key) FROM @\(kind)_\(name))" }
        let changed = "SELECT 1 FROM (SELECT * FROM @removed_\(name) EXCEPT SELECT * \(rows("removed"))) AS changed"
        guard try sql.number("\(changed) LIMIT 1") == nil else { return false }
        try sql.execute(script: "DELETE \(rows("removed"))")
        if table.isContested, try sql.number("SELECT count(*) \(rows("added"))") != 0 { return false }
        let columns = table.unnumbered.map { "(\($0)) SELECT \($0)" } ?? "SELECT *"
        try sql.execute(script: "INSERT INTO @\(name) \(columns) FROM @added_\(name)")
        return true
    }

    /// - Returns: The counters of the draft that the real table has too, and that are therefore not applied.
    private func applyNewCounters() throws(NTAGError) -> [CounterRow] {
        let known = try sql.rows(
            """
            DELETE FROM @added_counters WHERE (uid, mac_key_id) IN (SELECT uid, mac_key_id FROM @counters) 
            RETURNING \(CounterRow.table.readColumns)
            """, decode: CounterRow.table.decode)
        try sql.execute(script: "INSERT INTO @counters SELECT * FROM @added_counters")
        return known
    }
}
