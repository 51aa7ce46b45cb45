/// Answers "why does my tag not verify?". It spends no counter.
///
/// It goes through the stages of verifying and, where one fails, searches the usual causes. Only a diagnosis searches:
/// verification never does.
public struct TapExplainer {
    /// One step of verifying.
    public struct Stage: Sendable {
        /// `url`, `picc_data`, `mac` or `registry`.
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
        /// Nil if it verifies, or if no usual cause fits.
        public internal(set) var cure: Cure?
        /// What to do when there is no cure.
        public internal(set) var advice: String?
        /// The key set under which it was explained, if a profile was asked.
        package var keyset: String?
    }

    private let template: URLTemplate?
    let keys: Keyring
    private let cipher: CipherMode

    /// Takes what a ``TapVerifier`` would.
    public init(template: URLTemplate?, keys: Keyring, cipher: CipherMode = .aes) {
        self.template = template
        self.keys = keys
        self.cipher = cipher
    }

    /// - Parameter generation: The key generation that verifying would use for a card.
    public func explain(_ url: String, generation: (UID?) -> UInt32 = { _ in 0 }) -> Explanation {
        let verifier = TapVerifier(template: template, keys: keys, cipher: cipher)
        var explanation = Explanation()
        var (stage, expected): (String, UInt32) = ("url", generation(nil))
        Array(url.utf8).withUnsafeBytes { url in
            do throws(TapRejection) {
                let located = try TapVerifier.match(url, with: template.map(URLMatcher.init))
                let shape = located.matcher.template.description
                explanation.stages.append(Stage(name: stage, passed: true, detail: "fits \(shape)"))
                stage = "picc_data"
                let unverified = try verifier.open(url)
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
        guard explanation.status != .valid else { return explanation }
        explanation.cure = CureSearch(url: url, template: template, keys: keys, cipher: cipher, generation: expected)
            .find()
        if explanation.cure == nil {
            explanation.advice =
                explanation.status == .malformed
                ? "check that the URL is whole and fits the template; a field that is too short may come from a short "
                    + "placeholder on the card, so program it from a template, which counts the characters"
                : "no usual cause fits: the card has other keys, or the URL was altered or forged"
        }
        return explanation
    }
}
