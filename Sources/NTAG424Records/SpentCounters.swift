/// A counter floor belongs to a card and its MAC key, so it outlives a re-issue that keeps the key.
package struct CounterID: Hashable, Comparable, Sendable {
    package var uid: UID
    package var keyID: Int64

    package init(uid: UID, keyID: Int64) {
        self.uid = uid
        self.keyID = keyID
    }

    package init(uid: UID, macKey: AESKey) {
        self.init(uid: uid, keyID: SDMCipher.keyID(of: macKey.exposedBlock))
    }

    package func hash(into hasher: inout Hasher) { hasher.combine(uid.number ^ UInt64(bitPattern: keyID)) }

    package static func < (left: CounterID, right: CounterID) -> Bool {
        (left.uid.number, left.keyID) < (right.uid.number, right.keyID)
    }
}

/// A counter that a card has shown under one MAC key. Spending it spends every lower one too.
package struct CounterReading: Equatable, Sendable {
    package let id: CounterID
    package let counter: UInt32

    package init(_ id: CounterID, counter: UInt32) {
        self.id = id
        self.counter = counter
    }
}

/// The highest counter accepted, and which of the 64 below it were. Nothing here ever goes from spent to unspent.
package struct SpentCounters: Equatable, Sendable {
    package static let widestWindow: Int = 64

    package var highest: UInt32
    /// Bit n stands for the counter n + 1 below the highest.
    package var seen: UInt64
    /// Kept in the same row, so that counting a tap costs no further write.
    package var usage: TapUsage

    package init(highest: UInt32, seen: UInt64, usage: TapUsage = TapUsage()) {
        self.highest = highest
        self.seen = seen
        self.usage = usage
    }

    /// This counter and every lower one.
    package init(upTo counter: UInt32) { self.init(highest: counter, seen: .max) }

    /// Spends `counter` if it is higher than all before, or was never seen and is at most `window` below the highest.
    package mutating func spend(_ counter: UInt32, window: Int) -> Bool {
        if counter > highest {
            let step = Int(counter - highest)
            seen = seen << step | 1 << (step - 1)
            highest = counter
            return true
        }
        let depth = Int(highest - counter)
        guard depth > 0, depth <= min(window, Self.widestWindow), seen & 1 << (depth - 1) == 0 else { return false }
        seen |= 1 << (depth - 1)
        return true
    }

    /// What is spent in either. Two copies of a registry may have counted the same taps, so each count is the higher one.
    package func union(_ other: SpentCounters) -> SpentCounters {
        let (upper, lower) = highest >= other.highest ? (self, other) : (other, self)
        let depth = Int(upper.highest - lower.highest)
        return SpentCounters(
            highest: upper.highest, seen: upper.seen | lower.seen << depth | 1 << (depth - 1),
            usage: usage + other.usage.excess(over: usage))
    }
}

extension CardKeys {
    /// The id by which a card's record and its counters know its MAC key.
    package var keyID: Int64 { KnownKeys(self).keyID }
}

extension KnownKeys {
    package var keyID: Int64 { SDMCipher.keyID(of: fileKey.exposedBlock) }
}
