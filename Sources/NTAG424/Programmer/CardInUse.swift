/// The record of an active or revoked card, while a card that shows its UID has yet to prove that it is that card.
///
/// Any device can show a UID, replay a tap and agree to every ChangeKey. Only an authentication proves a key.
struct CardInUse {
    let record: CardRecord
    /// Its present keys.
    let keys: CardKeys
    /// The MAC key that the profile gives to every card, if it has one and this card has better proofs.
    let sharedMACKey: AESKey?

    /// Whether an authentication with this key shows that a card is this one. A later generation
    /// does too, since the registry may have been restored from a backup.
    func isProved(by key: AESKey, among candidates: [KeyCandidate]) -> Bool {
        let later = candidates.filter { $0.generation ?? 0 > record.generation }.map(\.keys)
        return key != sharedMACKey && ([keys] + later).contains { $0.ownKeys.contains(key) }
    }

    /// Whether a finished wipe can leave these key versions. One that resets key 0's to 00 resets all that it changes.
    func isWipe(leaving versions: [UInt8]) -> Bool {
        versions[KeySlot.master.index] != 0
            || KeySlot.allCases.allSatisfy { versions[$0.index] == 0 || keys[$0] == .factory }
    }

    /// Whether a card that is given `others` could then pass for this one or rewrite it.
    func sharesKeys(with others: CardKeys) -> Bool {
        KeySlot.allCases.contains { keys.ownKeys.contains(others[$0]) }
    }

    var refusal: NTAGError {
        NTAGError(
            .unknownKeys,
            "the card shows the UID of \(record.state.rawValue) card \(record.uid), but proves none of its keys and is not blank",
            hint:
                "nothing was changed; it may be an impostor, so set it aside. If you have the keys that it does hold, "
                + "`ntag424 wipe --keys FILE` blanks it", uid: record.uid)
    }

    /// The warning for a blank card that takes over the record.
    var retirementWarning: String {
        "card \(record.uid) was blank, but on record as \(record.state.rawValue); its earlier issue, generation "
            + "\(record.generation), is now dead, and its taps are refused if another card still makes them"
    }
}

extension CardVisit {
    /// Whether an unlocked card holds more of its owner's keys than the shared one.
    var holdsOwnKey: Bool { KeySlot.allCases.contains { owner?.keys.ownKeys.contains(keys[$0]) == true } }
}

extension CardKeys {
    /// The keys that are no common knowledge: neither the factory's nor the meta key, which cards share.
    fileprivate var ownKeys: [AESKey] {
        KeySlot.allCases.map { self[$0] }.filter { $0 != .factory && ($0 != metaKey || $0 == fileKey) }
    }
}
