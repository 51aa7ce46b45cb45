import Foundation
import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest

@testable import NTAG424Vectors

/// The input as JSON, as a key, as a link, which is never fetched, and as a file of keys, a list or an import.
@Sendable func fuzzKeys(_ bytes: [UInt8]) async throws -> Bool {
    if let json = try? JSON(parsing: bytes) {
        try require(JSON(parsing: Array(json.text.utf8)).text == json.text, "JSON comes back changed")
        try require(
            (try? JSONDecoder().decode(JSON.self, from: Data(bytes.asUTF8))) != nil, "Foundation refuses this JSON")
    }
    let link = try await unlessRefused { try BoltLink(String(utf8: bytes)) }
    if let link {
        try require(!link.description.utf8.contains(where: "/?#@".utf8.contains), "a link shows more than its host")
    }
    let key = try await unlessRefused { try AESKey(hex: String(utf8: bytes)) }
    if let key { try require(AESKey(hex: key.exposedHex()) == key, "a key comes back changed") }
    let scratch = Scratch()
    return try await readAsCards(scratch.write("input", bytes), bytes, in: scratch) || link != nil || key != nil
}

/// The input as a file of vectors. It is accepted if they all pass.
@Sendable func fuzzVectors(_ bytes: [UInt8]) async throws -> Bool {
    guard let file = try await unlessRefused({ try VectorFile(name: "input", text: bytes) }) else { return false }
    let results = await file.run()
    try require(results.count == JSON(parsing: bytes).array("cases").count, "a case has no result")
    return results.allSatisfy { $0.failure == nil }
}

/// Whether any reader of cards takes the file.
func readAsCards(_ path: String, _ bytes: [UInt8], in scratch: Scratch) async throws -> Bool {
    defer { withExtendedLifetime(scratch) {} }
    let cards = try await unlessRefused { try BoltKeys.read(path: path) }
    for card in cards ?? [] {
        _ = try await unlessRefused { try card.order() }
        let wipe = try scratch.write("wipe", Array(BoltKeys.wipeJSON(card.keys, uid: Props.uid).utf8))
        try require(BoltKeys.read(path: wipe).map(\.keys) == [card.keys], "keys come back changed")
    }
    let list = try await unlessRefused { try CardList(path: path) }
    _ = try await unlessRefused { try CardNames.read(path: path, columns: []) }
    // A registry is dear to make, and an import needs keys or a generation.
    let text = String(utf8: bytes).lowercased()
    guard cards != nil || ["generation", "k2", "key"].contains(where: text.contains) else { return list != nil }
    let uid = cards?.count == 1 && cards?[0].uid == nil ? Props.uid : nil
    // A list passes over an export's history, so only the import can judge that.
    return try await importAndExport(path, uid: uid, in: scratch) || cards != nil
}

private func importAndExport(_ path: String, uid: UID?, in scratch: Scratch) async throws -> Bool {
    let registry = try scratch.registry()
    let profile = Profile(template: nil, keys: Props.derived)
    let manifest = try Manifest(registry: registry, profile: profile)
    var (options, count) = (ImportOptions(), 0)
    options.uid = uid
    guard try await unlessRefused({ try manifest.importCards(path: path, options) { count += $0.count } }) != nil else {
        try require(manifest.exported(.json).count == 0, "a refused import left cards behind")
        return false
    }
    let exported = try manifest.exported(.json)
    try require(exported.count == count, "cards are lost")
    for format in Manifest.Format.allCases {
        _ = try await unlessRefused { try manifest.exported(format, withKeys: true) }
    }
    let checker = TapChecker(verifier: TapVerifier(template: nil, keys: Props.derived), registry: registry)
    let forgery = "/boltcards/api/v1/scan/abc?p=\([UInt8].zeros(16).hex)&c=\([UInt8].zeros(8).hex)"
    try require(checker.check([forgery])[0].tap == nil, "the imported cards let a forgery pass")

    let copy = try Manifest(registry: scratch.registry("copy"), profile: profile)
    _ = try copy.importCards(path: scratch.write("export", exported.text))
    let (before, after) = try (JSON(parsing: exported.text), JSON(parsing: copy.exported(.json).text))
    try require(before.withoutImports == after.withoutImports, "\(before.text) comes back as \(after.text)")
    let keys = [manifest, copy].map { try? $0.exported(.csv, withKeys: true).text }
    try require(keys[0] == keys[1], "the keys come back changed")
    return true
}

extension JSON {
    /// Each import adds an event to the history.
    fileprivate var withoutImports: JSON {
        switch self {
        case .array(let items): .array(items.filter { $0["event"] != .string("imported") }.map(\.withoutImports))
        case .object(let members): .object(members.map { Member($0.name, $0.value.withoutImports) })
        default: self
        }
    }
}

extension Manifest {
    fileprivate func exported(_ format: Format, withKeys: Bool = false) throws -> (text: [UInt8], count: Int) {
        var text: [UInt8] = []
        let count = try export(format, withKeys: withKeys) { text += $0 }.count
        return (text, count)
    }
}
