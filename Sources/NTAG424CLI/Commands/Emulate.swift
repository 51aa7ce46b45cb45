import NTAG424Emulator
import NTAG424IO

extension Option {
    fileprivate static let vpcd: Option = Option("vpcd", "HOST:PORT", help: "Where vpcd listens (127.0.0.1:35963)")
    fileprivate static let loop: Option = Option(
        "loop", "STATE", choices: ["open", "closed"],
        help: "Set a TagTamper's loop to open or closed; a new FILE becomes that chip")
    fileprivate static let uid: Option = Option("uid", "UID", help: "The UID of a new FILE, in place of a random one")
    fileprivate static let offline: Option = Option("offline", help: "Only make or change FILE")
}

extension Command {
    static let emulate: Command = Command(
        name: "emulate", operands: "FILE", summary: "Lay a software tag on pcscd's virtual reader",
        discussion: """
            The tag is kept in FILE, which is blank if new. Any PC/SC program then sees it as a card. Ending this
            command lifts the card.
            """,
        options: [.vpcd, .uid, .loop, .offline, .trace, .transcript],
        example: "ntag424 emulate card.json --vpcd 127.0.0.1:35963",
        action: .run { arguments in
            try arguments.checkExclusive(.vpcd, .offline)
            let (host, port): (String, UInt16) = try arguments.endpoint(.vpcd, default: "127.0.0.1:35963")
            let isOpen = try arguments.choice(.loop, among: [("open", true), ("closed", false)])
            let uid = try arguments[.uid].map(arguments.uid)
            let card = arguments.has(.offline) ? nil : try VirtualCard(host: host, port: port)
            let stored = try StoredTag(
                path: arguments.operands[0], chip: isOpen == nil ? .standard : .tagTamper, uid: uid)
            if let isOpen {
                guard stored.tag.hasTagTamper else {
                    throw NTAGError(
                        .usage, "that tag is no TagTamper, so it has no loop", hint: "name a new FILE to get one")
                }
                stored.tag.isLoopOpen = isOpen
                stored.tag.reset()
                try stored.save()
            }
            guard let card else {
                try arguments.console.emit(
                    JSON(["status": "ok", "uid": stored.tag.uid]), ["Card \(stored.tag.uid) is saved."])
                return
            }
            let transport: any TagTransport =
                try arguments.tracer().map { TracingTransport(stored, report: $0) } ?? stored
            // Every change is saved before its reply, so stopping at any moment is lifting a card.
            for number in [SIGINT, SIGTERM] { signal(number) { _ in _exit(0) } }
            try arguments.console.emit(
                JSON(["status": "ok", "uid": stored.tag.uid, "vpcd": "\(host):\(port)"]),
                ["Card \(stored.tag.uid) is on the virtual reader at \(host):\(port). Ctrl-C lifts it."])
            try await card.serve(stored.tag, through: transport)
            throw NTAGError(.noReader, "vpcd closed the connection", hint: "check that pcscd is still running")
        })
}
