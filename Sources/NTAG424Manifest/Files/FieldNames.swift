/// The names under which files and services have a card's fields, folded. Our own spelling comes first.
enum FieldNames {
    static let uid: [String] = ["uid", "carduid"]
    static let label: [String] = ["label", "cardname", "name"]
    static let url: [String] = ["url", "template"]
    /// A Bolt service's URL, which lacks `p` and `c`.
    static let boltBase: [String] = ["lnurlwbase", "lnurlw"]

    static func key(_ slot: KeySlot) -> [String] { ["k\(slot.rawValue)", "key\(slot.rawValue)"] }

    /// The spellings of each field that has several.
    static let synonyms: [[String]] = [uid, label, url + boltBase] + KeySlot.allCases.map(key)

    /// The fields of a card that is to be programmed.
    static let order: Set<String> = Set(synonyms.joined()).union([
        "link", "uidprivacy", "action", "filedata", "readlimit", "sealedoptions", "keyset", "protocolname",
        "protocolversion", "id", "version",
    ])
    /// What our own exports tell of a card's past.
    static let record: Set<String> = [
        "format", "state", "generation", "counter", "keyid", "keyversion", "issues", "counters", "retiredkeysets",
        "formerkeys", "issuedat", "lasttapat", "taps", "replays", "events", "activatesontap",
    ]
    static let all: Set<String> = order.union(record).union(["enable", "externalid"])
}
