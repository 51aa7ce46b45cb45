/// The steps that take an unlocked card to one generation's keys and URL. Each is skipped if the card shows it done.
struct CardJob {
    private(set) var record: CardRecord
    let keys: CardKeys
    /// Stored with the record, before the card is changed.
    var issue: StoredIssue?
    var enablesRandomID: Bool = false
    /// Nil if the card's URL is not known, as after an import.
    private let target: (template: URLTemplate, layout: CardLayout)?
    private let counterID: CounterID

    init(record: CardRecord, keys: CardKeys, template: URLTemplate?, _ visit: CardVisit) throws(NTAGError) {
        self.record = record
        self.keys = keys
        target =
            if let template {
                (template, try CardLayout(programming: template, cipher: visit.tag.cipherMode ?? .aes))
            } else { nil }
        counterID = CounterID(uid: record.uid, macKey: keys[.key2])
        self.record.keyID = counterID.keyID
    }

    /// Whether the card already has all these keys, this URL and these settings.
    func isFinished(on visit: CardVisit) -> Bool {
        guard visit.keys == keys, visit.hasRandomID || !enablesRandomID, let sample: MirrorSample = visit.sample else {
            return false
        }
        guard let layout: CardLayout = target?.layout else { return true }
        return visit.settings == layout.settings && layout.isShown(by: sample.file)
    }

    mutating func run(
        on visit: CardVisit, replacing previous: CardRecord?, in registry: Registry, isGenuine: Bool
    ) async throws(NTAGError) -> CardOutcome {
        var outcome: CardOutcome = CardOutcome(
            status: .alreadyProgrammed, uid: record.uid, generation: record.generation, isGenuine: isGenuine,
            label: record.label)
        let isOnRecord: Bool = previous?.generation == record.generation
        if isFinished(on: visit) && !(isOnRecord && record.state == .pending) && visit.liveTap != nil {
            record.state = .active
            if !isOnRecord { try registry.advance(from: previous, to: record, storing: issue, spending: visit.liveTap) }
            return outcome
        }
        guard let (template, layout): (URLTemplate, CardLayout) = target else {
            throw NTAGError(
                .usage, "there is no URL to write to this card",
                hint: "make a profile with `init --url`, or give the card's keys and URL with --keys, --link or --list")
        }
        try await visit.checkCanTake(layout)
        let displaced: [UInt8] = try await contentsToBeDisplaced(by: layout, on: visit)

        let version: UInt8 = record.keyVersion ?? freshVersion(for: visit)
        record.state = .pending
        record.keyVersion = version
        try registry.advance(from: previous, to: record, storing: issue, spending: visit.liveTap)
        let pending: CardRecord = record
        do {
            try await write(layout, version: version, to: visit)
        } catch {
            guard error.isWrongOldKey, visit.lookedNew else { throw error }
            try await undo(on: visit, restoring: displaced)
            try registry.retract(pending, to: previous)
            visit.hasChanged = false
            throw visit.unknownKeys("key 0 is the factory key, but another is not")
        }
        let (url, counter): (String, UInt32) = try await prove(
            template, layout, on: visit, above: registry.floor(counterID))
        record.state = .active
        try registry.advance(from: pending, to: record, spending: (counterID, counter))
        outcome = CardOutcome(
            status: .programmed, uid: record.uid, generation: record.generation, isGenuine: isGenuine, url: url,
            label: record.label)
        return outcome
    }

    /// A version that no slot shows unless it holds its new key, so that the versions tell how far a torn run got.
    private func freshVersion(for visit: CardVisit) -> UInt8 {
        let isDone: (KeySlot) -> Bool = { visit.keys[$0] == keys[$0] && keys[$0] != .factory }
        let taken: [UInt8] = [0] + KeySlot.allCases.filter { !isDone($0) }.map { visit.versions[$0.index] }
        var version: UInt8 =
            KeySlot.allCases.filter(isDone).map { visit.versions[$0.index] }.first { !taken.contains($0) }
            ?? KeyCandidate.version(for: record.generation)
        while taken.contains(version) { version &+= 1 }
        return version
    }

    private func write(_ layout: CardLayout, version: UInt8, to visit: CardVisit) async throws(NTAGError) {
        _ = try await visit.session()
        if visit.sample.map({ layout.isShown(by: $0.file) }) != true || visit.settings != layout.settings {
            if visit.settings.writeConditions.mode(in: .master, protected: .full) == nil {
                try await visit.changeSettings(of: .ndef, from: visit.settings, to: TagFile.ndef.factorySettings)
            }
            try await visit.write(layout.file, to: .ndef, settings: visit.settings)
        }
        try await visit.changeSettings(of: .ndef, from: visit.settings, to: layout.settings)
        if enablesRandomID && !visit.hasRandomID {
            var session: Session = try await visit.session()
            try await session.setConfiguration(option: 0x00, [0x02])
        }
        for slot: ApplicationKeySlot in ApplicationKeySlot.allCases {
            try await visit.changeKey(slot, to: keys[slot.slot], version: version)
        }
        // Sent even if key 0 is in place: it ends the session, and only then does the card give a tap.
        try await visit.changeMasterKey(to: keys[.master], version: version)
    }

