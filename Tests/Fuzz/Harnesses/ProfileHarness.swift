import NTAG424
import NTAG424IO
import NTAG424Profile

@testable import NTAG424Emulator

/// The input as a profile, and as the file of a software tag.
@Sendable func fuzzProfile(_ bytes: [UInt8]) async throws -> Bool {
    // Loading such a profile would hand the fuzzer's text to a shell.
    guard (try? JSON(parsing: bytes))?.text.contains("master_key_command") != true else {
        return false
    }
    let (scratch, other) = (Scratch(), Scratch())
    defer { withExtendedLifetime((scratch, other)) {} }
    for name in ["master", "meta", "file"] { try scratch.write("\(name).key", Array(Props.master.exposedHex().utf8)) }
    let path = try scratch.write("profile.json", bytes)

    if let profile = try await unlessRefused({ try ProfileDirectory(path: scratch.path).load() }) {
        try require(profile.checker(registry: nil).check([""])[0].status == .malformed, "an empty URL is well formed")
        let copy = ProfileDirectory(path: other.path)
        if try await unlessRefused({ try copy.create(profile) }) != nil {
            try require(copy.load().current.summary() == profile.current.summary(), "a profile comes back changed")
        }
        return true
    }
    // An empty file would be made a blank tag, with a random UID.
    guard !bytes.isEmpty, let tag = try await unlessRefused({ try StoredTag(path: path).tag }) else { return false }
    _ = try await unlessRefused { try await tag.host().info(spendsLimitedTap: true) }
    _ = try await unlessRefused { try await tag.host().readNDEF() }
    _ = try await unlessRefused { try await Wiper().wipe(tag.host(), keys: CardKeys { tag.memory[$0].value }) }
    try requireSurvivesItsFile(tag)
    return true
}

extension KeySet {
    fileprivate func summary() throws -> String {
        let card = try keys.keys(for: Props.uid, generation: generation)
        return "\(template as Any) \(generation) \(cipher) \(tamperOffset as Any) \(enrolls) \(keys.roles) "
            + KeySlot.allCases.map { card[$0].exposedHex() }.joined()
    }
}
