internal import NTAG424Manifest

/// Hands a list's rows to the cards of one reader. Readers and processes that share a registry never get the same row.
final class ListOrders: OrderSource {
    /// One edition of the roster, ready to be handed out.
    struct Rows {
        let edition: Roster.Edition
        /// The rows without a UID, which go in order.
        let queue: RowQueue
        /// The rows that name a UID.
        let namedRows: RowQueue
        let indexOfUID: [UID: Int]

        fileprivate init(_ edition: Roster.Edition, client: LinkClient) {
            self.edition = edition
            let entries = edition.entries
            indexOfUID = Dictionary(
                entries.enumerated().compactMap { index, entry in entry.row.order.uid.map { ($0, index) } }
            ) {
                $1
            }
            let all = entries.enumerated().map { QueuedRow(index: $0, label: $1.label, source: $1.source) }
            let ordered =
                all.filter { !edition.skipped.contains($0.source) }
                + edition.skipped.compactMap { source in all.first { $0.source == source } }
            let queued = Dictionary(grouping: ordered) { entries[$0.index].row.order.uid != nil }
            queue = RowQueue(queued[false] ?? [], registry: client.registry, retriesRefused: client.repeatsUnanswered)
            namedRows = RowQueue(
                queued[true] ?? [], registry: client.registry, retriesRefused: client.repeatsUnanswered)
        }

        var entries: [Roster.Entry] { edition.entries }

        /// The rows that are on no finished card, in order.
        func left() throws(NTAGError) -> [QueuedRow] {
            try (queue.rowsLeft() + namedRows.rowsLeft()).sorted { $0.index < $1.index }
        }
    }

    let uid: UID? = nil
    let roster: Roster
    private let client: LinkClient
    private let wallets: Wallets
    private var latest: Rows?

    init(_ roster: Roster, client: LinkClient, wallets: Wallets) {
        self.roster = roster
        self.client = client
        self.wallets = wallets
    }

    func rows() throws(NTAGError) -> Rows {
        let edition = try roster.edition(in: client)
        if let latest, latest.edition.number == edition.number { return latest }
        let rows = Rows(edition, client: client)
        latest = rows
        return rows
    }

    /// Takes up any change of the list. Call it before each card.
    func refresh() async throws(NTAGError) {
        try await roster.refresh(in: client, wallets)
        _ = try rows()
    }

    func knownKeys(for uid: UID?) -> [CardKeys] {
        guard let rows = latest else { return [] }
        let indices = uid.map { rows.indexOfUID[$0].map { [$0] } ?? [] } ?? Array(rows.indexOfUID.values)
        return indices.compactMap { rows.entries[$0].row.order.keys }
    }

    func order(forIssued card: Card) throws(NTAGError) -> CardOrder? {
        guard let entry = try entry(ofIssued: card) else { return nil }
        var order = order(of: entry)
        if let link = entry.row.link { order.service = client.profile.verifier(behind: link.address) }
        // A card that was programmed under its row's label stays that row's when it is renamed, and a guest's card always does.
        let wasProgrammedSo = card.events.contains {
            $0.kind == .programmed && $0.generation == card.record.generation && $0.label == order.label
        }
        if wasProgrammedSo || (entry.guest != nil && entry.source == card.issue.source) { order.label = nil }
        return order
    }

    /// Whether every row has gone onto a card that is finished.
    func isExhausted() throws(NTAGError) -> Bool {
        let rows = try rows()
        guard try rows.queue.isExhausted(), try rows.namedRows.isExhausted() else { return false }
        return try !roster.isStale(in: client.registry)
    }

    func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder {
        let entry = try await takeEntry(for: uid, on: reader)
        let row = entry.row
        try row.options.checkTamperOffset(is: client.profile.tamperOffset, at: row.place)
        guard let options = row.options.opened(under: client.profile, for: row.order.template) else {
            throw NTAGError(
                .badFile, "\(row.place) has its file data sealed under another master key",
                hint: "nothing was changed; export the list with its keys, or give it a column file_data")
        }
        var order = order(of: entry)
        if let link = row.link {
            order = try await client.order(from: link, for: uid, source: entry.source)
            if let label = entry.label { order.label = label }
            order.source = entry.source
        }
        order.options = options
        return order
    }

    func giveBack(_ order: CardOrder, from uid: UID) throws(NTAGError) {
        if let source = order.source { try client.registry.release(source, from: uid) }
    }

    private func order(of entry: Roster.Entry) -> CardOrder {
        var order = entry.row.order
        order.label = entry.label
        order.source = entry.source
        order.service = entry.guest?.wallet.map { .lnbits(wallet: $0) }
        return order
    }

    /// The row that a card came from, else the one that names its UID, else a free one that has nothing but its label.
    private func entry(ofIssued card: Card) throws(NTAGError) -> Roster.Entry? {
        let rows = try rows()
        if let entry = rows.entries.first(where: { $0.source == card.issue.source }) { return entry }
        let keptWallet = try wallets.isInKeptWallet(card) ? card.issue.verifier.walletID : nil
        if let entry = rows.indexOfUID[card.uid].map({ rows.entries[$0] }) {
            guard let link = entry.row.link else { return entry.guest?.wallet == keptWallet ? entry : nil }
            return card.issue.verifier == client.profile.verifier(behind: link.address) ? entry : nil
        }
        guard let label = card.record.label, card.issue.source == nil else { return nil }
        let free = try keptWallet == nil ? rows.queue.rowsLeft().map { rows.entries[$0.index] } : rows.entries
        return free.first {
            $0.label == label && $0.guest?.wallet == keptWallet && $0.row.link == nil && $0.row.order.template == nil
        }
    }

    /// The row that names the card, or else the next free one. A row's own wallet is asked first, since the row may have
    /// gone to a card that a restored registry lacks.
    private func takeEntry(for uid: UID, on reader: String?) async throws(NTAGError) -> Roster.Entry {
        let rows = try rows()
        let named = rows.indexOfUID[uid]
        while let index = named == nil ? try rows.queue.take(for: uid, on: reader)?.index : named {
            let entry = rows.entries[index]
            guard let wallet = entry.guest?.wallet else { return entry }
            let recoveredBefore = wallets.recovered.count
            do {
                try await wallets.synchronize(wallet)
            } catch var error {
                if error.code.category != .unreachable {
                    try client.registry.release(entry.source, from: uid)
                    error.hint =
                        "nothing was changed; if the wallet of \(entry.row.place) has a new admin key, give that in a column "
                        + "api_key. If the wallet is gone, remove the row or give it a new id"
                }
                error.label = entry.label
                throw error
            }
            // This card's plan was made without the issue that has just been found, and has to be made again.
            guard !wallets.recovered.dropFirst(recoveredBefore).contains(uid) else { throw .changedMeanwhile(uid) }
            if try client.registry.issues(from: [entry.source])[entry.source]?.uid ?? uid == uid { return entry }
            guard named == nil else { break }
        }
        throw NTAGError(
            .noRow, "the list has no row for this card, and no free row without a UID",
            hint: "nothing was changed; add a row for it. Rows stay used once they have gone to a card, and a row "
                + "that another reader shows as its next goes only to a card on that reader")
    }
}
