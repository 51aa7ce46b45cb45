#if Network
import NTAG424
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424TestSupport

/// Each guest of a list gets one wallet, and its key stays secret and is never lost.
@Suite(.timeLimit(.minutes(30))) struct GuestWalletTests {
    @Test func allWalletsAreMadeBeforeTheFirstCard() async throws {
        let event = try await Event()
        let first = try await event.issue("a")
        #expect(first["label"] == "001 Ann Lee")
        #expect(event.lnbits.newAccounts.map(\.name) == ["Ann Lee", "José García", "Bob"])
        let routes = event.lnbits.service.requests.map { "\($0.method) \($0.target)" }
        #expect(routes.lastIndex(of: "POST /api/v1/account")! < routes.firstIndex(of: "POST /boltcards/api/v1/cards")!)
        #expect(first.err.contains("Making wallets: 3 of 3") && first.err.contains("ntag424 backup create"))

        try await event.backUp()
        let second = try await event.issue("b")
        #expect(second["label"] == "002 José García" && !second.err.contains("backup"))
        #expect(try await event.issue("a")["status"] == "already_programmed")
        #expect(event.lnbits.newAccounts.count == 3)
        #expect(event.lnbits.cards(of: "José García").map { $0.field("uid") } == [second["uid"]])
        #expect(try await event.pays("b"))
    }

    /// The requests are an account, its extension, its link, and two more accounts.
    @Test(arguments: [0, 1, 4]) func aKillWastesAtMostOneWallet(request: Int) async throws {
        let event = try await Event()
        let child = Mutex<Child?>(nil)
        event.lnbits.intercept { [lnbits = event.lnbits] _, serve in
            let answer = serve()
            if lnbits.service.requests.count == request + 1 { child.withLock { $0?.send(SIGKILL) } }
            return answer
        }
        let started = try child.withLock {
            $0 = try event.user.start(["program", event.card("a")] + event.options)
            return $0!
        }
        #expect(await started.wait().status == 128 + SIGKILL)
        #expect(try await event.issue("a")["label"] == "001 Ann Lee")
        #expect(event.lnbits.newAccounts.count == 4)
    }

    @Test func twoProcessesMakeEachWalletOnce() async throws {
        let event = try await Event("label\n" + (1...20).map { "Guest \($0)\n" }.joined())
        let children = try ["a", "b"].map {
            try event.user.start(["program", event.card($0), "--json"] + event.options)
        }
        var labels: Set<String?> = []
        for child in children { labels.insert(await child.wait()["label"]) }
        #expect(labels == ["001 Guest 1", "002 Guest 2"])
        #expect(event.lnbits.newAccounts.count == 20)
    }

    @Test func aMissingSettingIsNamed() async throws {
        let event = try await Event()
        event.lnbits.configure { $0 = .init(allowsNewAccounts: false, givesExtension: false, allowsLoginByID: false) }
        #expect(try await event.issue("a")["hint"]?.contains("LNBITS_ALLOW_NEW_ACCOUNTS") == true)
        event.lnbits.configure { $0.allowsNewAccounts = true }
        let refused = try await event.issue("a")
        refused.expectFailure("service_refused", exit: 1)
        #expect(refused["hint"]?.contains("LNBITS_USER_DEFAULT_EXTENSIONS") == true)
        #expect(event.lnbits.newAccounts.count == 1 && !Files.exists(event.table["a"]))
        event.lnbits.configure { $0.givesExtension = true }
        #expect(try await event.issue("a").err.contains("AUTH_ALLOWED_METHODS"))
        #expect(try await event.pays("a"))
    }

    @Test func aColumnNamesWalletsThatExist() async throws {
        let event = try await Event("label,api_key\nAnn,wrong\nBob,\(FakeLNbits.apiKey)\nCy,stale\nDee,\n")
        let refused = try await event.issue("a")
        refused.expectFailure("bad_file", exit: 2)
        #expect(refused["message"]?.contains(/line 2: .*line 4:/) == true)
        #expect(event.lnbits.newAccounts.isEmpty)

        try event.write("label,api_key\nBob,\(FakeLNbits.apiKey)\nDee,\n")
        let named = event.listOptions + ["--lnbits", event.lnbits.service.address] + event.lnbits.limits
        #expect(
            try await event.run(["program", event.card("a")] + named)["message"] == "line 3 of the list has no wallet")
        try await event.run(["program", event.card("a")] + event.listOptions).expectFailure("bad_file", exit: 2)
        try await event.issue("a")
        #expect(event.lnbits.cards.map { $0.field("wallet") } == [FakeLNbits.wallets[FakeLNbits.apiKey]])
        #expect(event.lnbits.newAccounts.map(\.name) == ["Dee"])
        #expect(try await event.run("cards", "revoke", "bob").status == 0)
        #expect(try await !event.pays("a"))

        try event.write("label,api_key\nEve,\(event.lnbits.newAccounts[0].invoiceKey)\n")
        #expect(try await event.issue("b")["message"]?.contains("Invalid adminkey") == true)
    }

    @Test func aGuestWithAWalletGetsNoCardThatPaysElsewhere() async throws {
        let event = try await Event()
        try await event.issue("a")
        let other = try FakeLNbits()
        for words in [event.lnbits.programOptions, other.guestOptions] {
            try await event.run(["program", event.card("b")] + event.listOptions + words).expectFailure(
                "bad_file", exit: 2)
        }
        try await event.run(["program", event.card("a")] + event.lnbits.programOptions).expectFailure(
            "wrong_state", exit: 1)
        #expect(event.lnbits.cards.count == 1 && other.newAccounts.isEmpty)
    }

    @Test func onlyAMasterKeyOpensAWallet() async throws {
        let event = try await Event()
        let issued = try await event.issue("a", "--trace")
        let ann = try #require(event.lnbits.account("Ann Lee"))
        let keys = try await event.run("cards", "keys", "ann lee")
        #expect(keys["api_key"] == ann.apiKey && keys["k0"] != nil)
        #expect(keys["wallet_link"] == "\(event.lnbits.service.address)/wallet?usr=\(ann.user)&wal=\(ann.id)")
        #expect(try await event.run("cards", "keys", "Bob")["api_key"] == event.lnbits.account("Bob")?.apiKey)

        try await event.backUp()
        var texts = [issued.out + issued.err, try event.table.text("backup")]
        for format in ["csv", "json", "bolt-wipe"] {
            texts.append(try await event.run("cards", "export", "--format", format).out)
        }
        #expect(!texts.contains { $0.contains(ann.apiKey) || $0.contains(ann.user) })

        try await event.run("keysets", "verifier", event.table["verifier"])
        let verifier = ["--dir", event.table["verifier"], "--db", event.user.scratch["dir/registry.sqlite"]]
        for words in [
            ["keys", "Bob"], ["keys", "Ann Lee"], ["export", "--with-keys"], ["check", "Ann Lee"], ["print"],
        ] {
            try await event.run(["cards"] + words + verifier).expectFailure("verify_only", exit: 2)
        }
        try await event.run(["cards", "revoke", "Ann Lee"] + verifier).expectFailure("still_enabled", exit: 1)
        #expect(try await event.run("cards", "show", "Ann Lee")["state"] == "revoked")
    }

    @Test(arguments: [["--format=json"], ["--format=json", "--with-keys"], ["--format=csv", "--with-keys"]])
    func anExportCarriesTheWallet(words: [String]) async throws {
        var event = try await Event()
        try await event.issue("a")
        try await event.run(["cards", "export", event.table["export"]] + words)
        #expect(try event.table.text("export").contains(event.lnbits.newAccounts[0].apiKey) == (words.count > 1))
        event.user = User()
        try await event.run(["init"] + (words.count > 1 ? [] : ["--master-key", User.master]))
        let imported = try await event.run("cards", "import", event.table["export"])
        #expect(imported.status == 0 && !imported.err.contains("ignored"), "\(imported.out)")
        #expect(try await event.run("cards", "revoke", "ann lee").status == 0)
        #expect(try await !event.pays("a"))
    }

    @Test func noBackupWithWalletsIsReplacedByOneWithout() async throws {
        let event = try await Event()
        try await event.run(["program", "--reader=emulator:/dev/null/none"] + event.options)
        let saved = try await event.run("backup", "create", event.table["backup"])
        #expect([saved["cards"], saved["wallets"]] == ["0", "3"])
        unlink(event.user.scratch["dir/registry.sqlite"])
        try await event.run("registry", "create", "--yes")
        try await event.run("backup", "create", event.table["backup"]).expectFailure("usage", exit: 2)
        try await event.run("backup", "restore", event.table["backup"])
        #expect(try await event.issue("a")["label"] == "001 Ann Lee")
        #expect(event.lnbits.newAccounts.count == 3)
    }

    @Test func walletsMoveToANewKeySet() async throws {
        let event = try await Event()
        try await event.issue("a")
        try await event.run("keysets", "add", "next")
        #expect(try await event.run("keysets", "use", "next").status == 0)
        #expect(try await event.issue("b")["label"] == "002 José García")
        #expect(event.lnbits.newAccounts.count == 3)
        #expect(try await event.run("cards", "check", "Ann Lee")["status"] == "empty")
    }

    @Test(arguments: [
        ["--new-wallets"], ["--list=-", "--new-wallets"], ["--numbered={n} {label}"],
        ["--replaces=Ann", "--label=Bob"],
        ["--replaces=Ann", "--batch"],
        ["--lnbits=https://a.example", "--new-wallets", "--tx-limit=1", "--daily-limit=1"],
        ["--list=-", "--lnbits=https://a.example", "--new-wallets", "--api-key=k", "--tx-limit=1", "--daily-limit=1"],
    ])
    func halfAnOrderIsRefused(words: [String]) async throws {
        let user = try await User.initialized()
        try await user.start(["program", user.card(), "--json"] + words).wait().expectFailure("usage", exit: 2)
    }
}
#endif
