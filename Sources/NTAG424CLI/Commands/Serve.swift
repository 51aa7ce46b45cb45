import NTAG424IO
import NTAG424Server
import NTAG424Service

extension Option {
    fileprivate static let listen: Option = Option(
        "listen", "HOST:PORT", help: "Where to listen (default 127.0.0.1:8424)")
    fileprivate static let token: Option = Option(
        "token", "KEY", help: "The bearer token that opens POST /v1/verify and /v1/cards")
    fileprivate static let forwardAuth: Option = Option("forward-auth", help: "Answer a proxy at GET /v1/auth")
    fileprivate static let redirect: Option = Option(
        "redirect", "URL", help: "Send browsers to this page, with the verdict as a signed token")
    fileprivate static let redirectKey: Option = Option(
        "redirect-key", "KEY", help: "The key that signs the redirect's token")
    fileprivate static let allowOrigin: Option = Option(
        "allow-origin", "ORIGIN", repeatable: true,
        help: "Let this web origin's scripts read the answers to taps; * for all")
    fileprivate static let log: Option = Option("log", help: "Print a line of JSON for each verdict, without the URL")

    fileprivate static let trialLimit: Option = Option(
        "trial-limit", "N", help: "Try only the first N stored keys on a URL without an id (default all)")
}

extension Command {
    static let serve: Command = Command(
        name: "serve", summary: "Verify taps over HTTP",
        discussion: """
            GET a tapped URL's path and query: 200 valid, 409 replayed, 403 refused or tampered. /openapi.json has every route. It
            speaks plain HTTP, so put it behind a proxy for TLS. SIGTERM answers the requests that have begun, then exits.
            """,
        options: [
            .listen, .token, .forwardAuth, .redirect, .redirectKey, .allowOrigin, .log, .window, .noReplayCheck,
            .trialLimit,
        ]
            + Option.store + Option.profile,
        example: "ntag424 serve --listen 127.0.0.1:8424 --token env:TOKEN",
        action: .run { arguments in
            // A closed terminal or a log rotation must not end it.
            signal(SIGHUP, SIG_IGN)
            for option in [Option.db, .forwardAuth] { try arguments.checkExclusive(.noReplayCheck, option) }
            let (host, port) = try arguments.endpoint(.listen, default: "127.0.0.1:8424")
            var limits = TapService.Options()
            limits.trialLimit = try arguments.integer(.trialLimit, in: 1...Int.max) ?? limits.trialLimit
            var setup = try Verification(arguments, usesRegistry: !arguments.has(.noReplayCheck))
            setup.deployment?.patience = limits.patience
            limits.window = setup.window
            let gateway = try arguments.gateway(for: setup.profile)
            try setup.checkHasRegistry(arguments)
            let console = Console(isJSON: arguments.has(.json) || arguments.has(.log))
            if setup.deployment == nil { console.warn("replays are not checked") }
            Interruption.catchOnce()
            let server = try TapServer(
                host: host, port: port, checker: setup.checker(), limits: limits, options: gateway
            ) {
                console.note("error: \($0); \($0.hint.inCommandTerms)")
            }
            let address = host.withPort(server.port)
            try console.emit(JSON(["status": "ok", "listen": address]), ["Listening on http://\(address)"])
            await Interruption.watch(server.stop).value
        })
}

extension Arguments {
    fileprivate func gateway(for profile: Profile) throws -> GatewayOptions {
        try check(.redirect, isNeededBy: .redirectKey)
        try check(.redirectKey, isNeededBy: .redirect)
        var options = GatewayOptions()
        options.token = try key(.token, MasterKey.init(hex:))
        options.forwardsAuth = has(.forwardAuth)
        for origin in all(.allowOrigin) { try options.allow(origin: origin) }
        if has(.log) { options.log = { try Descriptor.standardOutput.writeAll($0) } }
        guard let url = self[.redirect], let key = try key(.redirectKey, MasterKey.init(hex:)) else { return options }
        guard !profile.sets.contains(where: { $0.keys.derivation?.master == key }) else {
            throw misuse("--redirect-key is a master key, which the page's server must not have")
        }
        options.redirect = try Redirect(to: url, key: key)
        if key.size < 32 {
            console.warn("HS256 calls for a --redirect-key of 32 bytes, and some libraries refuse a shorter one")
        }
        return options
    }
}
