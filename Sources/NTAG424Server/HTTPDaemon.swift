#if Server
internal import CMicroHTTPD
internal import NTAG424
internal import NTAG424IO
internal import Synchronization

/// libmicrohttpd, on one thread of its own. A connection is suspended while its question waits for a commit.
///
/// Unchecked because `daemon` is set before any callback can run, and is then only read.
final class HTTPDaemon: @unchecked Sendable {
    /// Unchecked because the library's thread leaves it alone while its connection is suspended.
    private final class Exchange: @unchecked Sendable {
        let target: String
        let connection: OpaquePointer?
        var hasSeenHeaders: Bool = false
        var isReadingBody: Bool = false
        var body: [UInt8] = []
        var reply: Reply?

        init(target: String, connection: OpaquePointer?) {
            self.target = target
            self.connection = connection
        }
    }

    private static let connectionLimit: UInt32 = 1000
    private static let idleSeconds: UInt32 = 15
    private static let drainLimit: Duration = .seconds(10)

    private let router: Router
    private let committer: GroupCommitter
    private let listener: Descriptor
    private var daemon: OpaquePointer?
    private let openExchanges: Atomic<Int> = Atomic(0)
    /// Once false, no connection is suspended, which the library demands before it stops.
    private let takesQuestions: Mutex<Bool> = Mutex(true)

    init(listener: Descriptor, router: Router, committer: GroupCommitter) throws(NTAGError) {
        self.listener = listener
        self.router = router
        self.committer = committer
        // The library keeps this object alive until `stop`.
        daemon = ntag_http_start(
            listener.number, Unmanaged.passRetained(self).toOpaque(),
            { server, target, connection in
                server.map(HTTPDaemon.from)?.openExchanges.add(1, ordering: .relaxed)
                return Unmanaged.passRetained(
                    Exchange(target: target.map { String(cString: $0) } ?? "", connection: connection)
                ).toOpaque()
            },
            { server, _, _, method, _, data, size, context in
                guard let server, let method, let size, let pointer: UnsafeMutableRawPointer = context?.pointee else {
                    return ntag_http_hang_up
                }
                defer { size.pointee = 0 }
                return HTTPDaemon.from(server).handle(
                    Unmanaged<Exchange>.fromOpaque(pointer).takeUnretainedValue(), method: String(cString: method),
                    chunk: UnsafeRawBufferPointer(start: data, count: size.pointee))
            },
            { server, _, context, _ in
                guard let server, let pointer: UnsafeMutableRawPointer = context?.pointee else { return }
                Unmanaged<Exchange>.fromOpaque(pointer).release()
                context?.pointee = nil
                HTTPDaemon.from(server).openExchanges.subtract(1, ordering: .relaxed)
            }, Self.connectionLimit, Self.idleSeconds)
        guard daemon != nil else {
            throw NTAGError(
                .cannotListen, "libmicrohttpd does not start", hint: "check the limits on open files and threads")
        }
    }

    func stop() async {
        MHD_quiesce_daemon(daemon)
        let deadline: ContinuousClock.Instant = .now + Self.drainLimit
        await waitForExchanges(until: deadline)
        takesQuestions.withLock { $0 = false }
        committer.finish()
        // A spent counter's verdict must still get out.
        await waitForExchanges(until: .now + .seconds(1))
        MHD_stop_daemon(daemon)
        Unmanaged.passUnretained(self).release()
    }

    private func waitForExchanges(until deadline: ContinuousClock.Instant) async {
        while openExchanges.load(ordering: .relaxed) > 0, ContinuousClock.now < deadline {
            guard (try? await Task.sleep(for: .milliseconds(10))) != nil else { return }
        }
    }

    private static func from(_ pointer: UnsafeMutableRawPointer) -> HTTPDaemon {
        Unmanaged<HTTPDaemon>.fromOpaque(pointer).takeUnretainedValue()
    }

    /// Called for the headers, for each chunk of the body, at the body's end, and again after a suspension.
    private func handle(_ exchange: Exchange, method: String, chunk: UnsafeRawBufferPointer) -> MHD_Result {
        if let reply: Reply = exchange.reply { return send(reply, on: exchange.connection) }
        let header: (String) -> String? = { ntag_http_header(exchange.connection, $0).map { String(cString: $0) } }
        guard exchange.hasSeenHeaders else {
            exchange.hasSeenHeaders = true
            // A reply at this point closes the connection, which is right only to refuse a body unread.
            guard method == "POST",
                case .reply(let refusal) = router.route(
                    method: method, target: exchange.target, header: header, body: nil)
            else {
                exchange.isReadingBody = method == "POST"
                return ntag_http_go_on
            }
            return send(refusal, on: exchange.connection)
        }
        guard chunk.isEmpty else {
            guard exchange.isReadingBody else { return ntag_http_hang_up }
            if exchange.body.count <= Router.bodyLimit { exchange.body += chunk }
            return ntag_http_go_on
        }
        guard exchange.body.count <= Router.bodyLimit else { return send(.tooLarge, on: exchange.connection) }
        switch router.route(method: method, target: exchange.target, header: header, body: exchange.body) {
        case .reply(let reply): return send(reply, on: exchange.connection)
        case .ask(let question):
            return suspend(exchange, asking: question) ? ntag_http_go_on : send(.unavailable, on: exchange.connection)
        case .readBody: return ntag_http_hang_up
        }
    }

    private func suspend(_ exchange: Exchange, asking question: Question) -> Bool {
        takesQuestions.withLock { takesQuestions in
            guard takesQuestions else { return false }
            MHD_suspend_connection(exchange.connection)
            committer.submit(question) { reply in
                exchange.reply = reply
                MHD_resume_connection(exchange.connection)
            }
            return true
        }
    }

    private func send(_ reply: Reply, on connection: OpaquePointer?) -> MHD_Result {
        guard let response: OpaquePointer = ntag_http_response(reply.body, reply.body.count) else {
            return ntag_http_hang_up
        }
        defer { MHD_destroy_response(response) }
        MHD_add_response_header(response, "Cache-Control", "no-store")
        MHD_add_response_header(response, "Content-Type", reply.contentType)
        for (name, value): (String, String) in reply.headers { MHD_add_response_header(response, name, value) }
        return MHD_queue_response(connection, reply.status, response)
    }
}
#endif
