internal import NTAG424IO

/// The names under which files and services have a card's fields, folded. Our own spelling comes first.
package enum FieldNames {
    static let uid: [String] = ["uid", "carduid"]
    static let label: [String] = ["label", "cardname", "name"]
    static let url: [String] = ["url", "template"]
    /// A Bolt service's URL, which lacks `p` and `c`.
    static let boltBase: [String] = ["lnurlwbase", "lnurlw"]
    static let counter: [String] = [
        "counter", "ctr", "lastcounter", "lastcountervalue", "lastctr", "readcounter", "readctr", "sdmreadctr",
    ]
    /// A card is revoked by a no in one of the first, and by a yes in one of the second.
    static let enabled: [String] = ["enable", "enabled", "lnurlwenable", "active", "isactive"]
    static let disabled: [String] = ["disabled", "revoked", "isrevoked", "inactive", "blocked", "wiped"]

    /// The two keys of a tap, in whichever slots they are.
    static let metaKey: [String] = ["metakey", "metareadkey", "sdmmetareadkey"]
    static let fileKey: [String] = ["filekey", "filereadkey", "sdmfilereadkey"]
    /// The longer names are NXP's, boltcard's and hub's.
    private static let slots: [[String]] = [
        ["k0", "key0", "appmasterkey", "k0authkey", "key0auth"], ["k1", "key1", "key1enc"],
        ["k2", "key2", "k2cmackey", "key2cmac"], ["k3", "key3"], ["k4", "key4"],
    ]
    static let keys: Set<String> = Set(slots.joined()).union(metaKey + fileKey)

    static func key(_ slot: KeySlot) -> [String] { slots[slot.index] }

    /// The spellings of each field that has several.
    static let synonyms: [[String]] = [uid, label, url + boltBase, counter, enabled, metaKey, fileKey] + slots

    /// The fields of a card that is to be programmed, and what our own exports tell of its past.
    package static let list: Set<String> = keys.union(uid + label + url + boltBase).union([
        "link", "uidprivacy", "action", "filedata", "readlimit", "sealedoptions", "keyset", "protocolname",
        "protocolversion", "version", "metaslot", "fileslot",
        "format", "keyid", "origin", "proved", "keyversion", "issues", "counters", "retiredkeysets", "formerkeys",
        "events",
        "activatesontap", "tamperoffset",
    ]).union(CardRecord.shownFields.map(\.name.foldedName))
    static let all: Set<String> = list.union(counter + enabled + disabled + ["externalid", "id"])
    /// What LNbits keeps of a card for itself.
    static let lnbits: Set<String> = ["wallet", "txlimit", "dailylimit", "prevk0", "prevk1", "prevk2", "otp", "time"]

    /// Whether a name that we do not know may be another tool's for the read counter.
    static func resemblesCounter(_ name: String) -> Bool {
        guard !all.contains(name), !name.hasSuffix("account"), !name.hasSuffix("discount") else { return false }
        return name.contains("counter") || name.hasPrefix("ctr")
            || ["ctr", "cnt", "count", "reads", "scans"].contains(where: name.hasSuffix)
    }

    /// A name as a message shows it. It is cut short, since a row that was taken for the header may hold keys.
    package static func shown(_ name: String) -> String { name.isEmpty ? "(unnamed)" : String(name.prefix(12)) }

    /// How to say that a column holds this field.
    static func cure(_ field: String) -> String { "call it \(field), or map a column to \(field)" }
}

extension ColumnMap {
    /// - Parameter fields: What `field(for:)` has made of all the file's columns.
    func checkAllFound(among fields: some Sequence<String?>) throws(FormatFlaw) {
        guard let lacking = pairs.first(where: { !fields.contains($0.field) }) else { return }
        throw FormatFlaw("it has no column \"\(lacking.column.prefix(24))\", which --column names for \(lacking.field)")
    }
}
