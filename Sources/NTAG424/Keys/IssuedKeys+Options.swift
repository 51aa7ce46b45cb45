/// A card's file data and read limit are kept, so that any later run can lay the card out again. The data may be
/// secret, so they are sealed.
extension IssuedKeys {
    func options(of card: CardRecord) throws(NTAGError) -> CardLayout.Options {
        try registry.sealedOptions(of: card.uid).flatMap { open(options: $0, of: card) } ?? CardLayout.Options()
    }

    /// Nil if they are another issue's, or under another master key.
    package func open(options sealed: [UInt8], of card: CardRecord) -> CardLayout.Options? {
        guard var reader = sealer.open(sealed, context: card.optionsContext).map({ ByteReader($0) }) else { return nil }
        let limit = reader.bigEndian(3) ?? 0
        return CardLayout.Options(
            fileData: reader.isAtEnd ? nil : Array(reader.rest), readLimit: limit == 0 ? nil : UInt32(limit))
    }

    /// Nil if there is nothing to keep.
    package func seal(_ options: CardLayout.Options, for card: CardRecord) -> [UInt8]? {
        let plaintext = (options.readLimit ?? 0).bigEndianBytes(3) + (options.fileData ?? [])
        return plaintext == .zeros(3) ? nil : sealer(for: card).seal(plaintext, context: card.optionsContext)
    }
}

extension CardRecord {
    /// The generation is part of it, so the options of an earlier issue do not open.
    var optionsContext: [UInt8] { Sealer.context("options ", uid, generation) }
}
