/// The values between a URL and its MAC, for comparing another implementation step by step. It holds no key.
///
/// Its `expectedMAC` turns the URL into a genuine tap, so keep it out of logs.
public struct MACWorksheet: Sendable {
    static let truncationRule: String = "a chip keeps bytes 1, 3, … 15, counting from 0"

    /// The decrypted PICC data; nil for a plain mirror.
    public let piccPlaintext: [UInt8]?
    /// From this the file key makes the session key: SV2 of data sheet 9.3.9.1, or with LRP the SV of 9.3.9.2.
    public let sessionVector: [UInt8]
    /// The text that the MAC covers, which may be empty.
    public private(set) var macInput: [UInt8] = []
    /// The CMAC of that text under the session key, before it is truncated.
    public let fullMAC: [UInt8]
    /// What a chip would have written.
    public let expectedMAC: [UInt8]
    /// What the URL has.
    public let receivedMAC: [UInt8]
    /// The usual slips of an implementation that together give the received MAC. Empty if none does, or the MAC is right.
    public private(set) var mistakes: [String] = []

    /// Nil if the text under the MAC cannot be found.
    package init?(
        of tap: TapVerifier.UnverifiedTap, in url: UnsafeRawBufferPointer, decryptor: PICCCipher?, fileKey: AESKey
    ) {
        let ranges = tap.fields.ranges
        guard let received = ranges[.mac].flatMap({ Hex.decode(url[$0]) }) else { return nil }
        var input: [UInt8] = []
        do { try tap.fields.macRange?.read(url, ranges, into: &input) } catch { return nil }
        let sdm = SDMCipher(key: fileKey.exposedBlock)
        let sign: (PICCData) -> Block = { picc in input.withUnsafeBytes { sdm.fullMAC($0, for: picc, mode: tap.cipher) }
        }
        let full = sign(tap.picc)
        piccPlaintext = tap.fields.cryptogram(in: url).flatMap { decryptor?.plaintext(of: $0).bytes }
        sessionVector = tap.picc.macSessionVector(tap.cipher)
        macInput = input
        fullMAC = full.bytes
        expectedMAC = full.truncated.bytes
        receivedMAC = received
        for (picc, vectorMistake) in Self.sessionInputs(of: tap.picc) {
            guard let truncation = Self.truncations(of: sign(picc)).first(where: { $0.mac == received }) else {
                continue
            }
            mistakes = [vectorMistake, truncation.mistake].compactMap { $0 }
            return
        }
    }

    /// The UID and the counter as the session vector should have them, and then as it often does.
    private static func sessionInputs(of picc: PICCData) -> [(picc: PICCData, mistake: String?)] {
        let swapped = PICCData(uid: picc.uid, counter: picc.counter.map { $0.byteSwapped >> 8 })
        let reversed = PICCData(uid: picc.uid.flatMap { UID(bytes: $0.bytes.reversed()) }, counter: picc.counter)
        return [
            (picc, nil),
            (
                swapped,
                "the MAC was made with the counter's bytes swapped; a session vector has the lowest byte first, and a "
                    + "plain mirror the highest"
            ),
            (reversed, "the MAC was made with the UID's bytes reversed; a session vector has the 04 first"),
        ]
    }

    /// The right truncation (data sheet 9.1.3), and then the usual wrong ones.
    private static func truncations(of full: Block) -> [(mac: [UInt8], mistake: String?)] {
        let bytes = full.bytes
        let wrong: [([UInt8], String)] = [
            (Array(bytes.prefix(8)), "first 8 bytes"), (Array(bytes.suffix(8)), "last 8 bytes"),
            (stride(from: 0, to: bytes.count, by: 2).map { bytes[$0] }, "bytes 0, 2, … 14"),
        ]
        return [(full.truncated.bytes, nil)]
            + wrong.map {
                ($0, "the MAC was truncated to the CMAC's \($1); \(truncationRule)")
            }
    }
}

extension TapExplainer.Explanation {
    /// Takes the mistakes of whoever has computed the MAC as the causes, if there are any.
    package mutating func blame(_ mistakes: [String]) {
        guard !mistakes.isEmpty else { return }
        causes = mistakes
        cure = nil
        advice = "the keys are right, but no chip makes such a MAC; mend the program that has made this URL"
    }
}
