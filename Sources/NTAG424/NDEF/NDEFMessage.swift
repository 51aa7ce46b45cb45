/// A list of NDEF records and its wire form.
public struct NDEFMessage: Hashable, Sendable {
    private enum Flag {
        static let begins: UInt8 = 0x80
        static let ends: UInt8 = 0x40
        static let continues: UInt8 = 0x20
        static let isShort: UInt8 = 0x10
        static let hasID: UInt8 = 0x08
    }

    /// The format of every chunk of a record but the first.
    private static let unchanged: UInt8 = 6

    /// Empty on a blank tag.
    public let records: [NDEFRecord]

    /// A message of these records.
    public init(_ records: [NDEFRecord]) {
        self.records = records
    }

    /// Parses a message without the length that precedes it in a file. Chunks are joined.
    public init(bytes: [UInt8]) throws(NTAGError) {
        var reader: ByteReader = ByteReader(bytes)
        var records: [NDEFRecord] = []
        var previous: UInt8?
        while let flags: UInt8 = reader.byte() {
            guard (flags & Flag.begins != 0) == (previous == nil), (previous ?? 0) & Flag.ends == 0 else {
                throw Self.flaw("its records do not begin and end as one message")
            }
            guard let typeLength: Int = reader.bigEndian(1),
                let payloadLength: Int = reader.bigEndian(flags & Flag.isShort != 0 ? 1 : 4),
                let idLength: Int = reader.bigEndian(flags & Flag.hasID != 0 ? 1 : 0),
                let type: [UInt8] = reader.bytes(typeLength), let id: [UInt8] = reader.bytes(idLength),
                let payload: [UInt8] = reader.bytes(payloadLength)
            else { throw Self.flaw("a record is longer than the message") }

            if (previous ?? 0) & Flag.continues != 0 {
                guard flags & 0x07 == Self.unchanged, type.isEmpty else { throw Self.flaw("a chunk is missing") }
                records[records.count - 1].payload += payload
            } else {
                guard flags & 0x07 != Self.unchanged else { throw Self.flaw("a chunk continues no record") }
                // The specification has the reserved format read as unknown.
                let format: NDEFRecord.Format = NDEFRecord.Format(rawValue: flags & 0x07) ?? .unknown
                records.append(try NDEFRecord(format: format, type: type, id: id, payload: payload))
            }
            previous = flags
        }
        if let previous, previous & (Flag.ends | Flag.continues) != Flag.ends { throw Self.flaw("it is cut short") }
        self.records = records
    }

    /// The wire form.
    public var bytes: [UInt8] {
        var bytes: [UInt8] = []
        for (index, record): (Int, NDEFRecord) in records.enumerated() {
            let isShort: Bool = record.payload.count < 256
            var flags: UInt8 = record.format.rawValue
            if index == 0 { flags |= Flag.begins }
            if index == records.count - 1 { flags |= Flag.ends }
            if isShort { flags |= Flag.isShort }
            if !record.id.isEmpty { flags |= Flag.hasID }
            bytes += [flags, UInt8(record.type.count)] + record.payload.count.bigEndianBytes(isShort ? 1 : 4)
            if !record.id.isEmpty { bytes.append(UInt8(record.id.count)) }
            bytes += record.type + record.id + record.payload
        }
        return bytes
    }

    /// The first URI that is not empty.
    public var url: String? { records.lazy.compactMap(\.uri).first { !$0.isEmpty } }

    /// The start of an NDEF file: NLEN, then the message.
    package var file: [UInt8] { bytes.count.bigEndianBytes(2) + bytes }

    /// Reads only as far as NLEN says, since an older message may have left bytes behind it.
    package init(file: [UInt8]) throws(NTAGError) {
        var reader: ByteReader = ByteReader(file)
        guard let length: Int = reader.bigEndian(2), let message: [UInt8] = reader.bytes(length) else {
            throw Self.flaw("its length is more than the file holds")
        }
        try self.init(bytes: message)
    }

    static func flaw(_ cause: String) -> NTAGError {
        NTAGError(
            .badNDEF, "the card's NDEF message cannot be read: \(cause)",
            hint: "a write may have been interrupted; program or wipe the card again")
    }
}
