internal import NTAG424IO

/// One item of a job's input, which gets at most one verdict.
enum Record {
    /// A URL that has a line to itself, or the target of the request in a log's line.
    case line(url: ArraySlice<UInt8>, text: ArraySlice<UInt8>)
    case row(Row)
    /// Why no URL can be read from it.
    case flaw(String)

    /// The columns that a line has, for --keep.
    static let lineColumns: [String] = ["url", "text"]

    /// A line that is no row of CSV: a URL, quoted or not, or a JSON object.
    init(line: ArraySlice<UInt8>) {
        if line.first == UInt8(ascii: "{") {
            self.init(object: line.last == UInt8(ascii: ",") ? line.dropLast() : line)
        } else if line.count > 1, line.first == line.last, "\"'".utf8.contains(line[line.startIndex]) {
            // Some encoders of JSON escape a URL's slashes and ampersands.
            let decoded = line.contains(UInt8(ascii: "\\")) ? try? JSON(parsing: Array(line)) : nil
            let url = if case .string(let text) = decoded { ArraySlice(text.utf8) } else { line.dropFirst().dropLast() }
            self = .line(url: url.withoutPadding, text: line)
        } else {
            self = .line(url: line, text: line)
        }
    }

    private init(object line: ArraySlice<UInt8>) {
        // A byte that is not UTF-8 is replaced, since a place's name in another encoding must not cost the tap.
        let text = Array(String(utf8: line).utf8)
        guard let object = try? JSON(parsing: text) else {
            do { try JSONOutline.checkLimits(of: text) } catch {
                self = .flaw(error.description)
                return
            }
            self = .flaw("the line is not valid JSON")
            return
        }
        self = .row(Row(object))
    }
}

/// A row of CSV, or a JSON object whose inner fields have dotted names.
struct Row {
    /// What lies below a longer name is not looked at, since each of its fields would repeat the name.
    private static let nameLimit: Int = 128
    private(set) var names: [String] = []
    /// As many as there are names.
    private(set) var cells: [[UInt8]] = []
    /// Empty for CSV, whose cells are all text.
    private var values: [JSON] = []

    init(names: [String], cells: [[UInt8]]) {
        self.names = names
        self.cells = cells.count == names.count ? cells : names.indices.map { $0 < cells.count ? cells[$0] : [] }
    }

    fileprivate init(_ object: JSON) {
        var members = object.members
        // `read` gives a text or binary record as "tap", beside a null "url".
        if case .string(let tap) = object["tap"], ArraySlice(tap.utf8).mayHoldMAC, object["url"] == nil {
            members = members.filter { $0.name != "url" } + [JSON.Member("url", .string(tap))]
        }
        for member in members { add(member.value, named: member.name) }
    }

    /// Whether it tells of an HTTP request, as the rows of a log do.
    var isRequest: Bool { hasMethod { _ in true } }

    /// Whether it tells of a request that is no tap, whatever its URL.
    var isLook: Bool { hasMethod(where: LoggedRequest.isLook) }

    /// Whether a log's column of this name holds a request's headers, in which a client may have put anything.
    static func holdsHeaders(_ name: String) -> Bool {
        ["referer", "referrer", "headers", "useragent"].contains(where: name.foldedName.contains)
    }

    func value(at index: Int) -> JSON { values.isEmpty ? .string(String(utf8: cells[index])) : values[index] }

    /// Looks in each cell that holds a request, and in each column of methods. A column without a name may be one.
    private func hasMethod(where isWanted: (ArraySlice<UInt8>) -> Bool) -> Bool {
        // Folding a name is slow, so only that of a cell with a wanted method is read.
        cells.indices.contains { index in
            let cell = cells[index][...]
            if let request = cell.request { return isWanted(request.method) && !Self.holdsHeaders(names[index]) }
            guard LoggedRequest.isMethod(cell), isWanted(cell) else { return false }
            let name = names[index].foldedName
            let isMethodColumn = ["method", "verb", "request"].contains(where: name.contains) || Int(name) != nil
            return isMethodColumn && !Self.holdsHeaders(name)
        }
    }

    private mutating func add(_ value: JSON, named name: String) {
        names.append(name)
        values.append(value)
        switch value {
        case .string(let text): cells.append(Array(text.utf8))
        case .integer, .fraction: cells.append(Array(value.text.utf8))
        default: cells.append([])
        }
        guard name.utf8.count <= Self.nameLimit else { return }
        for member in value.members { add(member.value, named: "\(name).\(member.name)") }
        guard case .array(let items) = value else { return }
        for (index, item) in items.enumerated() { add(item, named: "\(name).\(index)") }
    }
}
