import NTAG424
import Testing

@testable import NTAG424Chip
@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// The software tag names the cause of each refusal.
@Suite(.timeLimit(.minutes(30))) struct RefusalTests {
    private static let select = "00A4040007D276000085010100"

    /// The commands before the last one set the scene.
    @Test(arguments: [
        (["90F50000010200"], "application is not selected"), ([select, "90F50000010400"], "no file 4"),
        ([select, "90F50000020200"], "must end in an Le"), ([select, "90F5000005020000"], "Lc is 5, and 3 bytes"),
        ([select, "90F5000002020000"], "has 2 bytes, and must have 1"), (["90"], "has 1 byte,"),
        ([select, "90AD0000070300000000000000"], "a session with key 2 or key 3, and there is none"),
        ([select, "90AD00000702FF000002000000"], "offset 255 and length 2"), ([select, "90F60000010200"], "nobody"),
        ([select, "9060000000", select], "91AF"), ([select, "00B0000000"], "no file is selected"),
        ([select, "00A4000C02E104", "00D6000001AA00"], "no Le"), (["80A4000000"], "class is 80"),
        ([select, "9071000002030000", "90AF000020\([UInt8].zeros(32).hex)00"], "not made with the tag's key 3"),
    ])
    func outsideASession(commands: [String], cause: String) {
        let tag = SoftwareTag()
        for command in commands { _ = tag.transmit(bytes(command)) }
        #expect(tag.refusalCause?.contains(cause) == true, "\(tag.refusalCause ?? "")")
        _ = tag.transmit(bytes(Self.select))
        #expect(tag.refusalCause == nil)
    }

    @Test(arguments: [
        ("90640000010000", "must end in a MAC"), ("9064000009000102030405060708" + "00", "its MAC is wrong"),
        ("90AD0000070300000000000000", "key 2 or key 3, and this one has key 0"), ("00B0840000", "a session is open"),
    ])
    func inASession(command: String, cause: String) async throws {
        let tag = SoftwareTag()
        let host = tag.connect()
        try await host.selectApplication()
        _ = try await host.authenticate(.master, with: .factory)
        _ = tag.transmit(bytes(command))
        #expect(tag.refusalCause?.contains(cause) == true, "\(tag.refusalCause ?? "")")
    }

    @Test func badPaddingIsToldFromAWrongMAC() async throws {
        let tag = SoftwareTag()
        let host = tag.connect()
        try await host.selectApplication()
        _ = try await host.authenticate(.master, with: .factory)
        var channel = try #require(tag.channel)
        let sealed = channel.seal(.command, code: 0x5F, header: [2], data: .zeros(16), mode: .full)
        // Without the block of padding, the first block still decrypts, to zeros.
        await expectError(.commandRefused) {
            try await host.send(.changeFileSettings, header: [2], data: Array(sealed[1...16]), mode: .mac)
        }
        #expect(tag.refusalCause?.contains("its MAC is right") == true)
    }

    @Test func aWrongOldKeyIsNamedButNotShown() async throws {
        let tag = SoftwareTag().with { $0[.key2].value = key(0xA7) }
        let host = tag.connect()
        try await host.selectApplication()
        await expectError(.commandRefused) {
            var session = try await host.authenticate(.master, with: .factory)
            return try await session.changeKey(.key2, from: key(0xB7), to: key(0xC7), version: 1)
        }
        let cause = try #require(tag.refusalCause)
        #expect(cause.contains("the old key is not the tag's key 2"))
        #expect(!cause.contains(/[0-9A-Fa-f]{6}/))
    }
}
