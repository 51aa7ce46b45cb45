/// What a template becomes on a card: the bytes of the NDEF file and the settings that point into them.
///
/// The settings are those of a Bolt Card: anyone reads, key 0 writes, key 1 encrypts PICC data and key 2 makes the MAC.
public struct CardLayout: Sendable {
    /// The start of the NDEF file, with zero digits where the tag will mirror.
    public let file: [UInt8]
    /// The settings of the NDEF file.
    public let settings: FileSettings

    /// Takes every offset from the encoded record, and refuses a URL that does not fit.
    public init(_ template: URLTemplate, cipher: CipherMode = .aes) throws(NTAGError) {
        var url: [UInt8] = []
        var ranges: [TapField: Range<Int>] = [:]
        var macStart: Int?
        for piece: TemplatePiece in template.pieces {
            let start: Int = url.count
            url += piece.blank(cipher)
            if let field: TapField = piece.field { ranges[field] = start..<url.count }
            if piece == .macStart { macStart = start }
        }
        let firstMark: Int = ranges.values.map(\.lowerBound).reduce(macStart ?? url.count, min)
        file = NDEFMessage([NDEFRecord(uri: url, abbreviatingAtMost: firstMark)]).file
        guard file.count <= TagFile.ndef.size else {
            throw URLTemplate.flaw(
                "the URL is too long: it takes \(file.count) bytes, and the card's NDEF file holds \(TagFile.ndef.size)",
                hint: "take at least \(file.count - TagFile.ndef.size) of its characters away")
        }

        // The URL ends where the file does, whatever header and abbreviation come before it.
        let shift: Int = file.count - url.count
        let placed: [TapField: Range<Int>] = ranges.mapValues { $0.lowerBound + shift..<$0.upperBound + shift }
        var identity: Mirroring.Identity = .hidden
        if let picc: Range<Int> = placed[.picc] {
            identity = .encrypted(key: .key1, offset: picc.lowerBound, includesUID: true)
        } else if template.has(.uid) || template.has(.counter) {
            identity = .plain(uidOffset: placed[.uid]?.lowerBound, counterOffset: placed[.counter]?.lowerBound)
        }
        let mac: Mirroring.MAC? = placed[.mac].map { range in
            Mirroring.MAC(
                key: .key2, inputOffset: macStart.map { $0 + shift } ?? range.lowerBound, offset: range.lowerBound,
                encryptedData: placed[.fileData])
        }
        let mirroring: Mirroring = try Mirroring(
            identity: identity, counter: template.has(.picc) || template.has(.counter) ? Mirroring.Counter() : nil,
            mac: mac, tamperOffset: placed[.tamper]?.lowerBound, cipher: cipher)
        settings = FileSettings(mode: .plain, access: .readOnly, mirroring: mirroring)
        self.cipher = cipher
    }

    private let cipher: CipherMode

    /// Whether a tap of the whole file shows this layout, the mirrored stretches aside.
    func isShown(by tapped: [UInt8]) -> Bool {
        guard tapped.count >= file.count else { return false }
        var blanked: [UInt8] = Array(tapped.prefix(file.count))
        for (_, offset, count): (TapField, Int, Int) in settings.mirroring?.areas(cipher) ?? [] {
            blanked.overwrite(at: offset, with: Array(file[offset..<offset + count]))
        }
        return blanked == file
    }
}
