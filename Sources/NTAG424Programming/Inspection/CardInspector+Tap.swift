/// Takes one tap from the card, and tests keys against it offline.
extension CardInspector {
    /// What a tap has proved.
    struct Evidence {
        var keys: [KeySlot: AESKey] = [:]
        /// Whose key made the MAC; nil if that is the factory key.
        var signer: Candidate?
        /// The tap's counter, if there is a signer.
        var reading: CounterReading?
        /// Some tools leave secret keys at version 00.
        var distrustsVersions: Bool = false
    }

    /// Taps a card whose keys are known, to learn how far its counter has come.
    func readCounter() async throws(NTAGError) -> CounterReading? {
        try await tag.selectApplication()
        let tap = try await observeTap()
        if tap.hasReachedLimit { return readingAtLimit() }
        let search = CandidateSearch(at: nil) { [keys = connection.keys] _ in [keys] }
        return try tap.sample.flatMap { (sample) throws(NTAGError) in try examine(sample, search) }?.reading
    }

    func observeTap() async throws(NTAGError) -> ObservedTap {
        let settings = connection.settings
        guard settings.mirroring?.mac != nil else { return ObservedTap() }
        // A card that has reached its read limit refuses taps, but can still be wiped.
        guard let file = try await tag.tapUnlessUsedUp(settings: settings) else {
            return ObservedTap(hasReachedLimit: true)
        }
        return ObservedTap(sample: MirrorSample(file: file, settings: settings))
    }

    /// The last tap of a card that has reached its read limit had the limit for its counter.
    func readingAtLimit() -> CounterReading? {
        let mirroring = connection.settings.mirroring
        guard let uid, let limit = mirroring?.counter?.limit, let slot = mirroring?.mac?.key,
            connection.keys[slot] != .factory
        else { return nil }
        return CounterReading(CounterID(uid: uid, macKey: connection.keys[slot]), counter: limit)
    }

    /// Nil if no known key fits the tap. Otherwise the card's UID and mode are known from here on.
    func examine(_ sample: MirrorSample, _ search: CandidateSearch) throws(NTAGError) -> Evidence? {
        let metaKeys: [AESKey] = if let slot = sample.metaSlot { try search.metaKeys(in: slot, for: uid) } else { [] }
        let macSlot = sample.mac.key
        for reading in sample.readings(metaKeys: metaKeys) {
            if let uid, let mirrored = reading.picc.uid, mirrored != uid { continue }
            let cardUID = uid ?? reading.picc.uid
            let isSigner: (AESKey) -> Bool = { sample.isSigned(by: $0, as: reading) }
            var evidence = Evidence()
            if !isSigner(.factory) {
                let found = try search.find(
                    for: cardUID, versions: connection.versions, metaKey: reading.metaKey, slot: macSlot,
                    isSigner: isSigner)
                guard let signer = found else { continue }
                evidence.signer = signer
                evidence.distrustsVersions = connection.versions[macSlot.index] == 0
                if let cardUID, let counter = reading.picc.counter {
                    let id = CounterID(uid: cardUID, macKey: signer.keys[macSlot])
                    evidence.reading = CounterReading(id, counter: counter)
                }
            }
            if let slot = sample.metaSlot { evidence.keys[slot] = reading.metaKey }
            evidence.keys[macSlot] = evidence.signer?.keys[macSlot] ?? .factory
            uid = cardUID
            tag.cipherMode = reading.cipher
            return evidence
        }
        return nil
    }
}

extension DNATag {
    /// Reads the NDEF file without a session. Nil if the card gives no more taps, because its read counter has reached
    /// its limit or its end (table 80).
    func tapUnlessUsedUp(settings: FileSettings) async throws(NTAGError) -> [UInt8]? {
        do {
            return try await read(.ndef, settings: settings)
        } catch {
            guard let counter = settings.mirroring?.counter,
                error.status == (counter.limit == nil ? .integrityError : .permissionDenied)
            else { throw error }
            return nil
        }
    }
}
