/// The plan for a model card, as a dry run shows it. It needs no card, registry or service.
package struct Rehearsal {
    private static let uid: UID = UID(number: 0x04 << 48)

    /// What would be written; nil for a wipe.
    package let layout: CardLayout?
    package let steps: [String]

    /// Programs a new card, or reissues one in use.
    ///
    /// - Parameters:
    ///   - template: The card's URL.
    ///   - keys: The card's own keys; nil to derive them from `keyring`.
    ///   - keyring: The profile's keys.
    ///   - options: File data, read limit and tamper offset.
    ///   - switches: The one-way switches to make.
    ///   - cipher: The mode that the card ends up in.
    ///   - reissues: Whether the card is locked, and has another URL and other keys.
    ///   - hasService: Whether a `CardService` takes part.
    package init(
        programming template: URLTemplate, keys: CardKeys?, keyring: Keyring, options: CardLayout.Options,
        switches: [TagConfiguration], cipher: CipherMode, reissues: Bool = false, hasService: Bool = false
    ) throws(NTAGError) {
        var target = try ProgramTarget(
            record: CardRecord(uid: Self.uid, state: .pending, generation: 0),
            keys: Self.keys(keys, or: keyring), template: template, options: options, switches: switches, cipher: cipher
        )
        var card = CardSnapshot(uid: Self.uid, cipher: switches.contains(.lrp) ? .aes : cipher)
        target.needsConfirming = hasService
        card.isAssumedNew = !reissues && Programmer.mayAssumeNew(before: switches, hasService: hasService)
        if reissues, let locked = target.url?.layout.settings {
            (card.keys, card.versions) = (CardKeys { _ in .random() }, KeySlot.allCases.map { _ in 1 })
            card.settings = locked
            card.settings.mirroring = nil
        }
        card.tamper = TamperStatus(letters: "II")
        layout = target.url?.layout
        steps = try Planner(card: card, record: nil).program(target).steps.map(\.description)
    }

    /// Wipes a finished card that has these keys, or else the keyring's. Without a keyring nothing is recorded.
    package init(wiping given: CardKeys?, keyring: Keyring?) throws(NTAGError) {
        let keys = try keyring.map { (keyring) throws(NTAGError) in try Self.keys(given, or: keyring) } ?? given
        var card = CardSnapshot(uid: Self.uid, keys: keys ?? .factory)
        card.versions = KeySlot.allCases.map { card.keys[$0] == .factory ? 0 : 1 }
        card.owner = Candidate(keys: card.keys, origin: .given, generation: nil)
        let record = keyring.map { _ in CardRecord(uid: Self.uid, state: .active, generation: 0) }
        layout = nil
        steps = try Planner(card: card, record: record).wipe().steps.map(\.description)
    }

    private static func keys(_ given: CardKeys?, or keyring: Keyring) throws(NTAGError) -> CardKeys {
        if let given { given } else { try keyring.keys(for: uid, generation: 0) }
    }
}
