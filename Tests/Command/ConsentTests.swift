import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// What `program` and `wipe` do only with --yes.
@Suite(.timeLimit(.minutes(30))) struct ConsentTests {
    private static let zeros = String(repeating: "0", count: 32)

    @Test(arguments: [
        ["--master-key", zeros], ["--master-key", zeros, "--scheme", "an10922"], ["--file-key", zeros],
        ["--meta-key", zeros],
    ])
    func keysThatAnyoneKnows(options: [String]) async throws {
        let user = User()
        try await user.start(["init", "--url", Bench.base] + options).wait()
        try await user.json("program", user.card()).expectFailure("usage", exit: 2)
        #expect(try await user.memory().keys.allSatisfy { $0.version == 0 })
        #expect(try await user.json("program", user.card(), "--yes")["status"] == "programmed")
        #expect(try await user.json("program", user.card()).status == 0)
    }

    @Test func aFactoryKeyInAListStopsTheRunBeforeTheFirstCard() async throws {
        let user = try await User.initialized()
        let open = CardKeys { $0 == .key2 ? .factory : key(9 + $0.rawValue) }
        let list = try user.scratch.write(
            "list", "url,k0,k1,k2,k3,k4\n\(Bench.base),\(cardKeys(1).cells)\n\(Bench.base),\(open.cells)\n")
        let result = try await user.json("program", user.card(), "--list", list)
        result.expectFailure("usage", exit: 2)
        #expect(result["message"]?.hasPrefix("line 3: key 2 is all zeros") == true)
        #expect(!Files.exists(user.scratch["card"]))
    }

    @Test func reissuingAServicesCard() async throws {
        let user = try await User.initialized()
        try await user.json("program", user.card(), "--keys", user.scratch.write("keys", cardKeys(1).setupJSON))
        try await user.json("program", user.card(), "--reissue").expectFailure("wrong_state", exit: 1)
        #expect(try await user.tap().hasPrefix("lnurlw://s.example"))
        #expect(try await user.json("program", user.card(), "--reissue", "--yes")["url"]?.hasPrefix(Bench.base) == true)
        #expect(try await user.json("cards", "revoke", "Tea").status == 0)
    }

    @Test func wipingABlankTwin() async throws {
        let user = try await User.initialized("--url", Bench.base, "--scheme", "an10922")
        try await user.run("emulate", user.scratch["card"], "--offline")
        try user.scratch.write("twin", user.scratch.read("card"))
        try await user.run("program", user.card())
        try await user.json("wipe", user.card("twin")).expectFailure("wrong_state", exit: 1)
        #expect(try await user.verdict()["status"] == "valid")
        #expect(try await user.json("wipe", user.card("twin"), "--yes").status == 0)
        #expect(try await user.verdict()["status"] == "inactive")
    }

    @Test(arguments: [
        ("https://localhost/t", true), ("lnurlw://127.0.0.1:5000/ln", true), ("http://[::1]:80/t", true),
        ("http://shop.LOCALHOST?a=1", true), ("https://localhost.example/t", false),
        ("https://a.example/localhost", false),
    ])
    func aLoopbackAddressIsFoundInAnyURL(base: String, isRefused: Bool) async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        _ = try? await bench.program(Wire(tag), order: CardOrder(template: URLTemplate(base: base))) {
            $0.allowsLoopback = false
        }
        #expect(tag.isBlank == isRefused)
    }
}

/// In that suite, since its tests take turns at the virtual reader.
extension ReaderTests {
    @Test func aLoopbackAddressOnAReaderNeedsConsent() async throws {
        let (user, tag) = (try await User.initialized("--url", "http://localhost:8080/t"), SoftwareTag())
        let keys = try user.scratch.write("keys", cardKeys(1).setupJSON.replacing("s.example", with: "127.0.0.1:5000"))
        let reader = VirtualReader.first
        try await reader.laying(Wire(tag)) {
            try await user.json("program", reader.option, "--keys", keys).expectFailure("usage", exit: 2)
            try await user.json("program", reader.option).expectFailure("usage", exit: 2)
            #expect(tag.isBlank)
            #expect(try await user.json("program", reader.option, "--yes")["status"] == "programmed")
        }
        #expect(try await user.json("program", user.card())["status"] == "programmed")
    }
}
