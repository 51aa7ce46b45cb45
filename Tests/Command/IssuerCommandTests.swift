import Foundation
import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

#if Server && Network

/// A running `ntag424 issuer`.
private struct RunningIssuer {
    let server: Served
    let links: [String: String]

    init(_ user: User, _ options: String...) async throws {
        let child = try user.start(["issuer", "--listen", "127.0.0.1:0", "--json"] + options)
        try await eventually { child.outputSoFar.hasSuffix("\n") }
        let line = try JSON(parsing: Array(child.outputSoFar.utf8))
        server = Served(child: child, port: try #require(UInt16(line.string("listen").split(separator: ":")[1])))
        links = ["program": try line.string("program_link"), "reset": try line.string("reset_link")]
    }

    func address(_ action: String) -> String { links[action]!.split(separator: "url=")[1].removingPercentEncoding! }

    var phone: Phone {
        Phone { action, body in
            let answer = try server.ask("POST", address(action), body: body.text)
            return (answer.status, try JSON(parsing: Array(answer.body.utf8)))
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct IssuerCommandTests {
    @Test func phonesIssueCardsThatAVerifierActivates() async throws {
        let (user, tag) = (try await User.initialized(), SoftwareTag())
        try await user.json("keysets", "verifier", user.scratch["host"])
        let verifier = try await Served(
            user, ["--dir", user.scratch["host"], "--db", user.scratch["dir/registry.sqlite"]])
        let issuer = try await RunningIssuer(user, "--numbered", "No. {n}", "--count", "1")
        let tap = try await issuer.phone.program(Wire(tag)).replacing("\0", with: "%00")
        #expect(try verifier.ask("GET", tap).status == 200)
        #expect(try await user.json("cards", "show", "No. 1")["state"] == "active")
        #expect(try verifier.ask("POST", issuer.address("program"), body: "{}").status == 405)
        let secrets =
            KeySlot.allCases.map { tag.keys[$0].exposedHex() } + issuer.links.values.map { String($0.suffix(32)) }

        let body = JSON(["UID": SoftwareTag().uid]).text
        #expect(try issuer.server.ask("POST", issuer.address("program"), body: body).status == 409)
        #expect(try issuer.server.ask("POST", issuer.address("program") + "0", body: body).status == 404)
        #expect(try issuer.server.ask("GET", issuer.address("program")).status == 405)
        #expect(try issuer.server.ask("GET", await tag.tap()).status == 404)
        #expect(try issuer.server.ask("POST", issuer.address("reset"), "Content-Length: 1048577").status == 413)
        try await issuer.phone.reset(Wire(tag))
        #expect(try verifier.ask("GET", await issuer.phone.program(Wire(tag)).replacing("\0", with: "")).status == 200)

        let log = await issuer.server.child.stop()
        #expect(log.status == 0)
        #expect(log.err.components(separatedBy: "keys released").count == 4)
        #expect(!secrets.contains { log.err.lowercased().contains($0.lowercased()) })
        await verifier.child.stop()
    }

    @Test func aSecondLaptopNeedsNoKeyOfOurs() async throws {
        let (user, laptop) = (try await User.initialized(), User())
        try await laptop.json("init")
        let issuer = try await RunningIssuer(user, "--numbered", "No. {n}")
        for generation in ["0", "1"] {
            #expect(
                try await laptop.json("program", user.card(), "--link", issuer.links["program"]!, "--no-test-tap")[
                    "status"]
                    == "programmed")
            #expect(try await user.verdict()["generation"] == generation)
            #expect(try await laptop.json("wipe", user.card(), "--link", issuer.links["reset"]!)["status"] == "wiped")
        }
        #expect(try await laptop.json("cards", "list")["label"] == "No. 2")
        await issuer.server.child.stop()
    }

    @Test func anExpiredLinkIsGone() async throws {
        let issuer = try await RunningIssuer(
            User.initialized(), "--expires", "0", "--public-url", "https://a.example/issue/")
        #expect(issuer.address("program").hasPrefix("https://a.example/issue/program/"))
        #expect(
            try issuer.server.ask("POST", issuer.address("program"), body: #"{"UID":"04AA0000000001"}"#).status == 404)
        await issuer.server.child.stop()
    }

    @Test func itRefusesToStartWhereKeysWouldLeak() async throws {
        let user = try await User.initialized()
        for words in [["--listen", "0.0.0.0:0"], ["--public-url", "http://a.example"], ["--expires", "nan"]] {
            try await user.start(["issuer", "--json"] + words).wait().expectFailure("usage", exit: 2)
        }
        try await user.json("keysets", "verifier", user.scratch["host"])
        try await user.json("issuer", "--dir", user.scratch["host"]).expectFailure("verify_only", exit: 2)
        try FileManager.default.removeItem(atPath: user.scratch["dir/registry.sqlite"])
        try await user.json("issuer").expectFailure("registry_unavailable", exit: 3)
    }

    @Test(arguments: [[], ["--reset-code"]]) func aTerminalEndsInOneCodeAndItsCaption(options: [String]) async throws {
        let user = try await User.initialized()
        let command =
            ([User.binary, "issuer", "--listen", "127.0.0.1:0", "--public-url", "https://cards.conference.example.com"]
            + options).joined(separator: " ")
        let terminal = try Child(
            ["script", "--quiet", "--command", "exec \(command)", "/dev/null"],
            environment: ["NTAG424_DIR": user.scratch["dir"]])
        try await eventually { terminal.outputSoFar.contains("inside the app") }
        let lines = terminal.outputSoFar.split(whereSeparator: \.isNewline)
        await terminal.stop()
        #expect((1...23).contains(lines.count { $0.contains("\u{1B}[97") }))
        let caption = lines.suffix(3).joined()
        #expect(caption.contains(options.isEmpty ? "To program cards" : "To RESET cards") && caption.contains("camera"))
    }
}
#endif
