/// The bits of SDMOptions (data sheet table 69). Bit 3 exists only on the TagTamper variant.
package struct SDMOptions: OptionSet, Sendable {
    package let rawValue: UInt8

    package init(rawValue: UInt8) {
        self.rawValue = rawValue
    }

    static let uid: SDMOptions = SDMOptions(rawValue: 0x80)
    static let counter: SDMOptions = SDMOptions(rawValue: 0x40)
    static let limit: SDMOptions = SDMOptions(rawValue: 0x20)
    static let fileData: SDMOptions = SDMOptions(rawValue: 0x10)
    static let tamper: SDMOptions = SDMOptions(rawValue: 0x08)
    static let ascii: SDMOptions = SDMOptions(rawValue: 0x01)
}

extension FileSettings {
    /// Why a tag would refuse some bytes, with the data sheet's names for the fields.
    package struct DecodingFlaw: Error, CustomStringConvertible {
        package let description: String
        /// Whether the tag calls it a length error, and not a parameter error.
        package var isLength: Bool = false
    }

    private static let mirroringBit: UInt8 = 0x40

    /// The data of ChangeFileSettings.
    public var encoded: [UInt8] {
        let modeBits: UInt8 = mode == .plain ? 0 : mode == .mac ? 1 : 3
        return [
            modeBits | (mirroring == nil ? 0 : Self.mirroringBit),
            access.readWrite.nibble << 4 | access.change.nibble,
            access.read.nibble << 4 | access.write.nibble,
        ] + (mirroring?.encoded ?? [])
    }

    /// Reads the data of ChangeFileSettings. Reserved bits are ignored, since a tag may hand back what it was given.
    package init(decoding bytes: [UInt8], cipher: CipherMode = .aes) throws(DecodingFlaw) {
        var fields = SettingsReader(bytes: ByteReader(bytes))
        let option = try fields.byte("FileOption")
        let (readWrite, change) = try fields.conditions("AccessRights", "ReadWrite", "Change")
        let (read, write) = try fields.conditions("AccessRights", "Read", "Write")
        mode = option & 1 == 0 ? .plain : option & 2 == 0 ? .mac : .full
        access = AccessRights(read: read, write: write, readWrite: readWrite, change: change)
        mirroring = option & Self.mirroringBit == 0 ? nil : try fields.mirroring(cipher)
        guard fields.bytes.isAtEnd else {
            let cause = mirroring == nil ? "with bit 6 of FileOption clear" : "for this SDMOptions and SDMAccessRights"
            throw DecodingFlaw(
                description: "it is too long: it has \(bytes.count) bytes, and \(cause) the last field is "
                    + "\(fields.lastName), which ends after \(bytes.count - fields.bytes.rest.count)",
                isLength: true)
        }
    }

    /// What decoding ignores, and a tag refuses in ChangeFileSettings (table 69).
    package static func reservedBitFlaw(in bytes: [UInt8]) -> String? {
        guard let option = bytes.first else { return nil }
        if option & 0xBC != 0 { return "FileOption is \([option].hex), and its reserved bits 7 and 5 to 2 must be 0" }
        guard option & mirroringBit != 0, bytes.count > 4 else { return nil }
        let options = "SDMOptions is \([bytes[3]].hex)"
        if bytes[3] & 0x06 != 0 { return "\(options), and its reserved bits 2 and 1 must be 0" }
        if bytes[3] & SDMOptions.ascii.rawValue == 0 { return "\(options), and its bit 0, for ASCII, must be 1" }
        return bytes[4] >> 4 == 0xF ? nil : "the first digit of SDMAccessRights is reserved, and must be F"
    }
}

/// The reply to GetFileSettings: the settings, with the file's type in front and its size inserted (table 73).
package struct FileReport {
    package let size: Int
    package let settings: FileSettings

    package init(size: Int, settings: FileSettings) {
        self.size = size
        self.settings = settings
    }

    package init?(_ bytes: [UInt8]) {
        var reader = ByteReader(bytes)
        guard reader.byte() == 0x00, let head = reader.bytes(3), let size = reader.littleEndian(3),
            let settings = try? FileSettings(decoding: head + reader.rest)
        else { return nil }
        self.init(size: size, settings: settings)
    }

    package var bytes: [UInt8] {
        let encoded = settings.encoded
        return [0x00] + Array(encoded.prefix(3)) + size.littleEndianBytes(3) + Array(encoded.dropFirst(3))
    }
}

extension Mirroring {
    /// The offset that keeps a plain counter running but out of the file.
    fileprivate static let nowhere: Int = 0xFF_FFFF

    package var options: SDMOptions {
        let flags: [(SDMOptions, Bool)] = [
            (.uid, mirrorsUID), (.counter, counter != nil), (.limit, counter?.limit != nil),
            (.fileData, mac?.encryptedData != nil), (.tamper, tamperOffset != nil),
        ]
        return flags.reduce(.ascii) { $1.1 ? $0.union($1.0) : $0 }
    }

    /// The SDMMetaRead right.
    public var metaRead: AccessCondition {
        switch identity {
        case .hidden: .never
        case .plain: .free
        case .encrypted(let key, _, _): .key(key)
        }
    }

