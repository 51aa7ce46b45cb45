#if Server
internal import CMicroHTTPD
internal import Dispatch
internal import NTAG424
internal import NTAG424IO
internal import Synchronization

/// libmicrohttpd, driven from one loop: read every request that has arrived, commit them together, answer them.
///
/// Requests that come in meanwhile make the next group. Handing each commit to another thread would be slower, so the
/// loop runs the service's rounds by itself, and a second thread serves in its place only while a commit is slow. Unchecked because the
/// lock guards all state but the atomic flag.
final class HTTPDaemon: @unchecked Sendable {
    private final class Exchange {
        let target: String
        var hasSeenHeaders: Bool = false
        /// Nil unless the route takes a body.
        var body: [UInt8]?
        /// Counts the bytes that were dropped too.
        var bodySize: Int = 0
        var isQueued: Bool = false
        /// What other threads use. The socket is nil once the connection is closed.
        let shared: Mutex<(socket: Int32?, reply: Reply?)> = Mutex((nil, nil))

        init(target: String) {
            self.target = target
        }
    }

    /// What a connection is waiting for.
    private enum Wait {
        case client(since: ContinuousClock.Instant, isUpload: Bool)
        case registry
        /// Its time was up, and the library has yet to close it.
        case closing
    }

    private static let connectionLimit: UInt32 = 1000
    private static let headLimit: Int = 16 << 10
    private static let idleSeconds: UInt32 = 15
    /// How long a client has to send a whole request, and then to take the reply. A byte now and then does not prolong it.
    private static let clientTime: Duration = .seconds(15)
    /// Takes the place of `clientTime` while other clients are waiting for a connection.
    private static let crowdedClientTime: Duration = .seconds(2)
    /// Takes the place of both once a route has asked for the body, which only a token or a secret link brings about.
    private static let uploadTime: Duration = .seconds(60)
    private static let gatheringPasses: Int = 8
    private static let drainLimit: Duration = .seconds(10)
    private static let standbyMilliseconds: UInt32 = 20

    /// Nil once the server has closed.
    private var router: (any Routes)?
    /// Nil for routes that answer in tasks of their own, and once the server has closed.
    private var queue: RequestQueue?
    /// The connections that wait for such a task, by address. The library does not look at one until it is resumed.
    private let suspended: Mutex<Set<Int>> = Mutex([])
    private let onClose: @Sendable () -> Void
    private let listener: Descriptor
    private var daemon: OpaquePointer?
    private var openExchanges: Int = 0
    private var connections: [OpaquePointer: Wait] = [:]
    private var lastSweep: ContinuousClock.Instant = .now
    /// The library's form of each fixed reply, which any number of connections may share.
    private var fixedResponses: [Int: OpaquePointer] = [:]
    private let isStopping: Atomic<Bool> = Atomic(false)
    private var drainDeadline: ContinuousClock.Instant?
    private let lock: Mutex<Void> = Mutex(())
    private let standby: DispatchQueue = DispatchQueue(label: "ntag424.http.standby")

    init(listener: Descriptor, router: any Routes, queue: RequestQueue?, onClose: @escaping @Sendable () -> Void)
        throws(NTAGError)
    {
        self.listener = listener
        self.router = router
        self.queue = queue
        self.onClose = onClose
        // The loop keeps this object alive for as long as the library may call back.
        daemon = ntag_http_start(
            listener.number, Unmanaged.passUnretained(self).toOpaque(),
            { server, target, _ in
                server.map(HTTPDaemon.from)?.openExchanges += 1
                return Unmanaged.passRetained(
                    Exchange(target: target.map { String(cString: $0) } ?? "")
                ).toOpaque()
            },
            { server, connection, _, method, _, data, size, context in
                guard let server, let connection, let method, let size, let pointer = context?.pointee else {
                    return ntag_http_hang_up
                }
                defer { size.pointee = 0 }
                return HTTPDaemon.from(server).handle(
                    Unmanaged<Exchange>.fromOpaque(pointer).takeUnretainedValue(), on: connection, method: method,
                    chunk: UnsafeRawBufferPointer(start: data, count: size.pointee))
            },
            { server, connection, context, _ in
                guard let server, let connection, let pointer = context?.pointee else { return }
                Unmanaged<Exchange>.fromOpaque(pointer).takeRetainedValue().shared.withLock { $0.socket = nil }
                context?.pointee = nil
                HTTPDaemon.from(server).openExchanges -= 1
                HTTPDaemon.from(server).connections[connection] = .client(since: .now, isUpload: false)
            },
            { server, connection, _, event in
                guard let daemon = server.map(HTTPDaemon.from), let connection else { return }
                daemon.connections[connection] = event == ntag_http_opened ? .client(since: .now, isUpload: false) : nil
            }, Self.connectionLimit, Self.idleSeconds, queue == nil ? 1 : 0)
        guard daemon != nil else {
            throw NTAGError(
                .cannotListen, "libmicrohttpd does not start", hint: "check the limits on open files and threads")
        }
        DispatchQueue(label: "ntag424.http").async { self.run() }
        standby.async { self.standBy() }
    }

