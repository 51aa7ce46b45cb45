@_exported public import NTAG424Chip

/// Decides offline whether a URL is a genuine tap. It remembers nothing, so it cannot tell a replay.
///
/// It reuses its crypto contexts from URL to URL, and so is not `Sendable`: make one for each thread.
public final class TapVerifier {
    /// Where a URL's fields are. URLs of one layout share it, which keeps their taps cheap to copy.
    package final class Located {
        let ranges: FieldRanges
        let macRange: MACRange?

        init(ranges: FieldRanges, macRange: MACRange?) {
            self.ranges = ranges
            self.macRange = macRange
        }

        /// Nil for a plain mirror.
        package func cryptogram(in url: UnsafeRawBufferPointer) -> PICCCryptogram? {
            ranges[.picc].flatMap { PICCCryptogram(digits: url.part($0)) }
        }

        /// The URL without its fields, which is the same for all taps of a card.
        package func fixedText(of url: UnsafeRawBufferPointer) -> [UInt8] {
            var text = Array(url)
            for (_, range) in ranges.placed.reversed() { text.removeSubrange(range) }
            return text
        }
    }

    /// A URL that has been parsed and decrypted. Nothing in it is authentic yet.
    package struct UnverifiedTap {
        let fields: Located
        package var cipher: CipherMode
        let picc: PICCData

        /// Selects the keys to check with, and nothing more.
        package var uid: UID? { picc.uid }
        /// Whether the URL shows its UID and counter in the clear, and so not its mode.
        package var isPlain: Bool { fields.ranges[.picc] == nil }
    }

    package typealias Outcome = Result<VerifiedTap, TapRejection>

