internal import NTAG424

/// A reader on another computer. A page there passes each APDU on to BTCPay Vault, and its reply back.
///
/// The page keeps one request open, which is answered as soon as there is an APDU. A page that falls silent has lifted its card.
actor RelayField: TagField {
    /// An APDU or its reply. The number keeps a late reply from being taken for the next one's.
    typealias Message = (number: Int, bytes: [UInt8])

    /// What the page is to do next.
    enum Errand {
        case nothing
        case send(Message)
        /// The card has not answered in time, and has to be lifted.
        case giveUp
    }

    /// How long the page's request is kept open when there is nothing to send.
    private static let holdTime: Duration = .seconds(1)
    /// How long the page may be silent, and how long one APDU may take.
    private static let deadline: Duration = .seconds(5)
    private static let pause: Duration = .milliseconds(50)
    private static let pauseWithCard: Duration = .milliseconds(2)

    nonisolated let name: String

    private var lastHeard: ContinuousClock.Instant = .now
    /// The page's name for the present stay of a card on its reader. Nil while there is none.
    private var reportedStay: String?
    private var polledStay: String?
    private var abandonedStay: String?
    private var isConnected: Bool = false
    /// Counts the page's requests, so that one which the page has given up on takes no APDU.
    private var requestCount: Int = 0
    private var commandCount: Int = 0
    private var unsentCommand: Message?
    private var reply: Message?

    init(name: String) {
        self.name = name
    }

    /// How long ago the page was last heard.
    var silence: Duration { .now - lastHeard }

    var isListening: Bool { silence < Self.deadline }

    private var stay: String? { isListening && reportedStay != abandonedStay ? reportedStay : nil }

    /// Takes what the page reports, and waits a moment for the next APDU.
    func exchange(stay: String?, reply: Message?) async -> Errand {
        lastHeard = .now
        reportedStay = stay
        if let reply { self.reply = reply }
        requestCount += 1
        let request = requestCount
        while request == requestCount, silence < Self.holdTime {
            guard stay == nil || stay != abandonedStay else { return .giveUp }
            if let command = unsentCommand, stay == polledStay {
                unsentCommand = nil
                return .send(command)
            }
            guard (try? await Task.sleep(for: isConnected ? Self.pauseWithCard : Self.pause)) != nil else { break }
        }
        return .nothing
    }

    func poll() async throws -> [FieldTag] {
        if stay == nil { try await Task.sleep(for: Self.pause) }
        polledStay = stay
        return polledStay == nil ? [] : [FieldTag()]
    }

    /// Vault neither resets a card nor tells its radio ID. Selecting the application, as every job does first, ends any session.
    func connect(to tag: FieldTag) throws -> [UInt8]? {
        try checkHoldsCard()
        isConnected = true
        return nil
    }

    func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        commandCount += 1
        unsentCommand = (commandCount, command)
        defer { unsentCommand = nil }
        let start = ContinuousClock.now
        while true {
            if let reply, reply.number == commandCount { return reply.bytes }
            if ContinuousClock.now - start > Self.deadline { abandonedStay = polledStay }
            try checkHoldsCard()
            try await Task.sleep(for: Self.pauseWithCard)
        }
    }

    func disconnect() { isConnected = false }

    func holdsLastTag() async throws -> Bool {
        if stay == polledStay { try await Task.sleep(for: Self.pause) }
        return stay != nil && stay == polledStay
    }

    private func checkHoldsCard() throws(NTAGError) {
        guard stay == nil || stay != polledStay else { return }
        throw NTAGError(.cardLost, "the card has left \(name), or its page has fallen silent", hint: "lay it again")
    }
}
