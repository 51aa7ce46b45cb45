package import NTAG424IO

/// A CSV or JSON file with a row for each card to program. It is checked whole when it is read.
///
/// A row with a UID goes to that card, and the others go in order. The registry remembers which rows are used, by their
/// content, so a run can be restarted and the file extended.
public struct CardList: Sendable {
    /// A link from which a row's URL and keys are fetched. The list itself never follows one.
    package struct Link: Sendable {
        /// As the file has it.
        package let text: String
        /// The URL that is asked.
        let address: String
        let isOneTime: Bool

        package init(text: String, address: String, isOneTime: Bool) {
            self.text = text
            self.address = address
            self.isOneTime = isOneTime
        }
    }

    package typealias LinkParser = (String) throws(NTAGError) -> Link

    package struct Row: Sendable {
        package let place: String
        package var order: CardOrder
        package let link: Link?
        /// The key set that is to derive its keys, if it names one.
        package let keyset: String?
        let options: EntryOptions
        /// What makes it this row and no other. It holds keys, so only its fingerprint is stored.
        let identity: [UInt8]
    }

    package let rows: [Row]
    /// Columns that mean nothing here, which may be misspelt ones that do.
    public let ignoredColumns: [String]
    /// What the operator should know of the lines that are no rows, and of the other columns that were passed over.
    public let warnings: [String]

    package init(path: String, columns: ColumnMap, parsingLinksWith parseLink: LinkParser) throws(NTAGError) {
        let hint =
            "no card was touched; a row may have a uid and a label, and a link, or a url with all of k0 to k4 or none"
        var (ignored, placeOfUID, repeats): (Set<String>, [UID: String], [String: Int]) = ([], [:], [:])
        var placeOfKeys: [[UInt8]: String] = [:]
        let file = try EntryFile(path, hint: hint, columns: columns)
        rows = try file.all { (entry) throws(FormatFlaw) in
            for name in entry.names
            where !FieldNames.list.contains(name) && !(name == "id" && entry.isServiceField(name)) {
                // Passing over one of these would send a row to the wrong card, or derive keys in place of the given ones.
                guard !Self.resemblesUIDOrKey(name) else {
                    throw FormatFlaw(
                        "the column \"\(name.prefix(12))\" is unknown; call it uid, or k0 to k4, or remove it")
                }
                ignored.insert(FieldNames.shown(name))
            }
            var (order, link) = try Self.read(entry, parseLink)
            let options = try EntryOptions(entry, uid: order.uid)
            order.options = options.clear
            if let uid = order.uid, let earlier = placeOfUID.updateValue(entry.place, forKey: uid) {
                throw entry.flaw("card \(uid) already has \(earlier)")
            }
            if let keys = order.keys {
                let secrets = keys[.master].exposedBlock.bytes + keys.fileKey.exposedBlock.bytes
                if let earlier = placeOfKeys.updateValue(entry.place, forKey: SystemCrypto.digest(secrets)) {
                    throw entry.flaw("it has the keys of \(earlier), and cards must not share keys")
                }
            }
            let content = Self.content(of: order, link: link)
            repeats[content, default: 0] += 1
            return Row(
                place: entry.place, order: order, link: link,
                keyset: link == nil && order.keys == nil ? try entry.text("keyset") : nil, options: options,
                identity: Array("row \(repeats[content] ?? 0) \(content)".utf8))
        }
        (ignoredColumns, warnings) = (ignored.sorted(), file.warnings)
        // Among rows that bring their own URL, an empty cell is more likely a slip than a wish for the profile's.
        let bare = rows.filter { $0.link == nil && $0.order.template == nil }
        guard let first = bare.first, bare.count < rows.count else { return }
        throw NTAGError(
            .badFile, "\(path) cannot be used: \(first.place): it has neither a link nor a url, as other rows do",
            hint: hint)
    }

    private static func resemblesUIDOrKey(_ name: String) -> Bool {
        name.contains("uid") || name.contains("key")
            || (name.hasPrefix("k") && name.dropFirst().first?.isNumber == true)
    }

    /// How many rows there are.
    public var count: Int { rows.count }

    /// Each row's place and URL, which is nil where it comes from a link or the profile.
    public var templates: [(place: String, template: URLTemplate?)] { rows.map { ($0.place, $0.order.template) } }

    /// A label that several rows have.
    package var repeatedLabel: String? {
        var seen: Set<String> = []
        return rows.compactMap(\.order.label).first { !seen.insert($0).inserted }
    }

    /// Mending a label or a URL must not hand the same keys or one-time link to a second card, so those then do not count.
    private static func content(of order: CardOrder, link: Link?) -> String {
        let isLabelled = order.keys == nil && order.uid == nil && link?.isOneTime != true
        return JSON([
            "link": link?.address, "url": order.keys == nil ? order.template?.description : nil, "uid": order.uid,
            "keys": order.keys.map { JSON.object($0.exposedMembers) }, "label": isLabelled ? order.label : nil,
        ]).text
    }

    private static func read(_ entry: Entry, _ parseLink: LinkParser) throws(FormatFlaw) -> (CardOrder, Link?) {
        var order = try CardOrder(
            template: entry.template(), keys: entry.keys(), uid: entry.uid(), label: entry.label())
        order.requestsRandomID = try entry.flag("uidprivacy") == true
        let address = try entry.text("link")
        guard try entry.text("action")?.lowercased() != "wipe" else {
            throw entry.flaw("these are keys for \(command: "`ntag424 wipe --keys`", library: "wiping")")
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
            if let template = order.template { _ = try CardLayout(programming: template, cipher: .aes) }
            return (order, try address.map(parseLink))
        } catch {
            throw entry.flaw("\(error.message); \(error.hint)")
        }
    }
}
