/// The two keys of a tap.
package struct TapKeys {
    /// Decrypts the PICC data (SDMMetaReadKey).
    package let meta: AESKey
    /// Makes the MAC (SDMFileReadKey).
    package let file: AESKey
}

/// A verifier's directory can neither derive a card's keys nor open its stored ones. So the registry keeps each card's
/// tap keys apart: both of them for stored keys, and the file key for derived ones.
extension Sealer {
    func seal(_ keys: TapKeys, of card: CardRecord) -> [UInt8] {
        var plaintext = keys.meta.exposedBlock.bytes + keys.file.exposedBlock.bytes
        defer { plaintext.wipe() }
        return seal(plaintext, context: Self.context("tap keys ", card.uid, card.generation))
    }

    /// Nil unless the card has stored keys that this sealer opens.
    func tapKeys(of card: CardStatus) -> TapKeys? {
        guard var plaintext = open(card, purpose: "tap keys ", blocks: 2) else { return nil }
        defer { plaintext.wipe() }
        return TapKeys(meta: AESKey(Block(plaintext)), file: AESKey(Block(plaintext[Block.size...])))
    }

    /// Nil unless the card has derived keys that this sealer opens.
    func fileKey(of card: CardStatus) -> Block? {
        guard var plaintext = open(card, purpose: "file key ", blocks: 1) else { return nil }
        defer { plaintext.wipe() }
        return Block(plaintext)
    }

    private func open(_ card: CardStatus, purpose: String, blocks: Int) -> [UInt8]? {
        card.sealedTapKeys.flatMap { open($0, context: Self.context(purpose, card.uid, card.generation)) }
            .flatMap { $0.count == blocks * Block.size ? $0 : nil }
    }
}

extension Sealer.Series {
    func seal(fileKey: Block, of uid: UID, generation: UInt32) -> [UInt8] {
        var plaintext = fileKey.bytes
        defer { plaintext.wipe() }
        return seal(plaintext, context: Sealer.context("file key ", uid, generation))
    }
}

/// Seals the file keys of cards whose key sets derive them.
struct FileKeySealer {
    private let sets: [(name: String, source: any TapKeySource, sealer: Sealer)]
    private var series: [Sealer.Series?]

    init(_ keys: [any TapKeySource]) {
        sets = keys.compactMap { source in source.tapSealer.map { (source.keyset, source, $0) } }
        series = sets.map { _ in nil }
    }

    /// Nil if these sets do not give the card's key.
    ///
    /// - Parameter keyID: What the key must be known by; nil if there is nothing to check.
    mutating func seal(of uid: UID, generation: UInt32, keyset: String, keyID: Int64?) throws(NTAGError) -> [UInt8]? {
        guard let index = sets.indices.first(where: { sets[$0].name == keyset }),
            var key = try sets[index].source.fileKey(of: uid, generation: generation)
        else { return nil }
        defer { key.wipe() }
        guard keyID == nil || keyID == SDMCipher(key: key).keyID else { return nil }
        if series[index] == nil { series[index] = Sealer.Series(sets[index].sealer) }
        return series[index]?.seal(fileKey: key, of: uid, generation: generation)
    }
}

extension [any TapKeySource] {
    /// The stored keys of an issue, with the sealer of the set that opens them.
    func storedKeys(of issue: StoredIssue) throws(NTAGError) -> (keys: TapKeys, sealer: Sealer)? {
        for source in self {
            if let sealer = source.tapSealer, let keys = try source.storedKeys(of: issue) { return (keys, sealer) }
        }
        return nil
    }
}
