import Foundation
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424Emulator

let repository = URL(fileURLWithPath: #filePath).appending(path: "../../..").standardized.path

func bytes(_ hex: String) -> [UInt8] { Hex.decode(spaced: hex)! }

func key(_ byte: UInt8) -> AESKey { AESKey(bytes: [UInt8](repeating: byte, count: 16))! }

/// Five different keys.
func cardKeys(_ seed: UInt8) -> CardKeys { CardKeys { key(seed + $0.rawValue) } }

/// A directory that lasts as long as this object.
final class Scratch: Sendable {
    let path = try! Files.makeTemporaryDirectory()

    deinit { try? FileManager.default.removeItem(atPath: path) }

    subscript(name: String) -> String { "\(path)/\(name)" }

    @discardableResult
    func write(_ name: String, _ text: String) throws -> String { try write(name, Array(text.utf8)) }

    @discardableResult
    func write(_ name: String, _ contents: [UInt8]) throws -> String {
        try Data(contents).write(to: URL(fileURLWithPath: self[name]))
        return self[name]
    }

    func read(_ name: String) throws -> [UInt8] { Array(try Data(contentsOf: URL(fileURLWithPath: self[name]))) }

    func text(_ name: String) throws -> String { String(utf8: try read(name)) }

    func permissions(_ name: String) throws -> Int? {
        try FileManager.default.attributesOfItem(atPath: self[name])[.posixPermissions] as? Int
    }
}

/// Expects an error of this code that names a cause and a cure.
@discardableResult
func expectError(
    _ code: NTAGError.Code, sourceLocation: SourceLocation = #_sourceLocation, _ body: () async throws -> Any
) async -> NTAGError? {
    do {
        _ = try await body()
        Issue.record("expected \(code.name), but nothing was thrown", sourceLocation: sourceLocation)
    } catch let error as NTAGError {
        #expect(error.code == code, "\(error)", sourceLocation: sourceLocation)
        #expect(!error.message.isEmpty, sourceLocation: sourceLocation)
        #expect(!error.hint.isEmpty, sourceLocation: sourceLocation)
        return error
    } catch {
        Issue.record(error, sourceLocation: sourceLocation)
    }
    return nil
}

/// So that a failing case can be run again.
typealias Seeded = SplitMix64

/// Collects lines from any thread.
final class Lines: Sendable {
    private let lines = Mutex<[String]>([])

    var all: [String] { lines.withLock { $0 } }

    @Sendable func add(_ line: String) { lines.withLock { $0.append(line) } }
}

/// A system call of the tests themselves has failed.
struct Problem: Error {
    let number: Int32

    init(_ number: Int32) { self.number = number }
}
