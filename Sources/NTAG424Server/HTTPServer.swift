internal import Dispatch
package import NTAG424
package import NTAG424IO

/// Listens, and answers within the limits that docs/server.md gives. It needs the trait Server.
package final class HTTPServer: Sendable {
    /// The port in use, which matters if port 0 was asked for.
    package let port: UInt16
    #if Server
    private let daemon: HTTPDaemon
    #endif

    private init(host: String, port: UInt16, routes: any Routes, service: TapService, log: VerdictLog?)
        throws(NTAGError)
    {
        #if Server
        let listener: Descriptor
        do {
            (listener, self.port) = try Sockets.listen(host: host, port: port)
        } catch {
            throw NTAGError(
                .cannotListen, "cannot listen on \(host):\(port): \(error)",
                hint: "choose another \(command: "--listen", library: "address"), or stop what uses it")
        }
        daemon = try HTTPDaemon(listener: listener, router: routes, queue: service.queue, onClose: { log?.flush() })
        #else
        throw .missingTrait("Server", for: "serving")
        #endif
    }

    /// Serves the routes of `serve`.
    ///
    /// - Parameter report: Hears when the registry goes out of reach, or the log fails.
    package convenience init(
        host: String, port: UInt16, service: TapService, options: GatewayOptions,
        report: @escaping @Sendable (NTAGError) -> Void
    ) throws(NTAGError) {
        // Reporting may block, as on a pipe that it shares with a log whose reader hangs.
        let reporter = DispatchQueue(label: "ntag424.report")
        let reportLater: @Sendable (NTAGError) -> Void = { error in reporter.async { report(error) } }
        let log = options.log.map { VerdictLog(write: $0, report: reportLater) }
        service.queue.onOutage(reportLater)
        try self.init(
            host: host, port: port,
            routes: Router(options, hasRegistry: service.hasRegistry, recorder: Recorder(log: log)),
            service: service, log: log)
    }

    /// Serves only POST requests, and verifies no tap.
    ///
    /// - Parameters:
    ///   - host: The address to bind to.
    ///   - port: The port; 0 for any.
    ///   - find: Tells what a path and query stand for. Nil gives 404.
    ///   - answer: Gets one request at a time, and may block.
    package convenience init<Route>(
        host: String, port: UInt16, find: @escaping @Sendable (String) -> Route?,
        answer: sending @escaping (Route, [UInt8]) -> (status: Int, body: JSON)
    ) throws(NTAGError) {
        try self.init(
            host: host, port: port, routes: PostRoutes(find: find, answer: answer),
            service: TapService(checker: TapChecker(keysets: [], registry: nil)), log: nil)
    }

    /// Takes no new connection, answers the requests that have begun, and closes. Call it once.
    package func stop() async {
        #if Server
        await daemon.stop()
        #endif
    }
}
