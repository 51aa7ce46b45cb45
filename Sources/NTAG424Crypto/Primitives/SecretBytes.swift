/// Immutable memory that is wiped on release and compared in constant time.
///
/// Unchecked because nothing writes to it between `init` and `deinit`.
final class SecretBytes: Equatable, CustomReflectable, @unchecked Sendable {
    private let memory: UnsafeMutableBufferPointer<UInt8>

    init(count: Int, fill: (UnsafeMutablePointer<UInt8>?) -> Void) {
        memory = .allocate(capacity: count)
        memory.initialize(repeating: 0)
        fill(memory.baseAddress)
    }

    init(_ bytes: some Collection<UInt8>) {
        memory = .allocate(capacity: bytes.count)
        _ = memory.initialize(fromContentsOf: bytes)
    }

    /// The message never repeats the text, which may be a key with one slip in it.
    convenience init(hex text: String, sizes: ClosedRange<Int>) throws(NTAGError) {
        // Two keys on two lines must not pass for one long key.
        guard !text.split(whereSeparator: \.isNewline).dropFirst().contains(where: { !$0.allSatisfy(\.isWhitespace) })
        else {
            throw NTAGError(.badKey, "the key has several lines", hint: "give one key, on one line")
        }
        guard var bytes = Hex.decode(spaced: text), sizes.contains(bytes.count) else {
            guard !Hex.isBase64Key(text) else {
                throw NTAGError(
                    .badKey, "the key is in base64, and not in hex",
                    hint: "convert it, for example with `base64 -d | xxd -p -c 64`")
            }
            let wanted =
                sizes.count == 1
                ? "\(2 * sizes.lowerBound)" : "an even number from \(2 * sizes.lowerBound) to \(2 * sizes.upperBound)"
            throw NTAGError(
                .badKey,
                Hex.digits(inSpaced: text).map { "the key has \($0.count) hex digits, not \(wanted)" }
                    ?? "the key holds characters that are no hex digits",
                hint: "write the key as hex digits, usually 32; spaces or colons may stand between them")
        }
        defer { bytes.wipe() }
        self.init(bytes)
    }

    /// Keeps `dump` from showing where the secret lies in memory.
    var customMirror: Mirror { Mirror(self, children: []) }

    deinit {
        SystemCrypto.wipe(UnsafeMutableRawBufferPointer(memory))
        memory.deallocate()
    }

    var count: Int { memory.count }

    /// The first sixteen bytes.
    var block: Block { withBytes { Block($0) } }

    func withBytes<Result>(_ body: (UnsafeRawBufferPointer) -> Result) -> Result {
        withExtendedLifetime(self) { body(UnsafeRawBufferPointer(memory)) }
    }

    static func == (left: SecretBytes, right: SecretBytes) -> Bool {
        left.withBytes { left in right.withBytes { SystemCrypto.equal(left, $0) } }
    }
}
