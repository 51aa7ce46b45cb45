/// A contactless reader, through the PC/SC daemon. Use it with `withTag`, or in a `ReaderSession`.
public actor Reader: TagField {
    private static let pollMilliseconds: Int = 100

    /// The daemon's name for it.
    public nonisolated let name: String

    private let context: PCSCContext
    /// The state in which the last card was seen.
    private var lastStay: PCSCContext.SlotState?
    private var card: PCSCContext.Card?
    private var isLost: Bool = false

    private init(name: String) throws(NTAGError) {
        self.name = name
        context = try PCSCContext()
    }

    /// Opens the reader with this name or part of a name. Without one there must be a single reader, SAM slots aside.
    public static func open(_ name: String? = nil) async throws(NTAGError) -> Reader {
        try Reader(name: choose(name, among: await slots()))
    }

    /// The card on the reader, if there is one.
    public func poll() async throws -> [FieldTag] {
        let state = try await state(unless: \.hasCard)
        guard state.hasCard else { return [] }
        lastStay = state
        return [FieldTag(answerToReset: state.answerToReset)]
    }

    /// Takes the card exclusively and resets it.
    public func connect(to tag: FieldTag) async throws -> [UInt8]? {
        do throws(PCSCStatus) {
            let connected = try await context.connect(to: name)
            card = connected
            isLost = true
            // A client that was killed may have left a command unfinished or an authentication alive.
            let ready = try await context.reset(connected)
            card = ready
            // The reader answers this pseudo-APDU itself, if it knows it.
            let reply = ResponseAPDU(
                bytes: try await context.transmit([0xFF, 0xCA, 0, 0, 0], to: ready))
            isLost = false
            return reply?.status == .isoOK ? reply?.data : nil
        } catch {
            await disconnect()
            throw error.error
        }
    }

    /// Sends one APDU to the connected card.
    public func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        guard let card else { throw PCSCStatus.noCard.error }
        do {
            return try await context.transmit(command, to: card)
        } catch {
            isLost = error.meansCardIsGone
            throw error.error
        }
    }

    /// A card that is still there is reset, so that no authentication outlives the connection.
    public func disconnect() async {
        guard let held = card else { return }
        card = nil
        // Until the daemon's next poll it takes a lost card for present. Resetting in that gap would make it miss the
        // next card, and connecting would reach the lost one.
        for _ in 0..<(isLost ? 2000 / Self.pollMilliseconds : 0) {
            guard (try? await holdsLastTag()) == true else { break }
        }
        let isStillThere = (try? await context.state(of: name))?.eventCount == lastStay?.eventCount
        await context.disconnect(held, resetting: isStillThere)
    }

    /// False once the card has been lifted, even if another lies there by now.
    public func holdsLastTag() async throws -> Bool {
        let hasLeft: (PCSCContext.SlotState) -> Bool = { [lastStay] in
            !$0.hasCard || $0.eventCount != lastStay?.eventCount
        }
        return try await !hasLeft(state(unless: hasLeft))
    }

    /// The reader's state, after waiting a moment for a change unless it is already the wanted one.
    private func state(unless isWanted: (PCSCContext.SlotState) -> Bool) async throws(NTAGError)
        -> PCSCContext.SlotState
    {
        do {
            let state = try await context.state(of: name)
            if isWanted(state) { return state }
            return try await context.state(of: name, after: state, milliseconds: Self.pollMilliseconds)
        } catch {
            throw error.error
        }
    }
}

extension FieldTag {
    /// For a card that takes no APDUs, a reader makes up an ATR that holds PC/SC's own RID, then a standard and a
    /// card name (PC/SC part 3).
    init(answerToReset: [UInt8]) {
        guard answerToReset.count >= 15, answerToReset[4..<12] == [0x80, 0x4F, 0x0C, 0xA0, 0x00, 0x00, 0x03, 0x06]
        else {
            self.init()
            return
        }
        let names = [
            0x0001: "a MIFARE Classic 1K", 0x0002: "a MIFARE Classic 4K", 0x0003: "a MIFARE Ultralight or NTAG 21x",
        ]
        self.init(isISO7816: false, kind: names[Int(bigEndianBytes: answerToReset[13...14])] ?? "a memory card")
    }
}
