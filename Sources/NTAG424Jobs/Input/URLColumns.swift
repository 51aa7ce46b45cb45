internal import NTAG424IO

/// Finds the URL in a row: in one column, or split into columns that are named as its parameters.
///
/// The choice is made once, from the first rows that hold a tap. Made for each row, it would spend another column's tap
/// wherever the right column is empty.
struct URLColumns {
    private enum Choice: Equatable {
        /// By its field's name.
        case column(String)
        case split
    }

    /// What the names of a row mean. It is worked out again only when they change.
    private struct Layout {
        let names: [String]
        /// Our name for each column; nil for one whose place --column has given to another.
        let fields: [String?]
        /// The columns that may hold the URL. What a log has of a request's headers may repeat other URLs.
        let candidates: [Int]
        /// The forms whose parameters all have a column.
        let splits: [(form: TapShapes.Form, columns: [Int])]
        let kept: [Int?]

        init(_ names: [String], options: InputOptions) {
            let keys = names.map(ColumnMap.key)
            let fields = zip(names, keys).map { name, key in
                options.columns.field(for: name).map { $0.isEmpty ? key : $0 }
            }
            // In a JSON log the parameters may be the fields of an inner object.
            let leaves = zip(names, fields).map { name, field in
                name.contains(".") && !options.columns.isNamed(name)
                    ? name.split(separator: ".").last.map { String($0).foldedName } : field
            }
            self.names = names
            self.fields = fields
            candidates = names.indices.filter { !Row.holdsHeaders(names[$0]) }
            splits = zip(options.shapes.forms, options.parameters).compactMap { form, parameters in
                let columns = parameters.compactMap { fields.firstIndex(of: $0) ?? leaves.firstIndex(of: $0) }
                return columns.count == parameters.count ? (form, columns) : nil
            }
            kept = options.kept.map { keys.firstIndex(of: ColumnMap.key($0)) }
        }
    }

    private let options: InputOptions
    private let notices: Notices
    private var choice: Choice?
    private var layout: Layout
    /// Whether a second column with taps has been reported, or needs no report since --column has chosen.
    private var knowsOfOthers: Bool

    init(options: InputOptions, notices: Notices) {
        self.options = options
        self.notices = notices
        layout = Layout([], options: options)
        choice = options.columns.pairs.first.map { $0.field == "url" ? .column("url") : .split }
        knowsOfOthers = choice != nil
    }

    var isChosen: Bool { choice != nil }

    /// Refuses --column and --keep if none of these lists of names has what they ask for, or if one has it twice.
    func checkNames(among lists: [[String]]) throws(FormatFlaw) {
        let wanted = options.columns.pairs.map { ($0.column, "--column") } + options.kept.map { ($0, "--keep") }
        let keys = Set(lists).map { $0.map(ColumnMap.key) }
        for (name, option) in wanted {
            let count = keys.map { $0.count { $0 == ColumnMap.key(name) } }.max() ?? 0
            guard count != 1 else { continue }
            let known = (lists.max { $0.count < $1.count } ?? []).prefix(20).map(\.quotedName)
            throw FormatFlaw(
                "it has \(count == 0 ? "no" : "more than one") column \(name.quotedName), which \(option) names; "
                    + "its columns are \(known.joined(separator: ", "))")
        }
    }

    /// Chooses, if these rows allow it. It throws if they hold different taps in two columns of equal standing.
    mutating func choose(from rows: [Row]) throws(FormatFlaw) {
        guard choice == nil else { return }
        var found: [String: (name: String, taps: Int, length: Int)] = [:]
        var urlCells: [ArraySlice<UInt8>] = []
        var hasSplit = false
        for row in rows {
            adopt(row)
            if let index = layout.fields.firstIndex(of: "url") { urlCells.append(row.cells[index][...].url) }
            hasSplit = hasSplit || joinedURL(of: row).map(options.shapes.fit) == true
            for index in layout.candidates {
                guard let field = layout.fields[index], let url = tap(at: index, of: row) else { continue }
                let sum = found[field] ?? (row.names[index], 0, 0)
                found[field] = (sum.name, sum.taps + 1, sum.length + url.count)
            }
        }
        // Of columns that repeat one tap, such as a log's path and query, the fullest is best.
        let fullest = found.max { ($0.value.taps, $0.value.length, $1.key) < ($1.value.taps, $1.value.length, $0.key) }
        // A column called url is the one, unless it holds other URLs, such as a product's page or a bare path.
        let isCalledURL =
            urlCells.contains(where: \.mayHoldMAC) || !(urlCells.isEmpty || urlCells.contains(where: \.resemblesURL))
        let named = isCalledURL ? "url" : InputOptions.urlNames.first { found[$0] != nil }
        guard let field = named ?? fullest?.key else {
            choice = hasSplit ? .split : nil
            return
        }
        choice = .column(field)
        for row in rows {
            adopt(row)
            let own = layout.fields.firstIndex(of: field)
            guard let other = otherTap(in: row, than: own), named == nil || layout.fields[other] == field else {
                continue
            }
            let names = [(own ?? 0, found[field]?.name ?? field), (other, row.names[other])].sorted { $0.0 < $1.0 }
            let isInList = names[0].1.split(separator: ".").dropFirst().contains("0")
            throw FormatFlaw(
                "the columns \(names[0].1.quotedName) and \(names[1].1.quotedName) both hold taps; "
                    + (isInList
                        ? "give the list alone, as `jq .NAME` does" : "say which to verify with --column url=NAME"))
        }
        if named == nil, let fullest { notices.note("The URLs are in the column \(fullest.value.name.quotedName).") }
    }

