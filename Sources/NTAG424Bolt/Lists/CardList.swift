internal import NTAG424IO
internal import NTAG424Manifest

/// A CSV or JSON file with a row for each card to program. It is checked whole when it is read.
///
/// A row with a UID goes to that card, and the others go in order. The registry remembers which rows are used, by their
/// content, so a run can be restarted and the file extended.
public struct CardList: Sendable {
    /// What one card is to get.
    public struct Row: Sendable {
        /// Where the file has it, such as "line 2".
        public let place: String
        /// What the row itself says of the card.
        public let order: CardOrder
        /// Gives the card's URL and keys.
        public let link: BoltLink?
        /// The key set that is to derive its keys, if it names one.
        public let keyset: String?
        let options: EntryOptions
        /// Counts the rows with the same content, from 1.
        fileprivate let ordinal: Int

        /// What makes it this row and no other. It holds keys, so only its fingerprint is stored.
        var identity: [UInt8] { Array("row \(ordinal) \(CardList.content(of: order, link: link))".utf8) }
    }

    /// In the file's order.
    public let rows: [Row]
    /// What the operator should know of the columns and lines that were passed over, and of labels that repeat.
    public let warnings: [String]

    /// - Parameters:
    ///   - path: A file, or `-` for stdin.
    ///   - columns: The file's names for our fields, each as FIELD=NAME.
    public init(path: String, columns: [String] = []) throws(NTAGError) {
        let hint =
            "no card was touched; a row may have a uid and a label, and a link, or a url with all of k0 to k4 or none"

        var placeOfUID: [UID: String] = [:]
        var repeats: [[UInt8]: Int] = [:]
        var placeOfKeys: [[UInt8]: String] = [:]
        let file = try EntryFile(path, hint: hint, columns: columns)
        rows = try file.all { entry in
            for name in entry.names
            where !FieldNames.list.contains(name) && !(name == "id" && entry.isServiceField(name)) {
                // Passing over one of these would send a row to the wrong card, or derive keys in place of the given ones.
                guard !Self.resemblesUIDOrKey(name) else {
                    throw FormatFlaw(
                        "the column \"\(name.prefix(12))\" is unknown; call it uid, or k0 to k4, or remove it")
                }
                file.noteIgnored([name])
            }
            var (order, link) = try Self.read(entry)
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
            let content = SystemCrypto.digest(Array(Self.content(of: order, link: link).utf8))
            repeats[content, default: 0] += 1
            return Row(
                place: entry.place, order: order, link: link,
                keyset: link == nil && order.keys == nil ? try entry.text("keyset") : nil, options: options,
                ordinal: repeats[content] ?? 0)
        }
        var labels: Set<String> = []
        let repeatedLabel = rows.compactMap(\.order.label).first { !labels.insert($0).inserted }
        warnings =
            file.warnings
            + (repeatedLabel.map { ["several rows have the label \"\($0.prefix(100))\""] } ?? [])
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

    /// Mending a label or a URL must not hand the same keys or one-time link to a second card, so those then do not count.
    private static func content(of order: CardOrder, link: BoltLink?) -> String {
        let isLabelled = order.keys == nil && order.uid == nil && link?.kind != .oneTime
        return JSON([
            "link": link?.address, "url": order.keys == nil ? order.template?.description : nil, "uid": order.uid,
            "keys": order.keys?.exposedJSON, "label": isLabelled ? order.label : nil,
        ]).text
    }

    private static func read(_ entry: Entry) throws(FormatFlaw) -> (CardOrder, BoltLink?) {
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
