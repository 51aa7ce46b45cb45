internal import NTAG424IO
internal import NTAG424Manifest

/// A CSV or JSON file with a row for each card to program. It is checked whole when it is read.
///
/// A row with a UID goes to that card, and the others go in order. The registry remembers which rows are used, by their
/// id or else their content, so a run can be restarted and the file extended.
public struct CardList: Sendable {
    /// What one card is to get.
    public struct Row: Sendable, CustomReflectable {
        /// Where the file has it, such as "line 2".
        public let place: String
        /// What the row itself says of the card.
        public let order: CardOrder
        /// Gives the card's URL and keys.
        public fileprivate(set) var link: BoltLink?
        /// The key set that is to derive its keys, if it names one.
        public fileprivate(set) var keyset: String?
        fileprivate(set) var options: EntryOptions = EntryOptions()
        /// Says which guest the row is.
        fileprivate(set) var id: String?
        /// The admin key of the row's own wallet.
        fileprivate(set) var apiKey: String?
        /// Counts the rows with the same content, from 1.
        fileprivate var ordinal: Int = 1

        /// Hides the API key from `dump` and from test reports.
        public var customMirror: Mirror { Mirror(self, children: ["place": place, "order": order]) }

        /// Mending a label or a URL must not hand the same keys or one-time link to a second card, so those then do not count.
        var isKnownByLabel: Bool { order.keys == nil && order.uid == nil && link?.kind != .oneTime }

        /// What makes it this row and no other. It holds keys, so only its fingerprint is stored.
        var identity: [UInt8] { Array("row \(ordinal) \(content)".utf8) }

        fileprivate var content: String {
            JSON([
                "link": link?.address, "url": order.keys == nil ? order.template?.description : nil, "uid": order.uid,
                "keys": order.keys?.exposedJSON, "label": isKnownByLabel ? order.label : nil,
            ]).text
        }

        func refusal(_ cause: String, cure: String) -> NTAGError {
            NTAGError(.badFile, "\(place) of the list \(cause)", hint: "no card was touched; \(cure)")
        }
    }

    private static let idLimit: Int = 200

    /// In the file's order.
    public let rows: [Row]
    /// What the operator should know of the columns and lines that were passed over, and of labels that repeat.
    public let warnings: [String]
    let path: String
    /// The file's state just before it was read. Nil for stdin and for a pipe, which cannot be read again.
    let revision: [Int]?
    private let columns: [String]

    /// - Parameters:
    ///   - path: A file, or `-` for stdin.
    ///   - columns: The file's names for our fields, each as FIELD=NAME.
    public init(path: String, columns: [String] = []) throws(NTAGError) {
        let hint =
            "no card was touched; a row may have an id, a uid and a label, and an api_key, a link, or a url with all of "
            + "k0 to k4 or none"
        self.path = path
        self.columns = columns
        revision = path == "-" || path.hasPrefix("/dev/std") ? nil : Files.revision(of: path)
        var repeats: [[UInt8]: Int] = [:]
        let file = try EntryFile(path, hint: hint, columns: columns)
        rows = try file.all { entry in
            for name in entry.names where !FieldNames.list.contains(name) {
                // Passing over one of these would send a row to the wrong card, or derive keys in place of the given ones.
                guard !Self.resemblesUIDOrKey(name) else {
                    throw FormatFlaw(
                        "the column \"\(name.prefix(12))\" is unknown; call it uid, api_key, or k0 to k4, or remove it")
                }
                file.noteIgnored([name])
            }
            var row = try Self.read(entry)
            let content = SystemCrypto.digest(Array(row.content.utf8))
            row.ordinal = repeats[content, default: 0] + 1
            repeats[content] = row.ordinal
            return row
        }
        let duplicates = Duplicates(in: rows)
        warnings = file.warnings + duplicates.warnings
        var flaws = duplicates.flaws
        // Among rows that bring their own URL, an empty cell is more likely a slip than a wish for the profile's.
        let bare = rows.filter { $0.link == nil && $0.order.template == nil }
        if let first = bare.first, bare.count < rows.count {
            flaws.append("\(first.place): it has neither a link nor a url, as other rows do")
        }
        guard flaws.isEmpty else {
            throw NTAGError(.badFile, "\(path) cannot be used: \(flaws.joined(separator: "; "))", hint: hint)
        }
    }

