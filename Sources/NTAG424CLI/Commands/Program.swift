import NTAG424Profile

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give a card its URL and its keys, and prove them",
        discussion: "If the card is lifted too early, run the command again: it finishes whatever is left.",
        options: [.generation, .masterKey] + Option.card + Option.store, example: "ntag424 program --reader ACR122",
        action: .run { arguments in
            let profile: Profile = try arguments.overriding(arguments.storedProfile())
            arguments.warnOfFactoryKeys(in: profile)
            let programmer: Programmer = try profile.programmer(registry: arguments.openRegistry())
            let (outcome, reader): (CardOutcome, String) = try await arguments.withOneCard {
                (try await programmer.program($0), $1)
            }
            try arguments.console.emit(outcome, reader: reader)
            return 0
        })
}
