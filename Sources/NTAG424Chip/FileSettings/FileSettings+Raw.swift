extension FileSettings {
    /// Reads the data of ChangeFileSettings as someone has pasted it. A refusal names the field that is wrong, or what
    /// was pasted in place of that data.
    public init(raw bytes: [UInt8], for file: TagFile) throws(NTAGError) {
        do {
            self = try Self.strictly(bytes, for: file)
        } catch {

            guard let paste = Paste(bytes) else {
                throw NTAGError(
                    .badSettings, "the tag would refuse the raw data: \(error)",
                    hint: "see table 69 of the data sheet; each field goes low byte first, and an offset has 3 bytes")
            }
            let data = paste.readings.first { (try? Self.strictly($0, for: file)) != nil }
            throw NTAGError(
                .badSettings, "the raw data \(paste.fault)",
                hint: paste.cure + (data.map { ", which gives the raw data \($0.hex)" } ?? ""))
        }
    }

    private static func strictly(_ bytes: [UInt8], for file: TagFile) throws(DecodingFlaw) -> FileSettings {
        if let flaw = reservedBitFlaw(in: bytes) { throw DecodingFlaw(description: flaw) }
        let settings = try FileSettings(decoding: bytes)
        guard settings.mirroring == nil || file == .ndef else {
            throw DecodingFlaw(description: "bit 6 of FileOption switches mirroring on, which only file 2 has")
        }
        return settings
    }
}

/// What people paste in place of the data of ChangeFileSettings. It is only ever named, and never sent.
private struct Paste {
    let fault: String
    let cure: String
    /// What the data may be. The first that is sound is shown.
    let readings: [[UInt8]]

    init?(_ bytes: [UInt8]) {
        let size = Int(bigEndianBytes: bytes.dropFirst(4).prefix(3).reversed())
        if bytes.count >= 7, bytes[0] == 0x00, TagFile.allCases.contains(where: { $0.size == size }) {
            let data = Array(bytes[1..<4] + bytes[7...])
            fault = "is a reply to GetFileSettings, and not the data of ChangeFileSettings"
            cure = "leave out the file type in byte 1, the file size in bytes 5 to 7, and any MAC and status word"
            readings = [0, 2, ShortMAC.size, ShortMAC.size + 2].map { data.dropLast($0) }
        } else if let header = Self.commandHeaderSize(bytes) {
            let data = Array(bytes.dropFirst(header + 1))
            fault = "is a whole ChangeFileSettings command, and not only its data"
            cure = "give only the plaintext after the APDU's header and the file number, without a MAC or Le"
            readings = [data, data.dropLast()]
        } else if bytes.count >= 4, TagFile(rawValue: bytes[0]) != nil,
            (0x40...0x43).contains(bytes[1]) || (bytes.count == 4 && bytes[1] <= 0x03)
        {
            // 1 to 3 are also a FileOption, so the next byte has to look like one.
            let data = Array(bytes.dropFirst())
            fault = "starts with a file number, \(bytes[0]), where FileOption belongs"
            cure = "leave the file number out"
            readings = [data, Padding.remove(from: data) ?? data]
        } else if bytes.count.isMultiple(of: Block.size), let data = Padding.remove(from: bytes),
            (try? FileSettings(decoding: data)) != nil
        {
            fault = "ends in the padding for encryption"
            cure = "leave out the last 80 and the zeros after it"
            readings = [data]
        } else {
            return nil
        }
    }

    /// The command is wrapped in an APDU, or is native and starts with its code.
    private static func commandHeaderSize(_ bytes: [UInt8]) -> Int? {
        let code = Instruction.changeFileSettings.rawValue
        return bytes.starts(with: [Instruction.nativeClass, code]) ? 5 : bytes.first == code ? 1 : nil
    }
}
