import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct AuditTests {
    let user = User()

    init() throws { try user.newRegistry() }

    private func verify(_ words: String...) async throws -> Child.Result {
        try await user.start(["verify", "--master-key", Bench.master.exposedHex(), "--db", user.scratch["db"]] + words)
            .wait()
    }

    /// Long rows, so that the repeated taps lie in other groups than their first.
    private func writeInput() throws -> String {
        let (taps, padding) = (try Bench.taps(cards: 10, each: 10), String(repeating: "x", count: 60_000))
        let rows = (taps + taps.prefix(5)).enumerated().map { #"{"id":\#($0),"to":"\#($1)","pad":"\#(padding)"}"# }
        return try user.scratch.write("in", "[\(rows.joined(separator: ","))]")
    }

    @Test func aDryRunGivesTheVerdictsOfTheRealOneAndSpendsNothing() async throws {
        let input = try writeInput()
        let tap = try Bench.taps(cards: 1, each: 2)[1]
        #expect(try await verify(tap).status == 0)
        let before = try await user.json("cards", "list", "--db", user.scratch["db"]).out
        let dry = try await verify("--input", input, "--json", "--dry-run")
        #expect(dry.err.contains("105 checked: 98 valid, 7 replayed"), "\(dry.err)")
        #expect(try await user.json("cards", "list", "--db", user.scratch["db"]).out == before)
        #expect(try await verify("--input", input, "--json").out == dry.out)
    }

    @Test func aDryRunThatCannotWriteClaimsNoLoss() async throws {
        let input = try user.scratch.write("in", Bench.taps(cards: 1, each: 1)[0])
        let result = try await verify("--input", input, "--dry-run", "--output", "/dev/full", "--json")
        result.expectFailure("output_failed", exit: 3)
        #expect(!result.out.contains("spent"))
    }

    @Test func aDryRunTakesURLsToo() async throws {
        let tap = try Bench.taps(cards: 1, each: 1)[0]
        #expect(try await verify(tap, tap, "--dry-run", "--json").column("status") == ["valid", "replayed"])
        #expect(
            try await verify(tap, "--format", "csv").out.hasSuffix("\n1,valid,04000000000000,1,true,default,0,,,,,\n"))
        #expect(try await verify(tap, "--dry-run").status == 1)
    }

    @Test func aJobResumesWithItsColumnsAndOneHeader() async throws {
        let (input, output) = (try writeInput(), user.scratch["out"])
        let job = { (extra: [String]) in
            try user.start(
                ["verify", "--master-key", Bench.master.exposedHex(), "--db", user.scratch["db"], "--input", input]
                    + ["--output", output, "--job", "j", "--format", "csv", "--column", "url=to"] + extra)
        }
        #expect(try await job(["--keep", "id", "--dry-run"]).wait().status == 1)
        let whole = try user.scratch.text("out")
        let ids: [Substring?] = whole.split(separator: "\n").map { $0.split(separator: ",").last }
        let expected: [Substring?] = (0..<105).map { Substring(String($0)) }
        #expect(Array(ids.dropFirst()) == expected)
        try user.scratch.write("out", "")
        let first = try job(["--keep", "id"])
        try await eventually { Files.size(of: output) ?? 0 > 200 }
        await first.stop(with: SIGKILL)
        #expect(try await job(["--keep", "id"]).wait().err.contains("105 checked: 100 valid, 5 replayed"))
        #expect(try user.scratch.text("out") == whole)
        for other in [["--keep", "to"], [], ["--keep", "id", "--dry-run"]] {
            #expect(try await job(other).wait().status == 2)
            #expect(try user.scratch.text("out") == whole)
        }
    }

    @Test(arguments: [("when,landing\n", "1,@\n", ""), ("[", "\"@\",", "1]"), ("{\"urls\":[", "\"@\",", "1]}")])
    func aSlowPipeKeepsNoTapWaiting(start: String, item: String, end: String) async throws {
        mkfifo(user.scratch["pipe"], 0o600)
        var pipe: Descriptor? = try Descriptor(path: user.scratch["pipe"], flags: O_RDWR)
        let run = try user.start(
            ["verify", "--master-key", Bench.master.exposedHex(), "--no-replay-check"], input: user.scratch["pipe"])
        try pipe?.writeAll(Array(start.utf8))
        try await eventually {
            var waiting = pollfd(fd: pipe?.number ?? -1, events: Int16(POLLIN), revents: 0)
            return poll(&waiting, 1, 0) == 0
        }
        for (count, tap) in try Bench.taps(cards: 1, each: 2).enumerated() {
            try pipe?.writeAll(Array(item.replacing("@", with: tap).utf8))
            try await eventually { run.outputSoFar.count { $0 == "\n" } == count + 1 }
        }
        try pipe?.writeAll(Array(end.utf8))
        pipe = nil
        #expect(await run.wait().err.contains(end.isEmpty ? "2 checked: 2 valid\n" : "3 checked: 2 valid, 1 malformed"))
    }
}
