@testable import NTAG424Emulator

/// A byte of choices, the settings with their length, and the file's contents. What decodes must work on a tag.
@Sendable func fuzzSettings(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let (flags, encoded) = (input.flags(), input.field())
    if let report = FileReport(encoded) {
        let again = FileReport(report.bytes)
        try require(again?.settings == report.settings && again?.size == report.size, "a report comes back changed")
    }
    do {
        let raw = try FileSettings(raw: encoded, for: .ndef)
        try require(raw.encoded.dropFirst() == encoded.dropFirst(), "pasted settings lose a bit")
    } catch let error as NTAGError {
        if let cure = error.hint.split(separator: " ").last.flatMap({ Hex.decode($0.utf8) }), cure.count > 2 {
            try require((try? FileSettings(raw: cure, for: .ndef)) != nil, "the cure is refused too: \(error.hint)")
        }
    }
    let cipher: CipherMode = flags[0] ? .lrp : .aes
    guard let settings = try? FileSettings(decoding: encoded, cipher: cipher) else { return false }
    try require(settings.encoded.count == encoded.count, "settings come back with another length")
    try require(FileSettings(decoding: settings.encoded, cipher: cipher) == settings, "settings come back changed")

    let tag = SoftwareTag.repeatable(isLRP: flags[0], hasTamper: flags[1])
    // Random ID spares the check of the signature, which is slow.
    tag.memory.hasRandomID = true
    tag.memory[.ndef].settings = settings
    tag.memory[.ndef].contents.overwrite(at: 0, with: Array(input.rest.prefix(TagFile.ndef.size)))
    tag.reset()
    let info = try await tag.host().info(spendsLimitedTap: true)
    try require(info.ndefSettings == settings, "the tag reports other settings")
    return true
}
