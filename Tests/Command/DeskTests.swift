#if Network && Server
import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// The desk's routes, without a browser. BrowserTests.swift has the page.
@Suite(.timeLimit(.minutes(30))) struct DeskTests {
    @Test func onlyItsOwnLinkHostAndOriginAreAdmitted() async throws {
        let user = try await User.initialized()
        try await RunningDesk.running(user, [user.card(), "--public-url", "https://desk.example/event/"]) { desk in
            #expect(desk.link.wholeMatch(of: /https:\/\/desk\.example\/event\/[0-9a-f]{32}\//) != nil)
            let page = try desk.ask("GET", desk.link, host: "desk.example")
            #expect(page.status == 200 && page.head.contains("default-src 'none'") && !page.head.contains("65092"))
            #expect(try desk.ask("GET", String(desk.link.dropLast())).status == 308)
            for path in ["/", "/state", "/desk.js", "/\(String(repeating: "0", count: 32))/state"] {
                #expect(try desk.ask("GET", path).status == 403)
            }
            #expect(try desk.ask("GET", desk.link + "state", host: "rebound.example").status == 403)
            let (json, body) = ("Content-Type: application/json", #"{"panel":1,"mode":"help"}"#)
            for origin in ["https://other.example", "http://127.0.0.1:1", "null"] {
                #expect(
                    try desk.ask("POST", desk.link + "mode", [json, "Origin: \(origin)"], body: body).status == 403)
            }
            #expect(try desk.ask("POST", desk.link + "mode", ["Content-Type: text/plain"], body: body).status == 415)
            #expect(try desk.ask("POST", desk.link + "mode", [json, "Content-Length: 2000000"]).status == 413)
            for flawed in ["", "[]", #"{"panel":1,"mode":"other"}"#] {
                #expect(try desk.ask("POST", desk.link + "mode", [json], body: flawed).status == 400)
            }
            #expect(try desk.post("open-relay", [:]).field("status") == "error")
            try await desk.panel(showing: #""mode":"issue""#, "Done")
            #expect(
                try desk.ask("POST", desk.link + "mode", [json, "Origin: https://desk.example"], body: body).status
                    == 200)
        }
    }

    @Test(arguments: [[], ["--public-url=http://desk.example"], ["--public-url=http://127.0.0.1"]])
    func beyondLoopbackItNeedsHTTPS(words: [String]) async throws {
        let user = try await User.initialized()
        try await user.start(["desk", user.card(), "--listen=0.0.0.0:0", "--json"] + words).wait().expectFailure(
            "usage", exit: 2)
    }

    @Test func itOutlastsAnOutageAndShowsNoSecret() async throws {
        let event = try await Event()
        event.lnbits.intercept { $0.target.contains(/scan|health/) ? (502, "") : $1() }
        let printed = try await RunningDesk.running(event.user, [event.card("a")] + event.options) { desk in
            try await desk.panel(showing: "payment server does not answer", "001 Ann Lee", "put_aside")
            try await eventually { try desk.state()["lnbits"] == .bool(false) }
            #expect(try desk.state().field("wallets_without_backup") == "3")
            event.lnbits.intercept { $1() }
            try FileManager.default.moveItem(atPath: event.table["a"], toPath: event.table["torn"])
            try await desk.panel(showing: "This is another card")
            try await eventually { rename(event.table["torn"], event.table["a"]) == 0 }
            try await desk.panel(showing: "Done", "001 Ann Lee")

            try await event.backUp()
            try await eventually { try desk.state()["backup_age"] != nil }
            let uid = try #require(event.lnbits.cards[0].field("uid"))
            let shown = try [
                desk.state().text, desk.post("check", ["uid": uid]).text,
                desk.ask("GET", desk.link + "insert/" + uid).body,
            ].joined()
            let account = event.lnbits.newAccounts[0]
            let secrets =
                ["k0", "k1", "k2", "external_id"].map { event.lnbits.cards[0].field($0)! } + [
                    account.apiKey, account.user,
                ]
            #expect(
                shown.contains(account.address) && !secrets.contains { shown.lowercased().contains($0.lowercased()) })
        }
        #expect(printed.column("status") == ["ok", "error", "programmed"])
        #expect(printed.lines[1].field("hint")?.contains("command") == false)
    }

    @Test func aGuestWhoIsAddedOutlastsTheDesk() async throws {
        let event = try await Event("label\nAnn\n")
        try await RunningDesk.running(event.user, [event.card("a")] + event.options) { desk in
            try await desk.panel(showing: "Done")
            #expect(try desk.post("add", ["name": "ANN"]).field("message") == "The list has a guest of that name.")
            #expect(try desk.post("add", ["name": "a\nb"]).field("status") == "error")
            for name in ["Zoë", "Yan"] { #expect(try desk.post("add", ["name": name])["row"] != nil) }
        }
        #expect(try await event.issue("b")["label"] == "002 Zoë")
        try event.write("id,label\n1,Ann\n2,Zoe\n3,Yan\n")
        #expect(try await event.issue("c")["label"] == "003 Yan")
        try await event.issue("d").expectFailure("no_row", exit: 1)
        #expect(event.lnbits.newAccounts.map(\.name) == ["Ann", "Zoë", "Yan"])
    }

    @Test(arguments: [false, true]) func aCardThatCannotBeDisabledIsNotPutAsideInSilence(isAtLNbits: Bool) async throws
    {
        let (user, lnbits) = (try await User.initialized(), try FakeLNbits())
        if isAtLNbits {
            lnbits.intercept { $0.target.contains("/scan/") ? (503, "") : $1() }
            let terms = ["--tx-limit", "1", "--daily-limit", "1", "--label", "Ann"]
            _ = try await user.start(["program", user.card()] + lnbits.options + terms).wait()
        } else {
            // The record of a card that has been begun with a service's keys.
            let other = try await User.initialized()
            try await other.run("program", other.card(), "--keys", other.scratch.write("keys", cardKeys(1).setupJSON))
            try await other.run("cards", "export", other.scratch["export.json"])
            let begun = try other.scratch.text("export.json").replacing(
                #""state":"active""#, with: #""state":"pending""#)
            try await user.run("cards", "import", user.scratch.write("begun.json", begun))
        }
        let uid = try #require(try await user.json("cards", "list")["uid"])
        #expect(try await user.json("cards", "show", uid)["state"] == "pending")
        try await RunningDesk.running(user, [user.card("other")]) { desk in
            try await desk.panel(showing: "Done")
            let answer = try desk.post("put-aside", ["uid": uid])
            #expect(answer.field("message")?.contains("may still pay") == true, "\(answer.text)")
        }
        #expect(try await user.json("cards", "show", uid)["state"] == "revoked")
    }

    @Test func whatAnOutageHasCutShortIsDoneAtTheNextAttempt() async throws {
        let event = try await Event()
        let ann = try #require(try await event.issue("ann")["uid"])
        event.lnbits.intercept { $0.target.contains("/scan/") ? (503, "") : $1() }
        try await RunningDesk.running(event.user, [event.card("slot")] + event.options) { desk in
            let torn = try await desk.panel(showing: "put_aside").field("put_aside")
            event.lnbits.intercept { _, _ in (503, "") }
            #expect(try desk.post("put-aside", ["uid": torn]).field("status") == "error")
            try await desk.panel(showing: "002 José García", "put_aside")
            event.lnbits.intercept { $1() }
            try desk.post("put-aside", ["uid": torn])
            try await desk.panel(showing: "Lay a card", "002 José García")

            event.lnbits.intercept { _, _ in (503, "") }
            #expect(
                try desk.post("replace", ["uid": ann, "panel": 1]).field("message")?.contains("may still pay") == true)
            event.lnbits.intercept { $0.target.contains("/scan/") ? (503, "") : $1() }
            try desk.post("replace", ["uid": ann, "panel": 1])
            #expect(event.lnbits.cards(of: "Ann Lee").map { $0.field("enable") } == ["false"])
            unlink(event.table["slot"])
            let second = try await desk.panel(showing: "put_aside", "001 Ann Lee").field("put_aside")
            try desk.post("put-aside", ["uid": second])
            #expect(try await event.run("cards", "show", second!)["state"] == "revoked")
            event.lnbits.intercept { $1() }
            unlink(event.table["slot"])
            try await desk.panel(showing: "Done", "001 Ann Lee")
            #expect(event.lnbits.cards(of: "Ann Lee").map { $0.field("enable") } == ["false", "false", "true"])
        }
    }

    @Test func aCardThatHasChangedHandsIsNotReplacedAndItsFormerGuestGetsAnother() async throws {
        let event = try await Event()
        let uid = try #require(try await event.issue("a")["uid"])
        try await RunningDesk.running(event.user, [event.card("slot")] + event.options) { desk in
            try await desk.panel(showing: "Done", "002 José García")
            try desk.post("replace", ["uid": uid, "panel": 1])
            try await event.run("wipe", event.card("a"))
            #expect(try await event.issue("a")["label"] == "003 Bob")
            unlink(event.table["slot"])
            try await desk.panel(showing: "has gone to someone else")
            #expect(try await event.pays("a"))

            try desk.post("cancel-replacement", ["panel": 1])
            let row = try desk.post("find", ["text": "ann"])["found"]?.items.first?.field("row")
            #expect(try desk.post("choose", ["row": row, "panel": 1]) == JSON([:]))
            unlink(event.table["slot"])
            try await desk.panel(showing: "Done", "001 Ann Lee")
            #expect(event.lnbits.cards(of: "Ann Lee").count == 1 && event.lnbits.newAccounts.count == 3)
        }
    }

    @Test func helpWritesNothingAndALyingCardIsNotIssued() async throws {
        let user = try await User.initialized()
        try await RunningDesk.running(user, [user.card(), "--numbered", "No. {n}"]) { desk in
            try await desk.panel(showing: "Done", "No. 1")
            try desk.post("mode", ["panel": 1, "mode": "help"])
            try await desk.panel(showing: "It pays", "Issued")
            try FileManager.default.moveItem(atPath: user.scratch["card"], toPath: user.scratch["first"])
            try await desk.panel(showing: "This card is blank")
            let blank = try user.scratch.text("card")
            try desk.post("mode", ["panel": 1, "mode": "issue"])
            try await desk.panel(showing: "Lay a card", "No. 2")
            #expect(try desk.post("wipe", ["panel": 1, "uid": "04000000000001"]).field("status") == "error")
            #expect(try user.scratch.text("card") == blank)
        }
        #expect(try await user.json("cards", "list").column("label") == ["No. 1"])
    }
}
#endif
