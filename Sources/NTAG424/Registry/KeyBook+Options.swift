/// A card's file data and read limit, kept so that any later run can lay the card out again. The data may be secret,
/// so it is sealed.
extension KeyBook {
    func options(of card: CardRecord) throws(NTAGError) -> CardLayout.Options {
        let sealed = try registry.store.note(Self.optionsName(card.uid))
        var reader = ByteReader(sealed.flatMap { sealer.open($0, context: Self.optionsContext(card)) } ?? [])
        let limit = reader.bigEndian(3) ?? 0
        return CardLayout.Options(
            fileData: reader.isAtEnd ? nil : Array(reader.rest), readLimit: limit == 0 ? nil : UInt32(limit))
    }

    /// What to store in place of the card's earlier note; its value is nil if there is nothing to keep.
    func note(of options: CardLayout.Options, for card: CardRecord) -> Registry.Note {
        let plaintext = (options.readLimit ?? 0).bigEndianBytes(3) + (options.fileData ?? [])
        return (
            Self.optionsName(card.uid),
            plaintext == .zeros(3) ? nil : sealer.seal(plaintext, context: Self.optionsContext(card))
        )
    }

    private static func optionsName(_ uid: UID) -> [UInt8] { Array("options ".utf8) + uid.bytes }

    /// The note of an earlier generation does not open.
    private static func optionsContext(_ card: CardRecord) -> [UInt8] {
        optionsName(card.uid) + card.generation.bigEndianBytes(4)
    }
}
