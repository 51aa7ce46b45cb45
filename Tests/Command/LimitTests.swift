import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

private let mebibyte = 1 << 20

@Suite(.timeLimit(.minutes(30))) struct LimitTests {
    private static let master = Bench.master.exposedHex()

    @Test func theCapOnMemoryBites() async throws {
        let result = try await User().capped(
            "{ printf '{\"a\":\"'; head -c 30M /dev/zero | tr '\\0' x; } | ntag424 vectors /dev/stdin", megabytes: 60)
        #expect(result.status > 128)
    }

    @Test func aLineAtItsLimitIsReadAndALongerOneIsOneVerdict() async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 3, each: 1))
        let padded = { (tap: String, size: Int) in
            tap + "&" + String(repeating: "x", count: size - tap.count - 1) + "\n"
        }
        try user.scratch.write("head", padded(taps[0], 64 << 10) + padded(taps[1], 64 << 10 + 1))
        let result = try await user.capped(
            "{ cat head; head -c 600M /dev/zero | tr '\\0' x; echo; echo '\(taps[2])'; } | ntag424 verify --no-replay-check --master-key \(Self.master) --input -",
            megabytes: 200)
        #expect(result.column("status") == ["valid", "malformed", "malformed", "valid"], "\(result.err)")
    }

    @Test(arguments: ["program --list", "program --keys", "wipe --keys", "cards revoke --input", "vectors"])
    func aFilePastItsLimitIsRefused(command: String) async throws {
        let user = try await User.initialized()
        let file = try await user.capped(
            "truncate -s \(256 * mebibyte + 1) big; ntag424 \(command) big", megabytes: 100)
        file.expectFailure("bad_file", exit: 2)
        #expect(file["hint"]?.contains(command == "vectors" ? "32 MiB" : "256 MiB") == true)
    }

    @Test func anImportPastItsLimitIsRefused() async throws {
        let file = try await User.initialized().capped("truncate -s \((16 << 30) + 1) big; ntag424 cards import big")
        file.expectFailure("bad_file", exit: 2)
        #expect(file["hint"]?.contains("16384 MiB") == true)
    }

    @Test func anEndlessFileIsRefused() async throws {
        try await User().capped("ntag424 wipe --keys /dev/zero", megabytes: 900).expectFailure("bad_file", exit: 2)
    }

    /// Parsed whole, each would take gigabytes.
    @Test(arguments: [
        ("[", "0,", "64 KiB"), ("[", "{},", "entry 1"), (#"{"a":["#, "0,", "longer than 16 MiB"),
        ("", "[", "deeper than 32"),
        ("url\n", "x\n", "line 2"), ("label\n", "x\n", "over 100000 rows"),
        (#"[{"label":""#, "x", "longer than 16 MiB"), ("url\nx", ",", "64 KiB"), ("url\n", "\"", "64 KiB"),
    ])
    func junkWithinTheLimitIsRefusedAtItsFirstFlaw(start: String, unit: String, reason: String) async throws {
        let user = try await User.initialized()
        try user.scratch.write("junk", start + String(repeating: unit, count: 32 * mebibyte / unit.count))
        let result = try await user.capped("ntag424 program --list junk --dry-run")
        result.expectFailure("bad_file", exit: 2)
        #expect(result["message"]?.contains(reason) == true, "\(result.out)")
    }

    @Test(arguments: ["program --dry-run --list", "cards import --keyset default", "cards revoke --input"])
    func aHugeLabelIsRefusedAtOnce(command: String) async throws {
        let user = try await User.initialized()
        try user.scratch.write(
            "row", #"{"uid":"04A1B2C3D4E580","label":"\#(String(repeating: "x", count: 600_000))"}\#n"#)
        let result = try await user.capped(
            "for _ in {1..2000}; do cat row || break; done | ntag424 \(command) -", megabytes: 200)
        result.expectFailure("bad_file", exit: 2)
        #expect(result["message"]?.contains("longer than 64 KiB") == true)
    }

    @Test func anAccentAfterAnOptionsEqualsSignIsItsValue() async throws {
        let user = try await User.initialized("--url", Bench.base, "--enroll")
        #expect(try await user.json("cards", "revoke", "04A1B2C3D4E580", "--reason=\u{301}x").status == 0)
        #expect(try await user.json("cards", "history", "04A1B2C3D4E580")["reason"] == "\u{301}x")
    }

    @Test(arguments: [32, 33, 30_000])
    func nestingIsBoundedInEveryJSONInput(depth: Int) async throws {
        let (user, tap) = (User(), try Bench.taps(cards: 1, each: 1)[0])
        let nested = String(repeating: "[", count: depth - 1) + String(repeating: "]", count: depth - 1)
        try user.scratch.write("in", #"{"tap":"\#(tap)","x":\#(nested),\#(cardKeys(1).members())}"#)
        #expect(
            try await user.capped("ntag424 verify --no-replay-check --master-key \(Self.master) --input in")["status"]
                == (depth > 32 ? "malformed" : "valid"))
        #expect(try await user.capped("ntag424 wipe --keys in --dry-run").status == (depth > 32 ? 2 : 0))
    }

    #if Network
    @Test(arguments: [0, 1, 50 * mebibyte])
    func aServicesReplyIsBounded(surplus: Int) async throws {
        let reply = cardKeys(1).setupJSON
        let service = try Service { _, _ in
            (200, reply + String(repeating: " ", count: mebibyte + surplus - reply.count))
        }
        let result = try await User.initialized().capped(
            "ntag424 program --reader emulator:card --no-test-tap --link \(service.address)/new", megabytes: 200)
        #expect(surplus == 0 ? result["status"] == "programmed" : result.out.contains("1 MiB"), "\(result.out)")
    }
    #endif

    #if Server
    @Test func aRequestsBodyIsBounded() async throws {
        let user = User()
        let server = try await Served(user, ["--master-key", Self.master, "--no-replay-check", "--token", Self.master])
        try await server.child.cap(megabytes: 300)
        let (bearer, body) = ("Authorization: Bearer \(Self.master)", #"{"urls":["x"]}"#)
        #expect(
            try server.ask(
                "POST", "/v1/verify", bearer, body: body + String(repeating: " ", count: mebibyte - body.count)
            ).status == 200)
        // In chunks, the body does not tell its size beforehand.
        let socket = try server.begin(
            "POST /v1/verify HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\(bearer)\r\nTransfer-Encoding: chunked\r\n\r\n"
        )
        let chunk = Array("100000\r\n\(String(repeating: " ", count: mebibyte))\r\n".utf8)
        for _ in 0..<400 { _ = send(socket.number, chunk, chunk.count, Int32(MSG_NOSIGNAL)) }
        _ = send(socket.number, "0\r\n\r\n", 5, Int32(MSG_NOSIGNAL))
        #expect(server.answer(on: socket).status == 413)
        #expect(await server.child.stop().status == 0)
    }
    #endif
}
