/// The binary record of ACINQ's DnaCommunicator: where to send a payment request, followed by PICC data and MAC.
public struct PaymentRecord: Hashable, Sendable {
    /// Whom the card names.
    public enum Payee: Hashable, Sendable {
        /// A BOLT 12 offer, as its raw bytes.
        case offer([UInt8])
        /// A Lightning address.
        case address(String)
    }

    /// A Bitcoin network, by the first four bytes of its chain hash.
    public struct Chain: Hashable, Sendable, CustomStringConvertible {
        /// Bitcoin itself, which the record leaves out.
        public static let mainnet: Chain = Chain(hashPrefix: 0x6FE2_8C0A)
        /// The third test network.
        public static let testnet3: Chain = Chain(hashPrefix: 0x4349_7FD7)
        /// The fourth test network.
        public static let testnet4: Chain = Chain(hashPrefix: 0x43F0_8BDA)

        /// The four bytes, the first on top.
        public let hashPrefix: UInt32

        /// For any other network.
        public init(hashPrefix: UInt32) {
            self.hashPrefix = hashPrefix
        }

        /// Its name, or its four bytes in hex.
        public var description: String {
            [Self.mainnet: "mainnet", .testnet3: "testnet3", .testnet4: "testnet4"][self]
                ?? hashPrefix.bigEndianBytes(4).hex
        }
    }

    private enum Flag {
        static let isAddress: UInt8 = 0x01
        static let hasChain: UInt8 = 0x02
        static let usesBolt11: UInt8 = 0x04
    }

    package static let magic: [UInt8] = [0xE1, 0x80]
    private static let textScheme: String = "binary:"

    /// Whom the card names.
    public var payee: Payee
    /// The network.
    public var chain: Chain
    /// Whether the wallet wants BOLT 11 invoices in place of BOLT 12.
    public var usesBolt11: Bool

    /// Make a card's template from it with `URLTemplate(_:)`.
    public init(_ payee: Payee, chain: Chain = .mainnet, usesBolt11: Bool = false) {
        self.payee = payee
        self.chain = chain
        self.usesBolt11 = usesBolt11
    }

    /// Nil for any other record. None of these fields is under the MAC.
    public init?(_ record: NDEFRecord) {
        guard let head = Self.parts(of: record)?.head else { return nil }
        self.init(head: head)
    }

    /// Reads the record from the text form of its tap. Nil for any other text.
    package init?(tap: String) {
        guard tap.hasPrefix(Self.textScheme),
            let head = Hex.decode(tap.utf8.dropFirst(Self.textScheme.count).prefix { $0 != UInt8(ascii: "?") }),
            head.starts(with: Self.magic)
        else { return nil }
        self.init(head: head)
    }

    private init?(head: [UInt8]) {
        var reader = ByteReader(head.dropFirst(Self.magic.count))
        guard let flags = reader.byte(),
            let hash: Int = flags & Flag.hasChain == 0 ? Int(Chain.mainnet.hashPrefix) : reader.bigEndian(4)
        else { return nil }
        self.init(
            flags & Flag.isAddress == 0
                ? .offer(Array(reader.rest)) : .address(String(decoding: reader.rest, as: UTF8.self)),
            chain: Chain(hashPrefix: UInt32(hash)), usesBolt11: flags & Flag.usesBolt11 != 0)
    }

    /// The payload up to the PICC data.
    package var head: [UInt8] {
        var flags = (chain == .mainnet ? 0 : Flag.hasChain) | (usesBolt11 ? Flag.usesBolt11 : 0)
        let body: [UInt8]
        switch payee {
        case .offer(let bytes): body = bytes
        case .address(let text): (body, flags) = (Array(text.utf8), flags | Flag.isAddress)
        }
        return Self.magic + [flags] + (chain == .mainnet ? [] : chain.hashPrefix.bigEndianBytes(4)) + body
    }

    /// Spells a binary tap like a URL, so that the URL verifier can check it. The MAC still holds, because it covers
    /// none of the record's bytes.
    package static func text(head: [UInt8], picc: String, mac: String) -> String {
        "\(textScheme)\(head.hex)?picc_data=\(picc)&cmac=\(mac)"
    }

    static func tap(in record: NDEFRecord) -> String? {
        parts(of: record).map {
            text(
                head: $0.head, picc: String(decoding: $0.picc, as: UTF8.self),
                mac: String(decoding: $0.mac, as: UTF8.self))
        }
    }

    /// Whether its last `count` bytes are hex digits as the tag writes them.
    package static func endsInDigits(_ bytes: ArraySlice<UInt8>, count: Int) -> Bool {
        bytes.suffix(count).allSatisfy { Hex.value(of: $0).map(Hex.digit) == $0 }
    }

    /// Splits the payload from its end, because the body has no length field. LRP's PICC data is sixteen digits longer
    /// than AES's. Those digits cannot belong to the body, because a template refuses a body that ends in them.
    private static func parts(of record: NDEFRecord) -> (head: [UInt8], picc: [UInt8], mac: [UInt8])? {
        let rest = record.payload.dropLast(16)
        let isLRP = endsInDigits(rest, count: CipherMode.lrp.piccDigits)
        let head = rest.dropLast((isLRP ? CipherMode.lrp : .aes).piccDigits)
        guard record.format == .unknown, head.starts(with: magic) else { return nil }
        return (Array(head), Array(rest[head.endIndex...]), record.payload.suffix(16))
    }
}

extension PaymentRecord.Payee {
    /// Reads an offer as `lno1…`, which is bech32 without a checksum, or as hex.
    public init(offer text: String) throws(NTAGError) {

        // BOLT 12 lets a long offer be broken with + and white space.
        let letters = text.lowercased().utf8.filter { $0 != UInt8(ascii: "+") && !$0.isASCIISpace }
        let decoded = letters.starts(with: "lno1".utf8) ? Bech32.decode(letters.dropFirst(4)) : nil
        guard let bytes = decoded?.isWhole == true ? decoded?.bytes : Hex.decode(letters), !bytes.isEmpty else {
            throw NTAGError(.usage, "that is no BOLT 12 offer", hint: "give it whole, as lno1… or in hex")
        }
        self = .offer(bytes)
    }
}
