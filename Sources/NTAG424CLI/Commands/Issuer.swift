import NTAG424Bolt
import NTAG424IO
import NTAG424Server
import NTAG424Service

extension Option {
    fileprivate static let listen: Option = Option(
        "listen", "HOST:PORT", help: "Where to listen (default 127.0.0.1:8425)")
    fileprivate static let publicURL: Option = Option(
        "public-url", "URL", help: "The https address under which phones reach it; needed except on loopback")
    fileprivate static let cardLimit: Option = Option("count", "N", help: "Begin at most N cards")
    fileprivate static let expires: Option = Option("expires", "MINUTES", help: "How long the links last (default 480)")
    fileprivate static let resetCode: Option = Option(
        "reset-code", help: "Show the QR code of the reset link, in place of that for programming")
}

extension Command {
    static let issuer: Command = Command(
        name: "issuer", summary: "Let the Bolt phone apps issue cards into this registry",
        discussion: """
            The issuer prints a link for programming cards and a link for resetting them. Whoever has a link gets
            cards' keys, key 0 included. Both links end with this process. The issuer speaks plain HTTP, so put it
            behind a proxy for TLS.
            """,
        options: [.listen, .publicURL, .cardLimit, .expires, .resetCode, .keyset, .numbered, .reason, .masterKey]
            + Option.store,
        example: "ntag424 issuer --public-url https://issue.example.com --count 300 --numbered 'No. {n:3}'",
        action: .run { arguments in
            let (host, port) = try arguments.endpoint(.listen, default: "127.0.0.1:8425")
            try Issuer.check(address: arguments[.publicURL] ?? "http://\(host.withPort(port))")
            guard let minutes = Double(arguments[.expires] ?? "480"), (0...525_600).contains(minutes) else {
                throw arguments.misuse("--expires takes a number of minutes, up to a year's")
            }

            let issuer = try makeIssuer(arguments, lifetime: .seconds(60 * minutes))
            Interruption.catchOnce()
            let server = try TapServer(host: host, port: port, issuer: issuer)

            let console = arguments.console
            let address = host.withPort(server.port)
            let texts = try Issuer.Action.allCases.map {
                try issuer.link($0, address: arguments[.publicURL] ?? "http://\(address)")
            }
            let end = Timestamp.now + Int64(minutes * 60_000)
            try console.emit(
                JSON([
                    "status": "ok", "listen": address, "program_link": texts[0], "reset_link": texts[1],
                    "expires_at": Timestamp.text(end),
                ]), ["Listening on http://\(address). The links are secret, and last until \(end.asTime)."])
            if !console.isJSON { try show(programLink: texts[0], resetLink: texts[1], arguments) }
            await Interruption.watch(server.stop).value
        })

    /// A terminal of 24 lines has room for one code. It comes last, and its caption is beside it, so that neither
    /// scrolls away.
    private static func show(programLink: String, resetLink: String, _ arguments: Arguments) throws(NTAGError) {
        let console = arguments.console
        try console.write(["", "To program: \(programLink)", "", "To reset: \(resetLink)"])
        let (link, purpose) = arguments.has(.resetCode) ? (resetLink, "RESET") : (programLink, "program")
        guard Descriptor.standardOutput.isTerminal, let code = try? QRCode(link, margin: 2) else { return }
        try console.write(
            code, caption: ["To \(purpose) cards, scan this", "with the phone's camera,", "not from inside the app."])
    }

    private static func makeIssuer(_ arguments: Arguments, lifetime: Duration) throws -> Issuer {
        let pattern = try arguments[.numbered].map(NumberPattern.init)
        let cardLimit = try arguments.integer(.cardLimit, in: 0...1_000_000_000)
        let stored = try arguments.storedProfile()
        var deployment = try arguments.deployment()
        deployment.patience = .seconds(5)
        let profile = try deployment.limitingEnrolment(of: stored)
        let issuer = try Issuer(
            profile: profile, registry: deployment.open(for: profile), pattern: pattern, cardLimit: cardLimit,
            lifetime: lifetime)
        issuer.report = { [console = arguments.console] action, result in
            switch result {
            case .success(let card):
                console.note(
                    "keys released to \(action.rawValue)  \(card.uid)  generation \(card.generation)"
                        + (card.label.map { "  \($0)" } ?? ""))
            case .failure(let error):
                console.note("refused to \(action.rawValue)\(error.uid.map { " \($0)" } ?? ""): \(error.message)")
            }
        }
        return issuer
    }
}
