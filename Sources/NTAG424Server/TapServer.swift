public import NTAG424

/// Verifies taps over HTTP, with a `TapService`. docs/server.md has the routes. It needs the trait Server.
public final class TapServer: Sendable {
    /// The port in use, which matters if port 0 was asked for.
    public let port: UInt16
    private let server: HTTPServer

    /// Starts listening.
    ///
    /// - Parameters:
    ///   - host: The address to bind to.
    ///   - port: The port; 0 for any.
    ///   - token: Opens the routes for backends. It is 16 to 64 bytes, and kept like a master key.
    ///   - checker: Gives the verdicts.
    ///   - report: Hears when the registry goes out of reach.
    public init(
        host: String, port: UInt16, token: MasterKey?, checker: sending TapChecker,
        report: @escaping @Sendable (NTAGError) -> Void
    ) throws(NTAGError) {
        var options = TapService.Options.forServer
        options.window = checker.window
        options.trialLimit = checker.trialLimit
        server = try HTTPServer(
            host: host, port: port, service: TapService(checker: checker, options: options),
            options: GatewayOptions(token: token), report: report)
        self.port = server.port
    }

    /// Takes no new connection, answers the requests that have begun, and closes. Call it once.
    public func stop() async { await server.stop() }
}

extension TapService.Options {
    /// For a service whose callers are a server's connections, of which it holds a thousand.
    package static var forServer: TapService.Options {
        var options = TapService.Options()
        options.callerLimit = 1000
        return options
    }
}
