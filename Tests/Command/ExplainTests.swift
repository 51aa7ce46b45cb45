import Foundation
import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

private let zero = String(repeating: "0", count: 32)
private let master = Bench.master.exposedHex()

@Suite(.timeLimit(.minutes(30))) struct ExplainTests {
    @Test func itFindsWhereTheMACStarts() async throws {
        let url = "myprefix://uid=04494ACAFD1990&ctr=00001E&mac=E8E4FD1BDC5005D3"
        let result = try await User().run("explain", url, "--file-key", zero)
        #expect(result.status == 1)
        #expect(result.out.contains("'myprefix://uid={mac_start}{uid}&ctr={ctr}&mac={mac}'"))
    }

    @Test func itShowsValuesOnlyWhenAsked() async throws {
        let url = "https://ntag.nxp.com/424?e=EF963FF7828658A599F3041510671E88&c=0123456789ABCDEF"
        #expect(try await !User().json("explain", url).out.contains("94EED9EE65337086"))
        let values = try await User().json("explain", url, "--values").lines.first?["values"]
        #expect(values?.field("expected_mac") == "94EED9EE65337086")
        #expect(values?.field("session_vector") == "3CC30001008004DE5F1EACC0403D0000")
    }

    @Test func itCountsAShortPlaceholder() async throws {
        let result = try await User().json(
            "explain", "/tag?cmac=3024237ECA5E5B44&picc_data=D3754B026C37ADE1E02BF49CF491F4")
        #expect(result["status"] == "malformed")
        #expect(result["failed_stage"] == "url")
        #expect(result["reason"] == "picc_data has 30 digits, not 32")
    }

    enum Mistake: String, CaseIterable {
        case swapped
        case factory = "factory key"
        case scheme = "scheme sdm-backend"
        case generation = "generation 200"
        case lrp = "LRP"
        case masterOnTag = "used as a tag key"
        case masterAsTagKey = "is a master key"
        case range = "another range"
        case names = "another shape"
    }

    @Test(arguments: Mistake.allCases)
    func theOptionsThatItPrintsDoVerify(mistake: Mistake) async throws {
        let tag = try SoftwareTag().with { memory in
            let derivation = try KeyDerivation(mistake == .scheme ? .sdmBackend : .bolt, master: Bench.master)
            var keys = derivation.keys(for: memory.uid, generation: mistake == .generation ? 200 : 0)
            if mistake == .swapped { keys = cardKeys(0x70) }
            if mistake == .factory || mistake == .masterOnTag {
                keys = try CardKeys { _ in try AESKey(hex: mistake == .factory ? zero : master) }
            }
            let templates: [Mistake: String] = [
                .lrp: "x:?uid={uid}&ctr={ctr}&cmac={mac}", .range: "https://{mac_start}a.co/?p={picc}&c={mac}",
                .names: "https://a.co/{picc}/{mac}",
            ]
            memory.cipher = mistake == .lrp ? .lrp : .aes
            memory.set(keys, version: 1)
            memory.set(try CardLayout(URLTemplate(templates[mistake] ?? "https://a.co/?p={picc}&c={mac}")))
        }
        let (user, url) = (User(), try await tag.tap())
        let isDirect = mistake == .swapped || mistake == .masterAsTagKey
        let given = mistake == .swapped ? [key(0x72), key(0x71)].map { $0.exposedHex() } : [master, master]
        let environment = ["MASTER_KEY": master, "META_KEY": given[0], "FILE_KEY": given[1]]
        let words = isDirect ? ["--meta-key", given[0], "--file-key", given[1]] : ["--master-key", master]
        let result = try await user.start(["explain", "--json", url] + words).wait()
        #expect(result.status == 1, "\(result.out)")
        #expect(result["causes"]?.contains(mistake.rawValue) == true, "\(result.out)")
        #expect(!result.out.contains(given[0]))
        #expect(!result.out.contains(given[1]))
        let options = try #require(try result.lines.last?.array("options")).map { JSON(["o": $0]).field("o")! }
        #expect(try await user.start(["verify", url] + options, environment: environment).wait().status == 0)
    }

    @Test func itSpendsNoCounterAndKnowsTheRegistry() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card(), "--generation", "3")
        let url = try await user.tap()
        for _ in 0..<2 { #expect(try await user.run("explain", url).status == 0) }
        #expect(try await user.run("verify", url).status == 0)
        let spent = try await user.json("explain", url)
        #expect(spent.status == 1)
        #expect(spent["status"] == "replayed")
        #expect(spent["failed_stage"] == "registry")
        #expect(
            try await user.json("explain", url.dropLast(16) + "0000000000000000")["hint"]?.contains("no usual cause")
                == true)
    }
}
