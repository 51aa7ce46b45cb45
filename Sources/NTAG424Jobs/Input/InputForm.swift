internal import NTAG424IO

/// How the lines of a job's input are to be read. Its first lines decide.
enum InputForm {
    /// URLs or JSON objects, one a line. The header is a name as `ColumnMap.key` gives it.
    case lines(header: String = "url")
    /// The entries of a JSON list.
    case list
    /// A web server's access log.
    case log
    case table(Table)

    struct Table {
        let separator: UInt8
        /// The names in the header. A column without one goes by its number.
        private(set) var names: [String]
        /// Nil if there is no header. Then this is the column of the first tap.
        let urlColumn: Int?

        init(separator: UInt8, header: [[UInt8]], urlColumn: Int? = nil) {
            self.separator = separator
            self.urlColumn = urlColumn
            names = header.enumerated().map { $1.isEmpty ? String($0 + 1) : String(utf8: $1[...].withoutPadding) }
        }

        /// The table from here on, if this row is its header: again in a file that was appended, or moved by sorting.
        func headed(by cells: [[UInt8]], options: InputOptions) -> Table? {
            guard !cells.contains(where: { $0[...].mayHoldMAC }) else { return nil }
            if let urlColumn {
                return urlColumn < cells.count && options.isHeader([cells[urlColumn]]) ? self : nil
            }
            let next = Table(separator: separator, header: cells)
            return next.names.map(ColumnMap.key).sorted() == names.map(ColumnMap.key).sorted() ? next : nil
        }
    }

    /// How many lines a title may take.
    static let titleLimit: Int = 50
    /// Longer text is no column's name, and may be an encoded URL.
    private static let nameLimit: Int = 64
    /// Comes before the names of the columns in the logs of IIS and CloudFront.
    private static let fieldsDirective: [UInt8] = Array("#Fields:".utf8)

    /// Finds the form, and how many of the lines are a title or a header. Nil if no line tells yet.
    static func find(in lines: some Collection<ArraySlice<UInt8>>, options: InputOptions) -> (InputForm, heading: Int)?
    {
        var above: [ArraySlice<UInt8>] = []
        for (index, line) in lines.enumerated() where line.count <= URLTemplate.tapLengthLimit {
            if line.first == UInt8(ascii: "{") { return (.lines(), 0) }
            if let directive = above.last, directive.starts(with: fieldsDirective), line.first != UInt8(ascii: "#") {
                let names = directive.dropFirst(fieldsDirective.count).split(separator: 0x20).map(Array.init)
                return (.table(Table(separator: line.contains(0x09) ? 0x09 : 0x20, header: names)), index)
            }
            if line.resemblesTap || line.requestTarget != nil {
                let found = form(of: line, below: above, options: options)
                guard case .lines = found.0, !options.shapes.areHinted(by: line) else { return found }
                // What a server says as it starts may have a path and an id in it.
                return lines.contains { $0.requestTarget != nil } ? (.log, 0) : found
            }
            guard index < titleLimit else { continue }
            if let header = header(line, options: options) {
                return (.table(header), title(above, of: header))
            }
            above.append(line)
        }
        return nil
    }

    /// Decides the form from lines after which nothing more will tell.
    static func settle(_ lines: [ArraySlice<UInt8>], options: InputOptions) -> (InputForm, heading: Int)? {
        let heading = loneHeading(among: lines, options: options)
        return heading == 0 ? nil : (oneColumn(lines[heading - 1], options: options), heading)
    }

    /// Whether the line may turn out to be a header, so that it must wait for the next.
    static func mayBeHeader(_ line: ArraySlice<UInt8>, options: InputOptions) -> Bool {
        guard let cells = CSV.findHeader(in: line)?.cells else { return false }
        return options.isTable || cells.count > 1 || line.starts(with: fieldsDirective) || options.isHeader(cells)
    }

    /// A header of several cells, of which one has a name that is known.
    private static func header(_ line: ArraySlice<UInt8>, options: InputOptions) -> Table? {
        CSV.findHeader(in: line) { $0.count > 1 && options.isHeader($0) ? 1 : 0 }
            .map { Table(separator: $0.separator, header: $0.cells) }
    }

    /// A title ends where sorting has put rows above the header. The header is then dropped when its turn comes.
    private static func title(_ lines: [ArraySlice<UInt8>], of table: Table) -> Int {
        lines.firstIndex {
            $0.resemblesURL || ($0.mayHoldMAC && $0.count { $0 == table.separator } + 1 >= table.names.count)
        }
            ?? lines.count + 1
    }

    /// - Parameter line: The first with a tap or a request.
    private static func form(of line: ArraySlice<UInt8>, below above: [ArraySlice<UInt8>], options: InputOptions)
        -> (InputForm, heading: Int)
    {
        // A URL with a comma in it is no table, since none of its cells is a tap.
        let isOneTap = options.shapes.fit(line)
        let isURL: ([UInt8]) -> Bool = { cell in
            let url = cell[...].withoutPadding
            // A request counts only if it has the cell to itself.
            if let target = url.requestTarget { return url[..<target.startIndex].count { $0 == 0x20 } == 1 }
            return url.resemblesURL && (options.shapes.fit(url) || !isOneTap && url.mayHoldMAC)
        }
        let row = CSV.findHeader(in: line) { $0.count > 1 && $0.contains(where: isURL) ? 1 : 0 }
        if let row, let column = row.cells.firstIndex(where: isURL) {
            for (index, line) in above.enumerated() {
                var rows = CSV.Rows(line, separator: row.separator)
                guard let cells = try? rows.next(), cells.count == row.cells.count, isName(cells[column][...]),
                    cells.count(where: { isName($0[...]) }) > 1
                else { continue }
                return (.table(Table(separator: row.separator, header: cells)), index + 1)
            }
        }
        if line.requestTarget != nil { return (.log, 0) }
        let heading = loneHeading(among: above, options: options)
        guard let row else {
            return (heading == 0 ? .lines() : oneColumn(above[heading - 1], options: options), heading)
        }
        let table = Table(
            separator: row.separator, header: row.cells.map { _ in [] }, urlColumn: row.cells.firstIndex(where: isURL))
        return (.table(table), heading)
    }

    /// How many lines there are up to the last that is the header of one column.
    private static func loneHeading(among lines: [ArraySlice<UInt8>], options: InputOptions) -> Int {
        // A broken URL is no part of a title.
        let known = lines.prefix(titleLimit).prefix { !$0.resemblesURL }.lastIndex {
            isName($0) && options.isHeader([Array($0)])
        }
        return known.map { $0 + 1 } ?? (options.isTable && lines.first.map(isName) == true ? 1 : 0)
    }

    /// One column of URLs is read as plain lines, which is quicker, unless its name matters.
    private static func oneColumn(_ header: ArraySlice<UInt8>, options: InputOptions) -> InputForm {
        guard options.namesColumns || options.parameters.contains([String(utf8: header).foldedName]) else {
            return .lines(header: ColumnMap.key(String(utf8: header)))
        }
        // No text holds this separator, so a comma stays in its URL.
        var rows = CSV.Rows(header, separator: 0)
        return .table(Table(separator: 0, header: (try? rows.next()) ?? [Array(header)]))
    }

    private static func isName(_ cell: ArraySlice<UInt8>) -> Bool {
        cell.count <= nameLimit && !cell.resemblesURL && !cell.mayHoldMAC
            && String(utf8: cell).contains(where: \.isLetter)
    }
}
