import NTAG424
import NTAG424IO

/// Throws if a property does not hold for the input. Otherwise it tells whether the parser accepted the input.
typealias Harness = @Sendable ([UInt8]) async throws -> Bool

/// By the name of their folder in Inputs.
let harnesses: [String: Harness] = [
    "job": fuzzJob,
    "url": fuzzURL, "explain": fuzzExplain, "template": fuzzTemplate, "ndef": fuzzNDEF, "settings": fuzzSettings,
    "replies": fuzzReplies, "commands": fuzzCommands, "csv": fuzzCSV, "keys": fuzzKeys, "vectors": fuzzVectors,
    "profile": fuzzProfile, "server": fuzzServer, "issuer": fuzzIssuer, "backup": fuzzBackup, "simulate": fuzzSimulate,
]

struct Violation: Error, CustomStringConvertible {
    let description: String
}

func require(_ holds: Bool, _ property: @autoclosure () -> String, file: String = #fileID, line: Int = #line) throws {
    guard holds else { throw Violation(description: "\(file):\(line): \(property())") }
}

/// Nil for a refusal, which must name its cause and its cure, and repeat nothing that could be a key.
func unlessRefused<Value>(_ body: () async throws -> Value) async throws -> Value? {
    do {
        return try await body()
    } catch let error as NTAGError {
        try require(!error.message.isEmpty && !error.hint.isEmpty, "a refusal lacks its cause or cure: \(error)")
        try require(error.code != .registryUnavailable, "the registry is blamed for an input: \(error)")
        // A link's host is no secret, whatever it looks like.
        let runs = (error.message + error.hint).utf8.split { Hex.value(of: $0) == nil }
        try require(
            runs.allSatisfy { $0.count < 32 } || error.message.contains("is plain http"), "a key may show: \(error)")
        return nil
    }
}

/// A harness takes its choices off the front of the input. An input that runs out gives zeros.
extension ByteReader {
    mutating func number() -> Int { Int(byte() ?? 0) }

    mutating func pick<Value>(_ values: [Value]) -> Value { values[number() % values.count] }

    mutating func flags() -> [Bool] {
        let bits = number()
        return (0..<8).map { bits >> $0 & 1 == 1 }
    }

    /// A length, and up to so many bytes.
    mutating func field() -> [UInt8] {
        let count = number()
        return bytes(min(count, rest.count)) ?? []
    }
}
