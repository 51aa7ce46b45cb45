/// An option of SetConfiguration (data sheet table 50).
public enum TagConfiguration: Hashable, Sendable {
    /// Hides the UID from readers, from the next time in the field. It cannot be undone.
    case randomID
    /// Refuses protected writes that span several frames. It cannot be undone.
    case noChainedWrites
    /// Switches from AES to LRP, which switches mirroring off. It cannot be undone.
    case lrp
    /// Two bytes for your own use (PDCap2.5 and PDCap2.6), which the tag tells at each first authentication.
    case capabilities(UInt8, UInt8)
    /// Switches a TagTamper's detection on, from the next time in the field. That cannot be undone; who may ask
    /// for its status can be set again.
    case tamperDetection(statusAccess: AccessCondition)
    /// Locks a key once it has failed `limit` times, less `decrement` for each success. At delivery: 1000 and 10.
    /// Neither may be 0.
    case failureCounter(limit: UInt16, decrement: UInt16)
    /// Stops counting failed authentications.
    case noFailureCounter
    /// Strong at delivery, which NXP recommends keeping, above all for small antennas.
    case backModulation(isStrong: Bool)

    /// What it does for good; nil if it can be undone.
    public var permanentEffect: String? {
        switch self {
        case .randomID: "Random ID hides a card's UID from readers for good"
        case .noChainedWrites: "a card then refuses chained writes for good"
        case .lrp: "LRP replaces AES for good, and Bolt apps and most other tools cannot work with it"
        case .tamperDetection: "tamper detection stays on for good, and remembers an opened loop for good"
        case .capabilities, .failureCounter, .noFailureCounter, .backModulation: nil
        }
    }

    /// Refuses a failure counter with a 0 in it. The chip counts every authentication as failed when it starts, and only the decrement takes that back (AN12196
    /// figures 11 and 12).
    public func check() throws(NTAGError) {
        guard case .failureCounter(let limit, let decrement) = self, limit == 0 || decrement == 0 else { return }
        throw NTAGError(
            .usage, "with a failure limit or decrement of 0, even correct authentications would lock key 0 for good",
            hint: "nothing was changed; give 1 or more for both, or switch the failure limit off")
    }

    /// - Parameter capabilities: The tag's PDcap2, whose last two bytes the switch to LRP would otherwise clear.
    func encoded(keeping capabilities: [UInt8]) -> (option: UInt8, data: [UInt8]) {
        switch self {
        case .randomID: (0x00, [0x02])
        case .noChainedWrites: (0x04, [0x04, 0x00])
        case .lrp: (0x05, .zeros(4) + [0x02] + .zeros(3) + Array(capabilities.suffix(2)))
        case .capabilities(let first, let second): (0x05, .zeros(8) + [first, second])
        case .tamperDetection(let access): (0x07, [0x01, access.nibble])
        case .failureCounter(let limit, let decrement):
            (0x0A, [0x01] + limit.littleEndianBytes(2) + decrement.littleEndianBytes(2))
        case .noFailureCounter: (0x0A, .zeros(5))
        case .backModulation(let isStrong): (0x0B, [isStrong ? 0x01 : 0x00])
        }
    }
}

/// What a TagTamper knows of its loop.
public struct TamperStatus: Hashable, Sendable, CustomStringConvertible {
    /// One of the tag's three letters.
    public enum State: String, Sendable {
        /// The loop is whole.
        case closed = "C"
        /// The loop is broken.
        case open = "O"
        /// Detection has not been switched on.
        case notEnabled = "I"
    }

    /// Once open, always open.
    public let permanent: State
    /// As last measured.
    public let current: State

    /// Reads the two letters of a tap, such as `OC`.
    public init?(letters: String) {
        let states = letters.compactMap { State(rawValue: String($0)) }
        guard letters.count == 2, states.count == 2 else { return nil }
        permanent = states[0]
        current = states[1]
    }

    /// The two letters.
    public var description: String { permanent.rawValue + current.rawValue }
}

extension Session {
    /// SetConfiguration, in a session with key 0. See ``TagConfiguration/permanentEffect`` before you call it.
    ///
    /// Real tags answer the switch to LRP without a MAC, and anyone could forge such a reply. It counts only if the card
    /// shows the change after a new authentication, with which this session then goes on.
    public mutating func configure(_ change: TagConfiguration) async throws(NTAGError) {
        try change.check()
        let opened = try openChannel(for: .setConfiguration)
        let (option, data) = change.encoded(keeping: opened.capabilities)
        try await setConfiguration(option: option, data)
        guard var channel = tag.channel else { return try await confirm(change, with: opened.key) }
        if case .capabilities(let first, let second) = change {
            channel.capabilities.overwrite(at: 4, with: [first, second])
            tag.state = .authenticated(channel)
        }
    }

    /// Throws unless the card shows, in a new session with key 0, that it has made the change.
    private mutating func confirm(_ change: TagConfiguration, with key: AESKey?) async throws(NTAGError) {
        let isShown: (DNATag) async throws(NTAGError) -> Bool
        switch change {
        case .lrp:
            isShown = { $0.cipherMode == .lrp }
        case .capabilities(let first, let second):
            isShown = { $0.channel?.capabilities.suffix(2) == [first, second] }
        case .backModulation(let isStrong):
            isShown = { (tag) async throws(NTAGError) in try await tag.version().hasStrongModulation == isStrong }
        case .randomID, .tamperDetection, .noChainedWrites, .failureCounter, .noFailureCounter:
            throw NTAGError(
                .badReply,
                "the card's reply to SetConfiguration lacks its MAC, and the card cannot confirm this change now",
                hint: "it may or may not be made; lift the card, lay it again and repeat the command",
                during: .setConfiguration)
        }
        if let key { self = try await tag.authenticate(.master, with: key) }
        guard tag.channel != nil, try await isShown(tag) else {
            throw NTAGError(
                .proofFailed, "the card answered SetConfiguration without a MAC, and does not show the change",
                hint: "lift it, and run the command again; if this repeats, the card is faulty or a fake",
                during: .setConfiguration)
        }
    }

    /// The six bytes of PDcap2 that the tag told when the session began; nil once it has closed.
    public var capabilities: [UInt8]? { slot == nil ? nil : tag.channel?.capabilities }

    /// A reply without a MAC closes the session, and is no proof of the change.
    package mutating func setConfiguration(option: UInt8, _ data: [UInt8]) async throws(NTAGError) {
        try openChannel(for: .setConfiguration)
        let enablesLRP = option == 0x05 && data.count == 10 && data[4] & 0x02 != 0
        if enablesLRP { tag.cipherMode = nil }
        try await tag.send(
            .setConfiguration, header: [option], data: data, mode: .full, endsSession: enablesLRP, mayLackMAC: true
        ) { $0.isEmpty ? () : nil }
    }
}

extension DNATag {
    /// GetTTStatus of the TagTamper variant.
    public func tamperStatus() async throws(NTAGError) -> TamperStatus {
        try await send(.getTTStatus, mode: .full) { TamperStatus(letters: String(decoding: $0, as: UTF8.self)) }
    }

    /// Nil if the card refuses to give its tamper status.
    package func tamperStatusIfAllowed() async throws(NTAGError) -> TamperStatus? {
        do {
            return try await tamperStatus()
        } catch {
            guard error.isFirmRefusal else { throw error }
            return nil
        }
    }
}