    /// The row's URL, which may be empty or no tap at all.
    mutating func url(of row: Row) throws(FormatFlaw) -> ArraySlice<UInt8> {
        adopt(row)
        switch choice {
        case .column(let field):
            let own = layout.fields.firstIndex(of: field)
            let url = own.map { row.cells[$0][...].url } ?? []
            guard !knowsOfOthers || !url.mayHoldMAC, options.columns.pairs.isEmpty,
                let other = otherTap(in: row, than: own)
            else { return url }
            let name = row.names[other].quotedName
            if !knowsOfOthers {
                notices.warn("the column \(name) holds taps too, which are not verified; --column url=NAME chooses")
            }
            knowsOfOthers = true
            guard url.mayHoldMAC else {
                throw FormatFlaw("the row's URL column holds no tap, but the column \(name) does")
            }
            return url
        case .split:
            guard let url = joinedURL(of: row) else {
                throw FormatFlaw("the row lacks a column for one of the URL's parameters")
            }
            return url
        case nil:
            return try likelyURL(of: row)
        }
    }

    /// The cells that --keep names.
    mutating func kept(of row: Row) -> [JSON] {
        adopt(row)
        return layout.kept.map { $0.map(row.value) ?? .null }
    }

    private mutating func adopt(_ row: Row) {
        if row.names != layout.names { layout = Layout(row.names, options: options) }
    }

    private func tap(at index: Int, of row: Row) -> ArraySlice<UInt8>? {
        guard row.cells[index][...].resemblesTap, case let url = row.cells[index][...].url, options.shapes.fit(url)
        else {
            return nil
        }
        return url
    }

    /// A column with a tap that is not the one in `own`.
    private func otherTap(in row: Row, than own: Int?) -> Int? {
        layout.candidates.first { index in
            guard index != own, let other = tap(at: index, of: row) else { return false }
            let url = own.map { row.cells[$0][...].url } ?? []
            return !url.mayHoldMAC || !(other.suffix(url.count) == url || url.suffix(other.count) == other)
        }
    }

    /// Uses the first form whose cells are all filled, since a column such as `enc` may be there for some cards only.
    private func joinedURL(of row: Row) -> ArraySlice<UInt8>? {
        let filled = layout.splits.first { $0.columns.allSatisfy { !row.cells[$0].isEmpty } }
        guard let split = filled ?? layout.splits.first else { return nil }
        return split.form.url(split.columns.map { Array(row.cells[$0][...].withoutPadding) })[...]
    }

    /// Goes by names and looks, while no row has had a tap of a known shape. A stored card may have another.
    private func likelyURL(of row: Row) throws(FormatFlaw) -> ArraySlice<UInt8> {
        let urls = layout.candidates.map { row.cells[$0][...].url }.filter { $0.resemblesURL && $0.mayHoldMAC }
        let named = layout.candidates.filter { layout.fields[$0]?.hasSuffix("url") == true }
        guard named.count < 2 || urls.isEmpty, urls.allSatisfy({ $0 == urls[0] }) else {
            throw FormatFlaw("several columns may hold the URL; say which with --column url=NAME")
        }
        if let url = urls.first { return url }
        if layout.splits.contains(where: { $0.columns.count > 1 }), let url = joinedURL(of: row) { return url }
        let column = named.first ?? InputOptions.urlNames.lazy.compactMap(layout.fields.firstIndex).first
        return column.map { row.cells[$0][...].url } ?? []
    }
}

extension String {
    /// A column's name for a message, cut short so that it cannot be a key.
    var quotedName: String { "\"\(prefix(24))\"" }
}
