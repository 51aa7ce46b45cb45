/// Makes records of JSON values.
struct JSONCutter {
    /// How many different sets of names are remembered.
    static let shapeLimit: Int = 64
    /// The most bytes in one record. A card's history can make its record far longer than a row of a table.
    static let sizeLimit: Int = 16 << 20
    /// The most cells in one record, since each needs a name.
    private static let widthLimit: Int = 10_000

    /// The columns for each way in which an object's names are written and nested.
    private var shapes: [[UInt8]: Columns] = [:]
    private var last: (shape: [UInt8], columns: Columns)?
    /// Kept only to save an allocation for each record.
    private var shape: [UInt8] = []

    /// Whether JSON begins here: a title or a log's line may start with a bracket too. Nil if more text must tell.
    static func begins(_ text: ArraySlice<UInt8>) -> Bool? {
        let content = text.withoutByteOrderMark.drop { $0 == 0x20 || $0 == 0x09 }
        guard let first = content.first else { return false }
        guard first == UInt8(ascii: "{") || first == UInt8(ascii: "[") else { return false }
        let isArray = first == UInt8(ascii: "[")
        let rest = content.dropFirst().drop { $0.isASCIISpace || (isArray && $0 == first) }
        guard let next = rest.first else { return text.count < Record.cellLimit ? nil : true }
        return next == CSV.quote || next == UInt8(ascii: isArray ? "]" : "}") || (isArray && next == UInt8(ascii: "{"))
    }

    /// An object has a cell for each value inside it, and any other value is one cell.
    mutating func record(of outline: JSONOutline, in text: [UInt8]) -> Record {
        guard let root = outline.nodes.first else { return Record(flaw: "is not valid JSON") }
        let nodes = root.kind == .object ? outline.nodes.dropFirst() : outline.nodes.prefix(1)
        guard nodes.count <= Self.widthLimit else { return Record(flaw: "has over \(Self.widthLimit) values") }
        var cells: [Record.Cell] = []
        cells.reserveCapacity(nodes.count)
        for node in nodes {
            let isSingle = node.kind == .string || node.kind == .literal
            // The outline of an envelope ends anywhere, also inside a string.
            let isCut = !outline.isWhole && node.range.upperBound == text.count
            guard let value = node.kind == .string && !isCut ? JSON.unquoted(text[node.range]) : text[node.range] else {
                return Record(flaw: "is not valid JSON")
            }
            guard !isSingle || value.count <= Record.cellLimit, node.name.count <= Record.cellLimit else {
                return Record(flaw: "has a value that is longer than 64 KiB")
            }
            cells.append(Record.Cell(text: value, kind: node.kind))
        }
        return Record(
            text: text[root.range], columns: root.kind == .object ? columns(of: nodes, in: text) : .single, cells: cells
        )
    }

    /// Which cell of an object lists the file's records. Nil if the object is a record itself.
    ///
    /// - Parameter outer: The object, with no cell for the items of its arrays.
    mutating func list(in outer: Record, of text: [UInt8], about subject: any Subject) throws(FormatFlaw) -> Int? {
        guard !subject.holdsData(outer) else { return nil }
        let ownEvidence = subject.evidence(forHeader: outer.columns.names)
        let lists = outer.cells.indices.filter { index in
            let name = outer.columns.names[index]
            guard outer.cells[index].kind == .array else { return false }
            if name == subject.listName { return true }
            let first = JSONOutline(text, from: outer.cells[index].text.startIndex + 1, reach: subject.jsonReach)
            guard first.isWhole, case let item = record(of: first, in: text) else { return false }
            guard item.columns.source == .json else {
                return subject.holdsData(
                    Record(text: item.text, columns: Columns([name], source: .json), cells: item.cells))
            }
            let evidence = subject.evidence(forHeader: item.columns.names)
            return subject.holdsData(item) || evidence.map { found in ownEvidence.map { found > $0 } ?? true } == true
        }
        let names = lists.map { outer.columns.names[$0].quotedName }
        guard lists.count < 2 else {
            throw FormatFlaw(
                "\(names[0]) and \(names[1]) are both lists of records; give one alone, as `jq .NAME` does")
        }
        return lists.first
    }

    private mutating func columns(of nodes: ArraySlice<JSONOutline.Node>, in text: [UInt8]) -> Columns {
        shape.removeAll(keepingCapacity: true)
        text.withUnsafeBytes { text in
            for node in nodes {
                shape.append(UInt8(node.depth))
                shape += UnsafeRawBufferPointer(rebasing: text[node.name])
            }
        }
        if let last, last.shape == shape { return last.columns }
        if shapes.count >= Self.shapeLimit || shape.count > Record.cellLimit { shapes = [:] }
        let columns = shapes[shape] ?? Self.columns(naming: nodes, in: text)
        shapes[shape] = columns
        last = (shape, columns)
        return columns
    }

    /// The items of an array go by their numbers, from 0.
    private static func columns(naming nodes: ArraySlice<JSONOutline.Node>, in text: [UInt8]) -> Columns {
        var open: [(column: Int?, items: Int)] = [(nil, 0)]
        var names: [String] = []
        var parents: [Int?] = []
        for node in nodes {
            open.removeLast(open.count - node.depth)
            let name = node.name.isEmpty ? nil : JSON.unquoted(text[node.name]) ?? text[node.name]
            names.append(name.map(String.init(utf8:)) ?? String(open[node.depth - 1].items))
            parents.append(open[node.depth - 1].column)
            open[node.depth - 1].items += 1
            open.append((names.count - 1, 0))
        }
        return Columns(names, parents: parents, source: .json)
    }
}

extension Record {
    /// Reads one JSON object, such as a service's reply.
    package init(json: [UInt8]) throws(FormatFlaw) {
        _ = try JSON(parsing: json)
        let text = json.asUTF8
        var cutter = JSONCutter()
        self = cutter.record(of: JSONOutline(text, reach: .outsideArrays), in: text)
        if let flaw { throw FormatFlaw("it \(flaw)") }
    }
}
