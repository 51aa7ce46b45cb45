import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct WorkbenchTests {
    private let keys = cardKeys(0xD0)

    @Test func severalReadersStopAtTheCountAndSurviveABadCard() async throws {
        let (user, other) = (try await User.initialized(), User())
        try await other.run("init", "--url", Bench.base)
        try await other.run("program", user.card("foreign"))
        try await user.run("program", user.card("done"))
        let run = try user.start(
            ["program", "--json", "--count", "2", "--timeout", "600"] + ["foreign", "done", "slot"].map(user.card))
        try await eventually { run.outputSoFar.split(separator: "\n").count == 3 }
        try FileManager.default.moveItem(atPath: user.scratch["slot"], toPath: user.scratch["lifted"])
        let result = await run.wait()
        #expect(result.status == 1)
        #expect(result.err.contains("2 done, 1 failed, 1 shown again"))
        #expect(
            result.column("status").compactMap { $0 }.sorted() == [
                "already_programmed", "error", "programmed", "programmed",
            ])

        let many = try await user.start(["program", "--json", "--count", "2"] + (0..<5).map { user.card("c\($0)") })
            .wait()
        #expect(many.status == 0)
        #expect(many.lines.count == 2)
        #expect(try await user.json("cards", "list").lines.count == 5)
    }

    @Test func interruptingABatchEndsItCleanlyAndIdlingDoesNot() async throws {
        let user = try await User.initialized()
        let run = try user.start(["program", "--batch", user.card()])
        try await eventually { run.outputSoFar.contains("programmed") }
        let result = await run.stop(with: SIGINT)
        #expect(result.status == 0)
        #expect(result.err.contains("Finished: 1 done, 0 failed"))
        try await user.json("wipe", "--count", "2", "--timeout", "0.2", user.card()).expectFailure("no_card", exit: 3)
    }

    @Test func processesThatShareAListNeverShareARow() async throws {
        let user = try await User.initialized()
        let list = try user.scratch.write(
            "list", "url,label,note\n" + (0..<8).map { "https://a.co/\($0),card \($0),x\n" }.joined())
        let runs = try (0..<2).map { process in
            try user.start(
                ["program", "--json", "--list", list, "--count", "4", "--timeout", "600"]
                    + (0..<4).map { user.card("\(process)-\($0)") })
        }
        for run in runs {
            let result = await run.wait()
            #expect(result.status == 0, "\(result.out)")
            #expect(result.err.contains("ignored: note"), "\(result.out)")
        }
        #expect(try await Set(user.json("cards", "list").column("label")).count == 8)
        try await user.json("program", "--list", list, user.card()).expectFailure("no_row", exit: 1)
    }

    @Test func aBatchEndsWhenAnotherProcessTakesTheLastRow() async throws {
        let user = try await User.initialized()
        let list = try user.scratch.write("list", "url\nhttps://a.co/1\nhttps://a.co/2\n")
        let waiting = try user.start(["program", "--batch", "--list", list, user.card("first")])
        try await eventually { waiting.outputSoFar.contains("programmed") }
        #expect(try await user.run("program", "--list", list, user.card("second")).status == 0)
        try await eventually { waiting.errorsSoFar.contains("Finished: 2 of 2 rows, 1 done, 0 failed") }
        #expect(await waiting.stop().err.contains("error") == false)
    }

    @Test func aCardKeepsItsURLAndSaysSo() async throws {
        let user = try await User.initialized()
        let row = { (path: String) in "url,k0,k1,k2,k3,k4\nlnurlw://s.example/\(path),\(keys.cells)" }
        try await user.run("program", user.card(), "--list", user.scratch.write("list", row("ln")))
        let same = try await user.json("program", user.card(), "--list", user.scratch["list"])
        #expect(same["status"] == "already_programmed")
        #expect(same["warnings"] == nil)

        let edits = ["--list": row("new"), "--keys": keys.setupJSON.replacing("/ln", with: "/new")]
        for (option, text) in edits {
            let result = try await user.json("program", user.card(), option, user.scratch.write("edited", text))
            result.expectFailure("wrong_state", exit: 1)
            #expect(result["message"]?.contains("another URL, lnurlw://s.example/ln") == true)
        }
        #expect(try await user.json("program", user.card())["warnings"]?.contains("keeps its own URL") == true)
        #expect(try await user.tap().hasPrefix("lnurlw://s.example/ln"))
    }

    @Test func aBlankCardGetsTheSameKeysOnlyWithYes() async throws {
        let user = try await User.initialized("--url", Bench.base, "--scheme", "an10922")
        try await user.run("emulate", user.scratch["card"], "--offline")
        try user.scratch.write("returned", user.scratch.read("card"))
        try await user.run("program", user.card())
        #expect(try await user.verdict()["status"] == "valid")
        try await user.json("program", user.card("returned")).expectFailure("wrong_state", exit: 1)
        try await user.json("program", user.card("returned"), "--yes", "--catch-up-limit", "1")
            .expectFailure("wrong_state", exit: 1)
        let result = try await user.json("program", user.card("returned"), "--yes", "--frame-size", "52", "--trace")
        #expect(result["status"] == "programmed")
        #expect(result.err.contains("Catching up the counter"))
        #expect(result.err.components(separatedBy: "> WriteData").count == 4)
    }

    @Test func aBadRowStopsTheRunBeforeTheFirstCard() async throws {
        let user = try await User.initialized()
        let list = try user.scratch.write("list", "url,uid\nhttps://a.co,\nhttps://a.co,4.1E+12\n")
        try await user.json("program", "--list", list, user.card()).expectFailure("bad_file", exit: 2)
        #expect(!Files.exists(user.scratch["card"]))
    }

    @Test func keysFromAFileAreStoredSealedAndWipeWithoutADirectory() async throws {
        let (user, stranger) = (try await User.initialized(), User())
        let setup = try user.scratch.write("setup", keys.setupJSON)
        let programmed = try await user.json("program", user.card(), "--keys", setup)
        let uid = try #require(programmed["uid"])
        #expect(programmed["url"] == nil)
        #expect(try await user.tap().hasPrefix("lnurlw://s.example/ln?p="))
        #expect(programmed["label"] == "Tea")
        #expect(try await user.json("cards", "keys", uid)["k3"] == keys[.key3].exposedHex())
        #expect(try !user.scratch.read("dir/registry.sqlite").hex.contains("D3D3D3D3"))
        try await user.json("program", user.card(), "--keys", user.scratch.write("other", cardKeys(1).setupJSON))
            .expectFailure("wrong_state", exit: 1)
        try await user.json("program", "--keys", setup, "--count", "2").expectFailure("usage", exit: 2)

        let wipe = try user.scratch.write("wipe", "")
        #expect(try await user.json("cards", "export", "--format", "bolt-wipe", "--output", wipe)["exported"] == "1")
        #expect(try user.scratch.permissions("wipe") == 0o600)
        let misplaced = try await user.json("program", user.card("new"), "--keys", wipe)
        misplaced.expectFailure("bad_file", exit: 2)
        #expect(misplaced["hint"]?.contains("ntag424 wipe") == true)
        try await stranger.json("wipe", user.card("new"), "--keys", wipe).expectFailure("wrong_card", exit: 1)
        #expect(try await stranger.json("wipe", user.card(), "--keys", wipe)["status"] == "wiped")
        #expect(!Files.exists(stranger.scratch["dir"]))
    }

    @Test func anExportIsImportedElsewhereAndOverwritesNoKey() async throws {
        let (user, other) = (try await User.initialized(), try await User.initialized())
        let url = try #require(try await user.json("program", user.card(), "--label", "@all")["url"])
        try await user.json("cards", "export", user.scratch["dir/master.key"]).expectFailure("usage", exit: 2)
        try await user.run("cards", "export", user.scratch["cards.csv"])
        #expect(try user.scratch.text("cards.csv").contains(",'@all,"))
        #expect(try await other.json("cards", "import", user.scratch["cards.csv"])["imported"] == "1")
        #expect(try await other.json("cards", "list")["label"] == "@all")
        #expect(try await other.json("verify", url)["status"] == "replayed")
    }

    @Test func randomIDNeedsConsent() async throws {
        let user = try await User.initialized()
        try await user.json("program", user.card(), "--random-id").expectFailure("usage", exit: 2)
        #expect(!Files.exists(user.scratch["card"]))
        let uid = try await user.json("program", user.card(), "--random-id", "--yes")["uid"]
        #expect(try await user.json("info", user.card())["random_id"] == "true")
        #expect(try await user.json("wipe", user.card())["uid"] == uid)
        #expect(uid != nil)
    }

    @Test func aCardWithoutNXPsSignatureDrawsAWarningOrARefusal() async throws {
        let user = try await User.initialized()
        let refused = try await user.json("program", user.card(), "--require-genuine", "--trace")
        refused.expectFailure("not_genuine", exit: 1)
        #expect(!refused.err.contains("ChangeKey"))
        #expect(!refused.err.contains("WriteData"))
        let warned = try await user.json("program", user.card())
        #expect(warned["genuine"] == "false")
        #expect(warned.err.contains("originality"))
    }

    @Test func aDryRunShowsTheBytesAndTouchesNothing() async throws {
        let user = try await User.initialized()
        let plan = try await user.json("program", "--dry-run", user.card())
        #expect(plan["settings"] == "4000E0C1FF12260000490000490000")
        #expect(plan["ndef"]?.hasPrefix("0057D101535500") == true)
        #expect(plan["offsets"] == #"{"mac":73,"mac_input":73,"picc":38}"#)
        #expect(try await user.json("wipe", "--dry-run", user.card())["settings"] == "00E0EE")
        #expect(!Files.exists(user.scratch["card"]))
    }

    @Test func aDryRunFollowsEachCardsSlots() async throws {
        let user = try await User.initialized("--url", Bench.base, "--meta-slot", "3", "--file-slot", "4")
        let list = try user.scratch.write(
            "list", "url,k0,k1,k2,k3,k4\n\(Bench.base),\(cardKeys(1).cells)\n\(Bench.base),,,,,\n")
        let planned = try await user.json("program", "--dry-run", "--list", list).column("settings")
        #expect(planned == ["4000E0C1FF12260000490000490000", "4000E0C1FF34260000490000490000"])
        let steps = try #require(try await user.json("wipe", "--dry-run")["steps"])
        #expect(steps.matches(of: /reset key (\d)/).map(\.1) == ["3", "2", "1", "4", "0"])
    }

    @Test func aRegistryOnAFullDiskLeavesTheCardUntouched() async throws {
        let user = try await User.initialized()
        try await user.run("info", user.card())
        let before = try user.scratch.read("card")
        let words = [
            "prlimit", "--fsize=3000", User.binary, "program", "--json", "--dir", user.scratch["dir"], user.card(),
        ]
        try await Child(words).wait().expectFailure("registry_unavailable", exit: 3)
        #expect(try user.scratch.read("card") == before)
    }
}
