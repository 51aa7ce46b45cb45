import Foundation
import NTAG424
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct StoredFormatTests {
    @Test(arguments: ["schema-1.sqlite", "schema-2.sqlite", "export.json"])
    func allThatFormatOneStoredStillWorks(registry: String) async throws {
        let user = User()
        let old = { (name: String) in user.scratch["old/\(name)"] }
        try FileManager.default.copyItem(atPath: "\(repository)/Tests/StoredFormats/1", toPath: user.scratch["old"])
        try FileManager.default.moveItem(atPath: old("profile"), toPath: user.scratch["dir"])
        if registry == "export.json" {
            try await user.run("registry", "create", "--yes")
            #expect(try await user.json("cards", "import", old(registry))["imported"] == "3")
        } else {
            try FileManager.default.moveItem(atPath: old(registry), toPath: user.scratch["dir/registry.sqlite"])
            let output = try user.scratch.text("old/monday.txt")
            #expect(
                try await user.run(
                    "verify", "--input", old("spent.txt"), "--output", old("monday.txt"), "--job", "monday"
                ).status == 0)
            #expect(try user.scratch.text("old/monday.txt") == output)
        }
        if registry == "schema-2.sqlite" {
            #expect(try await user.run("verify", "--input", old("logged.txt")).err.contains("4 checked: 4 replayed"))
        } else {
            let added =
                #","keyset":"default","issued_at":null,"last_tap_at":null,"taps":0,"replays":0,"opened_at":null}"#
            let rows = try user.scratch.text("old/cards.jsonl").replacing("}\n", with: added + "\n")
            #expect(try await user.json("cards", "list").out == rows)
        }
        #expect(
            try await user.json("verify", "--input", old("spent.txt")).column("status") == [
                "replayed", "replayed", "inactive",
            ])
        for (name, status) in [("derived", "valid"), ("stored", "valid"), ("revoked", "inactive")] {
            let card = user.card("old/\(name).json")
            #expect(try await user.json("verify", user.tap(card))["status"] == status)
            if status == "valid" { #expect(try await user.json("program", card)["status"] == "already_programmed") }
            #expect(try await user.json("wipe", card)["status"] == "wiped")
        }
    }

    @Test func whatTheReleaseLeftUnfinishedInSQLiteIsFinished() async throws {
        try await UnfinishedWork().finish { "\($0)/sqlite/registry.sqlite" }
    }

    @Test func aSealedValueOpens() throws {
        let sealer = Sealer(try MasterKey(hex: "000102030405060708090A0B0C0D0E0F"))
        #expect(
            sealer.open(bytes("FB9BE2E24445C18EE23577DC69DBEBC7325159A562CCB75214A2D9BD7676F1D571"), context: [1, 2])
                == [9, 8, 7, 6, 5])
    }
}

/// Goes on with the work in Tests/StoredFormats/unfinished.
struct UnfinishedWork {
    private let user = User()

    /// - Parameter registry: Gives the registry's address from the path of the folder's copy.
    func finish(registry: (String) async throws -> String) async throws {
        let folder = user.scratch["old"]
        try FileManager.default.copyItem(atPath: "\(repository)/Tests/StoredFormats/unfinished", toPath: folder)
        let store = ["--dir", "\(folder)/profile", "--db", try await registry(folder)]
        func run(_ words: String...) async throws -> Child.Result { try await user.start(words + store).wait() }

        let job = try await run(
            "verify", "--input", "\(folder)/taps.txt", "--output", "\(folder)/verdicts.txt", "--job", "killed")
        let data = "5EC2E7" + String(repeating: "00", count: 13)
        #expect(job.status == 0)
        #expect(
            try user.scratch.text("old/verdicts.txt")
                == (1...3).map { "\($0): valid  043C4AA1C53D0E  counter \($0 + 1)  data \(data)\n" }.joined())
        #expect(try await run("verify", "--input", "\(folder)/taps.txt").err.contains("3 checked: 3 replayed"))

        let half = user.card("old/half.json")
        #expect(try await run("program", half, "--json")["label"] == "Half done")
        #expect(try await run("verify", user.tap(half), "--json")["file_data"]?.hasPrefix("C0FFEE") == true)
        #expect(try await run("file", "settings", "2", half, "--json")["read_limit"] == "500")

        let (list, listed) = ("--list=\(folder)/list.csv", user.card("old/listed.json"))
        #expect(try await run("program", list, listed, "--json")["status"] == "already_programmed")
        #expect(try await run("program", list, user.card("next"), "--json")["label"] == "Second row")
        #expect(try await run("verify", user.tap(listed), "--json")["status"] == "valid")

        #if Network
        // No service listens there, so only the stored reply can finish this card.
        let (link, linked) = ("--link=http://127.0.0.1:18424/new?a=once", user.card("old/linked.json"))
        #expect(try await run("program", link, linked, "--no-test-tap", "--json")["label"] == "From a link")
        #expect(try await run("verify", user.tap(linked), "--json")["status"] == "valid")
        #endif
    }
}
