/// A verifier's directory can neither derive a card's keys nor open its stored ones. So the registry keeps each card's
/// tap keys apart, under its key set's tap key: those that are known of stored keys, and the file key for derived ones.
struct TapKeySealer {
    private let sets: [Keyring]
    /// Each is made at its key set's first card.
    private var series: [Sealer.Series?]

    /// Without a profile it seals nothing.
    init(_ profile: Profile?) {
        sets = profile?.sets.map(\.keys) ?? []
        series = sets.map { _ in nil }
    }

    /// Nil if the profile does not give the card's present keys.
    mutating func seal(_ card: Card) throws(NTAGError) -> [UInt8]? {
        let record = card.record
        let issue = card.issue
        guard let (keys, sealer) = sets.storedKeys(of: issue) else {
            return try sealFileKey(of: record.uid, record.generation, in: record.keyset, knownBy: record.keyID)
        }
        var plaintext = (keys.metaKey?.exposedBlock.bytes ?? []) + keys.fileKey.exposedBlock.bytes
        defer { plaintext.wipe() }
        return sealer.seal(plaintext, context: Sealer.context("tap keys ", record.uid, record.generation))
    }

    /// Nil if the profile does not derive a key of that id. Without an id, any key will do.
    mutating func sealFileKey(of uid: UID, _ generation: UInt32, in keyset: String, knownBy keyID: Int64?)
        throws(NTAGError) -> [UInt8]?
    {
        guard let index = sets.indices.first(where: { sets[$0].keyset == keyset }), let sealer = sets[index].tapSealer,
            var key = try sets[index].fileKey(of: uid, generation: generation)
        else { return nil }
        defer { key.wipe() }
        guard keyID == nil || keyID == SDMCipher.keyID(of: key) else { return nil }
        if series[index] == nil { series[index] = Sealer.Series(sealer) }
        var plaintext = key.bytes
        defer { plaintext.wipe() }
        return series[index]?.seal(plaintext, context: Sealer.context("file key ", uid, generation))
    }
}

/// Opens what a `TapKeySealer` has sealed.
extension CardStatus {
    /// Nil unless the card has stored keys that this sealer opens.
    func storedTapKeys(under sealer: Sealer) -> (meta: AESKey?, file: AESKey)? {
        guard var plaintext = open("tap keys ", blocks: 1...2, with: sealer) else { return nil }
        defer { plaintext.wipe() }
        return (
            plaintext.count > Block.size ? AESKey(Block(plaintext)) : nil, AESKey(Block(plaintext.suffix(Block.size)))
        )
    }

    /// Nil unless the card has derived keys that this sealer opens.
    func derivedFileKey(under sealer: Sealer) -> Block? {
        guard var plaintext = open("file key ", blocks: 1...1, with: sealer) else { return nil }
        defer { plaintext.wipe() }
        return Block(plaintext)
    }

    private func open(_ purpose: String, blocks: ClosedRange<Int>, with sealer: Sealer) -> [UInt8]? {
        sealedTapKeys.flatMap { sealer.open($0, context: Sealer.context(purpose, uid, generation)) }
            .flatMap { $0.count.isMultiple(of: Block.size) && blocks.contains($0.count / Block.size) ? $0 : nil }
    }
}

extension [Keyring] {
    /// The stored keys of an issue, with the tap sealer of the key set that opens them. Nil if none of these does.
    func storedKeys(of issue: CardIssue) -> (keys: KnownKeys, tapSealer: Sealer)? {
        for set in self {
            if let keys = set.sealer.flatMap(issue.storedKeys), let sealer = set.tapSealer { return (keys, sealer) }
        }
        return nil
    }
}
