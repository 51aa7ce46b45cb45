import NTAG424IO

@testable import NTAG424Emulator

/// Sends the requests and APDUs of the Bolt phone apps, in their order.
struct Phone {
    struct Refused: Error {
        let status: Int
    }

    /// Posts a body to the program link or the reset link.
    let post: (_ action: String, _ body: JSON) async throws -> (status: Int, body: JSON)

    /// - Returns: The test tap, with the zero bytes that follow it in the file.
    @discardableResult
    func program(_ wire: Wire) async throws -> String {
        let tag = wire.host
        try await tag.selectApplication()
        guard try await tag.keyVersion(.key1) == 0 else { throw Refused(status: 0) }
        let reply = try await ask("program", JSON(["UID": wire.tag.uid]))
        let (base, keys) = (try reply.string("LNURLW"), try keys(in: reply))
        let url =
            base + (base.contains("?") ? "&" : "?") + "p=" + String(repeating: "0", count: 32) + "&c=0000000000000000"
        try await write(url, to: wire)

        var session = try await tag.authenticate(.master, with: .factory)
        let offset = { (name: String) in [UInt8(url.split(separator: name)[0].utf8.count + 9), 0, 0] }
        let settings = try FileSettings(decoding: bytes("40 00E0 C1 FF12") + offset("p=") + offset("c=") + offset("c="))
        try await tag.changeSettings(of: .ndef, from: TagFile.ndef.factorySettings, to: settings)
        for slot in ApplicationKeySlot.allCases {
            try await session.changeKey(slot, from: .factory, to: keys[slot.slot], version: 1)
        }
        try await session.changeMasterKey(to: keys[.master], version: 1)
        let tap = String(utf8: try await tag.read(.ndef, at: 7, settings: settings))
        _ = try await tag.authenticate(.master, with: keys[.master])
        return tap
    }

    func reset(_ wire: Wire) async throws {
        let tag = wire.host
        let url = try await tag.readNDEF().url
        try await tag.selectApplication()
        guard try await tag.keyVersion(.key1) != 0 else { throw Refused(status: 0) }
        let keys = try keys(in: await ask("reset", JSON(["LNURLW": url])))

        var session = try await tag.authenticate(.master, with: keys[.master])
        try await tag.changeSettings(
            of: .ndef, from: wire.tag.memory[.ndef].settings, to: FileSettings(decoding: bytes("40 E0EE 01 FFFF")))
        for slot in ApplicationKeySlot.allCases {
            try await session.changeKey(slot, from: keys[slot.slot], to: .factory, version: 0)
        }
        try await session.changeMasterKey(to: .factory, version: 0)
        try await write("", to: wire)
    }

    private func ask(_ action: String, _ body: JSON) async throws -> JSON {
        let (status, reply) = try await post(action, body)
        guard status == 200 else { throw Refused(status: status) }
        return reply
    }

    private func keys(in reply: JSON) throws -> CardKeys {
        try CardKeys { try AESKey(hex: reply.string("K\($0.rawValue)")) }
    }

    private func write(_ url: String, to wire: Wire) async throws {
        let message = [0xD1, 0x01, UInt8(url.utf8.count + 1), 0x55, 0x00] + url.utf8
        let commands = [
            bytes("00A4040007D276000085010100"), bytes("00A4000002E10300"), bytes("00A4000002E10400"),
            bytes("00D60000") + [UInt8(message.count + 2), 0, UInt8(message.count)] + message,
        ]
        for command in commands {
            guard try wire.transmit(command).suffix(2) == [0x90, 0x00] else { throw Refused(status: 0) }
        }
    }
}
