import NTAG424Emulator
import NTAG424IO

/// A byte of choices, a byte that sizes the options, and the text. What fits a card must give taps that verify.
@Sendable func fuzzTemplate(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let (flags, size) = (input.flags(), input.number() - 0x30)
    let text = String(utf8: input.rest)
    let cipher: CipherMode = flags[0] ? .lrp : .aes
    let options = CardLayout.Options(
        fileData: flags[1] ? [UInt8](repeating: 0xA5, count: abs(size)) : nil,
        readLimit: flags[2] ? UInt32(truncatingIfNeeded: size << 17) : nil, tamperOffset: flags[3] ? size : nil)
    guard let given = try await unlessRefused({ flags[4] ? try URLTemplate(base: text) : try URLTemplate(text) }),
        let template = try await unlessRefused({ try given.filling(any: "Z7") }),
        let layout = try await unlessRefused({ try CardLayout(template, cipher: cipher, options: options) })
    else { return false }
    try require(FileSettings(decoding: layout.settings.encoded, cipher: cipher) == layout.settings, "settings differ")

    let tag = SoftwareTag.repeatable(isLRP: flags[0], hasTamper: true, layout: layout)
    let url = try await tag.host().readNDEF().tap ?? ""
    let verify = { (template: URLTemplate) in
        try TapVerifier(template: template, keys: Props.factory, cipher: cipher, tamperOffset: options.tamperOffset)
            .verify(url)
    }
    let tap = try verify(template)
    try require(tap.uid == (template.has(.picc) || template.has(.uid) ? Props.uid : nil), "the UID differs")
    try require(tap.counter == (template.has(.picc) || template.has(.counter) ? 1 : nil), "the counter differs")
    try require(verify(given).summary == tap.summary, "{any} reads the tap differently")
    if let data = options.fileData, options.tamperOffset == nil {
        try require(tap.fileData?.starts(with: data) == true, "the file data differs")
    }
    if let rebuilt = try await tag.host().info(spendsLimitedTap: true).template {
        try require((try? verify(rebuilt))?.summary == tap.summary, "\(rebuilt) reads the tap differently")
    }
    return true
}
