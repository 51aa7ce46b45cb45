import NTAG424Emulator
import NTAG424IO

/// A byte each of choices, scheme, cards and sizes, then the template, which may be empty. Every tap must verify.
@Sendable func fuzzSimulate(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    // The legacy scheme would take nearly all of the time.
    let (flags, scheme) = (input.flags(), input.pick(KeyScheme.all.filter { $0 != .sdmBackendLegacy }))
    let (cards, size, text) = (input.number(), input.number(), String(utf8: input.rest))
    let template = try? URLTemplate(text)
    guard template != nil || text.isEmpty else { return false }
    let keys =
        flags[3]
        ? Keyring(metaKey: flags[6] ? nil : .factory, fileKey: .factory)
        : Keyring(try KeyDerivation(scheme, master: Props.master))
    var options = TapSimulator.Options(cards: cards, seed: UInt64(size))
    options.cipher = flags[0] ? .lrp : .aes
    options.fileData = flags[1] ? [UInt8](repeating: 0xA5, count: size) : nil
    options.tamperOffset = flags[2] ? size : nil
    options.generation = flags[7] ? .max : 0
    guard
        let simulator = try await unlessRefused({ try TapSimulator(template: template, keys: keys, options: options) })
    else { return false }

    let twin = try TapSimulator(template: template, keys: keys, options: options)
    let verifier = TapVerifier(
        template: template, keys: keys, cipher: options.cipher, tamperOffset: options.tamperOffset)
    for index in 0..<5 {
        let tap = try simulator.next()
        let found = try verifier.verify(tap.url, generation: options.generation)
        try require(twin.next() == tap, "the same seed gives another tap")
        try require(tap.counter == index / cards + 1, "the counters do not rise from 1")
        try require(found.uid ?? tap.uid == tap.uid && found.counter ?? tap.counter == tap.counter, "it is another tap")
        try require(found.tamper ?? "CC" == "CC", "the tamper letters differ")
        try require(found.fileData?.starts(with: options.fileData ?? []) ?? !flags[1], "the file data differs")
        try require(found.fileData == tap.fileData, "the tap names other file data than it holds")
    }
    return true
}