    package let set: KeySet
    /// Opens the cards' file keys in a registry, where deriving them here is slow or impossible.
    package let fileKeySealer: Sealer?
    private let matcher: URLMatcher?
    private let decryptor: PICCCipher?
    /// The key set's name. Asking the set for it would copy the set.
    package let name: String
    private let hasSharedFileKey: Bool
    private let deriveFileKey: (UID, _ generation: UInt32) throws(NTAGError) -> Block?
    /// Holds the shared file key for good, or each card's in turn.
    private let sdm: SDMCipher = SDMCipher()
    /// For keys that a caller brings, so that a fixed one stays in place.
    private lazy var guestSDM: SDMCipher = SDMCipher()
    /// Stands in front of `deriveFileKey`.
    private let cache: FileKeyCache = FileKeyCache()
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
        self.init(KeySet(template: template, keys: keys, cipher: cipher, tamperOffset: tamperOffset))
    }

    /// For the cards of one key set of a profile.
    public init(_ set: KeySet) {
        self.set = set
        deriveFileKey = set.keys.makeFileKeyDeriver()
        matcher = set.template.map(URLMatcher.init)
        name = set.name
        decryptor = set.keys.metaKey.map(PICCCipher.init(key:))
        hasSharedFileKey = set.keys.fixedFileKey != nil
        fileKeySealer =
            set.keys.derivesSlowly || (set.keys.isVerifyOnly && !hasSharedFileKey) ? set.keys.tapSealer : nil
        if let key = set.keys.fixedFileKey { sdm.rekey(key.exposedBlock) }
    }

    /// Checks a whole URL, or its path and query.
    ///
    /// - Parameter generation: Which of the card's key generations to derive.
    public func verify(_ url: String, generation: UInt32 = 0) throws(TapRejection) -> VerifiedTap {
        try Array(url.utf8).withUnsafeBytes { url in
            Result { () throws(TapRejection) in try verify(open(url, at: locate(url)), in: url, generation: generation)
            }
        }.get()
    }

    /// Where the fields are, if the URL is like the last one. That is far quicker to find out than whether it matches.
    package func recall(_ url: UnsafeRawBufferPointer) -> Located? { memo.fields(of: url) }

    package func locate(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> Located {
        if let known = recall(url) { return known }
        let found = try locate(url, with: matcher)
        memo.remember(found, of: url)
        return found
    }

    package func locate(_ url: UnsafeRawBufferPointer, with matcher: URLMatcher?) throws(TapRejection) -> Located {
        let match = try Self.match(url, with: matcher)
        return Located(ranges: match.ranges, macRange: match.matcher.macRange)
    }

    /// Without a matcher, the usual dialects are tried.
    static func match(_ url: UnsafeRawBufferPointer, with matcher: URLMatcher?) throws(TapRejection) -> Dialects.Match {
        guard url.count <= URLTemplate.tapLengthLimit else { throw .malformed("the line is longer than 64 KiB") }
        // A Bolt app reads its test tap to the end of the file, so zero bytes may trail the URL, raw or escaped.
        var url = url
        while url.last == 0 || url.suffix(3).elementsEqual("%00".utf8) {
            url = url.part(0..<url.count - (url.last == 0 ? 1 : 3))
        }
        if let matcher { return (matcher, try matcher.match(url)) }
        return try Dialects.match(url)
    }

    /// The first half of verifying, after which a registry can be asked for the card's generation.
    ///
    /// - Parameters:
    ///   - url: The tap.
    ///   - fields: Where its fields are.
    ///   - other: Holds another meta key than the key set's.
    package func open(_ url: UnsafeRawBufferPointer, at fields: Located, with other: PICCCipher? = nil)
        throws(TapRejection)
        -> UnverifiedTap
    {
        guard let range = fields.ranges[.picc] else {
            let picc = PICCData(
                uid: fields.ranges[.uid].flatMap { Hex.number(url.part($0)) }.map(UID.init(number:)),
                counter: fields.ranges[.counter].flatMap { Hex.number(url.part($0)) }.map(
                    UInt32.init(truncatingIfNeeded:)))
            return UnverifiedTap(fields: fields, cipher: set.cipher, picc: picc)
        }
        guard let decryptor = other ?? decryptor else {
            throw .invalid("the PICC data is encrypted, and there is no meta key")
        }
        guard let cryptogram = PICCCryptogram(digits: url.part(range)),
            let picc = decryptor.decrypt(cryptogram)
        else { throw .invalid("the PICC data does not decrypt under the meta key") }
        return UnverifiedTap(fields: fields, cipher: cryptogram.mode, picc: picc)
    }

    /// The second half of verifying, without a registry. The keys that a caller can give are at hand, and cannot fail.
    func verify(_ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32) throws(TapRejection)
        -> VerifiedTap
    {
        let outcome: Outcome
        do {
            outcome = try check(unverified, in: url, generation: generation)
        } catch {
            throw .invalid(error.message)
        }
        return try outcome.get()
    }

    /// The second half of verifying: checks the MAC under the key set's file key. It throws only if the key source fails.
    ///
    /// - Parameters:
    ///   - unverified: What `open` has given.
    ///   - url: The URL that was opened.
    ///   - generation: Which of the card's keys to derive.
    ///   - knownKey: Gives the card's derived key where that is quicker, or the only way. Nil has it derived here.
    package func check(
        _ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32,
        knownKey: () -> Block? = { nil }
    ) throws(NTAGError) -> Outcome {
        if hasSharedFileKey { return checkMAC(of: unverified, in: url, generation: generation, under: sdm) }
        guard let uid = unverified.uid else {
            return .failure(.invalid("the tap holds no UID, and the file key depends on it"))
        }
        let cached = cache.key(of: uid, generation: generation)
        let found = if let known = cached ?? knownKey() { known } else { try deriveFileKey(uid, generation) }
        guard var key = found else { return .failure(.noFileKey) }
        defer { key.wipe() }
        sdm.rekey(key)
        let outcome = checkMAC(of: unverified, in: url, generation: generation, under: sdm)
        if cached == nil, case .success = outcome { cache.insert(key, of: uid, generation: generation) }
        return outcome
    }

    /// Checks the MAC under a key that is not the key set's, such as a card's stored one.
    package func check(
        _ unverified: UnverifiedTap, in url: UnsafeRawBufferPointer, generation: UInt32, under fileKey: AESKey
    )
        -> Outcome
    {
        guestSDM.rekey(fileKey.exposedBlock)
        return checkMAC(of: unverified, in: url, generation: generation, under: guestSDM)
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

        var extras: VerifiedTap.Extras?
        if ranges[.fileData] != nil || ranges[.tamper] != nil {
            let fileData = ranges[.fileData].flatMap { Hex.decode(url[$0]) }.map {
                sdm.fileData(.decrypt, $0, for: unverified.picc, mode: unverified.cipher)
            }
            let tamper = tamperLetters(unverified.fields, in: url, fileData: fileData).flatMap(
                TamperStatus.init(letters:))
            extras = VerifiedTap.Extras(fileData: fileData, tamper: tamper?.description)
        }
        return .success(
            VerifiedTap(
                uid: unverified.uid, counter: unverified.picc.counter, generation: generation,
                cipher: unverified.cipher, keyID: sdm.keyID, keyset: name, extras: extras))
    }

    /// What stands where the letters should. A chip that does not mirror them leaves other text there.
    private func tamperLetters(_ fields: Located, in url: UnsafeRawBufferPointer, fileData: [UInt8]?) -> String? {
        if let range = fields.ranges[.tamper], fields.macRange?.fields.contains(.tamper) == true {
            return String(decoding: url[range].map(\.asciiUppercased), as: UTF8.self)
        }
        guard let tamperOffset = set.tamperOffset, let fileData, (0...fileData.count - 2).contains(tamperOffset) else {
            return nil
        }
        return String(decoding: fileData[tamperOffset..<tamperOffset + 2], as: UTF8.self)
    }
}

extension TapRejection {
    package static let noFileKey: TapRejection = .invalid("there is no file key for this card")
}
