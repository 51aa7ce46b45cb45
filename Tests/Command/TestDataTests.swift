import Foundation
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct TestDataTests {
    private static let master = ["--master-key", "00112233445566778899AABBCCDDEEFF"]
    private static let fileKey = ["--file-key", "0102030405060708090A0B0C0D0E0F10"]

    /// A separate Python program worked these out.
    @Test func aSeedGivesTheSameBytesForGood() async throws {
        let words = ["simulate", "--cards", "2", "--count", "3", "--url", "lnurlw://card.example.com/ln"] + Self.master
        let result = try await User().start(words + ["--seed", "1", "--json"]).wait()
        let queries = [
            "p=DCAFFF3925FBA89565A376FD10BFC243&c=18C1C49EF8D19CF1",
            "p=97758FC585A55DA6D27E3F7C417255EB&c=0EED3818CCF6DF53",
            "p=B26F4ABEC92AFAAD93B6C88D838FDD78&c=4DA24B7E54B8E80D",
        ]
        #expect(result.column("url") == queries.map { "lnurlw://card.example.com/ln?\($0)" })
        #expect(result.column("uid") == ["04910A2DEC8902", "042F41A7A6084D", "04910A2DEC8902"])
        #expect(result.column("counter") == ["1", "1", "2"])
        #expect(try await User().start(words).wait().out != User().start(words).wait().out)
    }

    @Test(arguments: [
        master, fileKey, fileKey + ["--lrp"], master + ["--generation", "9", "--tamper-offset", "30"],
        master + ["--scheme", "an10922", "--suffix", "3042F5", "--meta-key", fileKey[1], "--window", "4"],
        master + ["--address", "a@b.co", "--lrp"], master + ["--record", "text", "--url", "Table 4"],
    ])
    func verifyAcceptsAllUnderTheSameOptions(options: [String]) async throws {
        let user = User()
        let made = try await user.start(["simulate", "--cards", "3", "--count", "7"] + options).wait()
        let input = try user.scratch.write("taps", made.out)
        let verdicts = try await user.start(
            ["verify", "--json", "--input", input, "--db", user.newRegistry()] + options
        ).wait()
        #expect(made.status == 0, "\(made.err)")
        #expect(verdicts.column("status") == Array(repeating: "valid", count: 7), "\(verdicts.out)")
        #expect(verdicts.column("counter") == ["1", "1", "1", "2", "2", "2", "3"])
    }

    @Test func fileDataAndAUIDComeBackFromVerify() async throws {
        let (user, data) = (User(), String(repeating: "C0FFEE00", count: 8))
        let made = try await user.start(
            ["simulate", "--file-data", data, "--uid", "04:A1:B2:C3:D4:E5:80"] + Self.master
        )
        .wait()
        let verdict = try await user.start(["verify", "--json", "--no-replay-check", made.out] + Self.master).wait()
        #expect(verdict["file_data"] == data)
        #expect(verdict["uid"] == "04A1B2C3D4E580")
    }

    @Test func countersMayBeginAnywhereAndReachTheLast() async throws {
        let user = User()
        let words = ["simulate", "--json", "--cards", "2", "--count", "4", "--first-counter", "16777214"]
        let made = try await user.start(words + Self.master).wait()
        let input = try user.scratch.write("taps", made.out)
        let verdicts = try await user.start(["verify", "--json", "--no-replay-check", "--input", input] + Self.master)
            .wait()
        #expect(made.column("counter") == ["16777214", "16777214", "16777215", "16777215"])
        #expect(verdicts.column("counter") == made.column("counter"))
        #expect(made.lines.allSatisfy { $0.members.map(\.name) == ["counter", "uid", "url"] })
    }

    @Test(
        arguments: [
            (["--tamper-offset", "1"], "304F4F" + String(repeating: "30", count: 13)),
            (["--template", "https://e.example/?p={picc}&t={mac_start}{tt}&c={mac}"], nil),
        ] as [([String], String?)])
    func anOpenedSealAndTheFileDataAreWhatVerifyFinds(options: [String], fileData: String?) async throws {
        let user = User()
        let made = try await user.start(["simulate", "--json", "--loop", "open"] + options + Self.master).wait()
        let url = try #require(made["url"])
        let verdict = try await user.start(["verify", "--json", "--no-replay-check", url] + options + Self.master)
            .wait()
        #expect(verdict["status"] == "tampered")
        #expect(verdict["tamper"] == "OO")
        #expect(made["file_data"] == fileData)
        #expect(verdict["file_data"] == fileData)
    }

    @Test func aSealCannotBeOpenedWithoutItsLetters() async throws {
        try await User().start(["simulate", "--json", "--loop", "open"] + Self.master).wait()
            .expectFailure("bad_template", exit: 2)
    }

    @Test func aProfilesKeySetsAreUsedAndItsRegistryIsNot() async throws {
        let user = try await User.initialized()
        try await user.run("keysets", "add", "gifts", "--url", "https://gift.example.com/t")
        let gift = try await user.run("simulate", "--keyset", "gifts", "--db", user.scratch["none"]).out
        #expect(!Files.exists(user.scratch["none"]))
        #expect(try await user.json("verify", gift)["status"] == "unknown_card")
        #expect(try await user.json("verify", gift, "--enroll")["keyset"] == "gifts")
        try await user.run("keysets", "verifier", user.scratch["public"])
        try await user.json("simulate", "--dir", user.scratch["public"]).expectFailure("verify_only", exit: 2)
    }

    @Test(arguments: [
        ["--count", "16777216"], ["--cards", "2", "--count", "33554431"], ["--cards", "0"], ["--count", "0"],
        ["--seed", "-1"], ["--uid", "04A1"], ["--keyset", "gifts"], ["--first-counter", "0"],
        ["--first-counter", "16777216"], ["--first-counter", "16777215", "--count", "2"], ["--loop", "ajar"],
    ])
    func whatCannotBeSimulatedIsRefused(options: [String]) async throws {
        let result = try await User().start(["simulate", "--json"] + options + Self.master).wait()
        result.expectFailure("usage", exit: 2)
        #expect(result.lines.count == 1)
    }

    @Test func aClosedPipeEndsTheRun() async throws {
        let result = try await User().capped(
            "ntag424 simulate --cards 99 --count 1000000000 \(Self.master.joined(separator: " ")) | head -n 1; "
                + "exit ${PIPESTATUS[0]}")
        #expect(result.status == 3)
        #expect(result.lines.count == 1)
    }

    @Test func aSoftwareTagKeepsTheUIDThatItWasGiven() async throws {
        let (user, uid) = (User(), "04A1B2C3D4E580")
        let emulate = ["emulate", user.scratch["card"], "--offline", "--json", "--uid"]
        #expect(try await user.start(emulate + [uid]).wait()["uid"] == uid)
        #expect(try await user.start(emulate + [uid]).wait().status == 0)
        try await user.start(emulate + ["04A1B2C3D4E581"]).wait().expectFailure("usage", exit: 2)
        #expect(try await user.json("info", user.card())["uid"] == uid)
    }

    @Test func exportedVectorsAreTheFixturesAndRunAsAFolder() async throws {
        let user = User()
        let folder = user.scratch["a/b"]
        for _ in 0..<2 { #expect(try await user.json("vectors", "--export", folder).status == 0) }
        for name in try FileManager.default.contentsOfDirectory(atPath: "\(repository)/Fixtures")
        where name.hasSuffix(".json") {
            #expect(
                FileManager.default.contentsEqual(
                    atPath: "\(folder)/\(name)", andPath: "\(repository)/Fixtures/\(name)"))
        }
        try user.scratch.write("a/b/README.md", "no vectors")
        try user.scratch.write("a/b/._an12196.json", "no vectors")
        let result = try await user.json("vectors", folder)
        #expect(result.status == 0)
        #expect(try await user.json("vectors").column("id") == result.column("id"))
        try await user.json("vectors", folder, "--junit", "\(folder)/an10922.json").expectFailure("usage", exit: 2)
        try await user.json("vectors", user.scratch["a"]).expectFailure("bad_file", exit: 2)
    }

    @Test func anExportOverwritesNothing() async throws {
        let user = User()
        try user.scratch.write("key-schemes.json", "mine")
        try await user.json("vectors", "--export", user.scratch.path).expectFailure("usage", exit: 2)
        #expect(try FileManager.default.contentsOfDirectory(atPath: user.scratch.path) == ["key-schemes.json"])
        #expect(try user.scratch.text("key-schemes.json") == "mine")
        try await user.json("vectors", "--export", user.scratch["new"], "x.json").expectFailure("usage", exit: 2)
    }

    @Test(arguments: [("6700", Int32(0)), ("9000", 1)])
    func aRecordedUpdateWithLeMustShowItsRefusal(status: String, exit: Int32) async throws {
        let user = User()
        let step =
            #"{"op":"ISOUpdateBinary","data":"ABCD","status":"\#(status)","#
            + #""apdus":[{"command":"00D6000002ABCD00","response":"\#(status)"}]}"#
        let text = #"{"cases":[{"kind":"transcript","input":{"mode":"aes"},"expected":{"steps":[\#(step)]}}]}"#
        #expect(try await user.json("vectors", user.scratch.write("v", text)).status == exit)
    }

    @Test func pastedSettingsAreTakenOrNamedWithTheCure() async throws {
        let user = User()
        let reply = try await user.json(
            "file", "settings", "2", "--raw", "0040E0EE000100C1F121940000B70000B70000", user.card())
        reply.expectFailure("bad_settings", exit: 2)
        #expect(reply["hint"]?.hasSuffix("--raw 40E0EEC1F121940000B70000B70000") == true)
        let spaced = "40 e0:ee C1 F1 21 94 00 00 B7 00 00 B7 00 00"
        #expect(try await user.json("file", "settings", "2", "--raw", spaced, user.card())["changed"] == "true")
    }
}

