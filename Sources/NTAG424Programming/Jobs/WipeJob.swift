/// Returns one card to the factory state, one-way switches aside.
package struct WipeJob {
    /// Nil where nothing is recorded.
    package let bench: Workbench?
    /// Of these, a wipe heeds `allowsSameKeys` and `progress`.
    package var settings: ProgramSettings = ProgramSettings()
    /// Whether a card is wiped although a slot that its taps do not use holds someone else's key.
    var leavesForeignSlots: Bool = false

    package init(at bench: Workbench?) {
        self.bench = bench
    }

    /// - Parameters:
    ///   - tag: The card.
    ///   - expected: Another card is refused unchanged. It also names a card that hides its UID.
    ///   - knownKeys: The keys that the operator has for a card, or for any card while its UID is unknown.
    ///   - beforeWiping: Called before anything is changed, unless the card has failed to prove that it is the one on record.
    package func run(
        on tag: DNATag, expecting expected: UID?, knownKeys: @escaping (UID?) -> [CardKeys],
        beforeWiping: (UID) async throws(NTAGError) -> Void = { _ in }
    ) async throws(NTAGError) -> CardOutcome {
        let inspector = CardInspector(tag)
        do {
            return try await tag.closingSession { () async throws(NTAGError) in
                try bench?.archive.checkWritable()
                let search = CandidateSearch(at: bench, expecting: expected, given: knownKeys)
                let card = try await inspector.inspect(search, for: .wiping(leavesForeignSlots: leavesForeignSlots))
                let planner = WipePlanner(card: card, record: try bench?.archive.wholeCard(card.uid)?.record)
                let plan = try planner.plan(hasGivenKeys: !knownKeys(card.uid).isEmpty)
                if let bench, !settings.allowsSameKeys {
                    try planner.checkNextIssueGetsOtherKeys(in: bench.profile.current)
                }
                if card.unprovedCard == nil || card.isProvedBlank { try await beforeWiping(card.uid) }
                let report = try await Executor(connection: inspector.connection, bench: bench, settings: settings).run(
                    plan)
                let hasWiped = inspector.connection.hasChanged || planner.record?.state == .wiping
                let record = planner.wipingRecord ?? planner.record
                return CardOutcome(
                    status: hasWiped ? .wiped : .alreadyBlank, uid: card.uid, generation: record?.generation,
                    isGenuine: card.isGenuine, label: planner.record?.label, keyset: record?.keyset,
                    warnings: report.warnings, foreignSlots: card.foreignSlots,
                    hasEndedIssue: planner.wipingRecord != nil)
            }
        } catch {
            throw inspector.explain(error, at: bench, ifChanged: "half wiped", cure: "run the same `wipe` on it again")
        }
    }
}
