import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct KeySetCommandTests {
    @Test func aFleetIsRotated() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card(), "--label", "Tea")
        try await user.run("program", user.card("left"))
        let old = try await user.tap()
        #expect(try await user.json("keysets", "add", "next", "--url", "https://b.example/t")["keyset"] == "next")
        #expect(try user.scratch.permissions("dir/next.master.key") == 0o600)
        #expect(try await user.json("keysets", "list").column("state") == ["current", "accepted"])
        try await user.json("keysets", "retire", "default").expectFailure("usage", exit: 2)
        try await user.json("program", user.card(), "--keyset", "next").expectFailure("wrong_state", exit: 1)
        try await user.run("keysets", "use", "next")
        try await user.run("keysets", "retire", "default")
        #expect(try await user.verdict()["status"] == "inactive")

        #expect(try await user.json("program", user.card(), "--reissue")["status"] == "programmed")
        #expect(try await user.json("program", user.card(), "--reissue")["status"] == "already_programmed")
        let verdict = try await user.verdict()
        #expect(["status", "keyset", "generation", "label"].map { verdict[$0] } == ["valid", "next", "1", "Tea"])
        #expect(try await user.json("verify", old)["status"] == "invalid")
        #expect(try await user.json("explain", user.tap())["keyset"] == "next")
        #expect(
            try await user.json("keysets", "list").out == """
                {"keyset":"default","state":"retired","template":"\(Bench.base)?p={picc}&c={mac}","scheme":"bolt","cards":1}
                {"keyset":"next","state":"current","template":"https://b.example/t?picc_data={picc}&cmac={mac}","scheme":"bolt","cards":1}

                """)
        let left = try await user.json("cards", "list", "--keyset", "default")
        #expect(try await left.column("uid") == [user.json("wipe", user.card("left"))["uid"]])
        #expect(try await user.json("cards", "list", "--keyset", "default").out.isEmpty)
        #expect(try await user.json("keysets", "use", "default")["state"] == "current")
    }

    @Test func aNewSetTakesTheCurrentOptionsAndNoKey() async throws {
        let user = try await User.initialized(
            "--url", Bench.base, "--scheme", "an10922", "--file-key", key(1).exposedHex())
        let added = try await user.json("keysets", "add", "b")
        #expect(added["scheme"] == "an10922")
        #expect(added["template"]?.hasPrefix(Bench.base) == true)
        #expect(added.err.contains("fixed file key of default is not taken over"))
        #expect(try user.scratch.text("dir/b.master.key") != user.scratch.text("dir/master.key"))
        #expect(try await user.json("keysets", "add", "c", "--no-inherit")["scheme"] == "bolt")
        #expect(try await user.json("keysets", "add", "d", "--master-key", User.master).err.contains("same master key"))
    }

    @Test(arguments: [
        (["keysets", "add", "DEFAULT"], "profile_exists"), (["keysets", "add", "../x"], "usage"),
        (["keysets", "add", User.master], "usage"), (["keysets", "use", "none"], "unknown_keyset"),
        (["keysets", "retire", User.master], "unknown_keyset"),
        (["cards", "list", "--keyset", "none"], "unknown_keyset"),
        (["program", "--keyset", "none", "--dry-run"], "unknown_keyset"),
    ])
    func aWrongNameChangesNothing(words: [String], code: String) async throws {
        let user = try await User.initialized()
        let before = try user.scratch.text("dir/profile.json")
        let result = try await user.start(words + ["--json"]).wait()
        result.expectFailure(code, exit: 2)
        #expect(!(result.out + result.err).contains(User.master))
        #expect(try user.scratch.text("dir/profile.json") == before)
    }

    @Test(arguments: [
        (#""current": "default""#, #""current": "c""#, "names none"), (#""name":"b""#, #""name":"Default""#, "twice"),
        (#""name":"b""#, #""name":"../b""#, "no name"), (#""name":"b","#, "", #""name" is missing"#),
        (#""name":"b""#, #""name":"b","enrol":true"#, "does not know"),
    ])
    func aFlawInFormatTwoIsNamed(old: String, new: String, cause: String) async throws {
        let user = try await User.initialized()
        try await user.run("keysets", "add", "b")
        try user.scratch.write("dir/profile.json", user.scratch.text("dir/profile.json").replacing(old, with: new))
        let result = try await user.json("keysets", "list")
        result.expectFailure("bad_profile", exit: 2)
        #expect(result["message"]?.contains(cause) == true, "\(result.out)")
    }

    @Test func aVerifierVerifiesAndDoesNothingElse() async throws {
        let user = try await User.initialized()
        let host = ["--dir", user.scratch["host"], "--db", user.scratch["dir/registry.sqlite"]]
        func there(_ words: String...) async throws -> Child.Result {
            try await user.start(words + host + ["--json"]).wait()
        }
        #expect(try await user.json("keysets", "verifier", user.scratch["host"]).status == 0)
        try await user.json("keysets", "verifier", user.scratch["dir"]).expectFailure("profile_exists", exit: 2)
        let uid = try #require(try await user.json("program", user.card())["uid"])
        #expect(try await there("verify", user.tap())["status"] == "valid")
        #expect(try await there("explain", user.tap())["status"] == "valid")
        #expect(try await there("cards", "export").status == 0)
        for words in [
            ["program", user.card()], ["wipe", user.card()], ["cards", "keys", uid],
            ["cards", "export", "--with-keys"],
            ["cards", "export", "--format", "bolt-wipe"], ["keysets", "add", "b"], ["keysets", "use", "default"],
            ["keysets", "retire", "default"], ["keysets", "verifier", user.scratch["x"]], ["verify", "x", "--enroll"],
        ] {
            try await user.start(words + host + ["--json"]).wait().expectFailure("verify_only", exit: 2)
        }
        try await user.json("verify", "x", "--dir", user.scratch["host"]).expectFailure("registry_unavailable", exit: 3)

        try await user.run("keysets", "add", "b")
        try await user.run("program", user.card(), "--reissue", "--keyset", "b")
        let stale = try await there("verify", user.tap())
        #expect(stale["status"] == "invalid")
        #expect(stale.err.contains("lacks key sets that the registry knows, and refuses their cards: b"))
        try await user.run("keysets", "verifier", user.scratch["host"])
        #expect(try await there("verify", user.tap())["keyset"] == "b")
    }

    @Test func aReleasedDirectoryGainsSetsAndAVerifier() async throws {
        let user = User()
        try FileManager.default.copyItem(atPath: "\(repository)/Tests/StoredFormats/1", toPath: user.scratch["old"])
        try FileManager.default.moveItem(atPath: user.scratch["old/profile"], toPath: user.scratch["dir"])
        try FileManager.default.moveItem(
            atPath: user.scratch["old/schema-2.sqlite"], toPath: user.scratch["dir/registry.sqlite"])
        let host = ["--dir", user.scratch["host"], "--db", user.scratch["dir/registry.sqlite"], "--json"]
        func statuses() async throws -> [String?] {
            var urls: [String] = []
            for name in ["derived", "stored", "revoked"] {
                urls.append(try await user.tap(user.card("old/\(name).json")))
            }
            return try await user.start(["verify"] + urls + host).wait().column("status")
        }
        #expect(try await user.json("keysets", "list").column("keyset") == ["default"])
        try await user.run("keysets", "add", "b")
        try await user.run("keysets", "verifier", user.scratch["host"])
        #expect(try await statuses() == ["valid", "valid", "inactive"])
        try await user.run("keysets", "use", "b")
        try await user.run("keysets", "retire", "default")
        #expect(try await statuses() == ["inactive", "valid", "inactive"])
        try await user.run("program", user.card("old/derived.json"), "--reissue")
        #expect(try await statuses() == ["valid", "valid", "inactive"])
    }

    @Test func usedRowsStayUsedUnderANewSet() async throws {
        let user = try await User.initialized()
        let rows = (1...2).map { "lnurlw://s.example/ln,Row \($0),\(cardKeys(UInt8($0 * 16)).cells)\n" }
        let list = "--list=" + (try user.scratch.write("list.csv", "url,label,k0,k1,k2,k3,k4\n" + rows.joined()))
        #expect(try await user.json("program", list, user.card())["label"] == "Row 1")
        try await user.run("keysets", "add", "b")
        try await user.run("keysets", "use", "b")
        try await user.run("keysets", "retire", "default")
        #expect(try await user.json("program", list, user.card())["status"] == "already_programmed")

        // The retired set's key may go, and a set that is added after that still knows the used rows.
        let lines = try user.scratch.text("dir/profile.json").split(separator: "\n")
        try user.scratch.write(
            "dir/profile.json", lines.filter { !$0.contains(#""name":"default""#) }.joined(separator: "\n"))
        try FileManager.default.removeItem(atPath: user.scratch["dir/master.key"])
        try await user.run("keysets", "add", "c")
        try await user.run("keysets", "use", "c")
        #expect(try await user.json("program", list, user.card("second"))["label"] == "Row 2")
        #expect(try await user.json("program", list, user.card("third")).status != 0)
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test func aSetThatIsAddedAgainMustFitItsCards() async throws {
        let user = try await User.initialized()
        let before = try user.scratch.text("dir/profile.json")
        try await user.run("keysets", "add", "b")
        try await user.run("program", user.card(), "--keyset", "b")
        try user.scratch.write("dir/profile.json", before)
        try await user.json("keysets", "add", "b", "--scheme", "an10922").expectFailure("wrong_master_key", exit: 2)
        let added = try await user.json("keysets", "add", "b", "--url", "https://b.example/t")
        #expect(added.err.contains("from an earlier profile with the template \(Bench.base)"))
    }

    @Test func anOptionThatWouldGiveAWrongResultIsRefused() async throws {
        let user = try await User.initialized()
        try await user.json("keysets", "add", "b", "--tamper-offset", "0").expectFailure("usage", exit: 2)
        let uid = try #require(try await user.json("program", user.card())["uid"])
        let first = try await user.json("cards", "keys", uid)
        try await user.run("keysets", "add", "b")
        try await user.run("program", user.card(), "--reissue", "--keyset", "b")
        try await user.json("cards", "keys", uid, "--generation", "0").expectFailure("usage", exit: 2)
        #expect(try await user.json("cards", "keys", uid, "--generation", "0", "--keyset", "default").out == first.out)
    }

    @Test func aRetiredSetsCardsAreNotOfferedToLNbits() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        try await user.run("keysets", "add", "b")
        try await user.run("keysets", "use", "b")
        let uid = try await user.json("program", user.card("second"))["uid"]
        try await user.run("keysets", "retire", "default", "--yes")
        #expect(try await user.json("cards", "export", "--format", "lnbits").column("uid") == [uid])
    }

    @Test func aForgottenRegistryIsNotTakenForAnEmptyOne() async throws {
        let user = try await User.initialized()
        try FileManager.default.moveItem(atPath: user.scratch["dir/registry.sqlite"], toPath: user.scratch["shared"])
        for words in [["add", "b"], ["list"], ["use", "default"], ["verifier", user.scratch["host"]]] {
            try await user.start(["keysets"] + words + ["--json"]).wait().expectFailure("registry_unavailable", exit: 3)
        }
        try await user.json("keysets", "retire", "default").expectFailure("registry_unavailable", exit: 3)
        try await user.run("keysets", "add", "b", "--db", user.scratch["shared"])
        try await user.run("keysets", "use", "b", "--db", user.scratch["shared"])
        #expect(
            try await user.json("keysets", "retire", "default", "--db", user.scratch["shared"])["state"] == "retired"
        )
        for words in [["list"], ["retire", "default"]] {
            let result = try await user.start(["keysets"] + words + ["--db", "postgress://u:hunter2@h/d"]).wait()
            #expect(result.status == 2)
            #expect(!(result.out + result.err).contains("hunter2"))
        }
    }

    @Test func aVerifierDoesNotEnrollWhereTheFirstVersionMarkedALoss() async throws {
        let user = try await User.initialized("--url", Bench.base, "--scheme", "dnacommunicator", "--enroll")
        try user.scratch.write("dir/registry-was-lost", "")
        #expect(try await user.json("keysets", "verifier", user.scratch["host"]).err.contains("replaces a lost one"))
        #expect(try user.scratch.text("host/profile.json").contains(#""enroll":false"#))
    }

    #if Server
    @Test func aRunningVerifierMeetsNewCardsAndRetirement() async throws {
        let user = try await User.initialized()
        try await user.run("keysets", "add", "b")
        try await user.run("keysets", "verifier", user.scratch["host"])
        let server = try await Served(
            user, ["--dir", user.scratch["host"], "--db", user.scratch["dir/registry.sqlite"]])
        try await user.run("program", user.card())
        #expect(try await server.ask("GET", user.tap()).status == 200)
        try await user.run("keysets", "use", "b")
        try await user.run("keysets", "retire", "default")
        let old = try await user.tap()
        #expect(try server.ask("GET", old).status == 403)
        try await user.run("program", user.card(), "--reissue")
        #expect(try await server.ask("GET", user.tap()).status == 200)
        #expect(try server.ask("GET", old).status == 403)
        #expect(await server.child.stop().status == 0)
    }
    #endif
}
