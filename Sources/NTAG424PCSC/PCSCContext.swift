internal import CPCSC
internal import Dispatch
internal import NTAG424IO

/// One connection to the PC/SC daemon. Its calls block, so they run on a queue of their own.
final class PCSCContext: Sendable {
    /// What the daemon says of a reader.
    struct SlotState: Sendable {
        let bits: DWORD

        var hasCard: Bool { bits & DWORD(SCARD_STATE_PRESENT) != 0 && bits & DWORD(SCARD_STATE_MUTE) == 0 }
        var isBusy: Bool { bits & DWORD(SCARD_STATE_EXCLUSIVE | SCARD_STATE_INUSE) != 0 }
        /// Goes up at each insertion and removal.
        var eventCount: DWORD { bits >> 16 }
    }

    struct Card: Sendable {
        let handle: SCARDHANDLE
        var transmission: DWORD
    }

    private static let exclusive: DWORD = DWORD(SCARD_SHARE_EXCLUSIVE)
    private static let protocols: DWORD = DWORD(SCARD_PROTOCOL_T0 | SCARD_PROTOCOL_T1)

    private let handle: SCARDCONTEXT
    private let queue: DispatchQueue = DispatchQueue(label: "ntag424.pcsc")

    init() throws(NTAGError) {
        var handle: SCARDCONTEXT = 0
        do {
            try PCSCStatus.check(SCardEstablishContext(DWORD(SCARD_SCOPE_SYSTEM), nil, nil, &handle))
        } catch {
            throw error.error
        }
        self.handle = handle
    }

    deinit { SCardReleaseContext(handle) }

    func readerNames() async throws(PCSCStatus) -> [String] {
        try await run { [handle] () throws(PCSCStatus) in
            // Far more than the daemon's sixteen names of 128 bytes, so that one call is enough.
            var names: [CChar] = [CChar](repeating: 0, count: 16 << 10)
            var length: DWORD = DWORD(names.count)
            do throws(PCSCStatus) {
                try PCSCStatus.check(SCardListReaders(handle, nil, &names, &length))
            } catch {
                guard error == .noReaders else { throw error }
                return []
            }
            return names.prefix(Int(length)).split(separator: 0).map(String.init(nulTerminated:))
        }
    }

    /// The reader's state, once it differs from `known` or after `milliseconds`.
    func state(of reader: String, after known: SlotState? = nil, milliseconds: Int = 0) async throws(PCSCStatus)
        -> SlotState
    {
        try await run { [handle] () throws(PCSCStatus) in
            var state: SCARD_READERSTATE = SCARD_READERSTATE()
            state.dwCurrentState = known?.bits ?? DWORD(SCARD_STATE_UNAWARE)
            let result: LONG = reader.withCString { name in
                state.szReader = name
                return SCardGetStatusChange(handle, DWORD(milliseconds), &state, 1)
            }
            if let known, UInt32(truncatingIfNeeded: result) == PCSCStatus.timeout.code { return known }
            try PCSCStatus.check(result)
            guard state.dwEventState & DWORD(SCARD_STATE_UNKNOWN) == 0 else { throw .unknownReader }
            return SlotState(bits: state.dwEventState & ~DWORD(SCARD_STATE_CHANGED))
        }
    }

    func connect(to reader: String) async throws(PCSCStatus) -> Card {
        try await run { [handle] () throws(PCSCStatus) in
            var (card, transmission): (SCARDHANDLE, DWORD) = (0, 0)
            try PCSCStatus.check(SCardConnect(handle, reader, Self.exclusive, Self.protocols, &card, &transmission))
            return Card(handle: card, transmission: transmission)
        }
    }

    func reset(_ card: Card) async throws(PCSCStatus) -> Card {
        try await run { () throws(PCSCStatus) in
            var card: Card = card
            try PCSCStatus.check(
                SCardReconnect(card.handle, Self.exclusive, Self.protocols, DWORD(SCARD_RESET_CARD), &card.transmission)
            )
            return card
        }
    }

    func transmit(_ command: [UInt8], to card: Card) async throws(PCSCStatus) -> [UInt8] {
        try await run { () throws(PCSCStatus) in
            // Roomier than any honest reply, so that an odd one is judged by the protocol layer.
            var reply: [UInt8] = .zeros(4096)
            var length: DWORD = DWORD(reply.count)
            try PCSCStatus.check(
                ntag_transmit(card.handle, card.transmission, command, DWORD(command.count), &reply, &length))
            // Some drivers report success, with nothing, when the card leaves during a command.
            guard length >= 2 else { throw .removedCard }
            return Array(reply.prefix(Int(length)))
        }
    }

    func disconnect(_ card: Card, resetting: Bool) async {
        _ = try? await run { SCardDisconnect(card.handle, DWORD(resetting ? SCARD_RESET_CARD : SCARD_LEAVE_CARD)) }
    }

    private func run<Value: Sendable>(
        _ call: @escaping @Sendable () throws(PCSCStatus) -> Value
    ) async throws(PCSCStatus) -> Value {
        let result: Result<Value, PCSCStatus> = await withCheckedContinuation { continuation in
            queue.async { continuation.resume(returning: Result(catching: call)) }
        }
        return try result.get()
    }
}
