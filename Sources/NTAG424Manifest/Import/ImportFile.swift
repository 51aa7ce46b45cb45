internal import NTAG424Tables

/// Streams the cards of an import in pages, each card once.
///
/// A service's table also has rows that are no card of today: those that wait for their first tap to learn their UID, and
/// those that were wiped before the card got a new row.
struct ImportFile {
    private static let pageSize: (cards: Int, bytes: Int) = (1000, 1 << 20)
    /// How many rows that are out of use can wait for a later row of their card. Past that, a card's second row is refused.
    private static let waitingLimit: Int = 50_000

    private let file: EntryFile
    private let options: ImportOptions
    private var stateColumns: StateColumns = StateColumns()
    /// The MAC key of each card that has been given out, where its row has keys.
    private var taken: [UID: Int64?] = [:]
    /// The last row of each card that has so far had only rows with keys that are out of use.
    private var waiting: [UID: ImportedCard] = [:]
    /// The refusal that is due if no row has a UID.
    private var lackOfUID: FormatFlaw?

    init(_ path: String, _ options: ImportOptions) throws(NTAGError) {
        file = try EntryFile(
            path,
            hint:
                "nothing was imported; it takes LNbits' card list, Bolt JSON, `cards export` and sheets of UIDs or keys",
            columns: options.columns, labels: .needCards)
        self.options = options

    }

    /// What has been passed over in the file.
    var remarks: [String] { file.warnings }

    /// Empty after the last.
    mutating func nextPage() throws(NTAGError) -> [ImportedCard] {
        var page: [ImportedCard] = []
        var size = 0
        try file.read { entry in
            if let card = try card(of: entry) {
                page.append(card)
                size += entry.record.text.count
            }
            return page.count < Self.pageSize.cards && size < Self.pageSize.bytes
        }
        guard page.isEmpty else { return page }
        if let lackOfUID, taken.isEmpty, waiting.isEmpty { throw file.failure(lackOfUID) }
        return waiting.keys.sorted().prefix(Self.pageSize.cards).compactMap { waiting.removeValue(forKey: $0) }
    }

    /// Nil if the row is passed over, or has to wait.
    private mutating func card(of entry: Entry) throws(FormatFlaw) -> ImportedCard? {
        file.noteIgnored(entry.unknownNames.filter { !entry.isServiceField($0) } + (entry.has("link") ? ["link"] : []))
        try stateColumns.checkNoneIsUnknown(in: entry)
        // A service may write zeros for a UID that it does not know yet.
        let stated = try entry.uid().flatMap { $0.number == 0 && !entry.layout.isOwnExport ? nil : $0 }
        guard let uid = stated ?? options.uid else {
            let flaw = entry.lackOfUID
            let isOutOfUse = try entry.isDisabled()
            let hasTapped = try entry.counter().map { $0 > 0 } == true
            guard !entry.layout["uid"].isEmpty, FieldNames.keys.contains(where: entry.has), !hasTapped || isOutOfUse
            else { throw flaw }
            lackOfUID = lackOfUID ?? flaw
            file.check.note(
                "a row with no UID is left out, as for a card that has never tapped; import it once the service knows its UID",
                at: entry.place)
            return nil
        }
        let card = try ImportedCard(entry, uid: uid, options)
        let isOutOfUse = card.keys != nil && card.generation == nil && [.revoked, .wiped].contains(card.record.state)
        if let rivalKey = taken[uid] ?? waiting[uid].map({ $0.keys?.keyID }) {
            // With the same MAC key, the rows contradict each other about one issue of the card.
            guard isOutOfUse || waiting[uid] != nil, let key = card.keys?.keyID, rivalKey ?? key != key else {
                throw entry.flaw("card \(uid) already has a row")
            }
            let earlier = waiting.removeValue(forKey: uid)
            file.check.note(
                "a row that is out of use is left out, since its card has another", at: earlier?.place ?? entry.place)
            guard earlier != nil else { return nil }
        }
        guard !isOutOfUse || waiting.count >= Self.waitingLimit else {
            waiting[uid] = card
            return nil
        }
        taken[uid] = .some(card.keys?.keyID)
        return card
    }
}

extension Entry {
    fileprivate var lackOfUID: FormatFlaw {
        let inner = record.cells.firstIndex { $0.kind == .object || $0.kind == .array }
        let cause =
            "it has no uid"
            + (inner.map { ", nor a list of cards with one in \(record.columns.names[$0].quotedName)" } ?? "")
        return flaw(layout.innerKeysFlaw ?? cause + "; for a file of one card, give it as `uid`")
    }
}
