import Foundation
import NTAG424
import NTAG424IO
import NTAG424Tables
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct CardsTests {
    @Test func aCardIsFoundAndItsHistorySaysWhoDidWhat() async throws {
        let user = try await User.initialized()
        let uid = try #require(try await user.json("program", user.card(), "--numbered", "No. {n:3}")["uid"])
        try await user.json("program", user.card("other"), "--label", "Spare")
        let url = try await user.tap()
        let inHand = try await user.json("cards", "show", user.card())
        #expect([inHand["label"], inHand["taps"], inHand["last_tap_at"]] == ["No. 001", "0", nil])
        #expect(try await user.json("verify", url, url).column("counter") == ["2", "2"])
        #expect(try await user.verdict()["counter"] == "3")

        #expect(try await user.json("cards", "label", "No. 001", "Spare").err.contains("has the label \"Spare\" too"))
        try await user.json("cards", "revoke", "Spare").expectFailure("ambiguous_card", exit: 2)
        try await user.json("cards", "show", String(uid.dropLast())).expectFailure("usage", exit: 2)
        try await user.json("cards", "label", uid, "Ann")
        try await user.run("cards", "revoke", "Ann", "--reason", "lost", environment: ["NTAG424_OPERATOR": "desk 2"])
        let history = try await user.json("cards", "history", "No. 001")
        #expect(history.column("event") == ["programmed", "labelled", "labelled", "revoked"])
        #expect(history.column("label") == ["No. 001", "Spare", "Ann", "Ann"])
        #expect(history.column("reader") == ["emulator:\(user.scratch["card"])", nil, nil, nil])
        #expect([history["by"], history["reason"]] == ["desk 2", "lost"])
        #expect(
            try await user.json("cards", "history", "--since", #require(history["time"])).column("event") == ["revoked"]
        )
        try await user.json("cards", "history", "--since", "yesterday").expectFailure("usage", exit: 2)

        #expect(try await user.json("cards", "list", "--state", "revoked").column("label") == ["Ann"])
        #expect(try await user.json("cards", "list", "--label", "spa").column("label") == ["Spare"])
        #expect(try await user.run("cards", "list").out.hasSuffix("\n2 cards: 1 active, 1 revoked; 2 taps, 1 replay\n"))
        try await user.json("cards", "keys", "Ann")
        #expect(try await user.json("cards", "history", uid)["event"] == "keys_released")
    }

    @Test(arguments: [false, true])
    func aCardThatHidesItsUIDIsNamedToo(hasStoredKeys: Bool) async throws {
        let user = try await User.initialized()
        let keys = hasStoredKeys ? ["--keys", try user.scratch.write("keys", cardKeys(1).setupJSON)] : []
        try await user.start(["program", user.card(), "--random-id", "--yes", "--label", "Ann"] + keys).wait()
        let url = try await user.tap()
        #expect(try await user.json("cards", "show", user.card())["label"] == "Ann")
        #expect(try await user.json("verify", url)["status"] == "valid")
        #expect(try await user.json("read", user.card())["uid"] == nil)
    }

    @Test(arguments: [
        "04AA0000000001\nDoe, Jane\n", "\u{FEFF}UID;Label\r\n04:aa:00:00:00:00:01;\r\n;Doe, Jane\r\n",
        #"{"uid":"04AA0000000001","label":"x"}"# + "\n" + #"{"label":"Doe, Jane"}"#,
    ])
    func cardsToRevokeComeFromAnyFile(text: String) async throws {
        let user = try await User.initialized()
        try await user.json("cards", "import", user.scratch.write("in", Fleet(.withID, 0..<3).csv))
        try await user.json("cards", "label", "04AA0000000002", "Doe, Jane")
        let file = try user.scratch.write("names", text)
        try await user.json("cards", "revoke", "nobody", "--input", file).expectFailure("unknown_card", exit: 1)
        #expect(try await user.json("cards", "list", "--state", "revoked").out == "")
        #expect(try await user.run("cards", "revoke", "--input", "-", "--json", input: file).lines.count == 2)
        #expect(try await user.json("cards", "list").column("state") == ["active", "revoked", "revoked"])
    }

    @Test(arguments: [
        "04AA0000000001\nuid,label\n04AA0000000002,b\n", "Ann\nName\nBob\n", "a,04AA0000000001\nuid,label\n",
    ])
    func aCardAboveTheHeaderIsNotTakenForATitle(text: String) async throws {
        let user = try await User.initialized()
        let file = try user.scratch.write("in", text)
        for words in [
            ["cards", "revoke", "--input"], ["cards", "import", "--keyset=default"],
            ["program", "--dry-run", "--list"],
        ] {
            let result = try await user.start(words + [file, "--json"]).wait()
            result.expectFailure("bad_file", exit: 2)
            #expect(result["message"]?.contains("line 1 may be a card") == true)
        }
    }

    @Test func activatingABatchUndoesNoRevocationAndNoRenaming() async throws {
        let user = try await User.initialized()
        let sheet = try user.scratch.write("sheet", "uid,label\n04AA0000000001,A\n04AA0000000002,B\n")
        try await user.json("cards", "import", sheet, "--keyset=default", "--state=pending")
        try await user.json("cards", "revoke", "A")
        try await user.json("cards", "label", "B", "Bob")
        #expect(try await user.json("cards", "import", sheet, "--keyset=default").err.contains("another label"))
        let rows = try await user.json("cards", "list")
        #expect(rows.column("state") + rows.column("label") == ["revoked", "active", "A", "Bob"])
    }

    @Test func aCardThatHasNeverTappedIsRevokedWhereCardsEnroll() async throws {
        let (user, elsewhere) = (
            try await User.initialized("--url", Bench.base, "--enroll"), try await User.initialized()
        )
        let uid = try #require(try await elsewhere.json("program", user.card())["uid"])
        try await elsewhere.json("cards", "revoke", "04AA0000000001").expectFailure("unknown_card", exit: 1)
        try await user.json("cards", "restore", uid).expectFailure("unknown_card", exit: 1)
        #expect(try await user.json("cards", "revoke", uid)["state"] == "revoked")
        #expect(try await user.verdict()["status"] == "inactive")
        try await user.json("cards", "restore", uid)
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test(arguments: ["json", "csv"], [false, true])
    func anExportCarriesTheRecordAndIsAList(format: String, withKeys: Bool) async throws {
        let template = "https://a.example/t?p={picc}&e={mac_start}{enc}&c={mac}"
        let users = try await [
            User.initialized("--template", template), .initialized("--template", template),
            .initialized("--template", template),
        ]
        let (user, copy, bench) = (users[0], users[1], users[2])
        try await user.json("program", user.card(), "--label", "=Ann", "--file-data", "001234", "--read-limit", "500")
        try await user.json("program", user.card("other"), "--label", "Bob")
        let url = try await user.tap()
        try await user.json("verify", url, url, url)
        let file = user.scratch["out.\(format)"]
        #expect(
            try await user.start(["cards", "export", file, "--label", "ann"] + (withKeys ? ["--with-keys"] : [])).wait()
                .status == 0)
        #expect(try user.scratch.text("out.\(format)").contains(format == "csv" ? ",0x001234" : "\"001234") == withKeys)

        for _ in 0..<2 { #expect(try await copy.json("cards", "import", file).err.contains("warning") == false) }
        #expect(try await copy.json("cards", "list").out == user.json("cards", "show", "=Ann").out)
        #expect(
            try await copy.json("cards", "history").column("event")
                == (format == "json" ? ["programmed", "imported"] : ["imported"]))
        let again = try await copy.json("cards", "export", "--with-keys")
        #expect([again["file_data"], again["read_limit"]] == ["001234", "500"])

        try await user.json("wipe", user.card())
        let programmed = try await bench.json("program", user.card(), "--list", file)
        #expect(programmed["label"] == "=Ann", "\(programmed.out)")
        #expect(!programmed.err.contains("ignored"))
        #expect(try await bench.json("verify", user.tap())["file_data"]?.hasPrefix("001234") == true)
        #expect(try await bench.json("file", "settings", "2", user.card())["read_limit"] == "500")
    }

    @Test func aVendorGetsTheKeysOfABatchThatIsNotYetActive() async throws {
        let (user, vendor) = (
            try await User.initialized(), try await User.initialized("--url", "https://vendor.example/")
        )
        try await user.json("keysets", "add", "batch", "--generation", "7")
        try await user.json("program", user.card("ours"))
        let uid = try #require(try await user.json("read", user.card())["uid"])
        let sheet = try user.scratch.write(
            "sheet", "Delivery 4711\n\n#;Chip ID;Name;Serial\n1;\(uid);Conference;A-001\n")
        let words = ["cards", "import", sheet, "--json", "--column", "uid=chip id", "--column", "label=Serial"]
        try await user.start(words).wait().expectFailure("bad_file", exit: 2)
        try await user.json("cards", "import", sheet, "--keyset=batch", "--column", "uid=tag").expectFailure(
            "bad_file", exit: 2)
        try await user.json("cards", "import", sheet, "--column", "Serial=label").expectFailure("usage", exit: 2)
        let beforehand = try await user.json("cards", "keys", uid, "--keyset", "batch")
        #expect(try await user.start(words + ["--keyset=batch", "--state=pending"]).wait()["imported"] == "1")
        #expect(try await user.json("cards", "keys", "A-001").out == beforehand.out)

        let keys = user.scratch["keys.csv"]
        #expect(
            try await user.json("cards", "export", keys, "--keyset=batch", "--state=pending", "--with-keys")["exported"]
                == "1")
        #expect(try await vendor.json("program", user.card(), "--list", keys)["label"] == "A-001")
        #expect(try await user.verdict()["status"] == "inactive")
        try await user.start(words + ["--keyset=batch"]).wait()
        let verdict = try await user.verdict()
        #expect([verdict["status"], verdict["keyset"], verdict["generation"]] == ["valid", "batch", "7"])
    }

    @Test func aPendingBatchIsProgrammedHereFromItsExport() async throws {
        let user = try await User.initialized()
        let uids = try await user.run("read", "--count", "1", user.card()).out
        try await user.json("cards", "import", user.scratch.write("uids", uids), "--keyset=default", "--state=pending")
        try await user.json("cards", "export", user.scratch["batch.csv"])
        let run = try await user.json("program", user.card(), "--batch", "--list", user.scratch["batch.csv"])
        #expect([run["uid"], run["generation"]] == [uids.trimmed, "0"])
        #expect(run.err.contains("1 of 1 rows"))
    }

    @Test func aListOfLabelsIsRehearsedAndItsSummaryNamesWhatIsLeft() async throws {
        let user = try await User.initialized()
        let list = try user.scratch.write("list", "sep=;\nName\nAnn\nBob\nAnn\n")
        let rehearsal = try await user.run("program", "--dry-run", "--list", list)
        #expect(rehearsal.out.split(separator: "\n").map { $0.contains("Ann") } == [true, false, true])
        #expect(rehearsal.err.contains("several rows have the label \"Ann\""))
        let run = try await user.run("program", user.card(), "--count", "1", "--list", list)
        #expect(
            run.out.wholeMatch(of: /\[emulator:.*\] programmed  [0-9A-F]{14}  generation 0  Ann\n/) != nil, "\(run.out)"
        )
        #expect(run.err.contains("1 of 3 rows, 1 of 1 done, 0 failed"))
        #expect(run.err.contains("2 rows left over: Bob, Ann"))
        #expect(try await user.verdict()["label"] == "Ann")
    }

    @Test(arguments: ["No.", "{n}{n}", "{n:0}", "{n:3", "{uid}", "{n}}"])
    func aPatternWithoutOneNumberIsRefused(pattern: String) async throws {
        try await User.initialized().json("program", "--numbered", pattern, "--dry-run").expectFailure("usage", exit: 2)
    }

    /// Rows and entries lie across the pieces in which a file is read.
    @Test(arguments: ["csv", "json", "jsonl"])
    func aLongFileIsImportedWholeOrNotAtAll(format: String) async throws {
        let (user, padding) = (try await User.initialized(), String(repeating: "é]\",", count: 900))
        let rows = (0..<2100).map { number in
            let uid = Fleet(.withID, 0..<0).uid(number)
            return format == "csv"
                ? CSV.row(["\(uid)", "\(number)", padding])
                : JSON(["uid": uid, "label": "\(number)", "x": padding]).text
        }
        let text = { (rows: [String]) in
            format == "json"
                ? "[\(rows.joined(separator: ",\n"))]"
                : (format == "csv" ? "uid,label,x\n" : "") + rows.joined(separator: "\n")
        }
        try await user.json("cards", "import", user.scratch.write("in", text(rows + [rows[0]])), "--keyset=default")
            .expectFailure("bad_file", exit: 2)
        #expect(try await user.json("cards", "history").out == "")
        #expect(
            try await user.json("cards", "import", user.scratch.write("in", text(rows)), "--keyset=default")["imported"]
                == "2100")
        #expect(try await user.json("cards", "list").column("label") == (0..<2100).map { "\($0)" })
    }

    @Test func timesAreRFC3339ToTheMillisecond() {
        for time in Int64(1_798_213_946_000)..<1_798_213_947_001 {
            #expect(Timestamp.parse(Timestamp.text(time)) == time)
        }
        #expect(Timestamp.text(1_798_213_946_071) == "2026-12-25T15:52:26.071Z")
        #expect(Timestamp.parse("2026-12-25T16:52:26+01:00") == 1_798_213_946_000)
        #expect(Timestamp.parse("2026-12-25") == 1_798_156_800_000)
        for text in ["", "2026-12-25T15:52:26", "25.12.2026", "2026-13-01"] { #expect(Timestamp.parse(text) == nil) }
    }
}
