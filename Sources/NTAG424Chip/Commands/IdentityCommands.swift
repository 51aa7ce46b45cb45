/// What GetVersion tells of the chip and its making (data sheet 10.5.2).
public struct TagVersion: Equatable, Sendable {
    /// The three frames of the reply, joined.
    public let bytes: [UInt8]

    /// The 29th byte is the optional FabKeyID.
    package init?(bytes: [UInt8]) {
        guard bytes.count == 28 || bytes.count == 29 else { return nil }
        self.bytes = bytes
    }

    /// Whether the chip calls itself an NTAG 424 DNA. The originality signature is better evidence.
    public var isNTAG424: Bool { bytes[0] == 0x04 && bytes[1] == 0x04 && bytes[3] == 0x30 }

    /// Whether it is the TagTamper variant.
    public var hasTagTamper: Bool { bytes[2] & 0x0F == 0x08 }

    /// Whether it answers with strong back modulation, as at delivery.
    public var hasStrongModulation: Bool { bytes[2] & 0x80 == 0 }

    /// The hardware's major and minor version, such as "30.00".
    public var hardwareVersion: String { "\([bytes[3]].hex).\([bytes[4]].hex)" }

    /// The software's major and minor version, in hex.
    public var softwareVersion: String { "\([bytes[10]].hex).\([bytes[11]].hex)" }

    /// Nil under Random ID, which zeroes the field.
    public var uid: UID? { UID(bytes: bytes[14..<21]).flatMap { $0.number == 0 ? nil : $0 } }

    /// The nine hex digits of the production batch.
    public var batch: String { String(bytes[21..<26].hex.dropLast()) }

    /// The calendar week of production.
    public var productionWeek: Int { Self.decimal(bytes[26] & 0x7F) }

    /// The year of production.
    public var productionYear: Int { 2000 + Self.decimal(bytes[27]) }

    private static func decimal(_ packed: UInt8) -> Int { Int(packed >> 4) * 10 + Int(packed & 0x0F) }
}

extension DNATag {
    /// GetVersion.
    public func version() async throws(NTAGError) -> TagVersion {
        try await send(.getVersion, mode: .mac, parse: TagVersion.init(bytes:))
    }

    /// Read_Sig: NXP's signature over the UID. Under Random ID it needs a session.
    public func signature() async throws(NTAGError) -> [UInt8] {
        try await send(.readSignature, header: [0x00], mode: .full) { $0.count == Originality.signatureSize ? $0 : nil }
    }

    /// Whether the tag holds NXP's signature over `uid`. A tag that refuses Read_Sig does not, and ends the session.
    ///
    /// Always false on Apple's systems, which cannot check it.
    public func isGenuine(uid: UID) async throws(NTAGError) -> Bool {
        do {
            return Originality.isGenuine(uid, signature: try await signature())
        } catch {
            guard error.isFirmRefusal else { throw error }
            return false
        }
    }
}

extension Session {
    /// GetCardUID, the only way to the UID of a Random ID card that does not mirror it.
    public mutating func uid() async throws(NTAGError) -> UID {
        try openChannel(for: .getCardUID)
        return try await tag.send(.getCardUID, mode: .full) { UID(bytes: $0) }
    }
}
