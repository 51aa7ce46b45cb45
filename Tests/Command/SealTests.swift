import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424RegistryTests
@testable import NTAG424TestSupport

private let template = ["--template", "https://a.example/t?p={picc}&e={mac_start}{enc}&c={mac}"]
private let sealed = template + ["--tamper-offset", "2"]

extension User {
    /// A user with a programmed TagTamper whose seal is still closed.
    fileprivate static func withSeal(in store: Store = .sqlite) async throws -> User {
        let user = try await User.initialized(in: store, sealed)
        try await user.setLoop("closed")
        let result = try await user.json("program", user.card(), "--enable-tamper", "--yes", "--label", "Wine")
        try #require(result.status == 0, "\(result.out)")
        return user
    }

    fileprivate func setLoop(_ state: String) async throws {
        try #require(try await run("emulate", scratch["card"], "--offline", "--loop", state).status == 0)
    }
}

extension Conformance {
    func aCardOnceOpenedStaysTampered() async throws {
        let user = try await User.withSeal(in: store)
        #expect(try await user.verdict()["status"] == "valid")
        let closed = try await user.tap()
        try await user.setLoop("open")
        let opened = try await user.tap()

        let dry = try await user.json("verify", "--dry-run", "--window", "8", opened, closed)
        #expect(dry.column("status") == ["tampered", "tampered"])
        #expect(try await user.json("cards", "show", "Wine").out.contains(#""opened_at":null"#))

        let first = try await user.json("verify", opened)
        #expect(first.status == 1)
        #expect(["status", "tamper", "label"].map { first[$0] } == ["tampered", "OO", "Wine"])
        #expect(try await user.json("verify", opened)["status"] == "replayed")
        let time = try #require(try await user.json("cards", "show", "Wine")["opened_at"])

        // This tap's own letters say that the seal is closed.
        #expect(try await user.json("explain", closed)["status"] == "replayed")
        let late = try await user.json("verify", "--window", "8", closed)
        #expect([late["status"], late["tamper"]] == ["tampered", "CC"])

        for step in ["wipe", "program"] { #expect(try await user.run(step, user.card()).status == 0) }
        #expect(try await user.verdict()["status"] == "tampered")
        #expect(try await user.json("cards", "list")["opened_at"] == time)
    }

    func aSealSurvivesEveryExportAndImport() async throws {
        let user = try await User.withSeal(in: store)
        try await user.run("cards", "export", user.scratch["closed.json"])
        try await user.setLoop("open")
        #expect(try await user.verdict()["status"] == "tampered")
        let time = try #require(try await user.json("cards", "list")["opened_at"])
        try await user.run("cards", "import", user.scratch["closed.json"])
        #expect(try await user.json("cards", "list")["opened_at"] == time)

        let strangers = try await [
            User.initialized(in: store, template), User.initialized(in: store, template + ["--tamper-offset", "4"]),
        ]
        for format in [["csv"], ["csv", "--with-keys"], ["json"], ["bolt-wipe"], ["lnbits"]] {
            let file = user.scratch["export"]
            #expect(try await user.start(["cards", "export", file, "--format"] + format).wait().status == 0)
            for knowsCard in [false, true] {
                let other = try await User.initialized(in: store, sealed)
                if knowsCard { try await other.run("cards", "import", user.scratch["closed.json"]) }
                let result = try await other.json("cards", "import", file)
                #expect(result.status == 0 && !result.err.contains("ignored"), "\(format) \(result.out)\(result.err)")
                #expect(try await other.json("cards", "list")["opened_at"] == time, "\(format)")
                #expect(try await other.json("cards", "export")["tamper_offset"] == "2")
            }
            for stranger in strangers {
                let result = try await stranger.json("cards", "import", file)
                result.expectFailure("bad_file", exit: 2)
                #expect(result["hint"]?.contains("--tamper-offset 2") == true)
                #expect(try await stranger.json("cards", "list").out == "")
            }
        }

        try await user.run("backup", "create", user.scratch["backup"])
        let restored = User()
        let address = try store.newAddress(in: restored.scratch)
        let result = try await restored.run("backup", "restore", user.scratch["backup"], "--db", address)
        #expect(try await restored.json("cards", "list", "--db", address)["opened_at"] == time, "\(result.err)")
    }

    func aTapRefusedAsInactiveNeverPasses() async throws {
        let user = try await User.initialized(in: store, ["--url", Bench.base, "--enroll"])
        let uid = try #require(try await user.json("program", user.card())["uid"])
        try await user.run("cards", "revoke", uid)
        let (earlier, later) = try await (user.tap(), user.tap())
        #expect(try await user.json("verify", later, earlier).column("status") == ["inactive", "inactive"])
        try await user.run("cards", "restore", uid)
        #expect(
            try await user.json("verify", "--window", "8", earlier, later).column("status") == ["replayed", "replayed"])
        #expect(try await user.verdict()["status"] == "valid")

        // The second of these is of a card that the registry has not met.
        let taps = try await [user.tap()] + user.simulated(1, seed: 1)
        try await user.run("keysets", "add", "next")
        try await user.run("keysets", "use", "next")
        #expect(try await user.run("keysets", "retire", "default").status == 0)
        #expect(try await user.json("verify", taps[0], taps[1]).column("status") == ["inactive", "inactive"])
        #expect(try await user.run("keysets", "use", "default").status == 0)
        #expect(try await user.json("verify", taps[0], taps[1]).column("status") == ["replayed", "replayed"])
        #expect(try await user.verdict()["status"] == "valid")
    }
}

