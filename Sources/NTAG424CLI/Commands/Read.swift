import NTAG424
import NTAG424IO

extension Option {
    fileprivate static let watch: Option = Option(
        "watch", help: "Read each card that is put on the reader once, until interrupted")
    fileprivate static let reads: Option = Option("count", "N", help: "Read each card once, until N cards are read")
}

extension Command {
    static let read: Command = Command(
        name: "read", summary: "Tap a card as a phone would, and print its URL",
        discussion: """
            It needs no profile, and reads any Type 4 tag. Until it is verified, the URL is as good as a tap of the card.
            With --watch, a card must leave the field before it is read again, and each gives one line: its URL, or
            its UID if it has none.
            """,
        options: [.watch, .reads] + Option.card, example: "ntag424 read --watch | ntag424 verify --input -",
        action: .run { arguments in
            guard !arguments.has(.watch), !arguments.has(.reads) else { return try await watch(arguments) }
            let (uid, message) = try await arguments.withOneCard { tag, _ in (tag.radioUID, try await tag.readNDEF()) }
            if message.records.isEmpty {
                arguments.console.note("The card \(uid.map { "\($0) " } ?? "")holds no NDEF message.")
            } else if let uid {
                arguments.console.status("Card \(uid)")
            }
            try arguments.console.emit(message.json(uid: uid), message.records.map(\.summary))
        })

    /// A card that cannot be read is reported, and makes the exit status 1.
    private static func watch(_ arguments: Arguments) async throws {
        let console = arguments.console
        let goal = try arguments.integer(.reads, in: 1...Int.max)
        let patience = arguments.has(.watch) ? try arguments.seconds(.timeout) : try arguments.timeout()
        var count = 0
        var hasFailed = false
        try await arguments.withSession { session in
            let watcher = Interruption.watch { await session.cancel() }
            defer { watcher.cancel() }
            try await session.watchTags(patience: patience) { result in
                switch result {
                case .success(let (uid, message)):
                    let line = message.tap.flatMap { $0.isEmpty ? nil : $0 } ?? uid?.description
                    if line == nil { console.note("That card holds no URL, and hides its UID.") }
                    try console.emit(message.json(uid: uid), line.map { [$0] } ?? [])
                    count += 1
                case .failure(let error):
                    console.report(error, reader: session.name)
                    hasFailed = true
                }
                return count != goal
            }
        }
        try ExitStatus.check(!hasFailed)
    }
}

extension NDEFMessage {
    fileprivate func json(uid: UID?) -> JSON {
        JSON([
            "status": "ok", "uid": uid.orNull, "url": url.orNull, "records": records.map(\.json),
            "tap": url == nil ? tap : nil,
            "ndef": records.isEmpty ? nil : bytes.hex,
        ])
    }
}
