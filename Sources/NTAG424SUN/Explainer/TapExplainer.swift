/// Answers "why does my tag not verify?". It spends no counter.
///
/// It goes through the stages of verifying and, where one fails, searches the usual causes. Only a diagnosis searches:
/// verification never does.
public struct TapExplainer: Sendable {
    /// One step of verifying.
    public struct Stage: Sendable {
        /// `url`, `picc_data`, `mac`, `registry` or `seal`.
        public let name: String
        /// Whether it passed.
        public let passed: Bool
        /// What was found.
        public let detail: String
    }

    /// A configuration under which the URL does verify.
    public struct Cure: Sendable {
        /// Each way in which it differs from the given one.
        public internal(set) var causes: [String]
        /// The options of `ntag424 verify`. Secret keys appear as `env:MASTER_KEY`, `env:META_KEY` and `env:FILE_KEY`.
        public let options: [String]
        /// The template among them.
        public let template: URLTemplate
        /// The tap, as read with them.
        public let tap: VerifiedTap
    }

    /// What became of a URL.
    public struct Explanation: Sendable {
        /// Up to the first that failed.
        public package(set) var stages: [Stage] = []
        /// What verifying would answer.
        public package(set) var status: TapStatus = .valid
        /// The tap, if it verifies as configured.
        public package(set) var tap: VerifiedTap?
        /// Each fault that was found, whether or not other options cure it.
        public package(set) var causes: [String] = []
        /// Nil if it verifies, or if no other options make it verify.
        public package(set) var cure: Cure?
        /// What to do when there is no cure.
        public package(set) var advice: String?
        /// The key set under which it was explained, if a profile was asked.
        public package(set) var keyset: String?
        /// The template under which the search has found the MAC to hold, and the tap as read with it.
        public internal(set) var reading: (template: URLTemplate, tap: VerifiedTap)?
        /// Nil unless it was asked for, and the URL has come as far as its MAC.
        public package(set) var worksheet: MACWorksheet?

        package init() {}

        package mutating func addStage(_ name: String, passed: Bool, _ detail: String?) {
            stages.append(Stage(name: name, passed: passed, detail: detail ?? ""))
        }

        /// Adds the last stage, which only a tap that would be `tampered` fails.
        package mutating func failAtSeal() {
            status = .tampered
            addStage("seal", passed: false, status.usualReason)
        }
    }

    private let set: KeySet

    /// Takes what a ``TapVerifier`` would.
    public init(template: URLTemplate?, keys: Keyring, cipher: CipherMode = .aes, tamperOffset: Int? = nil) {
        self.init(KeySet(template: template, keys: keys, cipher: cipher, tamperOffset: tamperOffset))
    }

    /// For the cards of one key set of a profile.
    public init(_ set: KeySet) {
        self.set = set
    }

    /// - Parameters:
    ///   - url: The tap.
    ///   - withWorksheet: Whether to add the intermediate values, which include the MAC that would be genuine.
    ///   - generation: The key generation that verifying would use for a card.
    public func explain(_ url: String, withWorksheet: Bool = false, generation: (UID?) -> UInt32 = { _ in 0 })
        -> Explanation
    {
        var explanation = Explanation()
        do {
            explanation = try explainUpToMAC(url, generation: generation)
        } catch {
            explanation.status = .invalid
            explanation.addStage("mac", passed: false, error.message)
        }
        if explanation.tap?.showsOpenedSeal == true { explanation.failAtSeal() }
        if !withWorksheet { explanation.worksheet = nil }
        return explanation
    }