@Suite(.timeLimit(.minutes(30))) struct SealTests {
    @Test func everyOutputOfTheCommandTellsOfAnOpenedSeal() async throws {
        let user = try await User.withSeal()
        try await user.setLoop("open")
        let url = try await user.tap()
        let explained = try await user.json("explain", url)
        #expect(explained.status == 1)
        #expect([explained["status"], explained["failed_stage"]] == ["tampered", "seal"])

        let text = try await user.run("verify", url).out
        #expect(text.hasPrefix("tampered  04") && text.contains("tamper OO  (the card is genuine, and its seal"))
        let csv = try await user.run("verify", user.tap(), "--format", "csv").out
        #expect(csv.contains("\n1,tampered,04") && csv.contains(",OO,\"the card is genuine"))
        let input = try user.scratch.write("in", await user.tap())
        for _ in 0..<2 {
            let job = try await user.run("verify", "--input", input, "--output", user.scratch["out"])
            #expect(job.status == 1 && job.err.contains("1 checked: 1 tampered"))
            #expect(try user.scratch.text("out").hasPrefix("1: tampered"))
        }
        #expect(try await user.run("cards", "show", "Wine").out.contains("\nOpened "))
        let list = try await user.run("cards", "list").out
        #expect(list.contains("Wine  (seal opened 2") && list.hasSuffix("; 1 seal opened\n"))
    }

    @Test func aSealIsSeenWithoutARegistry() async throws {
        let user = try await User.withSeal()
        try await user.setLoop("open")
        let url = try await user.tap()
        let keys = Keyring(try KeyDerivation(master: MasterKey(hex: User.master)))
        let checker = TapChecker(
            verifier: TapVerifier(template: try URLTemplate(template[1]), keys: keys, tamperOffset: 2), registry: nil)
        #expect(try checker.check([url]).map(\.status) == [.tampered])
        #expect(
            TapExplainer(template: try URLTemplate(template[1]), keys: keys, tamperOffset: 2).explain(url).status
                == .tampered)
        let explained = try await User().start(["explain", url, "--json", "--master-key", User.master] + sealed).wait()
        #expect([explained["status"], explained["failed_stage"]] == ["tampered", "seal"])
    }

    @Test func aVendorCannotProgramTheListWithoutItsTamperOffset() async throws {
        let user = try await User.initialized(in: .sqlite, sealed)
        let sheet = try user.scratch.write("sheet", "uid\n04A39493CC8680\n")
        try await user.run("cards", "import", sheet, "--keyset", "default", "--state", "pending")
        try await user.run("cards", "export", user.scratch["list.csv"], "--with-keys")
        for (options, status) in [(template, "error"), (sealed, "programmed")] {
            let vendor = User()
            try await vendor.start(["init"] + options).wait()
            try await vendor.run(
                "emulate", vendor.scratch["card"], "--offline", "--loop", "closed", "--uid", "04A39493CC8680")
            let result = try await vendor.json(
                "program", vendor.card(), "--list", user.scratch["list.csv"], "--enable-tamper", "--yes")
            #expect(result.column("status").first == status, "\(result.out)")
            #expect(result.out.contains("--tamper-offset 2") == (status == "error"))
        }
    }

    #if Server
    @Test func everyAnswerOfTheServerTellsOfAnOpenedSeal() async throws {
        let user = try await User.withSeal()
        try await user.setLoop("open")
        let plain = try await Served(user, ["--forward-auth", "--log"])
        let json = try plain.ask("GET", await user.tap())
        #expect(json.status == 403 && json.body == #"{"status":"tampered"}"#)
        let page = try plain.ask("GET", await user.tap(), "Accept: text/html")
        #expect(page.status == 403 && page.body.contains("is genuine, and its seal has been opened"))
        #expect(!page.body.contains("Verified"))
        let auth = try plain.ask("GET", "/v1/auth", "X-Forwarded-Uri: \(await user.tap())")
        #expect(auth.status == 403 && auth.json.field("reason")?.contains("opened") == true)
        #expect(auth.header("NTAG424-UID") == nil)
        #expect(try plain.ask("GET", "/metrics").body.contains("ntag424_taps_total{status=\"tampered\"} 3\n"))
        let schemas = try plain.ask("GET", "/openapi.json").json["components"]?["schemas"]
        let card = try await user.json("cards", "show", "Wine").lines[0]
        #expect(schemas?["Card"]?["properties"]?.members.map(\.name).sorted() == card.members.map(\.name).sorted())
        let log = await plain.child.stop().lines.dropFirst()
        #expect(
            log.map { [$0.field("status"), $0.field("tamper")] } == Array(repeating: ["tampered", "OO"], count: 3))

        let key = String(repeating: "5A", count: 32)
        let redirecting = try await Served(user, ["--redirect", "/page", "--redirect-key", key])
        let location = try redirecting.ask("GET", await user.tap(), "Accept: text/html").header("Location")
        await redirecting.child.stop()
        let payload = try #require(location?.split(separator: ".").dropFirst().first)
        let base64 = payload.replacing("-", with: "+").replacing("_", with: "/") + "===".prefix(-payload.count & 3)
        let claims = try JSON(parsing: Array(try #require(Data(base64Encoded: String(base64)))))
        #expect(
            ["status", "tamper", "label", "uid"].map(claims.field) == ["tampered", "OO", "Wine", card.field("uid")])
    }
    #endif
}
