internal import NTAG424IO

/// Finds the guest that each row of a list is, records the new ones, and gives them their numbers.
///
/// A row is known by its id, and without one by its content. A guest keeps the source that the row first had, so the row
/// stays used when its name is corrected, or when the list gains or loses the column of ids.
struct GuestMatcher {
    private let rows: [(row: CardList.Row, content: [UInt8])]
    private let fileName: String?
    private let pattern: NumberPattern?
    private let lnbits: LNbitsRun?
    private let client: LinkClient

    /// - Parameter fileName: The name of the list's file, if the guests who were added to it count too.
    init(_ list: CardList, addedTo fileName: String?, pattern: NumberPattern?, lnbits: LNbitsRun?, client: LinkClient) {
        let sealer = client.profile.sealer
        rows = list.rows.map { row in
            // A card may be named again for its next holder, who must not get the last one's wallet.
            let isNamedCard = row.order.uid != nil && row.hasOwnWallet(under: lnbits)
            return (row, sealer.fingerprint(row.identity + (isNamedCard ? Array((row.order.label ?? "").utf8) : [])))
        }
        self.fileName = fileName
        self.pattern = pattern
        self.lnbits = lnbits
        self.client = client
    }

    private var registry: Registry { client.registry }

    /// - Parameter notices: Hears of corrected names, and of new guests who have a namesake.
    /// - Returns: The file's rows, and then the guests who were added at the desk.
    func admit(notices: Notices) throws(NTAGError) -> [Roster.Entry] {
        var entries: [Roster.Entry] = []
        var warnings: [String] = []
        try registry.updateGuests { (known) throws(NTAGError) in
            entries = try match(with: known)
            let issues = try registry.issues(from: Set(entries.map(\.source)))
            let cards = try registry.cards(issues.values.map(\.uid))
            let holder = { (entry: Roster.Entry) in
                issues[entry.source].flatMap { cards[$0.uid]?.generation == $0.generation ? cards[$0.uid] : nil }
            }
            let stored = Dictionary(known.map { ($0.source, $0) }) { $1 }
            let isFree = { (entry: Roster.Entry) in issues[entry.source] == nil }
            let doubts = GuestDoubts(entries: entries, known: stored)
            try doubts.checkIDsAreNotReused { !isFree($0) && holder($0)?.state ?? .wiped == .wiped }
            warnings = try doubts.checkNewGuestsHaveNoCard(in: registry, pattern: pattern, isFree: isFree)
            for (index, entry) in entries.enumerated() {
                if isFree(entry) { try checkWallet(of: entry) }
                // The name on a card is corrected together with the card, which may take a request to LNbits.
                let isOnCard = holder(entry).map { $0.state != .wiped && $0.label == entry.guest?.label } == true
                guard !isOnCard, let guest = entry.guest, guest.name != entry.row.order.label else { continue }
                entries[index].guest?.name = entry.row.order.label
                warnings.append(
                    "\(entry.row.place) is taken for the guest who was \"\(guest.label?.prefix(100) ?? "")\" so far")
            }
            try number(&entries, beside: known, isFree: isFree)
            return entries.compactMap(\.guest).filter { $0 != stored[$0.source] }
        }
        warnings.forEach(notices.warn)
        return entries
    }

