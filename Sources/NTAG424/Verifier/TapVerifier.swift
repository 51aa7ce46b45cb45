/// Decides offline whether a URL is a genuine tap. It remembers nothing, so it cannot tell a replay.
///
/// It reuses its crypto contexts from URL to URL, and so is not `Sendable`: make one for each thread.
public final class TapVerifier {
    /// Where a URL's fields are. For most templates it holds no reference, which keeps it cheap to copy.
    struct Located {
        let ranges: FieldRanges
        let macRange: MACRange?
    }

    /// A URL that has been parsed and decrypted. Nothing in it is authentic yet.
    struct UnverifiedTap {
        let fields: Located
        let cipher: CipherMode
        let picc: PICCData

        /// Selects the keys to check with, and nothing more.
        var uid: UID? { picc.uid }
    }

    package typealias Outcome = Result<VerifiedTap, TapRejection>

    /// The longest URL that is looked at.
    package static let lengthLimit: Int = 64 << 10

    private let matcher: URLMatcher?
    private let decryptor: PICCDecryptor?
    let keys: any TapKeySource
    let keyset: String
    private let plainExtras: VerifiedTap.Extras
    /// The meta key that the cards of the key set share.
    let metaKey: AESKey?
    private let hasSharedFileKey: Bool
    let plainMirrorCipher: CipherMode
    private let tamperOffset: Int?
    /// Holds the shared file key for good, or each card's in turn.
    private let sdm: SDMCipher = SDMCipher()
    /// For keys that a caller brings, so that a fixed one stays in place.
    private lazy var guestSDM: SDMCipher = SDMCipher()
    /// Stands in front of `keys`. Nil where their answers may change.
    private let cache: FileKeyCache?
    // Nothing that changes it calls out, so the run-time check for overlapping access buys nothing.
    @exclusivity(unchecked) private var memo: LayoutMemo = LayoutMemo()
    private var macInput: [UInt8] = []

    /// - Parameters:
    ///   - template: Without one, the usual parameter names are recognised.
    ///   - keys: Fixed keys, derived keys or both.
    ///   - cipher: The mode of taps that mirror in plain. With `{picc}` its length tells the mode.
    ///   - tamperOffset: Where the tamper letters lie in the decrypted `{enc}` data.
    public convenience init(template: URLTemplate?, keys: Keyring, cipher: CipherMode = .aes, tamperOffset: Int? = nil)
    {
        self.init(template, keys.withOwnDiversifiers, keys.sharedKeys(), cipher, tamperOffset)
    }

    /// For a source that can fail. Check its taps with a ``TapChecker``, which reports that as an outage.
    package convenience init(
        template: URLTemplate?, source: any TapKeySource, cipher: CipherMode = .aes,
        tamperOffset: Int? = nil
    ) throws(NTAGError) {
        self.init(template, source, try source.sharedKeys(), cipher, tamperOffset)
    }

    /// For cards whose MAC keys you look up yourself. Return nil for a card that you do not know.
    public convenience init(
        template: URLTemplate?, metaKey: AESKey?, cipher: CipherMode = .aes, tamperOffset: Int? = nil,
        fileKey: @escaping (UID) -> AESKey?
    ) {
        let source = SuppliedKeys(metaKey: metaKey, lookUp: fileKey)
        self.init(template, source, (metaKey, nil), cipher, tamperOffset, cache: nil)
    }

    private init(
        _ template: URLTemplate?, _ keys: any TapKeySource, _ shared: (meta: AESKey?, file: AESKey?),
        _ cipher: CipherMode, _ tamperOffset: Int?, cache: FileKeyCache? = FileKeyCache()
    ) {
        matcher = template.map(URLMatcher.init)
        self.keys = keys
        keyset = keys.keyset
        plainExtras = VerifiedTap.Extras(keyset: keyset)
        self.cache = cache
        metaKey = shared.meta
        decryptor = shared.meta.map(PICCDecryptor.init(key:))
        hasSharedFileKey = shared.file != nil
        plainMirrorCipher = cipher
        self.tamperOffset = tamperOffset
        if let key = shared.file { sdm.rekey(key.exposedBlock) }
    }

