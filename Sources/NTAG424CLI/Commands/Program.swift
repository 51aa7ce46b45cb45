import NTAG424Bolt

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give cards their URL and their keys, and prove them",
        discussion: "If a card is lifted too early, lay it again: whatever is left gets finished.",
        options: Option.programming,
        example: "ntag424 program --reader ACR122 --count 50 --numbered 'No. {n:3}'",
        action: .run { arguments in
            let cards = try CardRun(arguments)
            guard let makeStation = try await arguments.prepareIssuing(progress: cards.progress) else { return }
            try await cards.run(makeStation)
        })
}
