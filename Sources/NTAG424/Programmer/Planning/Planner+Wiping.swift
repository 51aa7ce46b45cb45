extension Planner {
    /// The steps that return the card to the factory state.
    ///
    /// A card that cannot prove to be the one on record is blanked only if it holds the keys of another issue, or if the
    /// operator has given keys. The record then stays as it is.
    ///
    /// - Parameter hasGivenKeys: Whether the operator has given keys for this card.
    func wipe(hasGivenKeys: Bool = false) throws(NTAGError) -> Plan {
        var wiping = wipingRecord
        var warnings: [String] = []
        if let inUse = card.unprovedCard, card.isProvedBlank {
            warnings.append(inUse.retirementWarning)
        } else if let inUse = card.unprovedCard {
            guard hasGivenKeys || card.holdsOwnKey else { throw inUse.refusal }
            wiping = nil
            warnings.append(
                "card \(card.uid) stays on record as \(inUse.record.state.rawValue), since this card proved none of the "
                    + "recorded keys; if it is that card, wipe it once more")
        }
        var list = StepList(startingFrom: card)
        // Taps up to now die with this issue, even if the next one has the same MAC key.
        if let wiping { list.add(.record(CardChange(previous: record, record: wiping, spending: card.tap.reading))) }
        restoreFactoryState(into: &list)
        if let wiping { list.add(.record(CardChange(previous: wiping, record: wiping.with(.wiped)))) }
        return Plan(steps: list.steps, warnings: warnings)
    }

    /// Nil where there is nothing to record: the card is not ours, or is blank and known to be.
    private var wipingRecord: CardRecord? {
        let isOnRecord = record != nil && record?.state != .wiped
        guard isOnRecord || card.owner?.generation != nil else { return nil }
        var wiping = record?.with(.wiping) ?? CardRecord(uid: card.uid, state: .wiping, generation: 0)
        if let owner = card.owner, !owner.isRecorded, let found = owner.generation, found >= wiping.generation {
            (wiping.generation, wiping.keyVersion, wiping.keyID) = (found, nil, owner.keys.keyID)
            wiping.keyset = owner.keyset ?? wiping.keyset
        }
        return wiping
    }

    /// The order keeps a torn card identifiable. A spare key is reset before the mirror goes, so that GetCardUID works
    /// under Random ID. The MAC key stays while the mirror can show the card's generation. Key 0 goes last.
    private func restoreFactoryState(into list: inout StepList) {
        let macSlot = (card.owner?.keys.roles ?? .standard).file
        for slot in ApplicationKeySlot.allCases.reversed() where slot.slot != macSlot {
            list.changeKey(slot, to: .factory, version: 0)
        }
        for file in [TagFile.ndef, .capabilityContainer, .proprietary] { list.add(.restoreFile(file)) }
        for slot in ApplicationKeySlot.allCases { list.changeKey(slot, to: .factory, version: 0) }
        guard card.keys[.master] != .factory || card.versions[KeySlot.master.index] != 0 else { return }
        list.add(.changeMasterKey(to: .factory, version: 0))
        list.add(.authenticate)
    }
}
