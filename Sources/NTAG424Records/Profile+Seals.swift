/// What a card held when its move to other keys began. It is kept until the move is done, so that the version of each
/// slot of a torn card tells which key that slot holds.
package typealias FormerKeys = (keys: CardKeys, versions: [UInt8])

/// Seals and opens the secrets that a card has beside its issues. Each opens only for one generation of one card.
extension Profile {
    /// Nil if the card has none, or they are another profile's.
    package func formerKeys(of card: Card) -> FormerKeys? {
        guard let sealed = card.sealedFormerKeys else { return nil }
        let count = KeySlot.allCases.count
        let keys = sealer.open(Array(sealed.dropFirst(count)), uid: card.uid, generation: card.record.generation)
        return keys?.whole.map { FormerKeys(keys: $0, versions: Array(sealed.prefix(count))) }
    }

    /// - Parameters:
    ///   - former: What the card holds now.
    ///   - card: The record of the issue that the card is moving to.
    package func seal(_ former: FormerKeys, for card: CardRecord) -> [UInt8] {
        former.versions + sealer.seal(KnownKeys(former.keys), uid: card.uid, generation: card.generation)
    }

    /// The file data and the read limit, which any later run needs to lay the card out again. Nil if the card has none,
    /// or they are another issue's or another profile's.
    package func options(of card: Card) -> CardLayout.Options? {
        let plaintext = card.sealedOptions.flatMap { sealer.open($0, context: card.record.optionsContext) }
        guard var reader = plaintext.map({ ByteReader($0) }) else { return nil }
        let limit = reader.bigEndian(3) ?? 0
        return CardLayout.Options(
            fileData: reader.isAtEnd ? nil : Array(reader.rest), readLimit: limit == 0 ? nil : UInt32(limit))
    }

    /// Seals under the card's own key set, so that a workbench needs no other set. Nil if there is nothing to keep.
    package func seal(_ options: CardLayout.Options, for card: CardRecord) -> [UInt8]? {
        let plaintext = (options.readLimit ?? 0).bigEndianBytes(3) + (options.fileData ?? [])
        guard plaintext != .zeros(3) else { return nil }
        return Sealer(setOrCurrent(named: card.keyset).keys).seal(plaintext, context: card.optionsContext)
    }

    /// The card with its stored keys under the current key set's seal. If those are its present keys, it joins that set.
    package func resealed(_ card: Card) -> Card {
        var card = card
        card.issues = card.issues.map { $0.resealed(by: sealer) }
        // Two sets may share a master key, so a card can change its set although its seal stays.
        guard card.record.keyset != current.name, card.issue.storedKeys(under: sealer) != nil else { return card }
        card.record.keyset = current.name
        card.sealedOptions = card.sealedOptions.map { sealer.reseal($0, context: card.record.optionsContext) ?? $0 }
        return card
    }

}

extension CardRecord {
    fileprivate var optionsContext: [UInt8] { Sealer.context("options ", uid, generation) }
}
