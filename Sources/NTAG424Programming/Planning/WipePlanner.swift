/// Works out the steps that wipe a card. It touches no card and no archive.
struct WipePlanner {
    let card: CardSnapshot
    /// Nil if the card is not on record.
    let record: CardRecord?

    /// The steps that return the card to the factory state.
    ///
    /// A card that cannot prove to be the one on record is blanked only if it holds the keys of another issue, or if the
    /// operator has given keys. The record then stays as it is.
    ///
    /// - Parameter hasGivenKeys: Whether the operator has given keys for this card.
    func plan(hasGivenKeys: Bool = false) throws(NTAGError) -> Plan {
        var warnings = KeySlot.allCases.filter(card.foreignSlots.contains).map {
            "\($0) of card \(card.uid) is someone else's, and stays; the card cannot be programmed until that key is reset"
        }
        if let inUse = card.unprovedCard, card.isProvedBlank {
            warnings.append(inUse.retirementWarning)
        } else if let inUse = card.unprovedCard {
            guard hasGivenKeys || card.holdsOwnKey else { throw inUse.refusal }

            warnings.append(
                "card \(card.uid) stays on record as \(inUse.record.state.rawValue), since this card proved none of the "
                    + "recorded keys; if it is that card, wipe it once more")
        }
        var list = StepList(startingFrom: card)
        // Taps up to now die with this issue, even if the next one has the same MAC key.
        if let wipingRecord {
            let update = CardUpdate(
                [.beginWipe(wipingRecord)], to: card.uid, previous: record, spending: card.tap.reading)
            list.add(.record(.wiping, update))
        }
        restoreFactoryState(into: &list)
        if let wipingRecord {
            list.add(.record(.wiped, CardUpdate([.finishWipe(cause: nil)], to: card.uid, previous: wipingRecord)))
        }
        return Plan(steps: list.steps, warnings: warnings)
    }

    /// Refuses a blank card that shows the UID of a card in use, if its next issue would get that card's keys.
    func checkNextIssueGetsOtherKeys(in set: KeySet) throws(NTAGError) {
        guard let inUse = card.unprovedCard, card.isProvedBlank else { return }
        let next = try set.keys.keys(for: card.uid, generation: inUse.record.generation &+ 1)
        if inUse.sharesKeys(with: next) { throw inUse.sameKeysRefusal }
    }

    /// The card's record during the wipe. Nil where there is nothing to record: the card is not ours, is blank and known
    /// to be, or has not proved to be the one on record.
    var wipingRecord: CardRecord? {
        guard card.unprovedCard == nil || card.isProvedBlank else { return nil }
        let isOnRecord = record != nil && record?.state != .wiped
        guard isOnRecord || card.owner?.generation != nil else { return nil }
        var wiping = record?.with(.wiping) ?? CardRecord(uid: card.uid, state: .wiping, generation: 0)
        if let owner = card.owner, !owner.isRecorded, let found = owner.generation, found >= wiping.generation {
            wiping.generation = found
            wiping.origin = .enrolled
            wiping.keyID = owner.keys.keyID
            wiping.keyset = owner.keyset ?? wiping.keyset
        }
        return wiping
    }

    /// The order keeps a torn card identifiable. A spare key is reset before the mirror goes, so that GetCardUID works
    /// under Random ID. The MAC key stays while the mirror can show the card's generation. Key 0 goes last.
    private func restoreFactoryState(into list: inout StepList) {
        let macSlot = (card.owner?.keys.roles ?? .standard).file
        let slots = ApplicationKeySlot.allCases.filter { !card.foreignSlots.contains($0.slot) }
        for slot in slots.reversed() where slot.slot != macSlot {
            list.changeKey(slot, to: .factory, version: 0)
        }
        for file in [TagFile.ndef, .capabilityContainer, .proprietary] { list.add(.restoreFile(file)) }
        for slot in slots { list.changeKey(slot, to: .factory, version: 0) }
        guard card.keys[.master] != .factory || card.versions[KeySlot.master.index] != 0 else { return }
        list.add(.changeMasterKey(to: .factory, version: 0))
        list.add(.authenticate)
    }
}
