import NTAG424Bolt
import NTAG424Desk
import NTAG424IO
import NTAG424Server

extension Option {
    fileprivate static let listen: Option = Option(
        "listen", "HOST:PORT", help: "Where to listen (default 127.0.0.1:8426)")
    fileprivate static let publicURL: Option = Option(
        "public-url", "URL", help: "The https address under which browsers reach it; needed except on loopback")
    static let allowRelay: Option = Option(
        "allow-relay", help: "Let a page lend its computer's reader through BTCPay Vault; it learns its cards' keys")
}

extension Command {
    static let desk: Command = Command(
        name: "desk", summary: "Serve a page on which volunteers issue, check and take back cards",
        discussion: """
            It runs `program --batch` on every reader, or on those that --reader names, until it is interrupted. Whoever
            has the link that it prints can issue, block, replace and wipe cards. The link ends with this process.
            """,
        options: [.listen, .publicURL, .allowRelay] + Option.programming.filter { $0.name != Option.replaces.name },
        example: "ntag424 desk --list guests.csv --numbered '{n:3} {label}'",
        action: .run { arguments in
            let (host, port) = try arguments.endpoint(.listen, default: "127.0.0.1:8426")
            try DeskRoutes.check(listenHost: host, publicURL: arguments[.publicURL])
            try arguments.checkExclusive(.reader, .allReaders)
            let goal = try arguments.integer(.count, in: 1...1_000_000_000)
            let limits = try arguments.sessionLimits()
            guard let makeStation = try await arguments.prepareIssuing(progress: { _, _, _ in }) else { return }
            let fields = try await arguments.deskFields()
            let console = arguments.console
            let tally = Tally(console: console, goal: goal) { _ in true }
            let issuing = BatchRun(goal: goal, observer: tally.record)
            var setup = Desk.Setup(
                issuing: issuing, returning: BatchRun(goal: nil, observer: tally.record), limits: limits,
                allowsRelay: arguments.has(.allowRelay), notices: console.notices, makeStation: makeStation)
            setup.trace = try arguments.tracer()
            let desk = try await Desk(setup)
            let routes = DeskRoutes(desk, listenHost: host, publicURL: arguments[.publicURL])
            Interruption.catchOnce()
            let server = try TapServer(host: host, port: port, routes: routes)
            let link = routes.link(port: server.port)
            try console.emit(
                JSON(["status": "ok", "listen": host.withPort(server.port), "link": link]),
                ["Open this link, and give it only to those who work at the desk. Ctrl-C ends it.", link])
            await desk.start(on: fields)
            await Interruption.watch {
                await desk.stop()
                await server.stop()
            }.value
            try await tally.close(issuing.counts, unfinished: issuing.unfinished, at: makeStation())
        })
}

extension Arguments {
    /// Every reader, unless some are named. A desk that borrows readers can do without any.
    fileprivate func deskFields() async throws -> [any TagField] {
        do {
            return try await fields(takesAll: !has(.reader))
        } catch let error as NTAGError
            where has(.allowRelay) && !has(.reader) && [.noReader, .noDaemon].contains(error.code)
        {
            console.note("This machine has no reader, so the desk works only with those that pages lend it.")
            return []
        }
    }
}