    func readAgain() throws(NTAGError) -> CardList { try CardList(path: path, columns: columns) }

    private static func resemblesUIDOrKey(_ name: String) -> Bool {
        name.contains("uid") || name.contains("key")
            || (name.hasPrefix("k") && name.dropFirst().first?.isNumber == true)
    }

    private static func read(_ entry: Entry) throws(FormatFlaw) -> Row {
        var (order, link) = try readOrder(entry)
        let options = try EntryOptions(entry, uid: order.uid)
        order.options = options.clear
        var row = Row(place: entry.place, order: order, link: link, options: options)
        // In a row with keys, these fields are those of a service's reply or of an export.
        guard order.keys == nil else { return row }
        if link == nil { row.keyset = try entry.text("keyset") }
        row.apiKey = try entry.text("apikey")
        guard row.apiKey.map(LNbits.isAPIKey) ?? true else {
            throw entry.flaw("its api_key is too long, or holds a space or an unusual character")
        }
        guard let id = try entry.text("id") else { return row }
        guard id.count <= idLimit else { throw entry.flaw("its id has over \(idLimit) characters") }
        guard id.wholeMatch(of: /[0-9]([.,][0-9]+)?[eE]\+[0-9]+/) == nil else {
            throw entry.flaw("its id has been rounded as a number; format that column as text and enter it again")
        }
        // A spreadsheet drops an id's leading zeros, and may add a fraction.
        row.id = id.wholeMatch(of: /0*([0-9]+?)(?:\.0+)?/).map { String($0.1) } ?? id
        return row
    }

    private static func readOrder(_ entry: Entry) throws(FormatFlaw) -> (CardOrder, BoltLink?) {
        var order = try CardOrder(
            template: entry.template(), keys: entry.keys(), uid: entry.uid(), label: entry.label())
        if let uid = order.uid { try entry.checkIsNotReversed(uid) }
        order.requestsRandomID = try entry.flag("uidprivacy") == true
        let address = try entry.text("link")
        guard try entry.text("action")?.lowercased() != "wipe" else {
            throw entry.flaw("these are keys for wiping")
        }
        guard address == nil || (order.template == nil && order.keys == nil) else {
            throw entry.flaw("it has a link as well as a url or keys")
        }
        guard address != nil || order.template != nil || (order.keys == nil && (order.label != nil || order.uid != nil))
        else { throw entry.flaw(order.keys == nil ? "it has no link, url, uid or label" : "it has keys but no url") }
        guard order.template?.description.hasPrefix("/") != true else {
            throw entry.flaw(
                "its url is only a path, as after an import from LNbits; put the scheme and the host before it")
        }
        do throws(NTAGError) {
            if let template = order.template {
                _ = try CardLayout(programming: template, cipher: .aes, roles: order.keys?.roles ?? .standard)
            }
            let link = try address.map(BoltLink.init)
            try link?.check(isForWiping: false)
            return (order, link)
        } catch {
            throw entry.flaw("\(error.message); \(error.hint)")
        }
    }
}

extension CardList.Row {
    /// For a guest who is added at the desk.
    init(addedAs name: String) throws(NTAGError) {
        guard (1...CardRecord.textLimit).contains(name.count), name.printable == name else {
            throw NTAGError(
                .usage, "a name has 1 to \(CardRecord.textLimit) characters, on one line", hint: "type it again")
        }
        self.init(place: "the added guest \"\(name.prefix(100))\"", order: CardOrder(label: name))
    }
}
