import NTAG424IO
import NTAG424Profile
import NTAG424Server

extension Option {
    fileprivate static let listen: Option = Option("listen", "HOST:PORT", help: "Where to listen (127.0.0.1:8424)")
    fileprivate static let token: Option = Option("token", "KEY", help: "The bearer token that opens POST /v1/verify")
    static let noReplayCheck: Option = Option(
        "no-replay-check", help: "Run without a registry, so that a URL passes for ever")
    fileprivate static let trialLimit: Option = Option(
        "trial-limit", "N", help: "How many stored keys to try on a URL without an id (4096)")
}

extension Command {
    static let serve: Command = Command(
        name: "serve", summary: "Verify taps over HTTP",
        discussion: """
            GET a tapped URL's path and query: 200 valid, 409 replayed, 403 refused. It speaks plain HTTP, so put
            it behind a proxy for TLS. SIGTERM answers the requests that have begun, then exits.
            """,
        options: [.listen, .token, .window, .noReplayCheck, .trialLimit] + Option.store + Option.profile,
        example: "ntag424 serve --listen 127.0.0.1:8424 --token env:TOKEN",
        action: .run { arguments in
            try arguments.checkExclusive(.noReplayCheck, .db)
            let (host, port) = try arguments.endpoint(.listen, default: "127.0.0.1:8424")
            let token = try arguments.key(.token, MasterKey.init(hex:))
            let trialLimit = try arguments.integer(.trialLimit, in: 1...Int.max) ?? TapChecker.serverTrialLimit
            var setup = try Verification(arguments, checksReplays: !arguments.has(.noReplayCheck))
            // Under the server's deadline, so that an outage is reported with its cause.
            setup.patience = .seconds(5)
            guard setup.hasRegistry || arguments.has(.noReplayCheck) else {
                throw NTAGError(
                    .usage, "without a registry every URL would pass for ever",
                    hint: "give --db, or --no-replay-check if you mean it")
            }
            let console = arguments.console
            if !setup.hasRegistry { console.warn("replays are not checked") }
            Interruption.catchOnce()
            let checker = try setup.checker()
            checker.trialLimit = trialLimit
            if let warning = try checker.trialLimitWarning() { console.warn(warning) }
            let server = try TapServer(host: host, port: port, token: token, checker: checker) {
                console.note("error: \($0); \($0.hint)")
            }
            let address = host.withPort(server.port)
            try console.emit(JSON(["status": "ok", "listen": address]), ["Listening on http://\(address)"])
            await Interruption.watch(server.stop).value
            return 0
        })
}
