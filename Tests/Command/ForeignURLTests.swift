import Testing

@testable import NTAG424TestSupport

private let zero = String(repeating: "0", count: 32)
private let unfilled = "https://example.com/tag?picc_data=\(zero)&cmac=0000000000000000"

/// URLs and tags that come from other tools.
@Suite(.timeLimit(.minutes(30))) struct ForeignURLTests {
    @Test(arguments: [
        ("t?picc=5E5C236A25FA38D76D74724DC7C9893A&cmac=B76B3E5157143117", nil, "0461205ABD2390"),
        ("c?e=5E5C236A25FA38D76D74724DC7C9893A&m=B76B3E5157143117", nil, "0461205ABD2390"),
        ("t?m=047F0DEAA72290x000005x5A3E2846F0350C00", nil, "047F0DEAA72290"),
        (
            "?serial=548721&uid=04A1B2C3D4E580&ctr=000004&mac=59B0CE6E0CB6B1E2",
            "?{mac_start}serial={any}&uid={uid}&ctr={ctr}&mac={mac}", "04A1B2C3D4E580"
        ),
        (
            "tag?m=047F0DEAA72290x000005x5A3E2846F0350C00x1111222233334444", "tag?m={uid}x{ctr}x{mac}x{any}",
            "047F0DEAA72290"
        ),
    ])
    func theyVerify(path: String, template: String?, uid: String) async throws {
        let words = [
            "verify", "--json", "--no-replay-check", "--meta-key", zero, "--file-key", zero,
            "https://example.com/" + path,
        ]
        let result = try await User().start(
            words + (template.map { ["--template", "https://example.com/" + $0] } ?? [])
        )
        .wait()
        #expect(result.status == 0, "\(result.out)")
        #expect(result["uid"] == uid)
    }

    @Test func initAndKeysetsReadPlaceholders() async throws {
        let user = User()
        let made = try await user.json("init", "--url", unfilled)
        #expect(made["template"] == "https://example.com/tag?picc_data={picc}&cmac={mac}")
        #expect(made.err.contains("read as placeholders"))
        let added = try await user.json(
            "keysets", "add", "b", "--url", "https://a.co/?uid=00000000000000x000000x0000000000000000")
        #expect(added["template"] == "https://a.co/?uid={uid}x{ctr}x{mac}")
        let refused = try await user.json("keysets", "add", "c", "--url", String(unfilled.dropLast()))
        refused.expectFailure("bad_template", exit: 2)
        #expect(refused["hint"]?.contains("--template 'https://example.com/tag?picc_data={picc}&cmac={mac}'") == true)
    }

    @Test func aProfileWithAnyVerifiesAndDoesNotProgram() async throws {
        let template = "https://a.co/?{mac_start}n={any}&p={picc}&c={mac}"
        let user = try await User.initialized("--template", template)
        let refused = try await user.json("program", user.card())
        refused.expectFailure("bad_template", exit: 2)
        #expect(refused["message"]?.contains("{any}") == true)
        #expect((try? user.scratch.read("card")) == nil)
        let maker = try await User.initialized("--template", template.replacing("{any}", with: "7"))
        #expect(try await maker.run("program", user.card()).status == 0)
    }

    @Test func explainPrintsCausesThatNoOptionCures() async throws {
        let off = try await User().run("explain", unfilled)
        #expect(off.status == 1)
        #expect(off.out.contains(/Cause: .*mirror is off/))
        let slot = try await User().json(
            "explain", "--scheme", "sdm-backend-legacy", "--master-key", "00112233445566778899AABBCCDDEEFF",
            "https://example.com/tagpt?uid=04A1B2C3D4E580&ctr=000004&cmac=A17F309A4A823BC2")
        #expect(slot.status == 1)
        #expect(slot["causes"]?.contains("key 0") == true)
        #expect(slot["uid"] == "04A1B2C3D4E580")
        #expect(slot["options"] == nil)
    }
}
