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
        var reader = ByteReader(bytes)
        var records: [NDEFRecord] = []
        var previous: UInt8?
        while let flags = reader.byte() {
            let followsEnd = previous.map { $0 & Flag.ends != 0 } == true
            let continuesChunk = previous.map { $0 & Flag.continues != 0 } == true
            guard (flags & Flag.begins != 0) == (previous == nil), !followsEnd else {
                throw Self.flaw("its records do not begin and end as one message", in: bytes)
            }
            guard let typeLength = reader.bigEndian(1),
                let payloadLength: Int = reader.bigEndian(flags & Flag.isShort != 0 ? 1 : 4),
                let idLength: Int = reader.bigEndian(flags & Flag.hasID != 0 ? 1 : 0),
                let type = reader.bytes(typeLength), let id = reader.bytes(idLength),
                let payload = reader.bytes(payloadLength)
            else { throw Self.flaw("a record is longer than the message") }

            if continuesChunk {
                guard flags & 0x07 == Self.unchanged, type.isEmpty else { throw Self.flaw("a chunk is missing") }
                records[records.count - 1].payload += payload
            } else {
                guard flags & 0x07 != Self.unchanged else { throw Self.flaw("a chunk continues no record") }
                // The specification says to treat the reserved format as unknown.
                let format = NDEFRecord.Format(rawValue: flags & 0x07) ?? .unknown
                records.append(NDEFRecord(unchecked: format, type: type, id: id, payload: payload))
            }
            previous = flags
        }
        if let previous, previous & (Flag.ends | Flag.continues) != Flag.ends { throw Self.flaw("it is cut short") }
        self.records = records
    }

    /// The wire form.
    public var bytes: [UInt8] { bytes(chunkSize: .max) }

    /// The wire form, with each payload cut into chunks of at most this many bytes.
    public func bytes(chunkSize: Int) -> [UInt8] {
        var bytes: [UInt8] = []
        for (index, record) in records.enumerated() {
            var rest = record.payload[...]
            repeat {
                let isFirst = rest.startIndex == 0
                let (type, id) = isFirst ? (record.type, record.id) : ([], [])
                let chunk = rest.prefix(max(1, chunkSize))
                rest = rest[chunk.endIndex...]
                let isShort = chunk.count < 256
                var flags = isFirst ? record.format.rawValue : Self.unchanged
                if bytes.isEmpty { flags |= Flag.begins }
                if !rest.isEmpty { flags |= Flag.continues } else if index == records.count - 1 { flags |= Flag.ends }
                if isShort { flags |= Flag.isShort }
                if !id.isEmpty { flags |= Flag.hasID }
                bytes += [flags, UInt8(type.count)] + chunk.count.bigEndianBytes(isShort ? 1 : 4)
                if !id.isEmpty { bytes.append(UInt8(id.count)) }
                bytes += type + id + chunk
            } while !rest.isEmpty
        }
        return bytes
    }

    /// The first URI that is not empty, smart posters included.
    public var url: String? {
        allRecords.lazy.compactMap(\.uri).first { !$0.isEmpty }
    }

    /// Each record, followed by those inside it if it is a smart poster.
    package var allRecords: [NDEFRecord] { records.flatMap { [$0] + $0.posterRecords } }

    /// What to give a verifier: the URL, else the first text or DnaCommunicator record, in its text form.
    public var tap: String? { url ?? records.lazy.compactMap { $0.text?.text ?? PaymentRecord.tap(in: $0) }.first }

    /// Takes a message with or without the length that precedes it in a file, as other tools dump either.
    package init(dump: [UInt8]) throws(NTAGError) {
        // The begin flag is the top bit of a message's first byte. In a length below 32768 that bit is clear.
        let startsWithRecord = dump.first.map { $0 & Flag.begins != 0 } == true
        if startsWithRecord { try self.init(bytes: dump) } else { try self.init(file: dump) }
    }

    /// The start of an NDEF file: NLEN, then the message.
    package var file: [UInt8] { bytes.count.bigEndianBytes(2) + bytes }

    /// Reads only as far as NLEN says, since an older message may have left bytes behind it.
    package init(file: [UInt8]) throws(NTAGError) {
        var reader = ByteReader(file)
        guard let length = reader.bigEndian(2), let message = reader.bytes(length) else {
            throw Self.flaw("its length is more than the file holds", in: file)
        }
        try self.init(bytes: message)
    }

    /// - Parameters:
    ///   - cause: What is wrong with the bytes as a message or a file.
    ///   - start: Their first ones, which may show that they were meant for another kind of tag.
    static func flaw(_ cause: String, in start: [UInt8] = []) -> NTAGError {
        // The TLV 03 holds the message. Those with the tags 01 and 02 may come first, and have three bytes each.
        var blocks = start[...]
        while blocks.starts(with: [0x01, 0x03]) || blocks.starts(with: [0x02, 0x03]) { blocks = blocks.dropFirst(5) }
        let header = blocks.dropFirst(blocks.starts(with: [0x03, 0xFF]) ? 4 : 2).first ?? 0
        guard blocks.first != 0x03 || header & Flag.begins == 0 else {
            return NTAGError(
                .badNDEF,
                "the card's NDEF message is wrapped in a TLV, as for a Type 2 tag such as an NTAG 213, so phones cannot read it",
                hint:
                    "write the message after its length of two bytes, without the 03 and its length before it or the FE after it; "
                    + "or program the card from a template")
        }
        return NTAGError(
            .badNDEF, "the card's NDEF message cannot be read: \(cause)",
            hint: "a write may have been interrupted; program or wipe the card again")
    }
}
