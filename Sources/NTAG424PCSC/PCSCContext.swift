internal import CPCSC
internal import Dispatch
internal import NTAG424IO

/// One connection to the PC/SC daemon. Its calls block, so they run on a queue of their own.
final class PCSCContext: Sendable {
    /// What the daemon says of a reader.
    struct SlotState: Sendable {
        let bits: UInt32
        let hasCard: Bool
        let isBusy: Bool
        let answerToReset: [UInt8]

        /// Goes up at each insertion and removal, where the daemon counts them.
        var eventCount: UInt32 { bits >> 16 }
    }

    struct Card: Sendable {
        let handle: ntag_pcsc_handle
        var transmission: UInt32
    }

    private let handle: ntag_pcsc_handle
    private let queue: DispatchQueue = DispatchQueue(label: "ntag424.pcsc")

    init() throws(NTAGError) {
        if let reason = ntag_pcsc_load() {
            throw NTAGError(
                .noDaemon,
                "a reader needs the system's PC/SC library, which cannot be loaded: \(String(cString: reason))",
                hint:
                    "install the package pcscd (pcsc-lite on Fedora), which brings the library along; without a reader, use a `SoftwareField`"
            )
        }
        var handle: ntag_pcsc_handle = 0
        do {
            try PCSCStatus.check(ntag_pcsc_establish(&handle))
        } catch {
            throw error.error
        }
        self.handle = handle
    }

    deinit { ntag_pcsc_release(handle) }

    func readerNames() async throws(PCSCStatus) -> [String] {
        try await run { [handle] () throws(PCSCStatus) in
            // Far more than the daemon's sixteen names of 128 bytes, so that one call is enough.
            var names = [CChar](repeating: 0, count: 16 << 10)
            var length = UInt32(names.count)
            do throws(PCSCStatus) {
                try PCSCStatus.check(ntag_pcsc_list(handle, &names, &length))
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
            var slot = ntag_pcsc_slot()
            let result = ntag_pcsc_watch(handle, reader, known?.bits ?? 0, UInt32(milliseconds), &slot)
            if let known, result == PCSCStatus.timeout.code { return known }
            try PCSCStatus.check(result)
            guard !slot.is_unknown else { throw .unknownReader }
            return SlotState(
                bits: slot.bits, hasCard: slot.has_card, isBusy: slot.is_busy,
                answerToReset: withUnsafeBytes(of: slot.atr) { Array($0.prefix(Int(slot.atr_length))) })
        }
    }

    func connect(to reader: String) async throws(PCSCStatus) -> Card {
        try await run { [handle] () throws(PCSCStatus) in
            var card: ntag_pcsc_handle = 0
            var transmission: UInt32 = 0
            try PCSCStatus.check(ntag_pcsc_connect(handle, reader, &card, &transmission))
            return Card(handle: card, transmission: transmission)
        }
    }

    func reset(_ card: Card) async throws(PCSCStatus) -> Card {
        try await run { () throws(PCSCStatus) in
            var card = card
            try PCSCStatus.check(ntag_pcsc_reset(card.handle, &card.transmission))
            return card
        }
    }

    func transmit(_ command: [UInt8], to card: Card) async throws(PCSCStatus) -> [UInt8] {
        try await run { () throws(PCSCStatus) in
            // Larger than any valid reply, so that an overlong one reaches the protocol layer and is refused there.
            var reply: [UInt8] = .zeros(4096)
            var length = UInt32(reply.count)
            try PCSCStatus.check(
                ntag_pcsc_transmit(card.handle, card.transmission, command, UInt32(command.count), &reply, &length))
            // Some drivers report success, with nothing, when the card leaves during a command.
            guard length >= 2 else { throw .removedCard }
            return Array(reply.prefix(Int(length)))
        }
    }

    func disconnect(_ card: Card, resetting: Bool) async {
        _ = try? await run { ntag_pcsc_disconnect(card.handle, resetting) }
    }

    private func run<Value: Sendable>(
        _ call: @escaping @Sendable () throws(PCSCStatus) -> Value
    ) async throws(PCSCStatus) -> Value {
        let result = await withCheckedContinuation { continuation in
            queue.async { continuation.resume(returning: Result(catching: call)) }
        }
        return try result.get()
    }
}
