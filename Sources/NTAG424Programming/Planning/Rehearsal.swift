/// The plan for a model card, as a dry run shows it. It needs no card, registry or service.
public struct Rehearsal: Sendable {
    private static let uid: UID = UID(number: 0x04 << 48)

    /// What would be written; nil for a wipe.
    public let layout: CardLayout?
    /// What would be done, in order. No step holds a key.
    public let steps: [String]

    /// Programs a new card, or with `reissues` one that is locked and has another URL and other keys.
    ///
    /// - Parameters:
    ///   - order: What the card is to become.
    ///   - profile: Gives what the order leaves out.
    ///   - settings: Those of the programmer.
    ///   - hasService: Whether a service has to accept the proving tap.
    public init(
        programming order: CardOrder, under profile: Profile, _ settings: ProgramSettings, hasService: Bool = false
    ) throws(NTAGError) {
        var card = CardSnapshot(uid: Self.uid, cipher: settings.enablesLRP ? .aes : profile.cipher)
        card.isAssumedNew = !settings.reissues && settings.mayAssumeNew(hasService: hasService)
        card.tamper = TamperStatus(letters: "II")
        func planner() -> Planner {
            Planner(
                card: card, known: nil, rules: IssuingRules(), profile: profile, settings: settings,
                hasService: hasService)
        }
        let target = try planner().newIssue(order)
        if settings.reissues, let locked = target.url?.layout.settings {
            card.keys = CardKeys { _ in .random() }
            card.versions = KeySlot.allCases.map { _ in 1 }
            card.settings = locked
            card.settings.mirroring = nil
        }
        layout = target.url?.layout
        steps = try planner().plan(target).steps.map(\.description)
    }

    /// Wipes a finished card that has these keys, or else the profile's. Without a profile nothing is recorded.
    public init(wiping given: CardKeys?, under profile: Profile?) throws(NTAGError) {
        let keys = if let given { given } else { try profile?.keys.keys(for: Self.uid, generation: 0) ?? .factory }
        var card = CardSnapshot(uid: Self.uid, keys: keys)
        card.versions = KeySlot.allCases.map { keys[$0] == .factory ? 0 : 1 }
        card.owner = Candidate(keys: keys, origin: .given)
        let record = profile.map { _ in CardRecord(uid: Self.uid, state: .active, generation: 0) }
        layout = nil
        steps = try WipePlanner(card: card, record: record).plan().steps.map(\.description)
    }
}
