/// Decides offline whether a URL is a genuine tap. It remembers nothing, so it cannot tell a replay.
///
/// It reuses its crypto contexts from URL to URL, and so is not `Sendable`: make one for each thread.
public final class TapVerifier {
    /// A URL that has been parsed and decrypted. Nothing in it is authentic yet.
    package struct Claim {
        fileprivate let matcher: URLMatcher
        fileprivate let ranges: FieldRanges
        fileprivate let cipher: CipherMode
        fileprivate let picc: PICCData

        /// Selects the keys to check with, and nothing more.
        package var uid: UID? { picc.uid }
    }

    private enum FileKey {
        case fixed
        case derived(KeyDeriver)
        case supplied((UID) -> AESKey?)
    }

    /// The longest URL that is looked at.
    package static let lengthLimit: Int = 64 << 10

    private let matcher: URLMatcher?
    private let decryptor: PICCDecryptor?
    private let fileKey: FileKey
    private let plainMirrorCipher: CipherMode
    private let tamperOffset: Int?
    private let sdm: SDMCipher = SDMCipher()
    private var macInput: [UInt8] = []

    /// - Parameters:
    ///   - template: Without one, the usual parameter names are recognised.
    ///   - keys: Fixed keys, derived keys or both.
    ///   - cipher: The mode of taps that mirror in plain. With `{picc}` its length tells the mode.
    ///   - tamperOffset: Where the tamper letters lie in the decrypted `{enc}` data.
    public convenience init(template: URLTemplate?, keys: Keyring, cipher: CipherMode = .aes, tamperOffset: Int? = nil)
    {
        let deriver: KeyDeriver? = keys.fixedFileKey == nil ? keys.derivation.map(KeyDeriver.init) : nil
        self.init(template, keys.metaKey, deriver.map(FileKey.derived) ?? .fixed, cipher, tamperOffset)
        if let key: AESKey = keys.fixedFileKey { sdm.rekey(key.exposedBlock) }
    }

    /// For cards whose MAC keys you look up yourself. Return nil for a card that you do not know.
    public convenience init(
        template: URLTemplate?, metaKey: AESKey?, cipher: CipherMode = .aes, tamperOffset: Int? = nil,
        fileKey: @escaping (UID) -> AESKey?
    ) {
        self.init(template, metaKey, .supplied(fileKey), cipher, tamperOffset)
    }

    private init(
        _ template: URLTemplate?, _ metaKey: AESKey?, _ fileKey: FileKey, _ cipher: CipherMode, _ tamperOffset: Int?
    ) {
        matcher = template.map(URLMatcher.init)
        decryptor = metaKey.map(PICCDecryptor.init(key:))
        self.fileKey = fileKey
        plainMirrorCipher = cipher
        self.tamperOffset = tamperOffset
    }

    /// Checks a whole URL, or its path and query.
    ///
    /// - Parameter generation: Which of the card's key generations to derive.
    public func verify(_ url: String, generation: UInt32 = 0) throws(TapRejection) -> VerifiedTap {
        try Array(url.utf8).withUnsafeBytes { url in
            Result { () throws(TapRejection) in try authenticate(open(url), in: url, generation: generation) }
        }.get()
    }

    /// The first half of verifying, after which a registry can be asked for the card's generation.
    package func open(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> Claim {
        guard url.count <= Self.lengthLimit else { throw .malformed("the line is longer than 64 KiB") }
        let (matcher, ranges): (URLMatcher, FieldRanges) =
            if let matcher { (matcher, try matcher.match(url)) } else { try Dialects.match(url) }
        guard let range: Range<Int> = ranges[.picc] else {
            let picc: PICCData = PICCData(
                uid: ranges[.uid].flatMap { Hex.number(url.part($0)) }.map(UID.init(number:)),
                counter: ranges[.counter].flatMap { Hex.number(url.part($0)) }.map(UInt32.init(truncatingIfNeeded:)))
            return Claim(matcher: matcher, ranges: ranges, cipher: plainMirrorCipher, picc: picc)
        }
        guard let decryptor else { throw .invalid("the PICC data is encrypted, and there is no meta key") }
        guard let cryptogram: PICCCryptogram = PICCCryptogram(digits: url.part(range)),
            let picc: PICCData = decryptor.decrypt(cryptogram)
        else { throw .invalid("the PICC data does not decrypt under the meta key") }
        return Claim(matcher: matcher, ranges: ranges, cipher: cryptogram.mode, picc: picc)
    }

    /// The second half. `url` is the one that the claim came from.
    package func authenticate(
        _ claim: Claim, in url: UnsafeRawBufferPointer, generation: UInt32
    ) throws(TapRejection) -> VerifiedTap {
        try loadFileKey(for: claim.uid, generation: generation)
        try claim.matcher.macInput(of: url, claim.ranges, into: &macInput)
        let expected: ShortMAC = macInput.withUnsafeBytes { sdm.mac($0, for: claim.picc, mode: claim.cipher) }
        guard let received: UInt64 = claim.ranges[.mac].flatMap({ Hex.number(url.part($0)) }),
            expected.matches(ShortMAC(number: received))
        else { throw .invalid("the MAC does not match: a forgery, an earlier issue of the card, or another file key") }

        let fileData: [UInt8]? = claim.ranges[.fileData].flatMap { Hex.decode(url[$0]) }.map {
            sdm.fileData(.decrypt, $0, for: claim.picc, mode: claim.cipher)
        }
        return VerifiedTap(
            uid: claim.uid, counter: claim.picc.counter, generation: generation, cipher: claim.cipher,
            fileData: fileData, tamper: tamper(claim, in: url, fileData: fileData), keyID: sdm.keyID)
    }

    private func loadFileKey(for uid: UID?, generation: UInt32) throws(TapRejection) {
        var key: Block
        switch (fileKey, uid) {
        case (.fixed, _):
            return
        case (_, nil):
            throw .invalid("the tap holds no UID, and the file key depends on it")
        case (.derived(let deriver), let uid?):
            key = deriver.key(.key2, uid: uid, generation: generation)
        case (.supplied(let lookUp), let uid?):
            guard let found: AESKey = lookUp(uid) else { throw .invalid("there is no file key for this card") }
            key = found.exposedBlock
        }
        sdm.rekey(key)
        key.wipe()
    }

    private func tamper(_ claim: Claim, in url: UnsafeRawBufferPointer, fileData: [UInt8]?) -> String? {
        if let range: Range<Int> = claim.ranges[.tamper], claim.matcher.coveredFields.contains(.tamper) {
            return String(decoding: url[range].map(\.asciiUppercased), as: UTF8.self)
        }
        guard let tamperOffset, let fileData, (0...fileData.count - 2).contains(tamperOffset) else { return nil }
        return String(decoding: fileData[tamperOffset..<tamperOffset + 2], as: UTF8.self)
    }
}
