internal import NTAG424

extension SQLiteDatabase.Value {
    init(_ uid: UID) { self = .integer(Int64(uid.number)) }
    init(_ number: (some BinaryInteger)?) { self = number.map { .integer(Int64($0)) } ?? .null }
    init(_ text: String?) { self = text.map { .text($0) } ?? .null }
    init(_ bytes: [UInt8]?) { self = bytes.map { .blob($0) } ?? .null }
}

extension SQLiteDatabase.Row {
    func uid(_ column: Int32) -> UID? {
        integer(column).flatMap(UInt64.init(exactly:)).map(UID.init(number:))
    }
    func count(_ column: Int32) -> UInt32? { integer(column).flatMap(UInt32.init(exactly:)) }
}

extension CardRecord {
    init?(row: SQLiteDatabase.Row) {
        guard let uid = row.uid(0), let state = row.text(1).flatMap(CardState.init(rawValue:)),
            let generation = row.count(2)
        else { return nil }
        self.init(
            uid: uid, state: state, generation: generation, counter: row.count(6), label: row.text(5),
            keyVersion: row.integer(3).flatMap(UInt8.init(exactly:)), keyID: row.integer(4))
    }
}

extension SpentCounters {
    init?(row: SQLiteDatabase.Row) {
        guard let highest = row.count(0), let seen = row.integer(1) else { return nil }
        self.init(highest: highest, seen: UInt64(bitPattern: seen))
    }
}

extension StoredIssue {
    init?(row: SQLiteDatabase.Row) {
        guard let uid = row.uid(0), let generation = row.count(1) else { return nil }
        self.init(uid: uid, generation: generation, sealedKeys: row.blob(2), template: row.text(3), source: row.blob(4))
    }
}
