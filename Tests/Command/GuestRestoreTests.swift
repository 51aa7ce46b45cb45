#if Network
import Foundation
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// A backup that has the wallets is enough to recognise every card that was issued after it.
@Suite(.timeLimit(.minutes(30))) struct GuestRestoreTests {
    private var event: Event

    /// The backup has Ann's card. José and Bob have got theirs since, and Dee has none.
    init() async throws {
        event = try await Event("id,label\n1,Ann Lee\n2,José García\n3,Bob\n4,Dee\n")
        try await event.issue("ann")
        try await event.backUp()
        try FileManager.default.copyItem(atPath: event.user.scratch["dir"], toPath: event.table["copy"])
        for card in ["jose", "bob"] { try await event.issue(card) }
    }

    private mutating func restore(byCopying: Bool) async throws {
        guard byCopying else { return try await event.restore() }
        event.user = User()
        try FileManager.default.copyItem(atPath: event.table["copy"], toPath: event.user.scratch["dir"])
    }

    @Test(arguments: [false, true]) mutating func noNumberOrRowIsGivenTwice(byCopying: Bool) async throws {
        try await restore(byCopying: byCopying)
        let shown = try await event.issue("bob")
        #expect([shown["status"], shown["label"]] == ["already_programmed", "003 Bob"], "\(shown.out)")
        try await restore(byCopying: byCopying)
        #expect(try await event.issue("new")["label"] == "004 Dee")
        try await event.issue("spare").expectFailure("no_row", exit: 1)
        #expect(event.lnbits.newAccounts.count == 4 && event.lnbits.cards.count == 4)
    }

    @Test(arguments: [false, true]) mutating func eachCommandFindsACardFromAfterTheBackup(byCopying: Bool) async throws
    {
        let uid = try #require(event.lnbits.cards(of: "Bob").first?.field("uid"))
        try await restore(byCopying: byCopying)
        for name in ["bob", uid, event.card("bob")] {
            let check = try await event.run("cards", "check", name)
            #expect([check["status"], check["label"], check["uid"]] == ["empty", "003 Bob", uid])
        }
        #expect(try await event.run("cards", "list").lines.count == 1)
        #expect(try await event.run("cards", "revoke", "jose garcia")["state"] == "revoked")
        #expect(try await event.run("cards", "revoke", uid)["label"] == "003 Bob")
        #expect(try await [event.pays("jose"), event.pays("bob")] == [false, false])
        try await restore(byCopying: byCopying)
        let wiped = try await event.run("wipe", event.card("bob"))
        #expect([wiped["status"], wiped["label"], wiped["balance"]] == ["wiped", "003 Bob", "0"])
    }

    @Test mutating func aNameRevokesTheReplacementThatTheBackupLacks() async throws {
        let new = try await event.run("program", event.card("second"), "--replaces", "Ann Lee")["uid"]
        try await event.restore()
        #expect(try await event.run("cards", "check", "Ann Lee")["uid"] == new)
        #expect(try await event.run("cards", "revoke", "Ann Lee").column("uid") == [new])
        #expect(try await [event.pays("ann"), event.pays("second")] == [false, false])
        #expect(try await event.run("cards", "list", "--state", "active").out == "")
    }

    @Test mutating func aReplacementThatWasRenamedSinceIsNotTakenForRevoked() async throws {
        try await event.run("program", event.card("second"), "--replaces", "Ann Lee")
        try await event.run("cards", "label", "Ann Lee", "001 Anne Lee")
        try await event.restore()
        try await event.run("cards", "revoke", "Ann Lee").expectFailure("unknown_card", exit: 1)
        #expect(try await event.run("cards", "revoke", "Anne Lee").status == 0)
        #expect(try await !event.pays("second"))
    }

    @Test mutating func aNamesakeFromAfterTheBackupMakesANameAmbiguous() async throws {
        try event.write("id,label\n1,Ann Lee\n5,Ann Lee\n")
        try await event.run(["program", "--reader=emulator:/dev/null/none"] + event.options)
        try await event.backUp()
        #expect(try await event.issue("other")["label"] == "005 Ann Lee")
        try await event.restore()
        try await event.run("cards", "revoke", "Ann Lee").expectFailure("ambiguous_card", exit: 2)
    }

    #if QR
    @Test mutating func insertsArePrintedForCardsFromAfterTheBackup() async throws {
        for (names, count) in [([], "3"), (["bob"], "1")] {
            try await event.restore()
            #expect(
                try await event.run(["cards", "print", "--output", event.table["inserts.html"]] + names)["printed"]
                    == count)
        }
    }
    #endif

    @Test func anEarlierBackupOrExportGivesAReplacedCardNoLabelBack() async throws {
        try await event.run("cards", "export", event.table["export.json"])
        let new = try await event.run("program", event.card("second"), "--replaces", "Ann Lee")["uid"]
        for words in [["backup", "restore", event.table["backup"]], ["cards", "import", event.table["export.json"]]] {
            #expect(try await event.run(words).status == 0)
            #expect(try await event.run("cards", "list", "--label", "Ann").column("uid") == [new])
            #expect(try await event.issue("second")["status"] == "already_programmed")
        }
    }

    @Test mutating func aCardThatHasChangedHandsIsItsNewHolders() async throws {
        try await event.run("wipe", event.card("ann"))
        let uid = try #require(try await event.issue("ann")["uid"])
        try await event.restore()
        try await event.run("cards", "revoke", "Ann Lee").expectFailure("unknown_card", exit: 1)
        #expect(try await event.pays("ann"))
        try await event.restore()
        #expect(try await event.run("cards", "revoke", uid)["label"] == "004 Dee")
        #expect(try await !event.pays("ann"))
    }

    @Test(arguments: [false, true]) mutating func aCardThatWasWipedSinceGoesToTheNextGuest(byCopying: Bool) async throws
    {
        try await event.run("wipe", event.card("bob"))
        try await restore(byCopying: byCopying)
        let reused = try await event.issue("bob")
        #expect(reused["label"] == "004 Dee", "\(reused.out)")
        #expect(event.lnbits.cards(of: "Bob").isEmpty)
    }

    @Test mutating func aCardThatWasTornSinceKeepsItsRow() async throws {
        event.lnbits.intercept { $0.target.contains("/scan/") ? (502, "") : $1() }
        try await event.issue("dee").expectFailure("service_unreachable", exit: 3)
        event.lnbits.intercept { $1() }
        try await event.restore()
        try await event.issue("new").expectFailure("no_row", exit: 1)
        let finished = try await event.issue("dee")
        #expect([finished["status"], finished["label"]] == ["programmed", "004 Dee"])
        #expect(try await event.pays("dee"))
    }
}
#endif