    private func match(with known: [Guest]) throws(NTAGError) -> [Roster.Entry] {
        let byID = Dictionary(known.compactMap { guest in guest.id.map { ($0, guest) } }) { $1 }
        let byContent = Dictionary(grouping: known, by: \.content)
        let added = Dictionary(
            grouping: known.filter { $0.addedTo != nil && $0.addedTo == fileName }, by: \.name?.searchForm)
        let guestSources = Set(known.map(\.source))
        let contents = Set(rows.filter { id(of: $0.row) != nil }.map(\.content))
        let used = try Set(registry.issues(from: contents).keys).union(registry.claimedSources(among: contents))
        var matched = Set(rows.compactMap { id(of: $0.row).flatMap { byID[$0]?.source } })
        var entries = rows.map { row, content in
            let id = id(of: row)
            let isCandidate = { (guest: Guest) in !matched.contains(guest.source) && (id == nil || guest.id == nil) }
            // A volunteer may have typed a name without its accents, and the organiser lists the guest later.
            let addedAlike = added.isEmpty || !row.isKnownByLabel ? [] : added[row.order.label?.searchForm] ?? []
            var guest = id.flatMap { byID[$0] } ?? (addedAlike + (byContent[content] ?? [])).first(where: isCandidate)
            let isContentTaken = guestSources.contains(content)
            if guest == nil, id != nil || isContentTaken || pattern != nil || row.hasOwnWallet(under: lnbits) {
                // An export has each issue's source and no guests, so a source is made from what the list itself tells.
                let keepsContent = !isContentTaken && (id == nil || used.contains(content))
                let source = keepsContent ? content : id.map { client.source(named: "guest \($0)") }
                guest = Guest(source: source ?? SystemCrypto.randomBytes(32), content: content)
                guest?.name = row.order.label
            }
            guest?.content = content
            if let id { guest?.id = id }
            if let guest { matched.insert(guest.source) }
            return Roster.Entry(row: row, source: guest?.source ?? content, guest: guest)
        }
        let unlisted = added.values.joined().filter { !matched.contains($0.source) }
        for guest in unlisted.sorted(by: { $0.label ?? "" < $1.label ?? "" }) {
            entries.append(
                Roster.Entry(row: try CardList.Row(addedAs: guest.name ?? ""), source: guest.source, guest: guest))
        }
        return entries
    }

    /// Nil for a row with keys, a one-time link or a UID, which tell by themselves which row it is.
    private func id(of row: CardList.Row) -> String? {
        row.isKnownByLabel || row.hasOwnWallet(under: lnbits) ? row.id : nil
    }

    /// Refuses a free row whose card would not pay from the row's own wallet, or from any.
    private func checkWallet(of entry: Roster.Entry) throws(NTAGError) {
        let hasWallet = entry.guest?.wallet != nil
        guard let lnbits else {
            guard hasWallet || entry.row.apiKey != nil else { return }
            throw entry.row.refusal("has a wallet of its own at LNbits", cure: "enroll the run at that LNbits")
        }
        guard entry.row.apiKey == nil else { return }
        if hasWallet && lnbits.sharedWallet != nil {
            throw entry.row.refusal("has a wallet of its own at LNbits", cure: "leave the shared wallet's key out")
        }
        guard !hasWallet, !lnbits.makesWallets, lnbits.sharedWallet == nil else { return }
        throw entry.row.refusal("has no wallet", cure: "give it an api_key, or set `makesWallets`")
    }

    /// Gives each free row the lowest number that no guest and no card has had, unless it has one in this pattern.
    private func number(_ entries: inout [Roster.Entry], beside known: [Guest], isFree: (Roster.Entry) -> Bool)
        throws(NTAGError)
    {
        guard let pattern else { return }
        let unnumbered = entries.indices.filter {
            isFree(entries[$0]) && entries[$0].guest?.numberedForm.map(pattern.makes) != true
        }
        guard !unnumbered.isEmpty else { return }
        let onCards = try registry.labels(includingFormer: true).flatMap(pattern.numbers).map(pattern.label)
        let taken = Set(known.compactMap(\.numberedForm) + onCards)
        let free = (1...).lazy.map(pattern.label).filter { !taken.contains($0) }
        for (index, form) in zip(unnumbered, free) { entries[index].guest?.numberedForm = form }
    }
}

extension CardList.Row {
    func hasOwnWallet(under lnbits: LNbitsRun?) -> Bool {
        lnbits != nil && (apiKey != nil || lnbits?.makesWallets == true)
    }
}
