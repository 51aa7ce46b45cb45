import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

extension User {
    /// Records a blank card as pending, and returns its UID.
    fileprivate func order(_ name: String, columns: [String: String] = [:]) async throws -> String {
        let uid = try #require(try await json("read", card(name))["uid"])
        let cells = [("uid", uid)] + columns.map { ($0, $1) }
        let sheet = cells.map(\.0).joined(separator: ",") + "\n" + cells.map(\.1).joined(separator: ",") + "\n"
        let result = try await json(
            "cards", "import", scratch.write(name + ".csv", sheet), "--keyset=default", "--state=pending")
        try #require(result.status == 0, "\(result.out)")
        return uid
    }

    fileprivate func factoryRows(_ options: String...) async throws -> [[String: String]] {
        let result = try await start(["cards", "export", "--format=factory"] + options).wait()
        try #require(result.status == 0, "\(result.err)")
        let lines = result.out.split(whereSeparator: \.isNewline).map { $0.components(separatedBy: ",") }
        return lines.dropFirst().map { Dictionary(uniqueKeysWithValues: zip(lines[0], $0)) }
    }

    /// Does to the card what docs/shop.md asks of a factory, with nothing but the row and the chip's commands.
    fileprivate func manufacture(_ name: String, from row: [String: String]) async throws {
        let stored = try StoredTag(path: scratch[name])
        var tag = DNATag(transport: stored)
        try await tag.selectApplication()
        var options = try await tag.authenticate(.master, with: .factory)
        if row["enable_tamper"] == "true" { try await options.configure(.tamperDetection(statusAccess: .free)) }
        if row["mode"] == "lrp" { try await options.configure(.lrp) }
        stored.tag.reset()

        tag = DNATag(transport: stored)
        try await tag.selectApplication()
        var session = try await tag.authenticate(.master, with: .factory)
        let delivered = try await tag.settings(of: .ndef)
        try await tag.write(bytes(try #require(row["ndef"])), to: .ndef, settings: delivered)
        let settings = try FileSettings(raw: bytes(try #require(row["file_settings"])), for: .ndef)
        try await tag.changeSettings(of: .ndef, from: delivered, to: settings)
        for slot in ApplicationKeySlot.allCases {
            let key = try AESKey(hex: try #require(row["k\(slot.rawValue)"]))
            try await session.changeKey(slot, from: .factory, to: key, version: 1)
        }
        try await session.changeMasterKey(to: AESKey(hex: try #require(row["k0"])), version: 1)
    }
}

/// `cards export --format factory`.
@Suite(.timeLimit(.minutes(30))) struct FactoryTests {
    private static let withData = "https://a.example/t?p={picc}&e={mac_start}{enc}&c={mac}"

    @Test(arguments: [
        ["--url", "https://a.example/t"],
        ["--url", "https://a.example/t", "--meta-slot", "3", "--file-slot", "4"],
        ["--template", "https://a.example/t?u={uid}&n={ctr}&c={mac}", "--lrp"],
        ["--url", "https://a.example/t", "--lrp"],
    ])
    func aCardThatIsMadeFromItsRowVerifiesAndCanBeWiped(options: [String]) async throws {
        let user = User()
        try #require(try await user.start(["init"] + options).wait().status == 0)
        let uid = try await user.order("card")
        let row = try #require(try await user.factoryRows().first)
        #expect(row["uid"] == uid)
        #expect(row["mode"] == (options.contains("--lrp") ? "lrp" : "aes"))
        #expect(row["enable_tamper"] == "false")
        try await user.manufacture("card", from: row)

        #expect(try await user.verdict()["status"] == "inactive")
        try await user.json("cards", "import", user.scratch["card.csv"], "--keyset=default")
        #expect(try await user.verdict()["status"] == "valid")
        #expect(try await user.json("wipe", user.card())["status"] == "wiped")
    }

    @Test func fileDataTheReadLimitAndTheSealReachTheCard() async throws {
        let user = try await User.initialized("--template", Self.withData, "--tamper-offset", "0")
        try await user.run("emulate", user.scratch["card"], "--offline", "--loop", "closed")
        _ = try await user.order("card", columns: ["file_data": "0000C0FFEE", "read_limit": "500"])
        let row = try #require(try await user.factoryRows().first)
        #expect(row["enable_tamper"] == "true")
        try await user.manufacture("card", from: row)
        try await user.json("cards", "import", user.scratch["card.csv"], "--keyset=default")

        let closed = try await user.verdict()
        #expect(closed["tamper"] == "CC")
        #expect(closed["file_data"]?.hasPrefix("4343C0FFEE00") == true)
        #expect(try await user.json("file", "settings", "2", user.card())["read_limit"] == "500")
        try await user.run("emulate", user.scratch["card"], "--offline", "--loop", "open")
        #expect(try await user.verdict()["status"] == "tampered")
    }

    @Test func theKeysOfCardsInUseStayAtHomeUnlessAskedFor() async throws {
        let user = try await User.initialized()
        let inUse = try await user.json("program", user.card("ours"))["uid"]
        let empty = try await user.json("cards", "export", user.scratch["none.csv"], "--format=factory")
        #expect(empty["exported"] == "0")
        #expect(empty.err.contains("imported as pending"))

        let ordered = try await user.order("card")
        #expect(try await user.factoryRows().map { $0["uid"] } == [ordered])
        #expect(try await user.json("cards", "history", ordered).column("event").last == "keys_released")
        #expect(try await user.factoryRows("--state=active").map { $0["uid"] } == [inUse])
    }

    @Test func theFileNamesItsCardsButProgramsAndImportsNone() async throws {
        let user = try await User.initialized()
        _ = try await user.order("card")
        let file = user.scratch["factory.csv"]
        try await user.json("cards", "export", file, "--format=factory")
        for words in [["program", user.card(), "--list", file], ["cards", "import", file]] {
            let result = try await user.start(words + ["--json"]).wait()
            result.expectFailure("bad_file", exit: 2)
            #expect(result["message"]?.contains("an export for a factory") == true)
        }
        #expect(try await user.json("cards", "revoke", "--input", file)["state"] == "revoked")
    }

    @Test func aCardWithoutAURLIsRefusedAndLeavesNoFile() async throws {
        let user = try await User.initialized("--scheme", "bolt")
        _ = try await user.order("card")
        try await user.json("cards", "export", user.scratch["out.csv"], "--format=factory").expectFailure(
            "usage", exit: 2)
        #expect(!Files.exists(user.scratch["out.csv"]))
    }
}