extension TestDataTests {
    @Test func eachMadeUpCardHasItsOwnTextForAny() async throws {
        let user = User()
        let options = [
            "--master-key", User.master, "--template", "https://e.example/?{mac_start}n={any}&p={picc}&c={mac}",
        ]
        let taps = try await user.start(["simulate", "--cards", "3", "--json"] + options).wait()
        for tap in taps.lines { #expect(tap.field("url")?.contains("?n=\(tap.field("uid") ?? "none")&") == true) }
        let input = try user.scratch.write("in", taps.out)
        let verdicts = try await user.start(["verify", "--json", "--no-replay-check", "--input", input] + options)
            .wait()
        #expect(verdicts.column("status") == ["valid", "valid", "valid"])
    }

    @Test(arguments: ["0", "C"])
    func aHexDigitMayEndAny(digit: String) async throws {
        let user = try await User.initialized(
            "--template", "https://e.example/?m={mac_start}{any}\(digit)-{picc}&c={mac}")
        let taps = try await user.start(["simulate", "--cards", "40", "--seed", "1"]).wait()
        let input = try user.scratch.write("in", taps.out)
        let verdicts = try await user.start(["verify", "--json", "--enroll", "--input", input]).wait()
        #expect(verdicts.column("status") == Array(repeating: "valid", count: 40))
    }
}
