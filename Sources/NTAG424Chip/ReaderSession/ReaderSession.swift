/// The use of one reader for a while, as CoreNFC has it: poll, pick an ISO 7816 tag, connect, exchange commands.
///
/// Each way in which it can end has a code of its own, which every later call throws: `sessionCancelled`,
/// `sessionTimeout`, `commandTimeout`, `noReader`, and `sessionClosed` once its block has returned. A card that is
/// lifted (`cardLost`) or does not come (`noCard`) leaves the session open for the next.
public actor ReaderSession {
    /// How long things may take, and how long a command may be.
    public struct Limits: Sendable {
        /// The whole session; nil for no limit.
        public var session: Duration?
        /// One command and its reply, or connecting to a card.
        public var command: Duration
        /// How long to keep asking for a card that another program holds.
        public var busy: Duration
        /// Becomes each tag's ``DNATag/frameSize``.
        public var frameSize: Int?

        /// The session's default is CoreNFC's.
        public init(session: Duration? = .seconds(60), command: Duration = .seconds(10), busy: Duration = .seconds(3)) {
            self.session = session
            self.command = command
            self.busy = busy
        }
    }

    private static let namesInUse: Locked<Set<String>> = Locked([])
    private static let pause: Duration = .milliseconds(50)

    /// The reader's name.
    public nonisolated var name: String { field.name }
    /// Why the session has ended; nil while it is open.
    public private(set) var ending: NTAGError?

    private let field: any TagField
    private let limits: Limits
    private let deadline: ContinuousClock.Instant?
    private let onMiss: @Sendable (FieldTag) -> Void
    /// Counts connections, so that a transport that is kept too long cannot reach the next card.
    private var stay: Int = 0
    private var isConnected: Bool = false
    private var isClaimed: Bool = false
    private var lastCommand: Task<[UInt8], any Error>?
    /// Resumes the caller that is waiting for the field's reply.
    private var listener: CheckedContinuation<[UInt8]?, any Error>?
    /// The call into the field that has not returned yet. It may outlive the session.
    private var exchange: Task<Void, Never>?

    private init(field: any TagField, limits: Limits, onMiss: @escaping @Sendable (FieldTag) -> Void) {
        self.field = field
        self.limits = limits
        self.onMiss = onMiss
        deadline = limits.session.map { .now + $0 }
    }

    /// Runs `body` in a session, which ends with it. Throws `readerBusy` if this process has one on the reader already.
    ///
    /// Cancelling the task ends any waiting, but lets a card's commands go on; ``cancel()`` stops those too.
    ///
    /// - Parameter onMiss: Hears of a tag that is passed over because it takes no APDUs.
    public static func run<Value>(
        on field: any TagField, limits: Limits = Limits(), onMiss: @escaping @Sendable (FieldTag) -> Void = { _ in },
        _ body: (ReaderSession) async throws -> Value
    ) async throws -> Value {
        guard namesInUse.withLock({ $0.insert(field.name).inserted }) else {
            throw NTAGError(
                .readerBusy, "\"\(field.name)\" is in use by another session of this program",
                hint: "let that session end, or cancel it")
        }
        let session = ReaderSession(field: field, limits: limits, onMiss: onMiss)
        do {
            try await field.begin()
            let value = try await body(session)
            await session.close(failure: nil)
            return value
        } catch {
            await session.close(failure: error)
            throw error
        }
    }

    /// Ends the session now, even in the middle of a command. To a card that is the same as being lifted.
    public func cancel() { end(Self.cancelled) }

    /// Waits for a card and connects to it for the length of the block. No authentication outlives the block.
    ///
    /// - Parameter timeout: How long to wait for it; nil for as long as the session lasts.
    public nonisolated(nonsending) func withTag<Value>(timeout: Duration? = nil, _ body: (DNATag) async throws -> Value)
        async throws -> Value
    {
        try await withCard(timeout: timeout) { transport, radioID in
            let tag = DNATag(transport: transport, radioID: radioID)
            tag.frameSize = limits.frameSize
            tag.readerName = name
            do {
                let value = try await body(tag)
                try? await tag.closeSession()
                return value
            } catch {
                try? await tag.closeSession()
                throw error
            }
        }
    }

    /// Like ``withTag(timeout:_:)``, for raw APDUs or to wrap the transport. The block also gets the radio ID.
    ///
    /// Several tasks may share the transport; their commands are sent one at a time.
    public nonisolated(nonsending) func withCard<Value>(
        timeout: Duration? = nil, _ body: (any TagTransport & Sendable, [UInt8]?) async throws -> Value
    ) async throws -> Value {
        let (transport, radioID) = try await connect(timeout: timeout)
        do {
            let value = try await body(transport, radioID)
            await disconnect()
            return value
        } catch {
            await disconnect()
            throw error
        }
    }

    /// Returns once the last card has left the field, even if another lies there by now.
    ///
    /// - Parameter timeout: How long to wait before throwing `noCard`; nil for as long as the session lasts.
    public func waitForRemoval(timeout: Duration? = nil) async throws {
        try claim()
        defer { isClaimed = false }
        let start: ContinuousClock.Instant = .now
        repeat {
            try checkWaiting()
            guard try await watching({ try await field.holdsLastTag() }) else { return }
        } while timeout.map({ ContinuousClock.now - start < $0 }) ?? true
        throw NTAGError.noNewCard
    }

    private func connect(timeout: Duration?) async throws -> (Transport, [UInt8]?) {
        try claim()
        defer { isClaimed = isConnected }
        let start: ContinuousClock.Instant = .now
        var passedOver: FieldTag?
        var busySince: ContinuousClock.Instant?
        var obstacle = noCard(passingOver: nil)
        repeat {
            try checkWaiting()
            let tags = try await watching { try await field.poll() }
            if let tag = tags.first(where: \.isISO7816) {
                do {
                    let radioID = try await timed { [field] in try await field.connect(to: tag) }
                    stay = stay + 1
                    isConnected = true
                    return (Transport(session: self, stay: stay), radioID)
                } catch let error as NTAGError where error.code == .readerBusy {
                    obstacle = error
                    busySince = busySince ?? .now
                    if let busySince, ContinuousClock.now - busySince >= limits.busy { throw error }
                } catch let error as NTAGError where error.code == .cardLost {}
            } else {
                if let other = tags.first, other != passedOver { onMiss(other) }
                passedOver = tags.first
                busySince = nil
                obstacle = noCard(passingOver: tags.first)
            }
            if !tags.isEmpty { try? await Task.sleep(for: Self.pause) }
        } while timeout.map({ ContinuousClock.now - start < $0 }) ?? true
        throw obstacle
    }

    private func noCard(passingOver other: FieldTag?) -> NTAGError {
        if let other { return .otherCard(other.kind ?? "a tag that takes no APDUs") }
        return NTAGError(
            .noCard, "no card was laid on \"\(name)\" in time",
            hint: "lay a card flat on the reader, or raise the timeout")
    }

    private func claim() throws(NTAGError) {
        guard !isClaimed else {
            throw NTAGError(
                .readerBusy, "the session is already waiting for a card or talking to one",
                hint: "let one `withTag` return before the next call")
        }
        isClaimed = true
    }

    private func transmit(_ command: [UInt8], during stay: Int) async throws -> [UInt8] {
        // An unstructured task does not inherit cancellation, so cancelling the caller cannot cut off a command.
        let task = Task { [previous = lastCommand] in
            _ = await previous?.result
            return try await send(command, during: stay)
        }
        lastCommand = task
        return try await task.value
    }

    private func send(_ command: [UInt8], during stay: Int) async throws -> [UInt8] {
        try checkOpen()
        guard isConnected, stay == self.stay else {
            throw NTAGError(.cardLost, "the connection to that card has ended", hint: "use a tag only inside its block")
        }
        return try await timed { [field] in try await field.transmit(command) } ?? []
    }

    /// Calls the field, and ends the session if that takes longer than a command may. A call that has timed out keeps
    /// running, and disconnects the card when it returns.
    private func timed(_ call: @escaping @Sendable () async throws -> [UInt8]?) async throws -> [UInt8]? {
        try checkOpen()
        let limit: ContinuousClock.Instant = .now + limits.command
        let timer: Task<Void, any Error> = Task {
            try await Task.sleep(until: min(limit, deadline ?? limit))
            try Task.checkCancellation()
            try checkOpen()
            end(
                NTAGError(
                    .commandTimeout, "neither the card nor \"\(name)\" answered in time",
                    hint: "lift the card, plug the reader in again and repeat the command"))
        }
        defer { timer.cancel() }
        return try await withCheckedThrowingContinuation { continuation in
            listener = continuation
            exchange = Task {
                let result: Result<[UInt8]?, any Error>
                do {
                    result = .success(try await watching(call))
                } catch {
                    result = .failure(error)
                }
                timer.cancel()
                if let listener { listener.resume(with: result) } else { await field.disconnect() }
                listener = nil
                exchange = nil
            }
        }
    }

    /// Calls the field, and ends the session if the field says that it is over.
    private func watching<Value: Sendable>(_ call: () async throws -> Value) async throws -> Value {
        do {
            return try await call()
        } catch let error as NTAGError
            where [.noReader, .noDaemon, .sessionCancelled, .sessionTimeout].contains(error.code)
        {
            ending = ending ?? error
            throw error
        } catch is CancellationError {
            end(Self.cancelled)
            throw Self.cancelled
        }
    }

    private func checkWaiting() throws(NTAGError) {
        if Task.isCancelled { cancel() }
        try checkOpen()
    }

    private func checkOpen() throws(NTAGError) {
        if let deadline, ContinuousClock.now >= deadline {
            end(
                NTAGError(
                    .sessionTimeout, "the session on \"\(name)\" reached its time limit",
                    hint: "start another, and hold the card to the reader at once"))
        }
        if let ending { throw ending }
    }

    private func end(_ cause: NTAGError) {
        ending = ending ?? cause
        listener?.resume(throwing: ending ?? cause)
        listener = nil
    }

    private func disconnect() async {
        isConnected = false
        _ = await lastCommand?.result
        // If a command hangs, disconnecting would hang too. `timed` then disconnects once that command returns.
        if exchange == nil { await field.disconnect() }
        lastCommand = nil
        isClaimed = false
    }

    private func close(failure: (any Error)?) async {
        end(NTAGError(.sessionClosed, "the reader session has ended", hint: "use a session only inside its block"))
        let hanging = exchange
        let release: Task<Void, Never> = Task { [field] in
            await field.end(failure: failure)
            await hanging?.value
            Self.namesInUse.withLock { _ = $0.remove(field.name) }
        }
        if hanging == nil { await release.value }
    }

    private static let cancelled: NTAGError = NTAGError(
        .sessionCancelled, "the reader session was cancelled", hint: "start another to go on")

    private struct Transport: TagTransport, Sendable {
        let session: ReaderSession
        let stay: Int

        func transmit(_ command: [UInt8]) async throws -> [UInt8] { try await session.transmit(command, during: stay) }
    }
}

extension NTAGError {
    package static let noNewCard: NTAGError = NTAGError(
        .noCard, "no new card was laid in time",
        hint: "lift a card before laying the next, or raise the timeout")
}
