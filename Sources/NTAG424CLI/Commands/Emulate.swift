import NTAG424Emulator
import NTAG424IO

extension Option {
    fileprivate static let vpcd: Option = Option("vpcd", "HOST:PORT", help: "Where vpcd listens (127.0.0.1:35963)")
}

extension Command {
    static let emulate: Command = Command(
        name: "emulate", operands: "FILE", operandCount: 1...1, summary: "Lay a software tag on pcscd's virtual reader",
        discussion: """
            The tag is kept in FILE, which is blank if new. Any PC/SC program then sees it as a card. Ending this
            command lifts the card.
            """,
        options: [.vpcd, .trace], example: "ntag424 emulate card.json --vpcd 127.0.0.1:35963",
        action: .run { arguments in
            let (host, port): (String, UInt16) = try arguments.endpoint(.vpcd, default: "127.0.0.1:35963")
            let (card, address): (VirtualCard, String) = (try VirtualCard(host: host, port: port), "\(host):\(port)")
            let stored: StoredTag = try await StoredTag(path: arguments.operands[0])
            // Every change is saved before its reply, so stopping at any moment is lifting a card.
            for number: Int32 in [SIGINT, SIGTERM] { signal(number) { _ in _exit(0) } }
            let console: Console = arguments.console
            try console.emit(
                JSON(["status": "ok", "uid": stored.tag.uid, "vpcd": address]),
                ["Card \(stored.tag.uid) is on the virtual reader at \(address). Ctrl-C lifts it."])
            try await card.serve(stored.tag, through: arguments.has(.trace) ? console.tracing(stored) : stored)
            throw NTAGError(.noReader, "vpcd closed the connection", hint: "check that pcscd is still running")
        })
}
