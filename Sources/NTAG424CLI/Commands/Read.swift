import NTAG424
import NTAG424IO

extension Command {
    static let read: Command = Command(
        name: "read", summary: "Tap a card as a phone would, and print its URL",
        discussion: "It needs no profile. Until it is verified, the URL is as good as a tap of the card.",
        options: Option.card, example: "ntag424 read | ntag424 verify --input -",
        action: .run { arguments in
            let message: NDEFMessage = try await arguments.withOneCard { tag, _ in try await tag.readNDEF() }
            if message.records.isEmpty { arguments.console.note("The card holds no NDEF message.") }
            try arguments.console.emit(
                JSON(["status": "ok", "url": message.url.orNull, "records": message.records.map(\.json)]),
                message.records.map(\.summary))
            return 0
        })
}
