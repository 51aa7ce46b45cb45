/// Answers "why does my tag not verify?". It spends no counter.
///
/// It goes through the stages of verifying and, where one fails, searches the usual causes. Only a diagnosis searches:
/// verification never does.
public struct TapExplainer {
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
        public let causes: [String]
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
        public internal(set) var stages: [Stage] = []
        /// What verifying would answer.
        public internal(set) var status: TapStatus = .valid
        /// The tap, if it verifies as configured.
        public internal(set) var tap: VerifiedTap?
        /// Each fault that was found, whether or not other options cure it.
        public internal(set) var causes: [String] = []
        /// Nil if it verifies, or if no other options make it verify.
        public internal(set) var cure: Cure?
        /// What to do when there is no cure.
        public internal(set) var advice: String?
        /// The key set under which it was explained, if a profile was asked.
        package var keyset: String?
        /// The template under which the search has found the MAC to hold, and the tap as read with it.
        package var reading: (template: URLTemplate, tap: VerifiedTap)?

        /// Adds the last stage, which only a tap that would be `tampered` fails.
        mutating func failAtSeal() {
            status = .tampered
            stages.append(Stage(name: "seal", passed: false, detail: Remarks.openedSeal))
        }
    }

    private let template: URLTemplate?
    let keys: Keyring
    private let cipher: CipherMode
    private let tamperOffset: Int?

    /// Takes what a ``TapVerifier`` would.
    public init(template: URLTemplate?, keys: Keyring, cipher: CipherMode = .aes, tamperOffset: Int? = nil) {
        self.template = template
        self.keys = keys
        self.cipher = cipher
        self.tamperOffset = tamperOffset
    }

    /// - Parameter generation: The key generation that verifying would use for a card.
    public func explain(_ url: String, generation: (UID?) -> UInt32 = { _ in 0 }) -> Explanation {
        var explanation = explainUpToMAC(url, generation: generation)
        if explanation.tap?.showsOpenedSeal == true { explanation.failAtSeal() }
        return explanation
    }

    func explainUpToMAC(_ url: String, generation: (UID?) -> UInt32) -> Explanation {
        let verifier = TapVerifier(template: template, keys: keys, cipher: cipher, tamperOffset: tamperOffset)
        var explanation = Explanation()
        var (stage, expected): (String, UInt32) = ("url", generation(nil))
        Array(url.utf8).withUnsafeBytes { url in
            do throws(TapRejection) {
                let fields = try verifier.locate(url)
                let located = try TapVerifier.match(url, with: template.map(URLMatcher.init))
                let shape = located.matcher.template.description
                explanation.stages.append(Stage(name: stage, passed: true, detail: "fits \(shape)"))
                stage = "picc_data"
                let unverified = try verifier.open(url, at: fields)
                let identity =
                    "UID \(unverified.uid?.description ?? "absent"), counter \(unverified.picc.counter.map { String($0) } ?? "absent")"
                let source = located.ranges[.picc] == nil ? "plain" : "decrypts"
                explanation.stages.append(Stage(name: stage, passed: true, detail: "\(source): \(identity)"))
                (stage, expected) = ("mac", generation(unverified.uid))
                explanation.tap = try verifier.verify(unverified, in: url, generation: expected)
                explanation.stages.append(Stage(name: stage, passed: true, detail: "matches"))
            } catch {
                explanation.stages.append(Stage(name: stage, passed: false, detail: error.reason))
                explanation.status = error.kind == .malformed ? .malformed : .invalid
            }
        }
        if explanation.status != .valid { diagnose(Array(url.utf8), generation: expected, into: &explanation) }
        return explanation
    }

    /// A card's URL is under 256 bytes; the rest is room for what was added on the way.
    private static let searchLimit: Int = 1024
    private static let noUsualCause: String =
        "no usual cause fits: the card has other keys, or the URL was altered or forged"

    /// Finds the causes, and either a cure or advice.
    private func diagnose(_ url: [UInt8], generation: UInt32, into explanation: inout Explanation) {
        let isMalformed = explanation.status == .malformed
        explanation.advice =
            isMalformed
            ? "check that the URL is whole and fits the template; a field that is too short may come from a short "
                + "placeholder on the card, so program it from a template, which counts the characters"
            : Self.noUsualCause
        if let wrapping = url.withUnsafeBytes(Wrapping.init) {
            let inner = String(decoding: wrapping.inner, as: UTF8.self)
            let verifier = TapVerifier(template: template, keys: keys, cipher: cipher)
            if isMalformed || (try? verifier.verify(inner, generation: generation)) != nil {
                explanation.causes = [wrapping.cause]
                explanation.advice = "\(wrapping.cure), which gives '\(inner)'"
                // Otherwise the wrapping may be that of some other parameter, and the search goes on.
                if !isMalformed || fields(in: wrapping.inner) != nil { return }
            }
        }
        guard url.count <= Self.searchLimit else { return }

        let search = CureSearch(url: url, template: template, keys: keys, cipher: cipher, generation: generation)
        let finding = search.find()
        let mirror = MirrorSearch(url: url, keys: keys, cipher: cipher, generation: generation)
        if let misplacement = mirror.find(mayGuess: isMalformed && finding == nil) {
            let (shift, note) = MirrorSearch.fileOffsets(of: url)
            explanation.causes.append("\(misplacement.cause): \(misplacement.corrections(shiftedBy: shift))\(note)")
            explanation.advice =
                "correct the offsets, or program the card from a template, which counts the characters; "
                + "\(command: "`ntag424 info`", library: "`DNATag.info()`") checks all of them on the card"
        } else if finding == nil, let unfilled = unfilledPlaceholders(in: url) {
            let (shift, note) = MirrorSearch.fileOffsets(of: url)
            explanation.causes.append(unfilled.cause)
            explanation.advice =
                "switch the mirror on with \(unfilled.offsets(shiftedBy: shift))\(note), or program the card from a "
                + "template" + (unfilled.isComplete ? "" : "; if it is set so already, \(Self.noUsualCause)")
        }
        guard let finding else { return }
        explanation.causes += finding.causes
        explanation.reading = (finding.template, finding.tap)
        explanation.advice = finding.advice
        if finding.advice == nil {
            explanation.cure = Cure(
                causes: explanation.causes, options: finding.options, template: finding.template, tap: finding.tap)
        }
    }

    private func fields(in url: [UInt8]) -> FieldRanges? {
        url.withUnsafeBytes { url in
            ((try? TapVerifier.match(url, with: template.map(URLMatcher.init))) ?? (try? Dialects.match(url)))?.ranges
        }
    }

    /// Where the fields are known, zeros elsewhere in the URL are just text.
    private func unfilledPlaceholders(in url: [UInt8]) -> Placeholders? {
        let known = fields(in: url)?.placed
        return Placeholders(in: url)?.keeping { _, range in known?.contains { $0.range.overlaps(range) } ?? true }
    }
}
