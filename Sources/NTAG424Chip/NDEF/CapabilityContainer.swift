/// What a Type 4 tag tells a phone about its files (data sheet 8.2.3.2).
/// It only informs the phone: access is enforced by each file's settings.
public struct CapabilityContainer: Hashable, Sendable {
    /// The entry of one file.
    public struct File: Hashable, Sendable {
        /// Whether it holds an NDEF message, or is proprietary.
        public let isNDEF: Bool
        /// What ISOSelectFile takes.
        public let id: UInt16
        /// The size in bytes.
        public let size: Int
        /// 00 for anyone, FF for nobody, and 80 and above for some proprietary way; this chip puts 80 plus a key.
        public let readAccess: UInt8
        /// The access byte for writing.
        public let writeAccess: UInt8
        /// How many bytes give the length of its message: two, or four in an extended file.
        let lengthSize: Int
        /// Where `writeAccess` lies in the container.
        package let writeAccessOffset: Int
    }

    /// The length up to the end of the shortest first entry.
    static let shortestSize: Int = 15

    /// The mapping's major and minor version, such as "2.0".
    public let version: String
    /// The most that one ISOReadBinary returns.
    public let readLimit: Int
    /// The most that one ISOUpdateBinary takes.
    public let writeLimit: Int
    /// The entries, in order.
    public let files: [File]
    /// The first NDEF file, which is the one that a phone reads.
    public let ndefFile: File

    /// Reads as far as the container's own length says. Entries of unknown kinds are passed over.
    public init(_ bytes: [UInt8]) throws(NTAGError) {
        var reader = ByteReader(bytes.prefix(Int(bigEndianBytes: bytes.prefix(2))).dropFirst(2))
        guard let version = reader.byte(), let readLimit = reader.bigEndian(2), readLimit > 0,
            let writeLimit = reader.bigEndian(2)
        else { throw NDEFMessage.flaw("the capability container is cut short or empty") }
        var files: [File] = []
        var end = 7
        while let kind = reader.byte(), let count = reader.bigEndian(1),
            let value = reader.bytes(count)
        {
            end += 2 + count
            guard (0x04...0x07).contains(kind), count == (kind < 0x06 ? 6 : 8) else { continue }
            files.append(
                File(
                    isNDEF: kind.isMultiple(of: 2), id: UInt16(bigEndianBytes: value.prefix(2)),
                    size: Int(bigEndianBytes: value[2..<count - 2]), readAccess: value[count - 2],
                    writeAccess: value[count - 1], lengthSize: count - 4, writeAccessOffset: end - 1))
        }
        guard let ndefFile = files.first(where: \.isNDEF) else {
            throw NDEFMessage.flaw("the capability container names no NDEF file")
        }
        self.version = "\(version >> 4).\(version & 0x0F)"
        self.readLimit = readLimit
        self.writeLimit = writeLimit
        self.files = files
        self.ndefFile = ndefFile
    }

    /// Whether phones are told that the NDEF file cannot be written.
    public var isReadOnly: Bool { ndefFile.writeAccess == 0xFF }
}
