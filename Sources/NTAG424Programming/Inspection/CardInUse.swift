/// The record of an active or revoked card, while a card that shows its UID has yet to prove that it is that card.
///
/// Any device can show a UID, replay a tap and agree to every ChangeKey. Only an authentication proves a key.
struct CardInUse {
    let record: CardRecord
    /// Its present keys.
    let keys: CardKeys
    /// A MAC key that the profile gives to every card, and that therefore proves nothing. Nil for a card from another
    /// tool, which may hold no other secret key.
    let sharedMACKey: AESKey?
    /// The card's own key set and the current one. The master key of a set that it has left may have leaked.
    let trustedKeysets: [String]

    /// Whether an authentication with this key shows that a card is this one. A later generation
    /// does too, since the registry may have been restored from a backup.
    func isProved(by key: AESKey, among candidates: [Candidate]) -> Bool {
        let later = candidates.filter {
            $0.isLater(than: record.generation) && trustedKeysets.contains($0.keyset ?? "")
        }
        .map(\.keys)
        return key != sharedMACKey && ([keys] + later).contains { $0.ownKeys.contains(key) }
    }

    /// Whether a finished wipe can leave these key versions. A tool that resets the version of key 0 to 00 does the same
    /// for every key that it changes.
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
                + "a `Wiper` with those keys blanks it",
            uid: record.uid)
    }

    /// The refusal of a card whose tap is genuine, and whose key 0 is unknown.
    var masterKeyRefusal: NTAGError {
        guard !record.origin.isWorkbench else { return refusal }
        return NTAGError(
            .unknownKeys,
            "the card's tap is that of \(record.state.rawValue) card \(record.uid), but its key 0 is not the one that is known here",
            hint:
                "nothing was changed. Another tool has programmed it, and may derive key 0 by another scheme; get its five "
                + "keys from there, and give them to a `Wiper`. Or it is an impostor that repeats a tap",
            uid: record.uid)
    }

    /// The refusal of a blank card that would come by this card's keys.
    var sameKeysRefusal: NTAGError {
        NTAGError(
            .wrongState,
            "the card is blank, and its next issue would get the keys under which its UID is on record as \(record.state.rawValue)",
            hint: "nothing was changed; set `allowsSameKeys` if you are sure that it is that card, and no device that "
                + "shows its UID")
    }

    /// The warning for a blank card that takes over the record.
    var retirementWarning: String {
        "card \(record.uid) was blank, but on record as \(record.state.rawValue); its earlier issue, generation "
            + "\(record.generation), is now dead, and its taps are refused if another card still makes them"
    }
}

extension CardKeys {
    /// The keys that are no common knowledge: neither the factory's nor the meta key, which cards share.
    var ownKeys: [AESKey] {
        KeySlot.allCases.map { self[$0] }.filter { $0 != .factory && ($0 != metaKey || $0 == fileKey) }
    }
}
