import NTAG424Emulator
import NTAG424IO
import NTAG424Jobs
import NTAG424SQLite
import NTAG424Service

extension Command {
    static let demo: Command = Command(
        name: "demo", summary: "Program, tap and verify a few software cards",
        discussion: "It runs the real code in a temporary directory, and fails if any verdict is not the right one.",
        example: "ntag424 demo",
        action: .run { arguments in
            let path = try Files.makeTemporaryDirectory()
            defer { Files.removeDirectory(path) }
            try await Demo(directory: ProfileDirectory(path: path), console: arguments.console).run()
        })
}

private struct Demo {
    private static let cards: [String] = ["card1", "card2", "card3"]

    private let directory: ProfileDirectory
    private let console: Console
    private let profile: Profile
    private let registry: Registry

    init(directory: ProfileDirectory, console: Console) throws {
        try directory.create(
            Profile(
                template: URLTemplate(base: "lnurlw://card.example.com/ln"),
                keys: Keyring(KeyDerivation(master: .random()))))
        self.directory = directory
        self.console = console
        profile = try directory.load()
        registry = try Registry.sqlite(at: directory.registryPath)
    }

    func run() async throws {
        try heading("Program three software cards")
        for card in Self.cards { try await program(card) }

        try heading("Tap each one and verify its URL")
        var urls: [String] = []
        for card in Self.cards {
            urls.append(try await tap(card))
            try verify(urls[urls.count - 1], expecting: .valid)
        }

        try heading("Replay the first tap")
        try verify(urls[0], expecting: .replayed)

        try heading("Forge a tap: a new URL with one digit of its MAC changed")
        let fresh = try await tap(Self.cards[1])
        try verify(fresh.dropLast() + (fresh.hasSuffix("0") ? "1" : "0"), expecting: .invalid)

        try heading("Wipe the third card and issue it again: its old URL is dead, and a new tap passes")
        let unspent = try await tap(Self.cards[2])
        try show(try await profile.wiper(registry: registry).wipe(lay(Self.cards[2])))
        try await program(Self.cards[2])
        try verify(unspent, expecting: .invalid)
        try verify(try await tap(Self.cards[2]), expecting: .valid)
    }

    private func lay(_ card: String) throws -> DNATag {
        let stored = try StoredTag(path: "\(directory.path)/\(card).json")
        return DNATag(transport: stored, radioID: stored.tag.radioID)
    }

    private func program(_ card: String) async throws {
        try show(try await profile.programmer(registry: registry).program(lay(card)))
    }

    private func tap(_ card: String) async throws -> String {
        try await lay(card).readNDEF().url ?? ""
    }

    private func verify(_ url: String, expecting status: TapStatus) throws {
        for verdict in try profile.checker(registry: registry).check([url]) {
            var text = VerdictText(console.isJSON ? .json : .text)
            let lead = console.isJSON ? "" : "  \(url)\n    "
            try Descriptor.standardOutput.writeAll(lead.utf8 + text.lines([verdict], numbers: [console.isJSON ? 1 : 0]))
            guard verdict.status == status else {
                throw NTAGError(
                    .proofFailed, "that tap should have been \(status.rawValue)",
                    hint: "this build is broken; `ntag424 vectors` may show where")
            }
        }
    }

    private func show(_ outcome: CardOutcome) throws {
        let generation = outcome.generation.map { "  generation \($0)" } ?? ""
        try console.emit(
            JSON(["status": outcome.status.rawValue, "uid": outcome.uid, "generation": outcome.generation]),
            ["  \(outcome.status.rawValue)  \(outcome.uid)\(generation)"])
    }

    private func heading(_ text: String) throws {
        if !console.isJSON { try console.write(["", text]) }
    }
}
