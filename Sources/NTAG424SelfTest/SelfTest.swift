@_exported public import NTAG424
internal import NTAG424Emulator

/// Puts a spare card through every reversible feature beside a software tag, and tells where the two differ.
///
/// The card must be blank, and is wiped after each check. The only keys that it ever gets are ``keys``, which are
/// public, so after a tear another run finds its way back in. No one-way switch is made.
public struct SelfTest {
    /// One thing that card and software tag were both asked.
    public struct Finding: Sendable {
        /// The check that it belongs to.
        public let check: String
        /// What was asked.
        public let question: String
        /// The card's answer.
        public let card: String
        /// The software tag's answer.
        public let software: String
        /// Whether the data sheet leaves the answer open, so that a difference is news and no fault.
        public let isUnspecified: Bool
        /// Why the card's answer is worth knowing even if it agrees; nil for most questions.
        public let note: String?

        /// Whether the two answered alike.
        public var agrees: Bool { card == software }
    }

    /// The keys of the test: sixteen times A0 for key 0, up to sixteen times A4 for key 4.
    public static let keys: CardKeys = CardKeys { AESKey(Block(repeatElement(0xA0 + $0.rawValue, count: Block.size))) }

    private let uid: UID

    /// - Parameter uid: The spare card. Any other is refused unchanged.
    public init(uid: UID) {
        self.uid = uid
    }

    /// Runs every check, and gives `report` the findings of each. If it returns, the card is blank.
    public func run(_ tag: DNATag, report: ([Finding]) throws -> Void) async throws {
        var hasBegun = false
        do {
            let twin = try await twin(of: tag)
            for check in Check.all {
                hasBegun = true
                let answers = try await run(check, on: tag)
                try report(Self.compare(answers, with: try await run(check, on: twin.connect()), in: check))
            }
        } catch var error as NTAGError {
            if hasBegun {
                error.hint =
                    "lay the card on the reader and run the same selftest again; it begins by wiping the test's keys"
            }
            throw error
        }
    }

    /// A software tag with all that the card cannot change.
    private func twin(of tag: DNATag) async throws -> SoftwareTag {
        if let warning = try await wipe(tag).warnings.first {
            throw NTAGError(.accessDenied, warning, hint: "use a card that has never been locked", uid: uid)
        }
        return try await SoftwareTag(twinOf: tag, uid: uid)
    }

    private func run(_ check: Check, on tag: DNATag) async throws -> [Trial.Answer] {
        let trial = Trial(tag, uid: uid)
        // The mode that a layout needs is known only after an authentication.
        try await tag.selectApplication()
        _ = try await trial.open()
        try await tag.selectApplication()
        try await trial.ask("the whole check") {
            try await check.run(trial)
            return "runs to its end"
        }
        _ = try await wipe(tag)
        return trial.answers
    }

    private func wipe(_ tag: DNATag) async throws -> CardOutcome {
        try await Wiper().wipe(tag, keys: Self.keys, expecting: uid)
    }

    /// What one side never got to is left out; "the whole check" then differs.
    private static func compare(_ card: [Trial.Answer], with software: [Trial.Answer], in check: Check) -> [Finding] {
        card.compactMap { answer in
            software.first { $0.question == answer.question }.map {
                Finding(
                    check: check.name, question: $0.question, card: answer.text, software: $0.text,
                    isUnspecified: $0.isUnspecified, note: $0.note)
            }
        }
    }
}
