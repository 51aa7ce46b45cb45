internal import NTAG424Tables

/// Which columns of a table, or members of a JSON object, hold which of a card's fields.
final class EntryLayout {
    /// The columns of each field, by the length of its name. Hashing the names would take a third of the time of reading a row.
    private let columnsByLength: [[(name: String, columns: [Int])]]
    /// Each column that is read, with its field.
    let fields: [(name: String, column: Int)]
    /// The columns that are read, and whose names mean nothing here, or may mean anything as `id` does.
    let unknown: [(name: String, column: Int)]
    /// Why it cannot be told which of an object's inner objects has the card's keys.
    let innerKeysFlaw: String?
    let urlColumns: [Int]
    /// In the order in which they count.
    let labelColumns: [(name: String, column: Int)]
    let hasKeys: Bool
    /// Whether a column says yes or no to the card's use.
    let hasSwitches: Bool
    /// Rows mostly repeat one template, and reading it takes longer than all else in a row.
    var lastTemplate: URLTemplate?
    /// Whether it is that of one of our own exports, whose labels are taken as they stand.
    let isOwnExport: Bool

    /// - Parameters:
    ///   - file: The file's names.
    ///   - map: The operator's names for our fields.
    ///   - unnamed: The field of the first column, in a file without a header.
    init(_ file: Columns, map: ColumnMap, unnamed: String) {
        let own = file.ownKeys.map(FieldNames.field)
        let holders = { (wanted: Set<String>) -> Set<Int?> in
            guard !map.pairs.contains(where: { wanted.contains($0.field) }) else { return [nil] }
            return Set(own.indices.filter { wanted.contains(own[$0]) }.map { file.parents[$0] })
        }
        // If the keys, or else the UID, lie in one inner object, then its members count as the card's own.
        let found = [holders(FieldNames.keys), holders(["uid"])].first { !$0.isEmpty } ?? []
        let inner = found.contains(nil) ? [] : found.compactMap { $0 }.sorted()
        let isFormer = { (column: Int) in ["prev", "old", "former"].contains(where: own[column].hasPrefix) }
        let isClear = inner.count < 2 && !inner.contains(where: isFormer)
        let opened = inner.first.flatMap { isClear ? Array(sequence(first: $0) { file.parents[$0] }) : nil } ?? []
        innerKeysFlaw =
            isClear
            ? nil
            : "it has keys or UIDs inside \(inner.prefix(2).map { file.names[$0].quotedName }.joined(separator: " and ")); "
                + "give a list of objects, each with a card's uid and its present keys"

        let read = own.indices.filter { column in
            !opened.contains(column)
                && (file.parents[column].map(opened.contains) ?? true || map.isNamed(file.names[column]))
        }
        fields =
            file.source == .numbers
            ? [(unnamed, 0)]
            : read.flatMap { column in map.fields(ofColumn: file.keys[column], own: own[column]).map { ($0, column) } }
        let columns = Dictionary(grouping: fields, by: \.name).mapValues { $0.map(\.column) }
        columnsByLength = (0..<32).map { length in columns.filter { $0.key.utf8.count % 32 == length }.map { ($0, $1) }
        }
        unknown = fields.filter { $0.name == "id" || !FieldNames.all.contains($0.name) }
        urlColumns = fields.filter { ["url", "lnurlwbase"].contains($0.name) }.map(\.column)
        labelColumns = FieldNames.labels.flatMap { [fields] name in fields.filter { $0.name == name } }
        hasKeys = !FieldNames.keys.isDisjoint(with: columns.keys)
        hasSwitches = !Set(FieldNames.enabled + FieldNames.disabled).isDisjoint(with: columns.keys)
        isOwnExport = columns["keyid"] != nil
    }

    /// The columns of a field, by our spelling of its name.
    subscript(field: String) -> [Int] {
        columnsByLength[field.utf8.count % 32].first { $0.name == field }?.columns ?? []
    }

}

/// Tells the reader of files what a card looks like.
struct CardSubject: Subject {
    let listName: String = "cards"
    let jsonReach: JSONOutline.Reach = .outsideArrays
    let map: ColumnMap
    let layouts: Layouts<EntryLayout>

    /// - Parameters:
    ///   - columns: The file's names for our fields, each as FIELD=NAME.
    ///   - labels: What a line with nothing but a label stands for.
    init(columns: [String], labels: LabelUse) throws(NTAGError) {
        let map = try ColumnMap(
            columns,
            hint: "write it like --column uid=cid; fields are uid, label, url, link, k0 to k4 and those of an export",
            field: { FieldNames.all.contains(FieldNames.field($0)) ? FieldNames.field($0) : nil })
        self.map = map
        layouts = Layouts { EntryLayout($0, map: map, unnamed: labels == .nameCards ? "label" : "uid") }
    }

    func evidence(forHeader names: [String]) -> HeaderEvidence? {
        let fields = Set(names.map(ColumnMap.key).flatMap { map.fields(ofColumn: $0, own: FieldNames.field($0)) })
        guard fields.isDisjoint(with: FieldNames.identifying), !names.contains(where: map.isNamed) else {
            return .certain(rank: fields.intersection(FieldNames.all).count)
        }
        // A title may have a word such as "name" too.
        return fields.isDisjoint(with: FieldNames.labels) ? nil : .likely(rank: 0)
    }

    /// A UID or a key in any cell, or a URL where one belongs. The ids of a JSON object may look alike, so there names count.
    func holdsData(_ record: Record) -> Bool {
        guard record.columns.source != .json else {
            return layouts[record.columns]["uid"].contains(where: record.isFilled)
        }
        if record.cells.indices.contains(where: { record[$0].resemblesUID || record[$0].resemblesKey }) { return true }
        return record.columns.source != .numbers
            && layouts[record.columns].fields.contains { name, column in
                FieldNames.identifying.contains(name) && record[column].contains("://".utf8)
            }
    }

    func isWellCut(_ record: Record) -> Bool { holdsData(record) }
}
