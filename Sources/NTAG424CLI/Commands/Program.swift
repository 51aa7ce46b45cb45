import NTAG424Bolt

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give cards their URL and their keys, and check a tap of each",
        discussion:
            "If a card leaves the reader too early, put it back and run the command again, which finishes the card.",
        options: Option.programming,
        example: "ntag424 program --reader ACR122 --count 50 --numbered 'No. {n:3}'",
        action: .run { arguments in
            let cards = try CardRun(arguments)
            guard let makeStation = try await arguments.prepareIssuing(progress: cards.progress) else { return }
            try await cards.run(makeStation)
        })
}
