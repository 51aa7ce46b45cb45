/// Makes genuine taps of made-up cards, for testing whatever verifies them.
///
/// The cards tap in turn, and each one's counter rises by 1. With real keys and a real card's UID, the taps are as good
/// as that card's own. It reuses its crypto contexts, and so is not `Sendable`.
public final class TapSimulator {
    /// What the template and the keys do not say.
    public struct Options: Sendable {
        /// How many cards there are, up to 1,000,000,000.
        public var cards: Int = 1
        /// The first card's UID. Nil makes one up, as for the others.
        public var uid: UID?
        /// Decides the UIDs and the random bytes of each tap, alike on every machine. Nil takes a random one.
        public var seed: UInt64?
        /// Which of the cards' key generations to derive.
        public var generation: UInt32 = 0
        /// The cards' mode.
        public var cipher: CipherMode = .aes
        /// The plaintext of `{enc}`, padded with zero bytes. If nil, the plaintext is ASCII zeros.
        public var fileData: [UInt8]?
        /// Where the tamper letters lie in the plaintext of `{enc}`.
        public var tamperOffset: Int?
        /// Whether the tamper letters are `OO` instead of `CC`. It needs `{tt}` or a `tamperOffset`.
        public var isSealOpen: Bool = false
        /// The counter of each card's first tap, from 1 to 16,777,215.
        public var firstCounter: UInt32 = 1

        /// One card of generation 0, in AES mode.
        public init(cards: Int = 1, seed: UInt64? = nil) {
            self.cards = cards
            self.seed = seed
        }
    }

    /// One tap, and what a verifier should find in it.
    public struct Tap: Hashable, Sendable {
        /// What a phone reads. For a text or binary record it is the text form that a verifier takes.
        public let url: String
        /// The card.
        public let uid: UID
        /// The card's read counter.
        public let counter: UInt32
        /// The plaintext of `{enc}`, with any tamper letters in it. Nil if the template has no `{enc}`.
        public let fileData: [UInt8]?
    }

    private struct Card {
        let uid: UID
        let fileKey: AESKey
        let layout: CardLayout
    }

    /// The most cards that can be simulated.
    public static let cardLimit: Int = 1_000_000_000
    /// How many cards are kept between their taps, since some schemes take milliseconds for a key.
    private static let keptLimit: Int = 1 << 17

    private let keys: Keyring
    private let options: Options
    private let template: URLTemplate
    /// The first card's. Without {any}, all cards have it.
    private let layout: CardLayout
    private let writer: MirrorWriter
    private let firstUID: UID
    private let tamperLetters: [UInt8]
    private var kept: [Card] = []
    private var tapCount: Int = 0
    /// Where padding and LRP's counter come from.
    var random: (Int) -> [UInt8]

    /// Refuses a template and keys whose taps no verifier would accept.
    ///
    /// - Parameters:
    ///   - template: Without one, the URLs are at `https://example.com/t`, with names that a verifier knows by itself.
    ///   - keys: Fixed keys, derived keys or both.
    ///   - options: The cards.
    public init(template: URLTemplate?, keys: Keyring, options: Options = Options()) throws(NTAGError) {
        let metaKey = keys.metaKey
        let template = if let template { template } else { try Self.usualTemplate(options, hidesUID: metaKey != nil) }
        try Self.check(template, keys: keys, options: options)
        var generator = SplitMix64(state: options.seed ?? .random(in: 0 ... .max))
        let serial = generator.next() >> 16
        firstUID = options.uid ?? UID(number: 0x04 << 48 | serial)
        self.template = template
        layout = try Self.layout(template, of: firstUID, options)
        guard !options.isSealOpen || layout.settings.mirroring?.tamperOffset != nil else {
            throw NTAGError(
                .badTemplate, "the template has no tamper letters, so a tap cannot show an opened seal",
                hint: "put {mac_start}{tt} before its {mac}, or give a tamper offset for its {enc}")
        }
        tamperLetters = Array((options.isSealOpen ? "OO" : "CC").utf8)
        random = { generator.bytes($0) }
        writer = MirrorWriter(cipher: options.cipher, metaKey: metaKey)
        self.keys = keys
        self.options = options
    }

    /// How many taps the cards can give in all, since a counter has 24 bits.
    public var capacity: Int { options.cards * Int(DNATag.lastCounter - options.firstCounter + 1) }