    /// It does not wait for a commit that hangs.
    func stop() async {
        isStopping.store(true, ordering: .relaxed)
        await withCheckedContinuation { continuation in
            standby.async {
                self.onClose()
                continuation.resume()
            }
        }
    }

    private func run() {
        while true {
            let (isOpen, queue) = lock.withLock { _ in
                // The wait is short so that `stop` is noticed soon, and is left out while a request waits for its round.
                let hasWaitingRequest = (self.queue?.count ?? 0) > 0
                return (serve(waitingUpTo: hasWaitingRequest ? 0 : 50), self.queue)
            }
            guard isOpen else { return }
            queue?.runRound()
        }
    }

    private func standBy() {
        var isOpen = true
        while isOpen {
            usleep(1000 * Self.standbyMilliseconds)
            lock.withLockIfAvailable { _ in
                if let queue, queue.stall > .milliseconds(Self.standbyMilliseconds) { _ = serve(waitingUpTo: 0) }
                isOpen = router != nil
            }
        }
    }

    /// Reads and answers what it can. After `stop` it takes no new connection, and closes once all is answered.
    ///
    /// - Returns: False once it has closed.
    private func serve(waitingUpTo milliseconds: Int32) -> Bool {
        guard router != nil else { return false }
        if drainDeadline == nil && isStopping.load(ordering: .relaxed) {
            MHD_quiesce_daemon(daemon)
            drainDeadline = .now + Self.drainLimit
        }
        turn(waitingUpTo: milliseconds)
        guard let drainDeadline, openExchanges == 0 || ContinuousClock.now >= drainDeadline else { return true }
        // The library aborts the process if it is stopped with a suspended connection.
        suspended.withLock { $0 }.forEach(resume)
        MHD_run(daemon)
        MHD_stop_daemon(daemon)
        for response in fixedResponses.values { MHD_destroy_response(response) }
        // Letting go of these closes their registry, so a process that exits after `stop` leaves no write-ahead log behind.
        queue = nil
        router = nil
        return false
    }

    /// Any thread may call it. It does nothing for a connection that has been resumed already.
    private func resume(_ connection: Int) {
        suspended.withLock {
            if $0.remove(connection) != nil { MHD_resume_connection(OpaquePointer(bitPattern: connection)) }
        }
    }

    private func turn(waitingUpTo milliseconds: Int32) {
        MHD_run_wait(daemon, milliseconds)
        // A commit costs about the same for one tap as for many, so the group takes all that keeps arriving. A pass that
        // only sends replies counts too, since those clients ask again at once.
        for _ in 0..<Self.gatheringPasses {
            let before = (openExchanges, queue?.count)
            MHD_run_wait(daemon, 0)
            if before == (openExchanges, queue?.count) { break }
        }
        // After reading, so that no client is blamed for a pause of the server.
        if ContinuousClock.now - lastSweep > .milliseconds(500) { sweep() }
    }

    /// Ends the connections whose clients are out of time or have left.
    private func sweep() {
        lastSweep = .now
        let allowed = connections.count < Self.connectionLimit ? Self.clientTime : Self.crowdedClientTime
        for (connection, wait) in connections {
            let socket = ntag_http_socket(connection)
            if case .client(let since, let isUpload) = wait, lastSweep - since > (isUpload ? Self.uploadTime : allowed)
            {
                connections[connection] = .closing
                shutdown(socket, Int32(SHUT_RDWR))
            } else if Self.hasHungUp(socket) {
                // The library's edge-triggered polling misses a hang-up that arrives together with part of a request.
                // Shutting the reading half raises a new edge, and lets replies through.
                shutdown(socket, Int32(SHUT_RD))
            }
        }
    }

