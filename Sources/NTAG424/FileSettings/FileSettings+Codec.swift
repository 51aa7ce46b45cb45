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
    package enum DecodingFlaw: Error {
        case length
        case parameter
    }

    private static let mirroringBit: UInt8 = 0x40

    /// The data of ChangeFileSettings.
    package var encoded: [UInt8] {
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
        let option = try fields.byte()
        let (readWrite, change) = try fields.conditions()
        let (read, write) = try fields.conditions()
        mode = option & 1 == 0 ? .plain : option & 2 == 0 ? .mac : .full
        access = AccessRights(read: read, write: write, readWrite: readWrite, change: change)
        mirroring = option & Self.mirroringBit == 0 ? nil : try fields.mirroring(cipher)
        guard fields.bytes.isAtEnd else { throw .length }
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
    package var metaRead: AccessCondition {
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

    mutating func byte() throws(Flaw) -> UInt8 {
        guard let byte = bytes.byte() else { throw .length }
        return byte
    }

    mutating func number() throws(Flaw) -> Int {
        guard let number = bytes.littleEndian(3) else { throw .length }
        return number
    }

    mutating func conditions() throws(Flaw) -> (high: AccessCondition, low: AccessCondition) {
        let byte = try byte()
        return (try condition(byte >> 4), try condition(byte & 0x0F))
    }

    mutating func mirroring(_ cipher: CipherMode) throws(Flaw) -> Mirroring {
        let options = SDMOptions(rawValue: try byte())
        let counterAccess = try condition(byte() & 0x0F)
        let (metaRead, fileRead) = try conditions()
        guard fileRead != .free, metaRead != .never || !options.contains(.uid),
            fileRead != .never || !options.contains(.fileData),
            options.contains(.counter) || (counterAccess == .never && !options.contains(.limit))
        else { throw .parameter }

        let identity = try identity(metaRead, options)
        let tamperOffset = options.contains(.tamper) ? try number() : nil
        var mac: Mirroring.MAC?
        if let key = fileRead.slot {
            let inputOffset = try number()
            var data: Range<Int>?
            if options.contains(.fileData) {
                let start = try number()
                data = start..<start + (try number())
            }
            mac = Mirroring.MAC(key: key, inputOffset: inputOffset, offset: try number(), encryptedData: data)
        }
        let limit = options.contains(.limit) ? UInt32(try number()) : nil
        let counter =
            options.contains(.counter) ? Mirroring.Counter(access: counterAccess, limit: limit) : nil
        do {
            return try Mirroring(
                identity: identity, counter: counter, mac: mac, tamperOffset: tamperOffset, cipher: cipher)
        } catch {
            throw .parameter
        }
    }

    private mutating func identity(_ metaRead: AccessCondition, _ options: SDMOptions) throws(Flaw)
        -> Mirroring.Identity
    {
        switch metaRead {
        case .never:
            return .hidden
        case .key(let key):
            return .encrypted(key: key, offset: try number(), includesUID: options.contains(.uid))
        case .free:
            let uid = options.contains(.uid) ? try number() : nil
            let counter = options.contains(.counter) ? try number() : nil
            return .plain(uidOffset: uid, counterOffset: counter == Mirroring.nowhere ? nil : counter)
        }
    }

    private func condition(_ nibble: UInt8) throws(Flaw) -> AccessCondition {
        guard let condition = AccessCondition(nibble: nibble) else { throw .parameter }
        return condition
    }
}
