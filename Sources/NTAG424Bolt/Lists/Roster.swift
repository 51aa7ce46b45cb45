internal import NTAG424IO

/// A list as it stands during a run: its rows, each with its label and its wallet. All readers of a run share one.
///
/// It follows the list's file, so rows may be added and names corrected while cards are laid.
final class Roster: Sendable {
    /// A row, and what the registry has for it.
    struct Entry: Sendable {
        let row: CardList.Row
        /// The fingerprint by which the registry knows that the row is used.
        let source: [UInt8]
        /// Nil for a row that has no id, number or wallet.
        var guest: Guest?

        /// The label of the row's card.
        var label: String? {
            var corrected = guest
            corrected?.name = row.order.label
            return corrected?.label ?? row.order.label
        }
    }

    /// The rows at one moment.
    struct Edition: Sendable {
        /// Rises with each change.
        var number: Int = 0
        var entries: [Entry] = []
        /// The rows that go last, in the order in which they were skipped.
        var skipped: [[UInt8]] = []
    }

    /// What an edition was made from.
    private struct Origin: Equatable {
        let file: [Int]?
        let addedCount: Int
    }

    private struct State {
        var list: CardList
        var edition: Edition = Edition()
        /// Nil until the first refresh has succeeded.
        var origin: Origin?
        var isRefreshing: Bool = false
        /// After an outage, when the next refresh may try again.
        var pausedUntil: ContinuousClock.Instant = .now
    }

    private static let pauseAfterOutage: Duration = .seconds(15)

    let pattern: NumberPattern?
    let lnbits: LNbitsRun?
    /// Guests are added to a list under this name, which stays the same on another machine. Nil if the roster does not follow
    /// the file.
    private let fileName: String?
    private let checkRows: @Sendable (CardList) throws(NTAGError) -> Void
    private let state: Locked<State>

    /// For a list that is taken as it is, with no numbers and no wallets.
    init(fixed list: CardList) {
        pattern = nil
        lnbits = nil
        fileName = nil
        checkRows = { _ in }
        state = Locked(State(list: list))
    }

    /// - Parameter checkRows: Refuses a list that has changed in a way that the run cannot take.
    init(
        following list: CardList, pattern: NumberPattern?, lnbits: LNbitsRun?,
        checkRows: @escaping @Sendable (CardList) throws(NTAGError) -> Void
    ) {
        self.pattern = pattern
        self.lnbits = lnbits
        self.checkRows = checkRows
        fileName = String(list.path.split(separator: "/").last ?? "")
        state = Locked(State(list: list))
    }

    /// The present rows. Before the first refresh, they are matched with the registry's guests here.
    func edition(in client: LinkClient) throws(NTAGError) -> Edition {
        let (list, edition) = state.withLock { ($0.list, $0.edition) }
        guard edition.number == 0 else { return edition }
        return publish(try admit(list, in: client, notices: .ignored), of: list)
    }

    /// Whether the file has changed, or a guest has been added, since the last refresh.
    func isStale(in registry: Registry) throws(NTAGError) -> Bool {
        let present = try origin(in: registry)
        return state.withLock { $0.origin.map { $0 != present } ?? false }
    }

    /// Reads the list again if it has changed, and gives each new guest a number and a wallet.
    ///
    /// Only the first refresh throws for a flaw of the list. After that, a flaw is a warning and the earlier rows stay.
    func refresh(in client: LinkClient, _ wallets: Wallets) async throws(NTAGError) {
        while !state.withLock({ state in
            defer { state.isRefreshing = true }
            return !state.isRefreshing
        }) {
            guard (try? await Task.sleep(for: .milliseconds(20))) != nil else { return }
        }
        defer { state.withLock { $0.isRefreshing = false } }
        let present = try origin(in: client.registry)
        let (known, last, pausedUntil) = state.withLock { ($0.list, $0.origin, $0.pausedUntil) }
        guard present != last, ContinuousClock.now >= pausedUntil else { return }
        do throws(NTAGError) {
            var list = known
            if present.file != nil, present.file != (last?.file ?? known.revision) {
                list = try known.readAgain()
                // An editor may have been in the middle of saving it.
                guard last == nil || list.revision == Files.revision(of: list.path) else { return }
                try checkRows(list)
                list.warnings.filter { !known.warnings.contains($0) }.forEach(wallets.notices.warn)
            }
            var entries = try admit(list, in: client, notices: wallets.notices)
            try await provideWallets(for: &entries, wallets)
            try await correctNames(of: &entries, wallets)
            publish(entries, of: list)
        } catch {
            guard last != nil, ![.registryUnavailable, .cancelled].contains(error.code) else { throw error }
            wallets.notices.warn("the run goes on without the list's latest change: \(error.message); \(error.hint)")
            guard error.code.category == .badInput else {
                return state.withLock { $0.pausedUntil = .now + Self.pauseAfterOutage }
            }
        }
        state.withLock { $0.origin = present }
    }

    /// Moves a row behind all others, until the run ends.
    func skip(_ source: [UInt8]) {
        state.withLock { state in
            state.edition.skipped = state.edition.skipped.filter { $0 != source } + [source]
            state.edition.number += 1
        }
    }

    /// Has every reader look at all rows again, since one that was used is free.
    func noteReopenedRow() { state.withLock { $0.edition.number += 1 } }

    /// Records a guest whom the file lacks, for this run and for later ones with a file of this name.
    ///
    /// - Returns: The source of the guest's row.
    func add(guest name: String, in client: LinkClient, _ wallets: Wallets) async throws(NTAGError) -> [UInt8] {
        let row = try CardList.Row(addedAs: name)
        let entries = try edition(in: client).entries
        guard !entries.contains(where: { $0.row.order.label?.searchForm == name.searchForm }) else {
            throw NTAGError(.ambiguousCard, "the list has a guest of that name", hint: "add what tells the two apart")
        }
        guard !entries.contains(where: { $0.row.link != nil || $0.row.order.template != nil }),
            lnbits.map({ $0.makesWallets || $0.sharedWallet != nil }) ?? true
        else {
            throw NTAGError(
                .noRow, "each row of this list needs more than a name", hint: "add the guest to the list's file")
        }
        var guest = Guest(
            source: SystemCrypto.randomBytes(32), content: client.profile.sealer.fingerprint(row.identity))
        guest.name = name
        guest.addedTo = fileName
        try client.registry.updateGuests { _ in [guest] }
        state.withLock { $0.pausedUntil = .now }
        try await refresh(in: client, wallets)
        return guest.source
    }

    private func admit(_ list: CardList, in client: LinkClient, notices: Notices) throws(NTAGError) -> [Entry] {
        try GuestMatcher(list, addedTo: fileName, pattern: pattern, lnbits: lnbits, client: client).admit(
            notices: notices)
    }

    @discardableResult
    private func publish(_ entries: [Entry], of list: CardList) -> Edition {
        state.withLock { state in
            state.list = list
            state.edition.entries = entries
            state.edition.number += 1
            return state.edition
        }
    }

    private func origin(in registry: Registry) throws(NTAGError) -> Origin {
        guard let fileName else { return Origin(file: nil, addedCount: 0) }
        let file = state.withLock { $0.list.revision == nil ? nil : $0.list.path }
        return Origin(file: file.flatMap(Files.revision), addedCount: try registry.guestCount(addedTo: fileName))
    }
}
