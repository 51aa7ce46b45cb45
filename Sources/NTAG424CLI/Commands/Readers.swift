import NTAG424IO
import NTAG424PCSC

extension Command {
    static let readers: Command = Command(
        name: "readers", summary: "List the readers, and say why if there is none",
        discussion: "SAM slots are left out. No command is sent to a card.", example: "ntag424 readers",
        action: .run { arguments in
            let slots = try await Reader.slots().filter { !$0.isSAM }
            // With only SAM slots, this gives the error that any other command would.
            if slots.isEmpty { _ = try await Reader.open() }
            for slot in slots {
                let hint = slot.isBusy ? NTAGError.readerBusy.hint : nil
                let state =
                    hint.map { "busy: another program is holding the card; \($0)" }
                    ?? (slot.hasCard ? "card present" : "no card")
                try arguments.console.emit(
                    JSON(["status": "ok", "reader": slot.name, "card": slot.hasCard, "busy": slot.isBusy, "hint": hint]
                    ),
                    ["\(slot.name): \(state)"])
            }
        })
}
