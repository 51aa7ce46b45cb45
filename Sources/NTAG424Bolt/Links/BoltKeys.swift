@_exported public import NTAG424
internal import NTAG424IO
internal import NTAG424Manifest

/// A card's keys as a Bolt service hands them out, in any spelling of the setup JSON or the wipe JSON.
public struct BoltKeys: Sendable {
    /// The five keys.
    public let keys: CardKeys
    /// The card's URL; the wipe JSON has none.
    public let template: URLTemplate?
    /// The card that the keys are for, if that is stated.
    public let uid: UID?
    /// The card's name at the service.
    public let label: String?
    /// Whether the service asks for Random ID.
    public let requestsRandomID: Bool
    /// Whether these keys were handed out for wiping.
    public let isForWiping: Bool

    init(_ entry: Entry) throws(FormatFlaw) {
        guard let keys = try entry.keys() else { throw entry.flaw("k0 to k4 are missing") }
        self.keys = keys
        template = try entry.template()
        uid = try entry.uid()
        label = try entry.label()
        requestsRandomID = try entry.flag("uidprivacy") == true
        // Only hub's wipe call spells the keys key0 to key4.
        isForWiping =
            try entry.text("action")?.lowercased() == "wipe" || (template == nil && entry.spells("key0"))
        guard template != nil || isForWiping || !entry.has("protocolname") else {
            throw entry.flaw("lnurlw_base is missing")
        }
    }

    /// Reads one card's JSON, such as the content of a scanned QR code. It may have up to 1 MiB.
    public init(json: some Collection<UInt8>) throws(NTAGError) {
        do throws(FormatFlaw) {
            guard json.count <= 1 << 20 else { throw FormatFlaw("it is over 1 MiB") }
            guard !String(utf8: json.prefix(100)).trimmed.resemblesLink else { throw FormatFlaw("it is a link") }
            self = try LinkReply.keys(in: Array(json))
        } catch {
            throw NTAGError(
                .badFile, "these are no Bolt keys: \(error)",
                hint: "give the JSON with k0 to k4 as a Bolt service makes it, or give a link to `BoltLink`")
        }
    }

    /// Every card of a file, or of stdin for `-`.
    public static func read(path: String) throws(NTAGError) -> [BoltKeys] {
        guard !path.resemblesLink, !path.hasPrefix("{") else {
            throw NTAGError(
                .usage, "that is no path",
                hint: "give a link to `BoltLink`, and JSON to `BoltKeys(json:)`")
        }
        return try EntryFile(
            path, hint: "it must hold k0 to k4 as a Bolt service gives them; see docs/reference/bolt.md"
        )
        .all(BoltKeys.init)
    }

    /// What to program. Throws for wipe keys, or a URL that no card can hold.
    public func order() throws(NTAGError) -> CardOrder {
        guard !isForWiping else {
            throw NTAGError(
                .badFile, "these keys were handed out for wiping a card",
                hint: "use them with `ntag424 wipe`; to program, ask the service for a setup link")
        }
        if let template { _ = try CardLayout(programming: template, cipher: .aes, roles: keys.roles) }
        var order = CardOrder(template: template, keys: keys, uid: uid, label: label)
        order.requestsRandomID = requestsRandomID
        order.isLabelRequired = false
        return order
    }

    /// The JSON that the Bolt apps scan to wipe a card.
    public static func wipeJSON(_ keys: CardKeys, uid: UID) -> String { keys.wipeJSON(uid: uid).text }
}
