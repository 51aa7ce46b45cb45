internal import NTAG424Tables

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

    let layouts: Layouts<RowLayout>
    private let options: InputOptions
    private let notices: Notices
    private var choice: Choice?
    /// Whether a second column with taps has been reported, or needs no report since --column has chosen.
    private var knowsOfOthers: Bool

    init(options: InputOptions, notices: Notices) {
        self.options = options
        self.notices = notices
        layouts = Layouts { RowLayout($0, options: options) }
        choice = options.columns.pairs.first.map { $0.field == "url" ? .column("url") : .split }
        knowsOfOthers = choice != nil
    }

    var isChosen: Bool { choice != nil }

    /// Refuses --column and --keep if none of these lists of names has what they ask for, or if one has it twice.
    func checkNames(among lists: Set<[String]>) throws(FormatFlaw) {
        let wanted = options.columns.pairs.map { ($0.column, "--column") } + options.kept.map { ($0, "--keep") }
        for (name, option) in wanted {
            let count = lists.map { $0.count { ColumnMap.key($0) == ColumnMap.key(name) } }.max() ?? 0
            guard count != 1 else { continue }
            let known = (lists.max { $0.count < $1.count } ?? []).prefix(20).map(\.quotedName)
            throw FormatFlaw(
                "it has \(count == 0 ? "no" : "more than one") column \(name.quotedName), which \(option) names; "
                    + "its columns are \(known.joined(separator: ", "))")
        }
    }

    /// Chooses, if these rows allow it. It throws if they hold different taps in two columns of equal standing.
    mutating func choose(from rows: [Record]) throws(FormatFlaw) {
        guard choice == nil else { return }
        var found: [String: (name: String, taps: Int, length: Int)] = [:]
        var urlCells: [ArraySlice<UInt8>] = []
        var hasSplit = false
        for row in rows {
            let layout = layouts[row.columns]
            if let column = layout.fields.firstIndex(of: "url") { urlCells.append(layout.url(at: column, of: row)) }
            hasSplit = hasSplit || layout.joinedURL(of: row).map(options.shapes.fit) == true
            for column in layout.candidates {
                guard let field = layout.fields[column], let url = layout.tap(at: column, of: row) else { continue }
                let sum = found[field] ?? (row.columns.names[column], 0, 0)
                found[field] = (sum.name, sum.taps + 1, sum.length + url.count)
            }
        }
        // Of columns that repeat one tap, such as a log's request and its query, the fullest is best.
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
            let layout = layouts[row.columns]
            let own = layout.fields.firstIndex(of: field)
            guard let other = layout.otherTap(in: row, than: own), named == nil || layout.fields[other] == field else {
                continue
            }
            let names = [(own ?? 0, found[field]?.name ?? field), (other, row.columns.names[other])].sorted {
                $0.0 < $1.0
            }
            throw FormatFlaw(
                "the columns \(names[0].1.quotedName) and \(names[1].1.quotedName) both hold taps; "
                    + "say which to verify with --column url=NAME")
        }
        if named == nil, let fullest { notices.note("The URLs are in the column \(fullest.value.name.quotedName).") }
    }

    /// The row's URL, which may be empty or no tap at all.
    mutating func url(of row: Record, with layout: RowLayout) throws(FormatFlaw) -> ArraySlice<UInt8> {
        switch choice {
        case .column(let field):
            let own = layout.fields.firstIndex(of: field)
            let url = own.map { layout.url(at: $0, of: row) } ?? []
            guard !knowsOfOthers || !url.mayHoldMAC, options.columns.pairs.isEmpty,
                let other = layout.otherTap(in: row, than: own)
            else { return url }
            let name = row.columns.names[other].quotedName
            if !knowsOfOthers {
                notices.warn("the column \(name) holds taps too, which are not verified; --column url=NAME chooses")
            }
            knowsOfOthers = true
            guard url.mayHoldMAC else {
                throw FormatFlaw("the row's URL column holds no tap, but the column \(name) does")
            }
            return url
        case .split:
            guard let url = layout.joinedURL(of: row) else {
                throw FormatFlaw("the row lacks a column for one of the URL's parameters")
            }
            return url
        case nil:
            return try likelyURL(of: row, with: layout)
        }
    }

    /// Goes by names and looks, while no row has had a tap of a known shape. A stored card may have another.
    private func likelyURL(of row: Record, with layout: RowLayout) throws(FormatFlaw) -> ArraySlice<UInt8> {
        let urls = layout.candidates.map { layout.url(at: $0, of: row) }.filter { $0.resemblesURL && $0.mayHoldMAC }
        let named = layout.candidates.filter { layout.fields[$0]?.hasSuffix("url") == true }
        guard named.count < 2 || urls.isEmpty, urls.allSatisfy({ $0 == urls[0] }) else {
            throw FormatFlaw("several columns may hold the URL; say which with --column url=NAME")
        }
        if let url = urls.first { return url }
        if layout.splits.contains(where: { $0.columns.count > 1 }), let url = layout.joinedURL(of: row) { return url }
        let column = named.first ?? InputOptions.urlNames.lazy.compactMap(layout.fields.firstIndex).first
        return column.map { layout.url(at: $0, of: row) } ?? []
    }
}