    /// The explanation has its worksheet. Throws if the key source or `generation` fails.
    package func explainUpToMAC(_ text: String, generation: (UID?) throws(NTAGError) -> UInt32) throws(NTAGError)
        -> Explanation
    {
        let verifier = TapVerifier(set)
        let url = Array(text.utf8)
        let uid = url.withUnsafeBytes { try? verifier.open($0, at: verifier.locate($0)).uid }
        let expected = try generation(uid)
        var explanation = Explanation()
        var stage = "url"
        let fileKey =
            if let uid { try set.keys.fileKey(of: uid, generation: expected).map(AESKey.init) } else {
                set.keys.fixedFileKey
            }
        url.withUnsafeBytes { url in
            do throws(TapRejection) {
                let fields = try verifier.locate(url)
                let shape = try TapVerifier.match(url, with: set.template.map(URLMatcher.init)).matcher.template
                explanation.addStage(stage, passed: true, "fits \(shape)")
                stage = "picc_data"
                let unverified = try verifier.open(url, at: fields)
                let identity =
                    "UID \(uid?.description ?? "absent"), counter \(unverified.picc.counter.map { String($0) } ?? "absent")"
                explanation.addStage(stage, passed: true, "\(unverified.isPlain ? "plain" : "decrypts"): \(identity)")
                stage = "mac"
                explanation.worksheet = fileKey.flatMap {
                    MACWorksheet(
                        of: unverified, in: url, decryptor: set.keys.metaKey.map(PICCCipher.init(key:)), fileKey: $0)
                }
                explanation.tap = try verifier.verify(unverified, in: url, generation: expected)
                explanation.addStage(stage, passed: true, "matches")
            } catch {
                explanation.addStage(stage, passed: false, error.namingLayers(of: url).reason)
                explanation.status = error.kind == .malformed ? .malformed : .invalid
            }
        }
        if let mistakes = explanation.worksheet?.mistakes, !mistakes.isEmpty {
            explanation.blame(mistakes)
        } else if explanation.status != .valid {
            try diagnose(url, generation: expected, into: &explanation)
        }
        if let flaw = URLTemplate.doubledScheme(in: text) { explanation.causes.append(flaw) }
        if let tap = explanation.tap, tap.tamper == nil { explanation.advice = unreadSeal(of: tap, in: url) }
        return explanation
    }

    /// A card's URL is under 256 bytes; the rest is room for what was added on the way.
    private static let searchLimit: Int = 1024
    private static let noUsualCause: String =
        "no usual cause fits: the card has other keys, or the URL was altered or forged"

    /// Finds the causes, and either a cure or advice.
    private func diagnose(_ url: [UInt8], generation: UInt32, into explanation: inout Explanation) throws(NTAGError) {
        let isMalformed = explanation.status == .malformed
        explanation.advice =
            isMalformed
            ? "check that the URL is whole and fits the template; a field that is too short may come from a short "
                + "placeholder on the card, so program it from a template, which counts the characters"
            : Self.noUsualCause
        if let wrapping = url.withUnsafeBytes(Wrapping.init) {
            let inner = String(decoding: wrapping.inner, as: UTF8.self)
            let verifier = TapVerifier(set)
            if isMalformed || (try? verifier.verify(inner, generation: generation)) != nil {
                explanation.causes = [wrapping.cause]
                explanation.advice = "\(wrapping.cure), which gives '\(inner)'"
                // Otherwise the wrapping may be that of some other parameter, and the search goes on.
                if !isMalformed || fields(in: wrapping.inner) != nil { return }
            }
        }
        guard url.count <= Self.searchLimit else { return }
        if isMalformed && hasUntruncatedMAC(url, generation: generation) {
            return explanation.blame(["the MAC was not truncated; \(MACWorksheet.truncationRule)"])
        }

        let search = CureSearch(
            url: url, template: set.template, keys: set.keys, cipher: set.cipher, generation: generation,
            tamperOffset: set.tamperOffset)
        let finding = try search.find()
        let mirror = MirrorSearch(url: url, keys: set.keys, cipher: set.cipher, generation: generation)
        let unfilled = finding == nil ? unfilledPlaceholders(in: url) : nil
        // A field that has missed its placeholder has mostly overwritten a part of it.
        if let misplacement = try mirror.find(mayGuess: isMalformed && finding == nil && unfilled?.hasWholeMAC != true)
        {
            let (shift, note) = MirrorSearch.fileOffsets(of: url)
            explanation.causes.append("\(misplacement.cause): \(misplacement.corrections(shiftedBy: shift))\(note)")
            explanation.advice =
                "correct the offsets, or program the card from a template, which counts the characters; "
                + "`DNATag.info()` checks all of them on the card"
        } else if let unfilled {
            let (shift, note) = MirrorSearch.fileOffsets(of: url)
            explanation.causes.append(unfilled.cause)
            explanation.advice =
                "switch the mirror on with \(unfilled.offsets(shiftedBy: shift))\(note), or program the card from a "
                + "template" + (unfilled.isComplete ? "" : "; if it is set so already, \(Self.noUsualCause)")
        } else if finding == nil, isMalformed, lacksMAC(url) {
            explanation.causes.append("the URL names a card but has no MAC, so anyone could have written it")
            explanation.advice =
                "if the URL is whole, the tag mirrors no MAC: give it an SDMFileRead key and an SDMMACOffset, or program it "
                + "from a template"
        }
        guard let finding else { return }
        var cure = finding.cure
        cure?.causes = explanation.causes + finding.causes
        explanation.causes += finding.causes
        explanation.reading = cure.map { ($0.template, $0.tap) }
        explanation.advice = finding.advice
        explanation.cure = finding.advice == nil ? cure : nil
    }

