/// What a template becomes on a card: the bytes of the NDEF file and the settings that point into them.
///
/// The access rights are those of a Bolt Card: anyone reads, and key 0 writes.
public struct CardLayout: Sendable {
    /// What a template does not say.
    public struct Options: Hashable, Sendable {
        /// The plaintext of `{enc}`, padded with zero bytes. If nil, the plaintext is ASCII zeros.
        public var fileData: [UInt8]?
        /// The read counter at which the card stops giving taps.
        public var readLimit: UInt32?
        /// Where a TagTamper puts its two letters in the plaintext of `{enc}`. A template without `{enc}` ignores it.
        public var tamperOffset: Int?

        /// Each is off unless given.
        public init(fileData: [UInt8]? = nil, readLimit: UInt32? = nil, tamperOffset: Int? = nil) {
            self.fileData = fileData
            self.readLimit = readLimit
            self.tamperOffset = tamperOffset
        }

        /// These options, with the others' file data and read limit where they have none.
        package func completed(by others: Options?) -> Options {
            Options(
                fileData: fileData ?? others?.fileData, readLimit: readLimit ?? others?.readLimit,
                tamperOffset: tamperOffset)
        }
    }

    /// The start of the NDEF file, with filler where the tag will mirror.
    public let file: [UInt8]
    /// The settings of the NDEF file.
    public let settings: FileSettings
    /// The mode for which its PICC data is sized.
    public let cipher: CipherMode

    /// Takes every offset from the encoded record, and refuses a template that does not fit.
    public init(
        _ template: URLTemplate, cipher: CipherMode = .aes, roles: KeyRoles = .standard, options: Options = Options()
    ) throws(NTAGError) {
        let draft = try Draft(template, cipher: cipher)
        var file = draft.file
        let placed = draft.ranges
        var tamperOffset = placed[.tamper]?.lowerBound
        let room = (placed[.fileData]?.count ?? 0) / 2
        if let data = options.fileData {
            guard let area = placed[.fileData], data.count <= room else {
                throw URLTemplate.flaw(
                    "the file data has \(data.count) bytes, and the template has room for \(room)",
                    hint: "put {mac_start}{enc:\(max(16, (data.count + 15) / 16 * 16))} before the template's {mac}")
            }
            file.overwrite(at: area.lowerBound, with: data + .zeros(room - data.count))
        }
        if let offset = options.tamperOffset, let area = placed[.fileData] {
            guard tamperOffset == nil, (0...room - 2).contains(offset) else {
                throw URLTemplate.flaw(
                    "the tamper letters cannot lie at byte \(offset) of {enc}",
                    hint: "give an offset from 0 to \(room - 2), and leave {tt} out: the tag writes them only once")
            }
            tamperOffset = area.lowerBound + offset
        }

        var identity: Mirroring.Identity = .hidden
        if let picc = placed[.picc] {
            identity = .encrypted(key: roles.meta, offset: picc.lowerBound, includesUID: true)
        } else if template.has(.uid) || template.has(.counter) {
            identity = .plain(uidOffset: placed[.uid]?.lowerBound, counterOffset: placed[.counter]?.lowerBound)
        }
        let mac = placed[.mac].map { range in
            Mirroring.MAC(
                key: roles.file, inputOffset: draft.macStart ?? range.lowerBound, offset: range.lowerBound,
                encryptedData: placed[.fileData])
        }
        let counts = template.has(.picc) || template.has(.counter) || options.readLimit != nil
        let mirroring = try Mirroring(
            identity: identity, counter: counts ? Mirroring.Counter(limit: options.readLimit) : nil, mac: mac,
            tamperOffset: tamperOffset, cipher: cipher)
        self.file = file
        settings = FileSettings(mode: .plain, access: .readOnly, mirroring: mirroring)
        self.cipher = cipher
    }

    /// Also refuses a template whose taps a registry would never accept.
    public init(
        programming template: URLTemplate, cipher: CipherMode, roles: KeyRoles = .standard, options: Options = Options()
    ) throws(NTAGError) {
        guard template.isReplayProof else {
            throw URLTemplate.flaw(
                "the template lacks the UID or the counter, so one tap would pass for ever",
                hint: "add {picc}, or both {uid} and {ctr}")
        }
        // A card from another tool may have slots that no card gets here.
        try self.init(template, cipher: cipher, roles: KeyRoles(meta: roles.meta, file: roles.file), options: options)
    }

}

/// The encoded record, and where the template's marks came to lie in the file.
private struct Draft {
    private(set) var file: [UInt8] = []
    private(set) var ranges: [TapField: Range<Int>] = [:]
    private(set) var macStart: Int?

    init(_ template: URLTemplate, cipher: CipherMode) throws(NTAGError) {
        guard !template.hasAnyText else {
            throw URLTemplate.flaw(
                "the template has {any}, which is only for verifying: it does not say what to write",
                hint: "program with a template that has the card's own text in its place")
        }
        var pieces = template.pieces
        var isBinary = false
        if case .binary(let head) = template.record {
            pieces = [.text(head)] + pieces.filter { $0.field != nil }
            isBinary = true
        }
        var body: [UInt8] = []
        for piece in pieces {
            let start = body.count
            body += isBinary && piece.field != nil ? .zeros(piece.blank(cipher).count) : piece.blank(cipher)
            if let field = piece.field { ranges[field] = start..<body.count }
            if piece == .macStart { macStart = start }
        }
        file = NDEFMessage([try record(holding: body, template)]).file
        guard file.count <= TagFile.ndef.size else {
            throw URLTemplate.flaw(
                "the \(template.record == .url ? "URL" : "record") is too long: it takes \(file.count) bytes, and the card's NDEF file holds \(TagFile.ndef.size)",
                hint: "take at least \(file.count - TagFile.ndef.size) of its characters away")
        }
        // The body ends where the file does, whatever header and abbreviation come before it.
        let shift = file.count - body.count
        ranges = ranges.mapValues { $0.lowerBound + shift..<$0.upperBound + shift }
        macStart = macStart.map { $0 + shift }
    }

    private func record(holding body: [UInt8], _ template: URLTemplate) throws(NTAGError) -> NDEFRecord {
        switch template.record {
        case .text: return try NDEFRecord(text: String(decoding: body, as: UTF8.self))
        case .binary: return NDEFRecord(unchecked: .unknown, type: [], payload: body)
        case .url:
            // DnaCommunicator never abbreviates the prefix. A URL with its parameters is written alike, if it fits.
            let whole = NDEFRecord(uri: body, abbreviatingAtMost: 0)
            if template.description.hasSuffix(URLTemplate.dnaParameters), macStart == nil,
                NDEFMessage([whole]).file.count <= TagFile.ndef.size
            {
                return whole
            }
            return NDEFRecord(
                uri: body, abbreviatingAtMost: ranges.values.map(\.lowerBound).reduce(macStart ?? body.count, min))
        }
    }
}