    fileprivate var encoded: [UInt8] {
        var numbers: [Int?]
        switch identity {
        case .hidden: numbers = []
        case .plain(let uid, let counterOffset): numbers = [uid, counter == nil ? nil : counterOffset ?? Self.nowhere]
        case .encrypted(_, let offset, _): numbers = [offset]
        }
        numbers += [tamperOffset, mac?.inputOffset, mac?.encryptedData?.lowerBound, mac?.encryptedData?.count]
        numbers += [mac?.offset, counter?.limit.map { Int($0) }]
        let rights = [
            0xF0 | (counter?.access ?? .never).nibble, metaRead.nibble << 4 | (mac?.key.rawValue ?? 0x0F),
        ]
        return [options.rawValue] + rights + numbers.flatMap { $0?.littleEndianBytes(3) ?? [] }
    }
}

private struct SettingsReader {
    typealias Flaw = FileSettings.DecodingFlaw

    var bytes: ByteReader
    /// The field that was read last.
    private(set) var lastName: String = ""

    init(bytes: ByteReader) {
        self.bytes = bytes
    }

    mutating func byte(_ name: String) throws(Flaw) -> UInt8 { UInt8(truncatingIfNeeded: try number(name, size: 1)) }

    mutating func conditions(_ name: String, _ high: String, _ low: String) throws(Flaw)
        -> (high: AccessCondition, low: AccessCondition)
    {
        let byte = try byte(name)
        return (try condition(byte >> 4, high), try condition(byte & 0x0F, low))
    }

    mutating func mirroring(_ cipher: CipherMode) throws(Flaw) -> Mirroring {
        let options = SDMOptions(rawValue: try byte("SDMOptions"))
        let counterRights = try byte("SDMAccessRights")
        let counterAccess = try condition(counterRights & 0x0F, "SDMCtrRet")
        let (metaRead, fileRead) = try conditions("SDMAccessRights", "SDMMetaRead", "SDMFileRead")
        let counts = options.contains(.counter)
        let conflicts: [(holds: Bool, cause: String)] = [
            (fileRead == .free, "SDMFileRead in SDMAccessRights is E, and must be a key from 0 to 4, or F"),
            (metaRead == .never && options.contains(.uid), "SDMOptions mirrors the UID, so SDMMetaRead cannot be F"),
            (fileRead == .never && options.contains(.fileData), "SDMOptions has file data, so SDMFileRead needs a key"),
            (!counts && counterAccess != .never, "SDMOptions has the counter off, so SDMCtrRet must be F"),
            (!counts && options.contains(.limit), "SDMOptions has a read limit, but the counter off"),
        ]
        if let conflict = conflicts.first(where: \.holds) { throw Flaw(description: conflict.cause) }

        let identity = try identity(metaRead, options)
        let tamperOffset = options.contains(.tamper) ? try offset(of: .tamper) : nil
        var mac: Mirroring.MAC?
        if let key = fileRead.slot {
            let inputOffset = try number("SDMMACInputOffset")
            var data: Range<Int>?
            if options.contains(.fileData) {
                let start = try offset(of: .fileData)
                data = start..<start + (try number("SDMENCLength"))
            }
            mac = Mirroring.MAC(key: key, inputOffset: inputOffset, offset: try offset(of: .mac), encryptedData: data)
        }
        let limit = options.contains(.limit) ? UInt32(try number("SDMReadCtrLimit")) : nil
        let counter = counts ? Mirroring.Counter(access: counterAccess, limit: limit) : nil
        let mirroring = Mirroring(unchecked: identity, counter: counter, mac: mac, tamperOffset: tamperOffset)
        if let flaw = mirroring.flaw(cipher) { throw Flaw(description: flaw) }
        return mirroring
    }

    private mutating func identity(_ metaRead: AccessCondition, _ options: SDMOptions) throws(Flaw)
        -> Mirroring.Identity
    {
        switch metaRead {
        case .never:
            return .hidden
        case .key(let key):
            return .encrypted(key: key, offset: try offset(of: .picc), includesUID: options.contains(.uid))
        case .free:
            let uid = options.contains(.uid) ? try offset(of: .uid) : nil
            let counter = options.contains(.counter) ? try offset(of: .counter) : nil
            return .plain(uidOffset: uid, counterOffset: counter == Mirroring.nowhere ? nil : counter)
        }
    }

    private mutating func offset(of field: TapField) throws(Flaw) -> Int { try number(field.offsetName) }

    private mutating func number(_ name: String, size: Int = 3) throws(Flaw) -> Int {
        guard let number = bytes.littleEndian(size) else {
            let cause = size == 1 ? "" : ", which SDMOptions and SDMAccessRights call for"
            throw Flaw(description: "it is too short: it lacks all or part of \(name)\(cause)", isLength: true)
        }
        lastName = name
        return number
    }

    private func condition(_ nibble: UInt8, _ name: String) throws(Flaw) -> AccessCondition {
        guard let condition = AccessCondition(nibble: nibble) else {
            let digit = String(nibble, radix: 16, uppercase: true)
            throw Flaw(
                description: "\(name) in \(lastName) is \(digit), and an access right is a key from 0 to 4, E or F")
        }
        return condition
    }
}
