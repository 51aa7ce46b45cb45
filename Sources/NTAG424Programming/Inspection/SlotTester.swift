/// Tests keys against a card's slots. It risks at most two failed authentications, since the chip counts them.
final class SlotTester {
    private static let failureLimit: Int = 2

    private let connection: CardConnection
    private var rejected: [(slot: KeySlot, key: AESKey)] = []

    init(_ connection: CardConnection) {
        self.connection = connection
    }

    var hasFailed: Bool { !rejected.isEmpty }

    func hasRejected(_ key: AESKey, in slot: KeySlot) -> Bool { rejected.contains { $0 == (slot, key) } }

    /// One authentication. False if the card rejects the key, has done so before, or has rejected enough.
    func attempt(_ slot: KeySlot, _ key: AESKey) async throws(NTAGError) -> Bool {
        guard rejected.count < Self.failureLimit, !hasRejected(key, in: slot) else { return false }
        do {
            _ = try await connection.tag.authenticate(slot, with: key)
            return true
        } catch {
            guard error.code == .wrongKey else { throw error }
            rejected.append((slot, key))
            return false
        }
    }

    /// Whether the slot holds the key. Nil if too many failures have locked the slot.
    func attemptUnlessLocked(_ slot: KeySlot, _ key: AESKey) async throws(NTAGError) -> Bool? {
        do {
            return try await attempt(slot, key)
        } catch {
            guard error.code == .keyLocked else { throw error }
            return nil
        }
    }

    /// The first of the keys that the slot holds. Each is tried once.
    ///
    /// - Parameter isTrusted: False for a card that may be an impostor. It is sent nothing that depends on a secret key.
    func first(of keys: [AESKey], heldIn slot: KeySlot, isTrusted: Bool) async throws(NTAGError) -> AESKey? {
        for (index, key) in keys.enumerated() where !keys[..<index].contains(key) {
            if try await holds(slot, key, isTrusted: isTrusted) { return key }
        }
        return nil
    }

    /// GetCardUID, after one attempt in the first of `slots` that is not locked. Nil if the card rejects that key.
    ///
    /// A guess is never tried on key 0, the one key that nothing can unlock.
    func uid(trying keys: CardKeys, in slots: [KeySlot] = [.key4, .key3, .key2, .key1]) async throws(NTAGError) -> UID?
    {
        for slot in slots {
            guard let isHeld = try await attemptUnlessLocked(slot, keys[slot]) else { continue }
            guard isHeld else { break }
            var session = Session(tag: connection.tag)
            return try await session.uid()
        }
        return nil
    }

    /// After a first failure, one of keys 1 to 4 is tested by changing it to itself. The tag's checksum allows that
    /// only for the right key, and it counts as no failed authentication.
    private func holds(_ slot: KeySlot, _ key: AESKey, isTrusted: Bool) async throws(NTAGError) -> Bool {
        if slot == .master { return try await attempt(slot, key) }
        // Even that checksum gives something of the key away.
        guard isTrusted || key == .factory else { return try await attemptUnlessLocked(slot, key) ?? false }
        if !hasFailed, let isHeld = try await attemptUnlessLocked(slot, key) { return isHeld }
        return try await connection.changeKeyToItself(slot, key)
    }
}