    /// The tap of the next card. It throws once the counters have passed 16,777,215, where a chip's ends too.
    public func next() throws(NTAGError) -> Tap {
        guard tapCount < capacity else {
            throw NTAGError(
                .usage, "each card's counter has reached its end, \(DNATag.lastCounter)", hint: "simulate more cards")
        }
        let (round, index) = tapCount.quotientAndRemainder(dividingBy: options.cards)
        let card = try card(at: index)
        let counter = options.firstCounter + UInt32(round)
        tapCount += 1
        let mirrored = card.layout.settings.mirroring.map {
            writer.mirror(
                $0, into: card.layout.file, uid: card.uid, counter: counter, tamper: tamperLetters,
                fileKey: card.fileKey, random: random)
        }
        guard let mirrored, let url = try NDEFMessage(file: mirrored).tap else {
            throw NTAGError(.badTemplate, "a card with this template gives no tap", hint: "use another template")
        }
        return Tap(url: url, uid: card.uid, counter: counter, fileData: fileData(in: card.layout))
    }

    /// The plaintext is the first half of the placeholder (data sheet 9.3.6), once the tamper letters are in place.
    private func fileData(in layout: CardLayout) -> [UInt8]? {
        guard let mirroring = layout.settings.mirroring, let area = mirroring.mac?.encryptedData else { return nil }
        var file = layout.file
        if let offset = mirroring.tamperOffset { file.overwrite(at: offset, with: tamperLetters) }
        return Array(file[area].prefix(area.count / 2))
    }

    private func card(at index: Int) throws(NTAGError) -> Card {
        guard index >= kept.count else { return kept[index] }
        // An odd step scatters the last six bytes, and meets no value twice.
        let serial = (firstUID.number &+ UInt64(index) &* 0x9E37_79B9_7F4B) & 0xFFFF_FFFF_FFFF
        let uid = UID(number: firstUID.number & 0xFF << 48 | serial)
        guard var key = try keys.fileKey(of: uid, generation: options.generation) else { throw .verifyOnly }
        defer { key.wipe() }
        let own = template.hasAnyText ? try Self.layout(template, of: uid, options) : layout
        let card = Card(uid: uid, fileKey: AESKey(key), layout: own)
        if index < Self.keptLimit { kept.append(card) }
        return card
    }

    private static func layout(_ template: URLTemplate, of uid: UID, _ options: Options) throws(NTAGError) -> CardLayout
    {
        try CardLayout(
            template.filling(any: uid.description), cipher: options.cipher,
            options: CardLayout.Options(fileData: options.fileData, tamperOffset: options.tamperOffset))
    }

    private static func usualTemplate(_ options: Options, hidesUID: Bool) throws(NTAGError) -> URLTemplate {
        var fields = hidesUID ? "picc_data={picc}" : "uid={uid}&ctr={ctr}"
        if hidesUID, options.fileData != nil || options.tamperOffset != nil {
            let size = max(1, options.fileData?.count ?? 0, min(options.tamperOffset ?? 0, TagFile.ndef.size) + 2)
            fields += "&enc={mac_start}{enc:\((size + Block.size - 1) / Block.size * Block.size)}"
        }
        return try URLTemplate("https://example.com/t?\(fields)&cmac={mac}")
    }

    private static func check(_ template: URLTemplate, keys: Keyring, options: Options) throws(NTAGError) {
        guard !keys.isVerifyOnly else { throw .verifyOnly }
        guard (1...cardLimit).contains(options.cards) else {
            throw NTAGError(.usage, "\(options.cards) cards cannot be simulated", hint: "ask for 1 to \(cardLimit)")
        }
        guard (1...DNATag.lastCounter).contains(options.firstCounter) else {
            throw NTAGError(
                .usage, "no tap has the counter \(options.firstCounter)",
                hint: "begin with a counter from 1 to \(DNATag.lastCounter)")
        }
        guard keys.metaKey != nil || !template.has(.picc) else {
            throw NTAGError(.usage, "there is no key for {picc}", hint: "give a meta key or a master key")
        }
        guard keys.fixedFileKey != nil || template.has(.picc) || template.has(.uid) else {
            throw NTAGError(
                .badTemplate, "the template holds no UID, so a verifier could not derive a card's key",
                hint: "add {picc} or {uid}, or give a fixed file key")
        }
    }
}

/// A generator whose sequence is fixed for good, unlike those of the standard library.
struct SplitMix64: RandomNumberGenerator {
    var state: UInt64

    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        let mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        let again = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
        return again ^ again >> 31
    }

    mutating func bytes(_ count: Int) -> [UInt8] { (0..<count).map { _ in UInt8(truncatingIfNeeded: next()) } }
}
