internal import NTAG424Tables

/// The names under which files and services have a card's fields, folded.
package enum FieldNames {
    /// The first that a row has gives its label.
    static let labels: [String] = ["label", "cardname", "name"]
    /// A card is revoked by a no in one of the first, and by a yes in one of the second.
    static let enabled: [String] = ["enable", "enabled", "lnurlwenable", "active", "isactive"]
    static let disabled: [String] = ["disabled", "revoked", "isrevoked", "inactive", "blocked", "wiped"]
    /// The last two are the keys of a tap, in whichever slots they are.
    static let keys: Set<String> = ["k0", "k1", "k2", "k3", "k4", "metakey", "filekey"]
    /// A row without one of these has at most a label. `lnurlwbase` is a Bolt service's URL, which lacks `p` and `c`.
    static let identifying: Set<String> = keys.union(["uid", "url", "lnurlwbase", "link"])

    /// Other spellings of our names. The longer ones of the keys are NXP's, boltcard's and hub's.
    private static let synonyms: [String: [String]] = [
        "uid": ["carduid"], "url": ["template"], "lnurlwbase": ["lnurlw"],
        "counter": ["ctr", "lastcounter", "lastcountervalue", "lastctr", "readcounter", "readctr", "sdmreadctr"],
        "metakey": ["metareadkey", "sdmmetareadkey"], "filekey": ["filereadkey", "sdmfilereadkey"],
        "k0": ["key0", "appmasterkey", "k0authkey", "key0auth"], "k1": ["key1", "key1enc"],
        "k2": ["key2", "k2cmackey", "key2cmac"], "k3": ["key3"], "k4": ["key4"],
    ]
    private static let ourNames: [String: String] = Dictionary(
        synonyms.flatMap { ours, others in others.map { ($0, ours) } }, uniquingKeysWith: min)

    /// The fields of a card that is to be programmed, and what our own exports tell of its past.
    package static let list: Set<String> = identifying.union(labels).union([
        "uidprivacy", "action", "filedata", "readlimit", "sealedoptions", "keyset", "protocolname", "protocolversion",
        "version", "metaslot", "fileslot", "format", "keyid", "origin", "proved", "keyversion", "issues", "counters",
        "retiredkeysets", "formerkeys", "events", "activatesontap", "tamperoffset", "id", "wallets",
    ]).union(KeptWallet.fieldNames.map(\.foldedName)).union(CardRecord.shownFields.map(\.name.foldedName))
    static let all: Set<String> = list.union(enabled + disabled + ["externalid"])
    /// What LNbits keeps of a card for itself.
    static let lnbits: Set<String> = ["wallet", "txlimit", "dailylimit", "prevk0", "prevk1", "prevk2", "otp", "time"]

    /// Our spelling of a folded name. An unknown name stays as it is.
    static func field(_ name: String) -> String { ourNames[name] ?? name }

    /// Whether a name that we do not know may be another tool's for the read counter.
    static func resemblesCounter(_ name: String) -> Bool {
        guard !name.hasSuffix("account"), !name.hasSuffix("discount") else { return false }
        return name.contains("counter") || name.hasPrefix("ctr")
            || ["ctr", "cnt", "count", "reads", "scans"].contains(where: name.hasSuffix)
    }

    /// A name as a message shows it. It is cut short, since a row that was taken for the header may hold keys.
    static func shown(_ name: String) -> String { name.isEmpty ? "(unnamed)" : String(name.prefix(12)) }

    /// How to say that a column holds this field.
    static func cure(_ field: String) -> String { "call it \(field), or map a column to \(field)" }
}
