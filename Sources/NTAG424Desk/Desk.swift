package import NTAG424Bolt
internal import NTAG424IO

/// A run of `program` as a page shows it: a panel for each reader, and the run's progress.
///
/// Everything that the page shows is kept here, so a reload loses nothing, and several browsers see the same. Which card gets
/// which row, and whether a card may be changed at all, is decided by the run's stations alone.
package actor Desk {
    /// What a desk works with.
    package struct Setup: Sendable {
        /// Called once for each reader, and twice for the desk itself.
        let makeStation: @Sendable () throws -> Station
        let issuing: BatchRun
        let returning: BatchRun
        let limits: ReaderSession.Limits
        /// Whether a page may lend the desk a reader of its own computer.
        let allowsRelay: Bool
        let notices: Notices
        /// Gets each APDU of a lent reader, with its secrets withheld.
        package var trace: (@Sendable (String) -> Void)?

        /// - Parameters:
        ///   - issuing: Counts and reports the cards that are programmed.
        ///   - returning: Counts and reports the cards that are taken back.
        package init(
            issuing: BatchRun, returning: BatchRun, limits: ReaderSession.Limits, allowsRelay: Bool, notices: Notices,
            makeStation: @escaping @Sendable () throws -> Station
        ) {
            self.issuing = issuing
            self.returning = returning
            self.limits = limits
            self.allowsRelay = allowsRelay
            self.notices = notices
            self.makeStation = makeStation
        }
    }

    /// A reader that a page has lent.
    struct Relay {
        let field: RelayField
        let panel: Int
    }

    private static let relayLimit: Int = 8
    /// How long a lent reader keeps its panel after its page has fallen silent.
    private static let relayLifetime: Duration = .seconds(60)
    private static let serverCheckInterval: Duration = .seconds(10)

    let setup: Setup
    let station: Station
    var panels: [Int: Panel] = [:]
    /// By the secret that only the lending page has.
    private(set) var relays: [String: Relay] = [:]
    private var panelCount: Int = 0
    private var relayCount: Int = 0
    private var readerTasks: [Int: Task<Void, Never>] = [:]
    private var otherTasks: [Task<Void, Never>] = []
    /// The rows that are on no finished card, as of the last `update`.
    private var waiting: [Station.Holder] = []
    private var overview: JSON = JSON([:])
    /// Nil without LNbits, and until it has been asked.
    private var isServerAnswering: Bool?

    /// Gives each new guest a number and a wallet, which may take minutes. It takes no card yet.
    package init(_ setup: Setup) async throws {
        self.setup = setup
        station = try setup.makeStation()
        try await station.refresh()
    }

    /// Begins to take cards on these readers.
    package func start(on fields: [any TagField]) {
        for field in fields { addPanel(for: field) }
        update()
        otherTasks = [
            Task { [setup] in try? await setup.makeStation().followList() },
            Task { await repeating(every: .seconds(1)) { await tick() } },
            Task { await repeating(every: Self.serverCheckInterval) { await checkServer() } },
        ]
    }

    /// Finishes the cards in progress, and begins no other.
    package func stop() async {
        for batch in [setup.issuing, setup.returning] { await batch.stop() }
        while panels.values.contains(where: \.isWorking), (try? await Task.sleep(for: .milliseconds(25))) != nil {}
        // Each task has the registry open until it has ended.
        let tasks = otherTasks + readerTasks.values
        for task in tasks { task.cancel() }
        for task in tasks { await task.value }
        // One that cannot be ended runs out by itself.
        for panel in panels.values { try? station.endReservations(of: panel.reader) }
        panels = [:]
    }

    /// All that the page shows.
    func state() async -> JSON {
        let counts = await setup.issuing.counts
        let shown = panels.values.sorted { $0.id < $1.id }
        let onPanels = Set(shown.compactMap { $0.isIssuing ? $0.unfinished?.uid : nil })
        let isAnyWorking = shown.contains(where: \.isWorking)
        let unfinished = waiting.filter { $0.card.map(onPanels.contains) == false && !isAnyWorking }.prefix(20)
        return overview
            + JSON([
                "panels": shown.map { $0.json(hasNobodyWaiting: station.hasList && waiting.isEmpty) },
                "issued": counts.done, "lnbits": isServerAnswering, "has_list": station.hasList,
                "allows_relay": setup.allowsRelay, "unfinished": unfinished.map(\.json),
            ])
    }

    /// Reads the run's progress again, and renews each reader's reservation.
    func update() {
        do throws(NTAGError) {
            for id in panels.keys.sorted() { try updatePanel(id) }
            waiting = try station.waitingGuests()
            let registry = try station.wallets().registry
            let backup = try registry.lastBackup()
            let now = try registry.now()
            overview = JSON([
                "guests": try station.guestCount(), "waiting": waiting.count,
                "backup_age": backup.time.map { max(0, now - $0) / 1000 },
                "wallets_without_backup": backup.lackingWallets,
            ])
        } catch {
            // A registry that fails here will fail the next card too, which reports it.
            overview = JSON(["is_record_failing": true])
        }
    }

    /// Gives a page a reader of its own, or the one that it had before it was reloaded.
    ///
    /// - Returns: The secret by which the page relays.
    func openRelay(_ known: String?) throws(Trouble) -> String {
        if let known, relays[known] != nil { return known }
        guard setup.allowsRelay, relays.count < Self.relayLimit else {
            throw Trouble("This desk takes no further reader from a laptop.", "Ask the organiser.")
        }
        relayCount += 1
        let secret = SystemCrypto.randomBytes(16).hex
        let field = RelayField(name: "Laptop \(relayCount)")
        let reader: any TagField =
            if let trace = setup.trace { TracingField(field) { trace("[\(field.name)] \($0)") } } else { field }
        relays[secret] = Relay(field: field, panel: addPanel(for: reader))
        setup.notices.note("A page has lent its reader, as \(field.name).")
        update()
        return secret
    }

    @discardableResult
    private func addPanel(for field: any TagField) -> Int {
        panelCount += 1
        panels[panelCount] = Panel(id: panelCount, reader: field.name)
        let loop = ReaderLoop(desk: self, panel: panelCount, field: field, setup: setup)
        readerTasks[panelCount] = Task.detached { await loop.run() }
        return panelCount
    }

    private func updatePanel(_ id: Int) throws(NTAGError) {
        guard var panel = panels[id], !panel.isWorking else { return }
        // Another reader may have finished the card, or someone may have put it aside.
        if let card = panel.unfinished, try station.unfinishedLabel(of: card.uid) == nil {
            panel.unfinished = nil
            panel.replacing = nil
            if case .stopped = panel.result { panel.result = nil }
        }
        if panel.takesNextRow {
            panel.next = try station.nextRow(for: panel.reader).map { ($0.label, $0.source) }
        } else if panel.next != nil {
            try station.endReservations(of: panel.reader)
            panel.next = nil
        }
        panels[id] = panel
    }

    private func tick() async {
        for (secret, relay) in relays {
            let isListening = await relay.field.isListening
            let hasExpired = await relay.field.silence > Self.relayLifetime
            panels[relay.panel]?.outage = isListening ? nil : .pageIsGone
            guard hasExpired, panels[relay.panel]?.isWorking == false else { continue }
            readerTasks.removeValue(forKey: relay.panel)?.cancel()
            panels[relay.panel] = nil
            relays[secret] = nil
        }
        update()
    }

    private func checkServer() async { isServerAnswering = await station.server?.isAnswering() }

    private func repeating(every interval: Duration, _ work: () async -> Void) async {
        repeat { await work() } while (try? await Task.sleep(for: interval)) != nil
    }
}

extension Station.Holder {
    var json: JSON { JSON(["label": label, "row": row?.hex, "uid": card, "state": state?.rawValue]) }
}
