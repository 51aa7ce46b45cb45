internal import Dispatch
@_exported public import NTAG424
public import NTAG424Bolt
internal import NTAG424IO

/// Verifies taps over HTTP, with the routes and the limits that docs/reference/server.md gives. It needs the trait Server.
public final class TapServer: Sendable {
    /// The port in use, which matters if port 0 was asked for.
    public let port: UInt16
    #if Server
    private let daemon: HTTPDaemon
    #endif

    private init(host: String, port: UInt16, routes: any Routes, queue: RequestQueue?, log: VerdictLog?)
        throws(NTAGError)
    {
        #if Server
        let listener: Descriptor
        do {
            (listener, self.port) = try Sockets.listen(host: host, port: port)
        } catch {
            throw NTAGError(
                .cannotListen, "cannot listen on \(host):\(port): \(error)",
                hint: "choose another address, or stop what uses it")
        }
        daemon = try HTTPDaemon(listener: listener, router: routes, queue: queue, onClose: { log?.flush() })
        #else
        throw .missingTrait("Server", for: "serving")
        #endif
    }

    /// Starts listening.
    ///
    /// - Parameters:
    ///   - port: The port; 0 for any.
    ///   - checker: Gives the verdicts. The server takes it over.
    ///   - limits: Those of the `TapService` that runs the checker.
    ///   - options: What is offered beside verifying a tapped URL.
    ///   - report: Hears when the registry goes out of reach, or the log fails.
    public convenience init(
        host: String, port: UInt16, checker: sending TapChecker, limits: TapService.Options = TapService.Options(),
        options: GatewayOptions = GatewayOptions(), report: @escaping @Sendable (NTAGError) -> Void
    ) throws(NTAGError) {
        // Reporting may block, as on a pipe that it shares with a log whose reader hangs.
        let reporter = DispatchQueue(label: "ntag424.report")
        let reportLater: @Sendable (NTAGError) -> Void = { error in reporter.async { report(error) } }
        let log = options.log.map { VerdictLog(write: $0, report: reportLater) }
        var limits = limits

        limits.onOutage = reportLater
        let router = Router(options, hasRegistry: checker.registry != nil, recorder: Recorder(log: log))
        // The callers are the server's connections, of which it holds a thousand.
        let queue = RequestQueue(owning: checker, options: limits, callerLimit: 1000)
        try self.init(host: host, port: port, routes: router, queue: queue, log: log)
    }

    /// Serves the links of an issuer, and takes it over.
    public convenience init(host: String, port: UInt16, issuer: Issuer) throws(NTAGError) {
        let queue = RequestQueue(owning: issuer.checker, options: TapService.Options())
        try self.init(host: host, port: port, routes: issuer, queue: queue, log: nil)
    }

    /// Serves routes that verify no tap.
    package convenience init(host: String, port: UInt16, routes: any Routes) throws(NTAGError) {
        try self.init(host: host, port: port, routes: routes, queue: nil, log: nil)
    }

    /// Takes no new connection, answers the requests that have begun, and closes. Call it once.
    public func stop() async {
        #if Server
        await daemon.stop()
        #endif
    }
}
