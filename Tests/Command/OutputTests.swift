import Foundation
import NTAG424
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct OutputTests {
    private static let hostile = "\u{1B}]0;x\u{7}\u{9B}2J\u{202E}\"\\\u{7F}"

    @Test(arguments: [[], ["--json"]])
    func noTextFromOutsideSteersATerminalOrBreaksJSON(form: [String]) async throws {
        let user = try await User.initialized("--template", "x:?p={picc}&e={mac_start}{enc}&c={mac}")
        let message = NDEFMessage([
            NDEFRecord(uri: Self.hostile), try NDEFRecord(text: Self.hostile, language: Self.hostile),
            try NDEFRecord(format: .media, type: Array(Self.hostile.utf8), payload: [0x1B]),
        ])
        try await user.run("file", "write", "2", message.file.hex, user.card("odd"))
        let uid = try #require(
            try await user.json("program", user.card(), "--label", Self.hostile, "--file-data", "1B9B")["uid"])
        let commands = [
            ["read", user.card("odd")], ["read", "--count", "1", user.card("odd")], ["info", user.card("odd")],
            ["program", user.card()],
            ["cards", "list"], ["cards", "show", uid], ["verify", try await user.tap(), "--tamper-offset", "0"],
            ["verify", Self.hostile],
            [
                "explain", "x:\u{9B}\u{202E}?uid=04494ACAFD1990&ctr=00001E&mac=E8E4FD1BDC5005D3", "--file-key",
                AESKey.factory.exposedHex(),
            ],
            ["cards", "import", Self.hostile], [Self.hostile],
            ["info", "--reader", "emulator:/" + Self.hostile + "/x"],
        ]
        for words in commands {
            let result = try await user.start(words + form).wait()
            let shown = result.out + result.err
            let controls = shown.unicodeScalars.filter {
                $0 != "\n" && [.control, .format].contains($0.properties.generalCategory)
            }
            #expect(controls.isEmpty, "\(words)")
            #expect(!(result.out + result.err).isEmpty, "\(words)")
            for line in form.isEmpty ? [] : result.out.split(separator: "\n") {
                #expect(throws: Never.self, "\(words)") { try JSONSerialization.jsonObject(with: Data(line.utf8)) }
            }
        }
    }

    @Test func anExportShownOnATerminalSteersNothing() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card(), "--label", "a\u{1B}[2Jb")
        let shown = try await user.capped("script -qec \"'\(User.binary)' cards export\" /dev/null").out
        #expect(shown.contains("a\\u{1B}[2Jb"))
        #expect(!shown.contains("\u{1B}[2J"))
    }

    @Test(arguments: [
        "--help", "demo", "vectors", "manual", "cards list", "cards export", "info $card", "read $card",
        "read --watch $card",
        "file read 1 $card", "apdu 00A4040007D276000085010100 $card", "program $card", "program --batch $card",
        "verify x",
        "verify --input in", "explain x",
    ])
    func aFullDiskOrAClosedPipeIsAnErrorExit(command: String) async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        try user.scratch.write("in", "x\n")
        let setup = "card='\(user.card())'; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe;"
        for target in ["/dev/full", "&4"] {
            let result = try await user.capped("\(setup) ntag424 \(command) >\(target)")
            #expect(result.status == 3, "\(target): \(result.err)")
            #expect(result.err.contains("cannot write the output"), "\(target): \(result.err)")
        }
    }
}
