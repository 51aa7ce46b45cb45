@_exported public import NTAG424IO

/// One record of a file: a row of a table, a JSON value or a line. docs/reference/files.md has the rules by which they are read.
package struct Record {
    package enum Role {
        case row
        /// A line above the header, and above every row.
        case title
        /// The header, also where it comes again.
        case header
        /// A rule of dashes, a Markdown fence, or the line that tells a spreadsheet the separator.
        case filler
        case comment
        /// Such as `Total: 3`, or psql's `(3 rows)`.
        case total
        /// The JSON object around a list of records. It comes before them as far as it is known, and whole after them.
        case envelope
    }

    package struct Cell {
        /// A string without its quotes and escapes, or any other JSON value as it is written.
        package let text: ArraySlice<UInt8>
        /// A table has only strings.
        package var kind: JSONOutline.Kind = .string
    }

    /// The most bytes in a value, and in a line or a row of a table.
    static let cellLimit: Int = 64 << 10

    /// The record's line, or its place among the entries of JSON that is not one value a line.
    package internal(set) var number: Int = 0
    package internal(set) var isEntry: Bool = false
    /// The whole record as the file has it.
    package let text: ArraySlice<UInt8>
    package let columns: Columns
    /// A row of a table may have fewer or more cells than there are columns.
    package let cells: [Cell]
    package internal(set) var role: Role = .row
    /// Why the record cannot be read, as the rest of a sentence about it.
    package internal(set) var flaw: String?
    /// Whether a quote has been taken for text, since it is never closed or would join cells or rows.
    package internal(set) var hasLoneQuote: Bool = false

    /// "line 3" or "entry 2".
    package var place: String { "\(isEntry ? "entry" : "line") \(number)" }

    /// The text of a cell. It is empty if the record lacks the cell, and for null, an object and an array.
    package subscript(column: Int) -> ArraySlice<UInt8> {
        isFilled(column) && (cells[column].kind == .string || cells[column].kind == .literal) ? cells[column].text : []
    }

    /// Whether the record has the cell, and it is neither empty nor null.
    package func isFilled(_ column: Int) -> Bool {
        guard column < cells.count, let first = cells[column].text.first else { return false }
        return cells[column].kind != .literal || first != UInt8(ascii: "n")
    }

    package var texts: [String] { cells.indices.map { String(utf8: self[$0]) } }
}

extension Record {
    init(flaw: String) {
        self.init(text: [], columns: .single, cells: [], flaw: flaw)
    }
}

/// The names of a record's cells. Records with the same names share one object, so their meaning is worked out once.
package final class Columns: Sendable {
    package enum Source {
        /// The file has no header, so the columns go by their numbers.
        case numbers
        case header
        /// The directive `#Fields:` of a W3C log, as IIS and CloudFront write it.
        case w3cLog
        /// The members of an object. An inner member has a dotted name, such as `request.uri`.
        case json
    }

    /// For a line that is not cut into cells, and for an item of a JSON list that is no object.
    static let single: Columns = Columns(count: 1)
    /// An inner member repeats only so many bytes of the name around it.
    private static let prefixLimit: Int = 128

    package let names: [String]
    /// The names as `ColumnMap.key` gives them.
    package let keys: [String]
    /// Each name's last part, folded, and the column of the object or array that it lies in.
    package let ownKeys: [String]
    package let parents: [Int?]
    package let source: Source
    /// The line of the header, or 0 if there is none.
    package let line: Int

    /// A column without a name goes by its number.
    init(_ ownNames: [String], parents: [Int?]? = nil, source: Source, line: Int = 0) {
        var names: [String] = []
        for (column, name) in ownNames.enumerated() {
            let prefix = parents?[column].map { String(utf8: names[$0].utf8.prefix(Self.prefixLimit)) + "." }
            names.append((prefix ?? "") + (name.isEmpty ? String(column + 1) : name))
        }
        self.names = names
        keys = names.map(ColumnMap.key)
        ownKeys = ownNames.map(\.foldedName)
        self.parents = parents ?? names.map { _ in nil }
        self.source = source
        self.line = line
    }

    convenience init(count: Int, line: Int = 0) {
        self.init(Array(repeating: "", count: count), source: .numbers, line: line)
    }
}

/// What a file is read for, such as taps or cards. The reader finds the header, the separator and the rows by asking it.
package protocol Subject {
    /// The member of a JSON object that is known to list such records.
    var listName: String { get }
    /// Whether the items of a record's arrays get cells too.
    var jsonReach: JSONOutline.Reach { get }

    /// Nil if these cells are no header.
    func evidence(forHeader names: [String]) -> HeaderEvidence?
    /// Whether the record has what no title and no header has, such as a tap or a UID.
    func holdsData(_ record: Record) -> Bool
    /// Whether a line with data has been cut at its true separator, so that the data has a cell to itself.
    func isWellCut(_ record: Record) -> Bool
}

/// How sure it is that a line is the header. Among lines of one case, the higher rank wins.
package enum HeaderEvidence: Comparable {
    /// A title or a row may have these words too.
    case likely(rank: Int)
    case certain(rank: Int)
}

/// Remembers what a subject has made of the columns that it has met.
package final class Layouts<Layout: AnyObject> {
    private var known: [ObjectIdentifier: (columns: Columns, layout: Layout)] = [:]
    private var last: (columns: Columns, layout: Layout)?
    private let make: (Columns) -> Layout

    package init(_ make: @escaping (Columns) -> Layout) {
        self.make = make
    }

    package subscript(columns: Columns) -> Layout {
        if let last, last.columns === columns { return last.layout }
        if known.count >= JSONCutter.shapeLimit { known = [:] }
        let found = known[ObjectIdentifier(columns)] ?? (columns, make(columns))
        known[ObjectIdentifier(columns)] = found
        last = found
        return found.layout
    }
}
