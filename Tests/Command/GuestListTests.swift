#if Network
import Foundation
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// A list may grow and be corrected, and each guest still gets one number and one card.
@Suite(.timeLimit(.minutes(30))) struct GuestListTests {
    @Test func aCorrectedNameIsNoNewGuest() async throws {
        let event = try await Event()
        let uid = try await event.issue("a")["uid"]
        try event.write("id,label\n9,Zoe\n03,Robert\n2.0,José García\n1,Anne Lee\n")
        #expect(try await event.issue("b")["label"] == "004 Zoe")
        #expect(try await event.issue("c")["label"] == "003 Robert")
        #expect(try await event.issue("a")["label"] == "001 Anne Lee")
        #expect(try await event.run("cards", "show", "anne lee")["uid"] == uid)
        #expect(event.lnbits.cards(of: "Ann Lee").map { $0.field("card_name") } == ["001 Anne Lee"])
        #expect(event.lnbits.newAccounts.count == 4)
        #expect(try await event.pays("a"))
    }

    @Test(arguments: [
        "1,Xavier\n2,Yusuf\n3,Cy Wu", "1,Bob Lee\n2,Ann Lee\n3,Cy Wu", "1,Bob Lee\n2,Cy Wu", "1,Bob Lee",
        "1,Zoltan Kiss",
    ])
    func idsThatHavePassedToOtherPeopleAreRefused(rows: String) async throws {
        let event = try await Event("id,label\n1,Ann Lee\n2,Bob Lee\n3,Cy Wu\n")
        try await event.issue("a")
        try event.write("id,label\n\(rows)\n")
        let refused = try await event.issue("b")
        refused.expectFailure("bad_file", exit: 2)
        #expect(refused["message"]?.contains("line 2 was \"Ann Lee\"") == true)
        #expect(try await event.run("cards", "list").column("label") == ["001 Ann Lee"])
    }

    @Test func aGuestInDoubtIsNamed() async throws {
        var event = try await Event()
        try await event.issue("a")
        try event.write("id,label\n1.23457E+17,Ann Lee\n")
        try await event.issue("b").expectFailure("bad_file", exit: 2)
        try event.write("id,label\n2,Zoltan Kiss\n3,Bob\n9,ann lee\n")
        let warnings = try await event.issue("b").err
        #expect(warnings.contains("line 2 is taken for the guest who was \"002 José García\""))
        #expect(warnings.contains(/line 4 has the name of card \w+, "001 Ann Lee"/))

        try await event.run("cards", "export", event.table["cards.csv"], "--with-keys")
        event.user = try await User.initialized("--scheme", "bolt")
        try await event.run("cards", "import", event.table["cards.csv"])
        #expect(
            try await event.issue("c")["message"]?.contains("\"002 Zoltan Kiss\", which has a wallet already") == true)
    }

    @Test func aColumnOfKeysThatComesOrGoesMakesNoNewGuest() async throws {
        let event = try await Event("label,api_key\nAnn,\(FakeLNbits.apiKey)\nBob,\n")
        try await event.issue("a")
        try event.write("label,api_key\nAnn,\(FakeLNbits.otherAPIKey)\nBob,\(FakeLNbits.otherAPIKey)\n")
        let message = try await event.issue("b")["message"] ?? ""
        #expect(
            message.contains("line 2: its card pays from another")
                && message.contains("line 3: this guest has been given"))
        try event.write("label\nAnn\nBob\n")
        #expect(try await event.issue("b")["label"] == "002 Bob")
        #expect(event.lnbits.newAccounts.map(\.name) == ["Bob"])
    }

    @Test(arguments: [
        ["label\nAnn\nBob\n", "id,label\n1,Ann\n2,Bob\n"], ["id,label\n1,Ann\n2,Bob\n", "label\nAnn\nBob\n"],
    ])
    func aRowStaysUsedWhenTheIDsComeOrGo(lists: [String]) async throws {
        let user = try await User.initialized()
        var labels: [String?] = []
        for (index, rows) in lists.enumerated() {
            labels.append(
                try await user.json("program", user.card("\(index)"), "--list", user.scratch.write("list", rows))[
                    "label"])
        }
        #expect(labels == ["Ann", "Bob"])
    }

    @Test func numbersPassOverThoseThatCardsHaveHad() async throws {
        let user = try await User.initialized()
        try await user.json("program", user.card("old"), "--label", "No. 1: Earlier")
        let list = try user.scratch.write("list", "label\n{n} Ann\n")
        #expect(
            try await user.json("program", user.card(), "--list", list, "--numbered", "No. {n}: {label}")["label"]
                == "No. 2: {n} Ann")
        #expect(try await user.json("cards", "show", "{N} ANN")["label"] == "No. 2: {n} Ann")
        try await user.json("program", user.card(), "--list", list, "--numbered", "No. {n}").expectFailure(
            "usage", exit: 2)
    }

    @Test func aListGrowsDuringARun() async throws {
        let event = try await Event("id,label\n1,Ann\n2,Bob\n")
        let run = try event.user.start(["program", "--batch", event.card("a"), "--json"] + event.options)
        try await eventually { run.outputSoFar.contains("001 Ann") }
        try event.write("id,label\n1,Ann\n1,Bob\n")
        try await eventually { run.errorsSoFar.contains("line 3: it has the id of line 2") }
        try event.write("id,label\n1,Ann\n2,Bob\n3,Cy\n")
        try await eventually { event.lnbits.newAccounts.count == 3 }
        for label in ["002 Bob", "003 Cy"] {
            try FileManager.default.moveItem(atPath: event.table["a"], toPath: event.table["before \(label)"])
            try await eventually { run.outputSoFar.contains(label) }
        }
        let result = await run.wait()
        #expect(result.status == 0 && result.err.contains("3 of 3 rows"))
    }

    @Test(arguments: [["--count", "1"], ["--batch"]])
    func aRunThatEndsByItselfClosesItsRegistry(options: [String]) async throws {
        let event = try await Event("label\nAnn\n")
        #expect(try await event.run(["program", event.card("a")] + options + event.options).status == 0)
        #expect(Files.names(in: event.user.scratch["dir"]).filter { $0.hasPrefix("registry") } == ["registry.sqlite"])
    }

    #if Server
    @Test(arguments: [["program", "--batch"], ["desk", "--listen", "127.0.0.1:0"]])
    func anInterruptedRunKeepsTheWalletInProgressAndClosesItsRegistry(command: [String]) async throws {
        let event = try await Event("id,label\n1,Ann\n2,Bob\n")
        let run = try event.user.start(command + [event.card("a"), "--json"] + event.options)
        try await eventually { run.outputSoFar.contains("001 Ann") }
        event.lnbits.intercept { request, answer in
            let reply = answer()
            if request.target == "/api/v1/account" { usleep(300_000) }
            return reply
        }
        try event.write("id,label\n1,Ann\n2,Bob\n" + (3...999).map { "\($0),Guest \($0)\n" }.joined())
        try await eventually { event.lnbits.newAccounts.count > 3 }
        let result = await run.stop()
        let made = event.lnbits.newAccounts.count
        #expect(result.status == 0 && made < 999 && !result.err.contains("goes on without"))
        #expect(result.err.contains("the money in \(made) wallets"), "\(result.err)")
        #expect(Files.names(in: event.user.scratch["dir"]).filter { $0.hasPrefix("registry") } == ["registry.sqlite"])
    }
    #endif

    @Test func aCardThatIsNamedAgainGetsAnotherWallet() async throws {
        let event = try await Event()
        let uid = try #require(try await event.run("info", event.card("a"))["uid"])
        for name in ["Ann", "Zoe"] {
            try event.write("uid,label\n\(uid),\(name)\n")
            #expect(try await event.issue("a")["status"] == "programmed")
            #expect(event.lnbits.cards.map { $0.field("wallet") } == [event.lnbits.account(name)?.id])
            try await event.run("wipe", event.card("a"))
        }
    }

    @Test func everyDuplicateIsReported() async throws {
        let user = try await User.initialized()
        let names = try user.scratch.write("names", "label\nAnn\nJosé\nann\nBob\nJose\nAnn\n")
        let warnings = try await user.json("program", "--dry-run", "--list", names).err
        #expect(warnings.contains("\"Ann\": line 2, line 4, line 7") && warnings.contains("\"José\": line 3, line 6"))
        let rows = "id,uid,label\n1,04000000000001,A\n2,04000000000001,B\n1,,C\n2,,D\n"
        let refused = try await user.json("program", "--dry-run", "--list", user.scratch.write("ids", rows))
        refused.expectFailure("bad_file", exit: 2)
        for flaw in [
            "line 3: card 04000000000001", "line 4: it has the id of line 2", "line 5: it has the id of line 3",
        ] {
            #expect(refused["message"]?.contains(flaw) == true)
        }
    }

    @Test(arguments: [
        ("José  GARCÍA ", "jose garcia"), ("Jose\u{301}", "jose"), ("Łukasz Søren Đặng", "lukasz soren dang"),
        ("Straße İpek Işık", "strasse ipek isik"), ("ΟΔΥΣΣΕΎΣ", "οδυσσευσ"), ("Сергей Ёлкин", "сергеи елкин"),
        ("Серге\u{438}\u{306}", "сергеи"), ("O’Neil がく", "o'neil がく"),
    ])
    func aSearchIgnoresAccentsAndCase(text: String, form: String) { #expect(text.searchForm == form) }
}
#endif
