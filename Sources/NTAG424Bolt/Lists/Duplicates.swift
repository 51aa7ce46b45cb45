internal import NTAG424IO

/// All that the rows of a list have in common and should not, so that one pass over the file mends everything.
struct Duplicates {
    /// How many messages of one kind are given, and how many rows one message names.
    private static let limit: Int = 1000

    /// These make the list unusable.
    let flaws: [String]
    /// These may be meant.
    let warnings: [String]

    init(in rows: [CardList.Row]) {
        let clashes = { (groups: [[CardList.Row]], cause: (_ first: CardList.Row) -> String) in
            Self.bounded(groups.flatMap { group in group.dropFirst().map { "\($0.place): \(cause(group[0]))" } })
        }
        let secrets = { (keys: CardKeys) in
            SystemCrypto.digest(keys[.master].exposedBlock.bytes + keys.fileKey.exposedBlock.bytes)
        }
        flaws =
            clashes(Self.groups(of: rows, by: \.order.uid)) {
                "card \($0.order.uid?.description ?? "") already has \($0.place)"
            }
            + clashes(Self.groups(of: rows) { $0.order.keys.map(secrets) }) {
                "it has the keys of \($0.place), and cards must not share keys"
            }
            + clashes(Self.groups(of: rows, by: \.id)) { "it has the id of \($0.place)" }
        let places = { (group: [CardList.Row]) in Self.bounded(group.map(\.place)).joined(separator: ", ") }
        let labels = Self.groups(of: rows, by: \.order.label?.searchForm).map {
            "several rows have the label \"\($0[0].order.label?.prefix(100) ?? "")\": \(places($0))"
        }
        let wallets = Self.groups(of: rows, by: \.apiKey).map {
            "several rows have one api_key, so their cards pay from one wallet: \(places($0))"
        }
        warnings = Self.bounded(labels) + Self.bounded(wallets)
    }

    /// The rows that share a value, in the order of each value's first row.
    private static func groups<Value: Hashable>(of rows: [CardList.Row], by value: (CardList.Row) -> Value?)
        -> [[CardList.Row]]
    {
        Dictionary(grouping: rows.indices) { value(rows[$0]) }.filter { $0.key != nil && $0.value.count > 1 }.values
            .sorted { $0[0] < $1[0] }.map { $0.map { rows[$0] } }
    }

    private static func bounded(_ texts: [String]) -> [String] {
        texts.prefix(limit) + (texts.count > limit ? ["and \(texts.count - limit) more"] : [])
    }
}
