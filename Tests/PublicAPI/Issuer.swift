import Foundation
import NTAG424Bolt
import NTAG424Emulator
import NTAG424Manifest
import NTAG424SQLite
import Testing

/// A directory that lasts as long as this object.
final class Scratch {
    private let folder = FileManager.default.temporaryDirectory.appending(path: "ntag424-\(UUID())")

    init() throws { try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: false) }

    deinit { try? FileManager.default.removeItem(at: folder) }

    subscript(name: String) -> String { folder.appending(path: name).path }

    /// Returns the file's path.
    func write(_ name: String, _ contents: some Sequence<UInt8>) throws -> String {
        try Data(contents).write(to: folder.appending(path: name))
        return self[name]
    }
}

/// Keys, a URL and an empty registry, put together as the README does.
struct Issuer {
    let scratch: Scratch
    let keys: Keyring
    let template: URLTemplate
    let registry: Registry

    init(master: MasterKey = .random()) throws {
        scratch = try Scratch()
        keys = Keyring(try KeyDerivation(.bolt, master: master))
        template = try URLTemplate("https://example.com/t?p={picc}&c={mac}")
        registry = try Registry.sqlite(at: scratch["registry.sqlite"])
    }

    func programmer() throws -> Programmer { try Programmer(template: template, keys: keys, registry: registry) }

    func manifest() throws -> Manifest {
        try Manifest(registry: registry, profile: Profile(template: template, keys: keys))
    }

    func programmedCard(label: String? = nil) async throws -> SoftwareTag {
        let card = SoftwareTag()
        let outcome = try await programmer().program(card.connect(), order: CardOrder(label: label))
        try #require(outcome.status == .programmed)
        return card
    }

    func verdict(on url: String) throws -> Verdict {
        let checker = TapChecker(verifier: TapVerifier(template: template, keys: keys), registry: registry)
        return try #require(try checker.check([url]).first)
    }
}

extension SoftwareTag {
    /// The URL that a phone would read.
    func tap() async throws -> String { try #require(try await connect().readNDEF().url) }
}
