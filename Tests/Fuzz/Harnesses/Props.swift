import NTAG424IO
import NTAG424SQLite

@testable import NTAG424Emulator

/// The keys and the card that the inputs were made with.
enum Props {
    static let uid = UID("04DE5F1EACC040")!
    static let master = try! MasterKey(hex: "00000000000000000000000000000001")
    static let derived = Keyring(try! KeyDerivation(.bolt, master: master))
    static let factory = Keyring(metaKey: .factory, fileKey: .factory)
}

/// A directory that lasts as long as this object.
final class Scratch {
    let path = try! Files.makeTemporaryDirectory()

    deinit { Files.removeDirectory(path) }

    @discardableResult
    func write(_ name: String, _ bytes: [UInt8]) throws -> String {
        try Descriptor(path: "\(path)/\(name)", flags: O_WRONLY | O_CREAT | O_TRUNC).writeAll(bytes)
        return "\(path)/\(name)"
    }

    func registry(_ name: String = "registry") throws -> Registry { try Registry.sqlite(at: write(name, [])) }
}

extension SoftwareTag {
    /// Its random bytes are fixed, so that a finding can be run again.
    static func repeatable(isLRP: Bool, hasTamper: Bool, layout: CardLayout? = nil) -> SoftwareTag {
        let tag = SoftwareTag(uid: Props.uid, chip: hasTamper ? .tagTamper : .standard)
        tag.random = { [UInt8](repeating: 0x5A, count: $0) }
        tag.memory.cipher = isLRP ? .lrp : .aes
        tag.memory.tamper?.isEnabled = true
        if let layout {
            tag.memory[.ndef].contents.overwrite(at: 0, with: layout.file)
            tag.memory[.ndef].settings = layout.settings
        }
        tag.reset()
        return tag
    }

    /// The host's side, which never waits and whose challenge is fixed.
    func host(through transport: (any TagTransport)? = nil, showsID: Bool = true) -> DNATag {
        let host = DNATag(transport: transport ?? self, radioID: showsID ? radioID : nil)
        host.makeChallenge = { Block(0..<16) }
        host.authenticationDelayLimit = .zero
        return host
    }
}

extension VerifiedTap {
    var summary: String { "\(uid as Any) \(counter as Any) \(cipher) \(fileData as Any) \(tamper as Any)" }
}
