#if canImport(FoundationEssentials)
public import FoundationEssentials
#else
public import Foundation
#endif

/// A tap as it has arrived, for an app that keeps its own records. Nothing in it is known to be genuine yet.
public struct Tap: Sendable {
    /// Whom a card names.
    public enum Payee: Hashable, Sendable {
        /// A URL or the words of a text record, without the parameters that the chip fills in.
        case text(String)
        /// DnaCommunicator's binary record.
        case record(PaymentRecord)
    }

    /// A tap that a card has made at some time. It is fresh only if the app has accepted no counter as high before.
    public struct PossibleReplay<Card: SavedCard> {
        /// The card that has made the tap.
        public let card: Card
        /// Accept the tap only if one atomic write raises the card's saved counter to this value.
        public let counter: UInt32
        /// The tap's file data, tamper letters and mode.
        public let details: VerifiedTap
    }

    /// Nil for a tap that came as bare bytes. Anyone can alter it, unless a template's `{mac_start}` comes before it.
    public private(set) var unverifiedPayee: Payee?

    private let text: String
    private let template: URLTemplate?

    /// - Parameters:
    ///   - url: A URL, or the words of a text record.
    ///   - template: Without one, the usual parameter names are recognised.
    public init(url: String, template: URLTemplate? = nil) throws(TapRejection) {
        let bytes = Array(url.utf8)
        let fields = try bytes.withUnsafeBytes { bytes in
            Result { () throws(TapRejection) in try TapVerifier.match(bytes, with: template.map(URLMatcher.init)) }
        }.get().ranges
        guard fields[.picc] != nil || (fields[.uid] != nil && fields[.counter] != nil) else {
            throw .malformed("the tap lacks the UID or the counter, so it could not be told from its replay")
        }
        text = url
        self.template = template
        unverifiedPayee = PaymentRecord(tap: url).map(Payee.record) ?? .text(Self.text(of: bytes, without: fields))
    }

    /// Reads a URL as the system hands it to an app.
    public init(url: URL, template: URLTemplate? = nil) throws(TapRejection) {
        try self.init(url: url.absoluteString, template: template)
    }

    /// For a tap whose MAC covers no text, as on a Bolt Card.
    ///
    /// - Parameters:
    ///   - picc: The 16 bytes of encrypted PICC data, or 24 with LRP.
    ///   - mac: The 8 bytes of the MAC.
    public init(picc: some Collection<UInt8>, mac: some Collection<UInt8>) throws(TapRejection) {
        guard CipherMode.allCases.contains(where: { $0.piccDigits == 2 * picc.count }), mac.count == ShortMAC.size
        else {
            throw .malformed(
                "the PICC data has \(picc.count) bytes and the MAC \(mac.count); they must have 16 (24 with LRP) and 8, "
                    + "so decode them if they are hex")
        }
        try self.init(url: "?p=\(Array(picc).hex)&c=\(Array(mac).hex)")
        unverifiedPayee = nil
    }

    /// Takes the message's URL, or else its first text or binary record.
    public init(_ message: NDEFMessage, template: URLTemplate? = nil) throws(TapRejection) {
        guard let text = message.tap else { throw .malformed("the NDEF message has no URL, text or payment record") }
        try self.init(url: text, template: template)
    }

    /// Reads an NDEF message, with or without the two bytes of length that precede it in a file.
    public init(ndef bytes: some Collection<UInt8>, template: URLTemplate? = nil) throws(TapRejection) {
        guard bytes.count <= URLTemplate.tapLengthLimit else { throw .malformed("the message is longer than 64 KiB") }
        let message: NDEFMessage
        do { message = try NDEFMessage(dump: Array(bytes)) } catch { throw .malformed(error.message) }
        try self.init(message, template: template)
    }

    /// Finds the card that has made the tap. It remembers nothing, so a tap that is sent twice matches twice.
    ///
    /// - Parameters:
    ///   - cards: The keys of each are tried in turn.
    ///   - tamperOffset: Where the tamper letters lie in the decrypted `{enc}` data.
    /// - Returns: Nil if the tap is forged, or from another card.
    public func matchWithoutReplayCheck<Card: SavedCard>(_ cards: some Sequence<Card>, tamperOffset: Int? = nil)
        -> PossibleReplay<Card>?
    {
        // PICC data tells its mode by its length. A plain mirror does not, so both modes are tried.
        let verifiers = CipherMode.allCases.map {
            TapVerifier(
                template: template, keys: Keyring(metaKey: nil, fileKey: nil, tapKey: nil), cipher: $0,
                tamperOffset: tamperOffset)
        }
        let decryptor = PICCCipher(key: .factory)
        return Array(text.utf8).withUnsafeBytes { url in
            guard let fields = try? verifiers[0].locate(url) else { return nil }
            for card in cards {
                let keys = card.keys
                decryptor.rekey(keys.metaKey)
                for verifier in verifiers {
                    // Cards may share their keys, so the UID has to fit as well as the MAC.
                    guard let opened = try? verifier.open(url, at: fields, with: decryptor), opened.uid == card.uid,
                        let tap = try? verifier.check(opened, in: url, generation: 0, under: keys.fileKey).get(),
                        let counter = tap.counter
                    else { continue }
                    return PossibleReplay(card: card, counter: counter, details: tap)
                }
            }
            return nil
        }
    }

    /// The URL without each parameter or path segment that holds a field.
    private static func text(of url: [UInt8], without fields: FieldRanges) -> String {
        var text = url
        for token in url.withUnsafeBytes({ Array(URLTokens($0)) }).reversed()
        where fields.placed.contains(where: { $0.range.overlaps(token.range) }) {
            // A later parameter takes over this one's separator, which may be the question mark.
            let range = token.range
            let isFollowed = text.dropFirst(range.upperBound).first == UInt8(ascii: "&")
            text.removeSubrange(
                isFollowed ? range.lowerBound..<range.upperBound + 1 : max(0, range.lowerBound - 1)..<range.upperBound)
        }
        return String(decoding: text, as: UTF8.self)
    }
}

extension Tap.PossibleReplay: Sendable where Card: Sendable {}
