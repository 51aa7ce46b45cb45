/// What has been found out about one URL so far.
package struct Finding {
    /// How near a refusal has come to verifying the URL. The nearest one's reason says most, so it is the one that is kept.
    enum Reach: Comparable {
        case nothing
        case template
        /// The URL fits no shape, and has been searched for escapes that would explain that.
        case wrapping
        case piccData
        /// The URL has the shape of a card's own template.
        case ownShape
        /// The keys of a card's own issue, or the limit on trying them, have refused the URL.
        case ownIssue
        /// A key set's meta key has decrypted the PICC data, which a wrong key does now and then.
        case uid
        /// The UID is that of a card on record.
        case card
        /// That card is in the key set that has decrypted its UID.
        case cardOfKeyset
    }

    /// Nil unless its MAC holds.
    package internal(set) var tap: VerifiedTap?
    /// The nearest refusal so far. It is not final while `nextTrialKey` is set.
    private var nearest: TapRejection?
    private(set) var reach: Reach = .nothing
    /// How many trial keys have been tried on the URL, if a later one may still fit it.
    package internal(set) var nextTrialKey: Int32?

    /// Why there is no `tap`.
    var rejection: TapRejection { nearest ?? .otherMACKey }

    /// Whether every shape has been tried on the URL, and none fits.
    var isMalformed: Bool { reach == .template && tap == nil && nextTrialKey == nil }

    mutating func refuse(_ rejection: TapRejection, at stage: Reach) {
        guard stage > reach || (stage == .ownIssue && reach == .ownIssue) else { return }
        nearest = rejection
        reach = stage
    }

}

/// URLs on their way to a verdict. They lie in one buffer, which outlives the batch.
struct TapBatch {
    let text: UnsafeRawBufferPointer
    let lines: [Range<Int>]
    /// One for each line.
    var findings: [Finding]
    var lookup: CardLookup

    func url(_ index: Int) -> UnsafeRawBufferPointer { UnsafeRawBufferPointer(rebasing: text[lines[index]]) }
}

extension TapVerifier {
    /// The step that every tap takes once its card is found: the MAC is checked for the generation on record, and the key
    /// must be the one on record.
    ///
    /// - Parameters:
    ///   - unverified: The opened URL.
    ///   - url: Its text.
    ///   - card: The card that the URL names.
    ///   - storedKey: The card's file key, unless this verifier's key set derives it.
    @inline(__always)
    func check(
        _ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, of card: CardStatus, storedKey: AESKey? = nil
    ) throws(NTAGError) -> Outcome {
        let generation = card.generation
        let outcome =
            if let storedKey {
                check(unverified, in: url, generation: generation, under: storedKey)
            } else {
                try check(unverified, in: url, generation: generation) {
                    fileKeySealer.flatMap(card.derivedFileKey)
                }
            }
        return outcome.mapError { $0 == .noFileKey && set.keys.isVerifyOnly ? .noSealedFileKey : $0 }
            .flatMap { card.isBound(to: $0.keyID) ? .success($0) : .failure(.otherMACKey) }
    }
}

extension TapRejection {
    static let otherMACKey: TapRejection = .invalid(
        "the card is on record with another MAC key; if it has been given new keys elsewhere, import them")
    fileprivate static let noSealedFileKey: TapRejection = .invalid(
        "the registry has no tap key of this card that opens here; run `ntag424 keysets verifier` again where "
            + "its master key is")

    static func otherKeyset(_ name: String) -> TapRejection {
        .invalid("the card is on record in the key set \(name), and the tap fits none of that set's keys that are here")
    }
}
