import NTAG424Emulator
import NTAG424IO
import NTAG424Tables

extension Option {
    fileprivate static let vpcd: Option = Option(
        "vpcd", "HOST:PORT", help: "Where vpcd listens (default 127.0.0.1:35963)")
    fileprivate static let loop: Option = Option(
        "loop", "STATE", choices: ["open", "closed"],
        help: "Set a TagTamper's loop to open or closed; a new FILE becomes that chip")
    fileprivate static let uid: Option = Option("uid", "UID", help: "The UID of a new FILE, in place of a random one")
    fileprivate static let offline: Option = Option("offline", help: "Make or change FILE, and exit")
    fileprivate static let pipe: Option = Option(
        "pipe", help: "Answer each line of hex on stdin with one on stdout, without pcscd")
    fileprivate static let leaveAt: Option = Option(
        "leave-at", "N", help: "Lift the card at its Nth APDU, before that takes effect, and exit 1")
    fileprivate static let loseReply: Option = Option(
        "lose-reply", help: "With --leave-at: the APDU takes effect, and only its reply is lost")
}

extension Command {
    static let emulate: Command = Command(
        name: "emulate", operands: "FILE", summary: "Lay a software tag on pcscd's virtual reader, or on a pipe",
        discussion: """
            The tag is kept in FILE, which is blank if new. Any PC/SC program then sees it as a card. Ending this
            command lifts the card. With --pipe, each line is one command APDU and gets one reply with its status word,
            and stderr says why the tag refused a command.
            """,
        options: [.vpcd, .pipe, .leaveAt, .loseReply, .uid, .loop, .offline, .trace, .transcript],
        example: "ntag424 emulate card.json --vpcd 127.0.0.1:35963",
        action: .run { arguments in
            try arguments.checkExclusive(.vpcd, .pipe, .offline)
            let departure = try departure(arguments)
            let (host, port): (String, UInt16) = try arguments.endpoint(.vpcd, default: "127.0.0.1:35963")
            let isOpen = try arguments.choice(.loop, among: [("open", true), ("closed", false)])
            let uid = try arguments[.uid].map(arguments.uid)
            let card = arguments.has(.offline) || arguments.has(.pipe) ? nil : try VirtualCard(host: host, port: port)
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
            guard !arguments.has(.offline) else {
                try arguments.console.emit(
                    JSON(["status": "ok", "uid": stored.tag.uid]), ["Card \(stored.tag.uid) is saved."])
                return
            }
            // Programs that probe a reader draw refusals too, so on vpcd only a trace tells of them.
            let tellsRefusals = arguments.has(.pipe) || arguments.has(.trace)
            let watched = WatchedTag(stored, leaving: departure) { if tellsRefusals { arguments.console.note($0) } }
            let transport: any TagTransport =
                try arguments.tracer().map { TracingTransport(watched, report: $0) } ?? watched
            // Every change is saved before its reply, so stopping at any moment is lifting a card.
            for number in [SIGINT, SIGTERM] { signal(number) { _ in _exit(0) } }
            guard let card else { return try await answerLines(as: stored.tag, through: transport, arguments.console) }
            try arguments.console.emit(
                JSON(["status": "ok", "uid": stored.tag.uid, "vpcd": "\(host):\(port)"]),
                ["Card \(stored.tag.uid) is on the virtual reader at \(host):\(port). Ctrl-C lifts it."])
            try await card.serve(stored.tag, through: transport)
            throw NTAGError(.noReader, "vpcd closed the connection", hint: "check that pcscd is still running")
        })
}

private func departure(_ arguments: Arguments) throws(NTAGError) -> WatchedTag.Departure? {
    try arguments.checkExclusive(.leaveAt, .offline)
    guard let apdu = try arguments.integer(.leaveAt, in: 1...1_000_000) else {
        guard !arguments.has(.loseReply) else { throw arguments.misuse("--lose-reply needs --leave-at") }
        return nil
    }
    return WatchedTag.Departure(atAPDU: apdu, takesEffect: arguments.has(.loseReply))
}

/// A bad line ends the run, since a program that waits for its reply would otherwise hang.
///
/// - Parameter transport: Leads to `tag`.
private func answerLines(as tag: SoftwareTag, through transport: any TagTransport, _ console: Console) async throws {
    do {
        var lines = try LineReader(.standardInput, limit: 4096)
        while let (number, text) = try lines.next() {
            guard !text.hasPrefix("#") else { continue }
            guard let command = Hex.decode(spaced: text), !command.isEmpty else {
                throw FormatFlaw("line \(number) is not an even number of hex digits")
            }
            let reply: [UInt8]
            var cause: String?
            if let own = tag.readerReply(to: command) {
                reply = own
                if ResponseAPDU(bytes: own)?.isSuccess != true {
                    cause = "the reader knows only FFCA000000 in class FF"
                }
                if let cause { console.note("line \(number) is refused with \(reply.hex): \(cause)") }
            } else {
                reply = try await transport.transmit(command)
                cause = tag.refusalCause
            }
            try console.emit(
                JSON(["status": cause == nil ? "ok" : "refused", "response": reply.hex, "reason": cause]), [reply.hex])
        }
    } catch let flaw as FormatFlaw {
        throw NTAGError(
            .badFile, "the input cannot be read as APDUs: \(flaw)",
            hint: "send each command as one line of hex, such as 90 60 00 00 00; the earlier lines have taken effect")
    }
}