    /// Checks a whole URL, or its path and query.
    ///
    /// - Parameter generation: Which of the card's key generations to derive.
    public func verify(_ url: String, generation: UInt32 = 0) throws(TapRejection) -> VerifiedTap {
        try Array(url.utf8).withUnsafeBytes { url in
            Result { () throws(TapRejection) in try verify(open(url), in: url, generation: generation) }
        }.get()
    }

    /// Where the fields are, if the URL is like the last one. That is far quicker to find out than whether it matches.
    func recall(_ url: UnsafeRawBufferPointer) -> Located? { memo.fields(of: url) }

    func locate(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> Located {
        if let known = recall(url) { return known }
        do {
            let found = try locate(url, with: matcher)
            memo.remember(found, of: url)
            return found
        } catch {
            throw Wrapping(url)?.rejection(for: error) ?? error
        }
    }

    func locate(_ url: UnsafeRawBufferPointer, with matcher: URLMatcher?) throws(TapRejection) -> Located {
        let match = try Self.match(url, with: matcher)
        return Located(ranges: match.ranges, macRange: match.matcher.macRange)
    }

    /// Without a matcher, the usual dialects are tried.
    static func match(_ url: UnsafeRawBufferPointer, with matcher: URLMatcher?) throws(TapRejection) -> Dialects.Match {
        guard url.count <= lengthLimit else { throw .malformed("the line is longer than 64 KiB") }
        // A Bolt app reads its test tap to the end of the file, so zero bytes may trail the URL, raw or escaped.
        var url = url
        while url.last == 0 || url.suffix(3).elementsEqual("%00".utf8) {
            url = url.part(0..<url.count - (url.last == 0 ? 1 : 3))
        }
        if let matcher { return (matcher, try matcher.match(url)) }
        return try Dialects.match(url)
    }

    /// The first half of verifying, after which a registry can be asked for the card's generation.
    func open(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> UnverifiedTap { try open(url, at: locate(url)) }

    func open(_ url: UnsafeRawBufferPointer, at fields: Located, with other: PICCDecryptor? = nil) throws(TapRejection)
        -> UnverifiedTap
    {
        guard let range = fields.ranges[.picc] else {
            let picc = PICCData(
                uid: fields.ranges[.uid].flatMap { Hex.number(url.part($0)) }.map(UID.init(number:)),
                counter: fields.ranges[.counter].flatMap { Hex.number(url.part($0)) }.map(
                    UInt32.init(truncatingIfNeeded:)))
            return UnverifiedTap(fields: fields, cipher: plainMirrorCipher, picc: picc)
        }
        guard let decryptor = other ?? decryptor else {
            throw .invalid("the PICC data is encrypted, and there is no meta key")
        }
        guard let cryptogram = PICCCryptogram(digits: url.part(range)),
            let picc = decryptor.decrypt(cryptogram)
        else { throw .invalid("the PICC data does not decrypt under the meta key") }
        return UnverifiedTap(fields: fields, cipher: cryptogram.mode, picc: picc)
    }

    /// The second half, for the public initialisers, whose keys are at hand and cannot fail.
    func verify(_ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32) throws(TapRejection)
        -> VerifiedTap
    {
        let outcome: Outcome
        do {
            outcome = try authenticate(unverified, in: url, generation: generation)
        } catch {
            throw .invalid(error.message)
        }
        return try outcome.get()
    }

    /// The second half. `url` is the one that the tap came from. It throws only if the keys are out of reach.
    ///
    /// - Parameter card: Holds the file key for a verifier that cannot derive it.
    func authenticate(
        _ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32, card: CardStatus? = nil
    ) throws(NTAGError) -> Outcome {
        if hasSharedFileKey { return checkMAC(of: unverified, in: url, generation: generation, under: sdm) }
        guard let uid = unverified.uid else {
            return .failure(.invalid("the tap holds no UID, and the file key depends on it"))
        }
        let cached = cache?.key(of: uid, generation: generation)
        let found = if let cached { cached } else { try fileKey(of: uid, generation: generation, card: card) }
        guard var key = found else { return .failure(keys.tapSealer == nil ? .noFileKey : .noSealedFileKey(for: card)) }
        defer { key.wipe() }
        sdm.rekey(key)
        let outcome = checkMAC(of: unverified, in: url, generation: generation, under: sdm)
        if cached == nil, case .success = outcome { cache?.insert(key, of: uid, generation: generation) }
        return outcome
    }

    func authenticate(
        _ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32, fileKey: AESKey
    ) -> Outcome {
        guestSDM.rekey(fileKey.exposedBlock)
        return checkMAC(of: unverified, in: url, generation: generation, under: guestSDM)
    }

    private func fileKey(of uid: UID, generation: UInt32, card: CardStatus?) throws(NTAGError) -> Block? {
        if keys.fileKeyCost != .quick, let sealed = card.flatMap({ keys.tapSealer?.fileKey(of: $0) }) { return sealed }
        return try keys.fileKey(of: uid, generation: generation)
    }

    private func checkMAC(
        of unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32, under sdm: SDMCipher
    ) -> Outcome {
        let ranges = unverified.fields.ranges
        let expected: ShortMAC
        if let macRange = unverified.fields.macRange {
            do { try macRange.read(url, ranges, into: &macInput) } catch { return .failure(error) }
            expected = macInput.withUnsafeBytes { sdm.mac($0, for: unverified.picc, mode: unverified.cipher) }
        } else {
            expected = sdm.mac(url.part(0..<0), for: unverified.picc, mode: unverified.cipher)
        }
        guard let received = ranges[.mac].flatMap({ Hex.eightBytes(url, at: $0.lowerBound) }),
            expected.matches(ShortMAC(number: received))
        else {
            return .failure(
                .invalid("the MAC does not match: a forgery, an earlier issue of the card, or another file key"))
        }

        var extras = plainExtras
        if ranges[.fileData] != nil || ranges[.tamper] != nil {
            let fileData = ranges[.fileData].flatMap { Hex.decode(url[$0]) }.map {
                sdm.fileData(.decrypt, $0, for: unverified.picc, mode: unverified.cipher)
            }
            let tamper = tamperLetters(unverified.fields, in: url, fileData: fileData).flatMap(
                TamperStatus.init(letters:))
            extras = VerifiedTap.Extras(keyset: keyset, fileData: fileData, tamper: tamper?.description)
        }
        return .success(
            VerifiedTap(
                uid: unverified.uid, counter: unverified.picc.counter, generation: generation,
                cipher: unverified.cipher, keyID: sdm.keyID, extras: extras))
    }

    /// What stands where the letters should. A chip that does not mirror them leaves other text there.
    private func tamperLetters(_ fields: Located, in url: UnsafeRawBufferPointer, fileData: [UInt8]?) -> String? {
        if let range = fields.ranges[.tamper], fields.macRange?.fields.contains(.tamper) == true {
            return String(decoding: url[range].map(\.asciiUppercased), as: UTF8.self)
        }
        guard let tamperOffset, let fileData, (0...fileData.count - 2).contains(tamperOffset) else { return nil }
        return String(decoding: fileData[tamperOffset..<tamperOffset + 2], as: UTF8.self)
    }
}

extension TapRejection {
    fileprivate static let noFileKey: TapRejection = .invalid("there is no file key for this card")

    /// For a verifier's directory.
    fileprivate static func noSealedFileKey(for card: CardStatus?) -> TapRejection {
        card == nil
            ? .invalid("the card is not in the registry, so a verifier's profile has no key to check its MAC")
            : .invalid(
                "the registry has no tap key of this card that opens here; run `ntag424 keysets verifier` again where "
                    + "its master key is")
    }
}

/// File keys that the caller looks up.
private struct SuppliedKeys: TapKeySource {
    let metaKey: AESKey?
    let lookUp: (UID) -> AESKey?
    let keyset: String = Keyring.defaultKeyset
    let tapSealer: Sealer? = nil
    let fileKeyCost: KeyCost = .quick

    func sharedKeys() -> (meta: AESKey?, file: AESKey?) { (metaKey, nil) }

    func fileKey(of uid: UID, generation: UInt32) -> Block? { lookUp(uid)?.exposedBlock }

    func storedKeys(of issue: StoredIssue) -> TapKeys? { nil }
}
