import Foundation
import NTAG424IO
import NTAG424Jobs
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

private let master = Bench.master.exposedHex()

@Suite(.timeLimit(.minutes(30))) struct JobInputTests {
    /// `@` stands for a tap.
    @Test(arguments: [
        "\"@\"\n'@'\njunk", "Export 20261225072304001\nurl,note\n@,\"front door\n@,x\njunk,size 5\"",
        "Scans of Monday\n\ntime;URL;note\n1;@;x\n;;\n2;\"@\";\"two\nlines; and more\"\n3;;y",
        "note\tScanned URL\n\t@\nx\t@\nnote\tScanned URL\nx\tjunk", "\u{FEFF}url\r\n@\r\n@\r\n\"junk",
        "12:01,@,front door\n12:02,\"@\",\njunk", "@&a=1,2\n@\njunk",
        #"{"url":"@"}\#n{"at":1,"URL":" @ "}\#n{"url":7}"#,
    ])
    func everyFormGivesTheSameVerdicts(form: String) async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 2, each: 1))
        let text = taps.reduce(form) { $0.replacing("@", with: $1, maxReplacements: 1) }
        for contents in [
            Array(text.utf8), bytes("FFFE") + text.trimmingPrefix("\u{FEFF}").utf16.flatMap { $0.littleEndianBytes(2) },
        ] {
            let result = try await user.json(
                "verify", "--no-replay-check", "--master-key", master, "--input", user.scratch.write("in", contents))
            #expect(result.column("status") == ["valid", "valid", "malformed"])
            #expect(result.err.contains("3 checked: 2 valid, 1 malformed"))
        }
    }

    @Test func manyGroupsComeOutInOrder() async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 100, each: 40))
        let result = try await user.run(
            "verify", "--no-replay-check", "--master-key", master, "--input",
            user.scratch.write("in", taps.joined(separator: "\n")))
        #expect(result.status == 0)
        #expect(result.out.split(separator: "\n").map { Int($0.prefix { $0 != ":" }) } == Array(1...4000))
    }

    @Test func numbersOfEveryLengthAreSpelledRight() throws {
        let verdict = try Bench().profile.checker(registry: nil).check(["junk"])
        var (text, random) = (VerdictText(.json), Seeded(state: 1))
        let powers: [Int] = Array(sequence(first: 1) { $0 * 10 }.prefix(16))
        let edges: [Int] = powers + powers.map { $0 - 1 }
        for number in edges + (0..<2000).map({ Int.random(in: 0...1 << ($0 % 40), using: &random) }) {
            #expect(String(utf8: text.lines(verdict, numbers: [number])).hasPrefix("{\"line\":\(number),"))
        }
    }

    @Test func aCellThatSpansLinesMaySpanGroupsToo() async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 100, each: 30))
        let rows = taps.map { "\"a\nb\nc\",\($0)\n" }
        let result = try await user.run(
            "verify", "--no-replay-check", "--master-key", master, "--input",
            user.scratch.write("in", "note,url\n" + rows.joined()))
        #expect(result.err.contains("3000 checked: 3000 valid\n"))
        #expect(result.out.contains("\n8999: valid"))
    }

    @Test func aSlowPipeGetsEachVerdictAtOnce() async throws {
        let user = User()
        mkfifo(user.scratch["pipe"], 0o600)
        var pipe: Descriptor? = try Descriptor(path: user.scratch["pipe"], flags: O_RDWR)
        let run = try user.start(
            ["verify", "--master-key", master, "--db", user.newRegistry(), "--input", "-"], input: user.scratch["pipe"])
        for (count, line) in try (["junk"] + Bench.taps(cards: 1, each: 2)).enumerated() {
            try pipe?.writeAll(Array("\(line)\n".utf8))
            try await eventually { run.outputSoFar.count { $0 == "\n" } == count + 1 }
        }
        pipe = nil
        #expect(await run.wait().err.contains("2 valid, 1 malformed"))
    }
}