    /// Whether the URL verifies once a block of hex digits in it is truncated as a chip would.
    private func hasUntruncatedMAC(_ url: [UInt8], generation: UInt32) -> Bool {
        let verifier = TapVerifier(set)
        return url.split { Hex.value(of: $0) == nil }.contains { run in
            guard run.count == 2 * Block.size, let fullMAC = Hex.decode(run) else { return false }
            var mended = url
            mended.replaceSubrange(run.indices, with: Block(fullMAC).truncated.bytes.hex.utf8)
            return (try? verifier.verify(String(decoding: mended, as: UTF8.self), generation: generation)) != nil
        }
    }

    /// Whether the URL has a UID or PICC data, and nothing else that could be even half a MAC.
    private func lacksMAC(_ url: [UInt8]) -> Bool {
        let runs = url.split { Hex.value(of: $0) == nil }.filter { $0.count >= 8 }
        guard runs.count == 1, let run = runs.first, !url.map(\.asciiUppercased).contains("MAC=".utf8) else {
            return false
        }
        return run.count == CipherMode.aes.piccDigits
            || ([14, 20].contains(run.count) && url.startsLikeUID(at: run.startIndex))
    }

    /// Says so if a genuine tap has what looks like a seal's status, and its verdict would not tell.
    private func unreadSeal(of tap: VerifiedTap, in url: [UInt8]) -> String? {
        if let offset = tap.fileData.flatMap(ChangingText.tamperOffset) {
            return
                "byte \(offset) of the file data may begin a seal's letters, which are read only with a tamper offset of \(offset)"
        }
        guard let known = fields(in: url), ChangingText(in: url, beside: known, macStart: .max).ranges[.tamper] != nil
        else { return nil }
        return
            "the URL has what may be a seal's letters, and the verdict ignores them; they count only as {tt} after {mac_start}"
    }

    private func fields(in url: [UInt8]) -> FieldRanges? {
        CureSearch.knownLayout(of: url, template: set.template)?.ranges
    }

    /// Where the fields are known, zeros elsewhere in the URL are just text.
    private func unfilledPlaceholders(in url: [UInt8]) -> Placeholders? {
        let known = fields(in: url)
        let found = Placeholders(in: url)?.keeping { _, range in
            known?.placed.contains { $0.range.overlaps(range) } ?? true
        }
        // A placeholder that is joined to filled fields is no word of its own.
        return found ?? (known ?? HexLayouts.all(in: url).first).flatMap { Placeholders(unfilledAmong: $0, in: url) }
    }
}