    /// Whether the other end will send no more. It takes no data and does not wait.
    static func hasHungUp(_ socket: Int32) -> Bool {
        var byte: UInt8 = 0
        let count = recv(socket, &byte, 1, Int32(MSG_PEEK | MSG_DONTWAIT))
        return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)
    }

    private static func from(_ pointer: UnsafeMutableRawPointer) -> HTTPDaemon {
        Unmanaged<HTTPDaemon>.fromOpaque(pointer).takeUnretainedValue()
    }

    /// Called for the headers, for each chunk of the body, at the body's end, and then on each turn until there is a reply.
    private func handle(
        _ exchange: Exchange, on connection: OpaquePointer, method verb: UnsafePointer<CChar>,
        chunk: UnsafeRawBufferPointer
    )
        -> MHD_Result
    {
        if exchange.isQueued {
            guard let reply = exchange.shared.withLock({ $0.reply }) else { return ntag_http_go_on }
            connections[connection] = .client(since: .now, isUpload: exchange.body != nil)
            return send(reply, on: connection)
        }
        // No reply could reach this client, so its tap must not be spent.
        if case .closing = connections[connection] { return ntag_http_hang_up }
        guard let router else { return ntag_http_hang_up }
        let method = String(cString: verb)
        let header: (StaticString) -> String? = { name in
            ntag_http_header(connection, UnsafeRawPointer(name.utf8Start).assumingMemoryBound(to: CChar.self)).map {
                String(cString: $0)
            }
        }
        guard exchange.hasSeenHeaders else {
            exchange.hasSeenHeaders = true
            // A larger one could leave no room for the reply to a tap that is spent.
            guard ntag_http_head_size(connection) <= Self.headLimit else { return send(.headTooLarge, on: connection) }
            // Replying before the body is read closes the connection, so only a refused POST is answered this early.
            guard method == "POST" else { return ntag_http_go_on }
            switch router.route(HTTPRequest(method: method, target: exchange.target, header: header, body: nil)) {
            case .reply(let refusal): return send(refusal, on: connection)
            case .readBody:
                exchange.body = []
                connections[connection] = .client(since: .now, isUpload: true)
            case .ask, .later: break
            }
            return ntag_http_go_on
        }
        guard chunk.isEmpty else {
            exchange.bodySize += chunk.count
            if exchange.bodySize <= RouteStep.bodyLimit { exchange.body?.append(contentsOf: chunk) }
            return ntag_http_go_on
        }
        guard exchange.bodySize <= RouteStep.bodyLimit else { return send(.tooLarge, on: connection) }
        let body = exchange.body ?? []
        switch router.route(HTTPRequest(method: method, target: exchange.target, header: header, body: body)) {
        case .reply(let reply): return send(reply, on: connection)
        case .ask(var request, let reply):
            let socket = ntag_http_socket(connection)
            exchange.shared.withLock { $0.socket = socket }
            exchange.isQueued = true
            connections[connection] = .registry
            request.hasLeft = { exchange.shared.withLock { $0.socket.map(Self.hasHungUp) ?? true } }
            queue?.add(request) { answer in
                let worded = reply(answer)
                exchange.shared.withLock { $0.reply = worded }
            }
            return ntag_http_go_on
        case .later(let work):
            exchange.isQueued = true
            connections[connection] = .registry
            MHD_suspend_connection(connection)
            let address = Int(bitPattern: connection)
            suspended.withLock { _ = $0.insert(address) }
            // The task uses only the part of the exchange that is under a lock.
            nonisolated(unsafe) let exchange = exchange
            Task {
                let reply = await work()
                exchange.shared.withLock { $0.reply = reply }
                resume(address)
            }
            return ntag_http_go_on
        case .readBody: return ntag_http_hang_up
        }
    }

    private func send(_ reply: Reply, on connection: OpaquePointer?) -> MHD_Result {
        if let shared = reply.fixedID.flatMap({ fixedResponses[$0] }) {
            return MHD_queue_response(connection, reply.status, shared)
        }
        guard let response = ntag_http_response(reply.body, reply.body.count) else {
            return ntag_http_hang_up
        }
        defer {
            if let id = reply.fixedID { fixedResponses[id] = response } else { MHD_destroy_response(response) }
        }
        MHD_add_response_header(response, "Cache-Control", "no-store")
        MHD_add_response_header(response, "Content-Type", reply.contentType)
        for (name, value) in reply.headers { MHD_add_response_header(response, name, value) }
        return MHD_queue_response(connection, reply.status, response)
    }
}
#endif
