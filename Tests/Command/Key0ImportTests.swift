import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// Cards that a wallet has programmed, each with a key 0 of its own.
@Suite(.timeLimit(.minutes(30))) struct Key0ImportTests {
    private func table(of cards: [AppCard]) -> String {
        "uid,k0,counter\n" + cards.map { "\($0.uid),\($0.key0.exposedHex()),1\n" }.joined()
    }

    @Test(arguments: [false, true])
    func key0AloneIsEnoughToVerifyAndToWipe(isProfilesScheme: Bool) async throws {
        let user = try await User.initialized(
            "--url", Bench.base, "--scheme", isProfilesScheme ? "dnacommunicator" : "bolt")
        var cards: [AppCard] = []
        for name in ["card", "other"] {
            let tag = SoftwareTag()
            cards.append(AppCard(uid: tag.uid))
            _ = try await tag.connect().program(URLTemplate(text: "alice@a.co"), among: cards) { _ in .factory }
            try user.scratch.write(name, tag.memory.fileText)
        }
        let file = try user.scratch.write("cards.csv", table(of: cards))
        if isProfilesScheme {
            #expect(try await user.run("cards", "import", file).status == 0)
        } else {
            let refused = try await user.run("cards", "import", file)
            #expect(refused.status == 2)
            #expect(refused.err.contains("add --scheme dnacommunicator"))
            #expect(try await user.run("cards", "import", file, "--scheme", "an10922").status == 2)
            #expect(try await user.run("cards", "import", file, "--scheme", "dnacommunicator").status == 0)
        }
        for (name, card) in zip(["card", "other"], cards) {
            let url = try #require(try await user.json("read", user.card(name))["tap"])
            let mac = try await user.json("explain", "--values", String(url.dropLast(16)) + "0123456789ABCDEF")
            #expect(mac.lines.first?["values"]?.field("expected_mac") == String(url.suffix(16)))
            let verdicts = try await user.json("verify", url, url)
            #expect(verdicts.column("status") == ["valid", "replayed"])
            #expect(verdicts.column("uid").first == card.uid.description)
        }
        #expect(try await user.json("wipe", user.card(), "--yes")["status"] == "wiped")
        #expect(try await user.memory().keys.allSatisfy { $0.value == .factory })
    }
}