    /// Verifies one fresh tap and key 0.
    private func prove(
        _ template: URLTemplate, _ layout: CardLayout, on visit: CardVisit, above floor: UInt32?
    ) async throws(NTAGError) -> (url: String, counter: UInt32) {
        let verifier: TapVerifier = TapVerifier(
            template: template, keys: Keyring(metaKey: keys[.key1], fileKey: keys[.key2]),
            cipher: visit.tag.cipherMode ?? .aes)
        var last: UInt32?
        while true {
            let file: [UInt8] = try await visit.tag.read(.ndef, settings: layout.settings)
            guard layout.isShown(by: file), let url: String = try NDEFMessage(file: file).url,
                let tap: VerifiedTap = try? verifier.verify(url), tap.uid == record.uid,
                let counter: UInt32 = tap.counter, last.map({ counter > $0 }) ?? true
            else {
                throw NTAGError(
                    .proofFailed, "the card's first tap does not verify under its new keys",
                    hint: "run the command again; if this repeats, the card is faulty")
            }
            if floor.map({ counter > $0 }) ?? true {
                _ = try await visit.session()
                try await clearTail(of: file, after: layout, on: visit)
                return (url, counter)
            }
            // The card kept its MAC key and restarted its counter. Any other command makes the next read a new tap.
            last = counter
            _ = try await visit.tag.keyVersion(.master)
        }
    }

    /// An older, longer message may have left bytes behind ours.
    private func clearTail(of file: [UInt8], after layout: CardLayout, on visit: CardVisit) async throws(NTAGError) {
        guard let end: Int = file.lastIndex(where: { $0 != 0 }), end >= layout.file.count else { return }
        try await visit.write(
            .zeros(end + 1 - layout.file.count), to: .ndef, at: layout.file.count, settings: layout.settings)
    }

    /// What to put back if a card that looks new turns out to hide a secret key. A new card gets at most 17 APDUs, so
    /// this read is left out, and the file taken to be empty, when a long URL or Random ID needs the last one.
    private func contentsToBeDisplaced(by layout: CardLayout, on visit: CardVisit) async throws(NTAGError) -> [UInt8] {
        guard visit.lookedNew, !enablesRandomID, layout.file.count <= DNATag.writeRoom(.plain) else {
            return .zeros(layout.file.count)
        }
        return try await visit.tag.read(.ndef, count: layout.file.count, settings: visit.settings)
    }

    /// Takes our keys and URL off such a card again.
    private func undo(on visit: CardVisit, restoring contents: [UInt8]) async throws(NTAGError) {
        for slot: ApplicationKeySlot in ApplicationKeySlot.allCases.reversed() where visit.keys[slot.slot] != .factory {
            try await visit.changeKey(slot, to: .factory, version: 0)
        }
        try await visit.changeSettings(of: .ndef, from: visit.settings, to: TagFile.ndef.factorySettings)
        try await visit.write(contents, to: .ndef, settings: visit.settings)
    }
}

extension CardLayout {
    /// Also refuses a template whose taps a registry would never accept.
    package init(programming template: URLTemplate, cipher: CipherMode) throws(NTAGError) {
        guard template.isReplayProof else {
            throw URLTemplate.flaw(
                "the template lacks the UID or the counter, so one tap would pass for ever",
                hint: "add {picc}, or both {uid} and {ctr}")
        }
        try self.init(template, cipher: cipher)
    }
}

extension CardVisit {
    fileprivate func checkCanTake(_ layout: CardLayout) async throws(NTAGError) {
        if settings != layout.settings { try checkSettingsCanChange() }
        guard layout.settings.mirroring?.tamperOffset != nil, try await !tag.version().hasTagTamper else { return }
        throw NTAGError(
            .unsupportedCard, "the template has {tt}, and this chip has no tamper detection",
            hint: "nothing was changed; use a TagTamper card, or a template without {tt}")
    }

    func checkSettingsCanChange() throws(NTAGError) {
        guard settings.access.change != .never else {
            throw NTAGError(
                .accessDenied, "the settings of the card's NDEF file are locked for good",
                hint: "nothing was changed, and no key can undo that; use another card")
        }
    }
}
