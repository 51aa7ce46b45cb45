/// A contactless reader, through the PC/SC daemon.
public final class Reader {
    /// How long one wait lasts before cancellation is looked at.
    private static let pollMilliseconds: Int = 100

    /// The daemon's name for it.
    public let name: String
    private let context: PCSCContext
    /// The state in which the last card was taken.
    private var lastStay: PCSCContext.SlotState?

    private init(name: String) throws(NTAGError) {
        self.name = name
        context = try PCSCContext()
    }

    /// Opens the reader with this name or part of a name. Without one there must be a single reader, SAM slots aside.
    public static func open(_ name: String? = nil) async throws(NTAGError) -> Reader {
        try Reader(name: choose(name, among: await slots()))
    }

    /// Waits for a card, takes it exclusively and resets it. The connection ends with the block.
    public func withTag<Value>(timeout: Duration, _ body: (DNATag) async throws -> Value) async throws -> Value {
        try await withCard(timeout: timeout) { try await body(DNATag(transport: $0, radioID: $1)) }
    }

    /// The same for a caller that wants to put something between tag and transport. The block also gets the radio ID.
    ///
    /// - Parameter timeout: Nil waits until the task is cancelled.
    public func withCard<Value>(
        timeout: Duration?, _ body: (any TagTransport, [UInt8]?) async throws -> Value
    ) async throws -> Value {
        let connection: Connection = try await connect(timeout: timeout)
        let result: Result<Value, any Error>
        do {
            result = .success(try await body(connection, connection.radioID()))
        } catch {
            result = .failure(error)
        }
        await release(connection.card, isLost: connection.isLost)
        return try result.get()
    }

    /// Returns once the card of the last connection has been lifted, even if another lies there by now.
    public func waitForRemoval() async throws {
        try await wait(until: nil) { !$0.hasCard || $0.eventCount != lastStay?.eventCount }
    }

    private func connect(timeout: Duration?) async throws -> Connection {
        let deadline: ContinuousClock.Instant? = timeout.map { .now + $0 }
        var obstacle: NTAGError = NTAGError(
            .noCard, "no card was laid on \"\(name)\" in time",
            hint: "lay a card flat on the reader, or raise --timeout")
        while let stay: PCSCContext.SlotState = try await wait(until: deadline, for: \.hasCard) {
            lastStay = stay
            do throws(PCSCStatus) {
                let card: PCSCContext.Card = try await context.connect(to: name)
                do throws(PCSCStatus) {
                    // A client that was killed may have left a command unfinished or an authentication alive.
                    return Connection(context: context, card: try await context.reset(card))
                } catch {
                    await release(card, isLost: true)
                    throw error
                }
            } catch {
                guard error.meansCardIsGone || error == .sharingViolation else { throw error.error }
                if error == .sharingViolation { obstacle = error.error }
            }
            if let deadline, ContinuousClock.now >= deadline { break }
            try await Task.sleep(for: .milliseconds(Self.pollMilliseconds))
        }
        throw obstacle
    }

    /// A card that is still there is reset, so that no authentication outlives the connection.
    private func release(_ card: PCSCContext.Card, isLost: Bool) async {
        if isLost {
            // Until the daemon's next poll it takes the card for present. Resetting in that gap would make it miss the
            // next card, and connecting would reach the lost one.
            _ = try? await wait(until: .now + .seconds(2)) { $0.eventCount != lastStay?.eventCount }
        }
        let isStillThere: Bool = (try? await context.state(of: name))?.eventCount == lastStay?.eventCount
        await context.disconnect(card, resetting: isStillThere)
    }

    /// Nil if the deadline comes first.
    @discardableResult
    private func wait(
        until deadline: ContinuousClock.Instant?, for condition: (PCSCContext.SlotState) -> Bool
    ) async throws -> PCSCContext.SlotState? {
        do {
            var state: PCSCContext.SlotState = try await context.state(of: name)
            while !condition(state) {
                if let deadline, ContinuousClock.now >= deadline { return nil }
                try Task.checkCancellation()
                state = try await context.state(of: name, after: state, milliseconds: Self.pollMilliseconds)
            }
            return state
        } catch let status as PCSCStatus {
            throw status.error
        }
    }
}

private final class Connection: TagTransport {
    private let context: PCSCContext
    let card: PCSCContext.Card
    private(set) var isLost: Bool = false

    init(context: PCSCContext, card: PCSCContext.Card) {
        self.context = context
        self.card = card
    }

    func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        do {
            return try await context.transmit(command, to: card)
        } catch {
            isLost = error.meansCardIsGone
            throw error.error
        }
    }

    /// The reader answers this pseudo-APDU itself. Nil if it does not know it.
    func radioID() async throws -> [UInt8]? {
        let reply: ResponseAPDU? = ResponseAPDU(bytes: try await transmit([0xFF, 0xCA, 0x00, 0x00, 0x00]))
        return reply?.status == .isoOK ? reply?.data : nil
    }
}
