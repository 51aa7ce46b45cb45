import NTAG424Profile

extension Command {
    static let wipe: Command = Command(
        name: "wipe", summary: "Return a card to the factory state",
        discussion:
            "Its taps are refused from the first step on. If the card is lifted too early, run the command again.",
        options: [.generation, .masterKey] + Option.card + Option.store, example: "ntag424 wipe --reader ACR122",
        action: .run { arguments in
            let wiper: Wiper = try arguments.overriding(arguments.storedProfile()).wiper(
                registry: arguments.openRegistry())
            let (outcome, reader): (CardOutcome, String) = try await arguments.withOneCard {
                (try await wiper.wipe($0), $1)
            }
            try arguments.console.emit(outcome, reader: reader)
            return 0
        })
}
