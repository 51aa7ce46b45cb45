import Foundation
import NTAG424IO
import Testing

@testable import NTAG424TestSupport
@testable import NTAG424Vectors

private let extraFolder = ProcessInfo.processInfo.environment["NTAG424_EXTRA_VECTORS"]

@Suite(.timeLimit(.minutes(30))) struct VectorTests {
    @Test func everyPublishedVectorPasses() async throws {
        var count = 0
        for file in try VectorFile.published() {
            for result in await file.run() {
                // The optional cases, too, expect what our own verifier answers.
                #expect(result.outcome == .passed, "\(result.id)")
                count += 1
            }
        }
        #expect(count == 1002)
    }

    @Test(
        .enabled(if: extraFolder != nil, "NTAG424_EXTRA_VECTORS does not name a folder of other projects' vectors"),
        arguments: ["bolt.json", "hardware-recordings.json", "sun-urls.json"])
    func otherProjectsVectorsAndRecordingsPass(name: String) async throws {
        let results = try await VectorFile(path: "\(extraFolder!)/\(name)").run()
        #expect(results.count >= 6)
        for result in results { #expect(result.failure == nil, "\(result.id)") }
    }

    @Test(arguments: [("t17-update-binary", true), ("another", false)])
    func onlyTable17MayStillHaveItsLe(id: String, passes: Bool) async throws {
        let cases = try JSON(parsing: Files.readText("\(repository)/Fixtures/an12196.json")).array("cases")
        let vector = try #require(cases.first { $0.field("id") == "t17-update-binary" })
        let erratum = try vector.array("erratum")[0]
        let printed = try vector.text.replacing("t17-update-binary", with: id)
            .replacing(erratum.string("recomputed"), with: erratum.string("printed"))
        let results = try await VectorFile(name: "old", text: Array(#"{"cases":[\#(printed)]}"#.utf8)).run()
        #expect((results[0].failure == nil) == passes)
    }

    @Test func theEmbeddedCopiesMatchTheFixtures() throws {
        let names = try FileManager.default.contentsOfDirectory(atPath: "\(repository)/Fixtures").filter {
            $0.hasSuffix(".json")
        }
        #expect(names.sorted() == VectorFile.builtIn.map(\.name))
        for (name, bytes) in VectorFile.builtIn {
            let isSame = try Files.readText("\(repository)/Fixtures/\(name)") == bytes
            #expect(isSame, "\(name)")
        }
    }

    @Test(arguments: [
        "an10922.json", "an12196.json", "an12321-lrp.json", "bolt-deterministic.json", "key-schemes.json",
        "nist-aes-cmac.json",
    ])
    func changingAnyExpectedValueFailsItsCase(name: String) async throws {
        var count = 0
        for vector in try JSON(parsing: Files.readText("\(repository)/Fixtures/\(name)")).array("cases") {
            for (path, expected) in Self.mutations(of: try vector.member("expected")) {
                let changed = JSON.object(
                    vector.members.map { $0.name == "expected" ? JSON.Member("expected", expected) : $0 })
                let results = try await VectorFile(name: name, text: Array(JSON(["cases": [changed]]).text.utf8)).run()
                #expect(results.first?.failure != nil, "\(vector.field("id") ?? "") \(path)")
                count += 1
            }
        }
        #expect(count >= 5)
    }

    @Test(arguments: [
        #"{"id":"x","kind":"des","input":{},"expected":{"a":1}}"#,
        #"{"id":"x","kind":"crc32","input":{"data":"00"},"expected":{}}"#,
        #"{"id":"x","kind":"crc32","input":{"data":"00"},"expected":{"checksum":"00"}}"#,
        #"{"id":"x","kind":"aes_cmac","input":{"key":"00","message":""},"expected":{"mac":"00"}}"#,
        #"{"id":"x","kind":"crc32","optional":"yes","input":{"data":""},"expected":{"crc":"FFFFFFFF"}}"#,
        #"{"id":"x","kind":"transcript","input":{"mode":"aes"},"expected":{"steps":[]}}"#,
    ])
    func aCaseThatCannotBeCheckedFails(vector: String) async throws {
        let results = try await VectorFile(name: "x", text: Array(#"{"cases":[\#(vector)]}"#.utf8)).run()
        try #require(results.count == 1)
        #expect(results[0].failure != nil)
    }

    /// Each copy differs in one value. Prose is left alone.
    private static func mutations(of json: JSON) -> [(path: String, json: JSON)] {
        switch json {
        case .object(let members):
            return members.indices.filter { !["meaning", "op", "table"].contains(members[$0].name) }.flatMap { index in
                mutations(of: members[index].value).map { path, value in
                    var copy = members
                    copy[index].value = value
                    return (".\(members[index].name)\(path)", .object(copy))
                }
            }
        case .array(let values):
            return values.indices.flatMap { index in
                mutations(of: values[index]).map {
                    ("[\(index)]\($0)", .array(values[..<index] + [$1] + values[(index + 1)...]))
                }
            }
        case .string(let text):
            guard var data = Hex.decode(text.utf8), !data.isEmpty else { return [("", .string(text + "00"))] }
            data[data.count / 2] ^= 0x10
            return [("", .string(data.hex))]
        case .integer(let number): return [("", .integer(number + 1))]
        case .bool(let flag): return [("", .bool(!flag))]
        case .null, .fraction: return []
        }
    }
}
