/// The steps that take an unlocked card to one generation's keys and URL. Each is skipped if the card shows it done.
struct CardJob {
    private(set) var record: CardRecord
    let keys: CardKeys
    /// Stored with the record, before the card is changed.
    var issue: StoredIssue?
    var note: Registry.Note?

    private let catchUp: CatchUp
    /// The one-way switches to make.
    private let switches: [TagConfiguration]
    /// Nil if the card's URL is not known, as after an import.
    private let target: (template: URLTemplate, layout: CardLayout)?
    private let counterID: CounterID

    init(
        record: CardRecord, keys: CardKeys, template: URLTemplate?, options: CardLayout.Options,
        switches: [TagConfiguration], cipher: CipherMode, catchUp: CatchUp
    ) throws(NTAGError) {
        self.record = record
        self.keys = keys
        self.switches = switches
        self.catchUp = catchUp
        target =
            if let template {
                (template, try CardLayout(programming: template, cipher: cipher, roles: keys.roles, options: options))
            } else { nil }
        counterID = CounterID(uid: record.uid, macKey: keys.fileKey)
        self.record.keyID = counterID.keyID
    }

    /// The URL that the card will have: the one to write, else the one that it shows. Nil if neither is known.
    func template(on visit: CardVisit) -> URLTemplate? {
        target?.template
            ?? visit.sample.flatMap {
                URLTemplate(file: $0.file, mirroring: $0.mirroring, cipher: visit.tag.cipherMode ?? .aes)
            }
    }

    /// Whether the card already has all these keys, switches, contents and settings.
    func isFinished(on visit: CardVisit) -> Bool {
        guard visit.keys == keys, switches.allSatisfy(visit.shows), visit.sample != nil else { return false }
        return target.map { shows($0.layout, on: visit) } ?? true
    }

    private func shows(_ layout: CardLayout, on visit: CardVisit) -> Bool {
        guard let sample = visit.sample else { return false }
        return visit.settings == layout.settings && layout.isShown(by: sample.file)
            && layout.holds(fileData: sample.fileData(under: visit.keys))
    }

    mutating func run(
        on visit: CardVisit, replacing previous: CardRecord?, in registry: Registry, isGenuine: Bool
    ) async throws(NTAGError) -> CardOutcome {
        var outcome = CardOutcome(
            status: .alreadyProgrammed, uid: record.uid, generation: record.generation, isGenuine: isGenuine,
            label: record.label)
        let isOnRecord = previous?.generation == record.generation
        let floor = try registry.floor(counterID)
        // New settings can restart the counter of a finished card, whose taps then count as replays until it catches up.
        let isBehind = target != nil && visit.liveTap?.counter ?? .max <= floor ?? 0
        if isFinished(on: visit) && !(isOnRecord && record.state == .pending) && visit.liveTap != nil && !isBehind {
            record.state = .active
            if !isOnRecord { try registry.advance(from: previous, to: record, storing: issue, spending: visit.liveTap) }
            outcome.warnings = try await visit.mendContainer() + tapsLeft(after: visit.liveTap?.counter, on: visit)
            return outcome
        }
        guard let (template, layout) = target else {
            throw NTAGError(
                .usage, "there is no URL to write to this card",
                hint: "make a profile with `init --url`, or give the card's keys and URL with --keys, --link or --list")
        }
        try await visit.checkCanTake(layout)
        try checkCounter(for: layout, floor: floor, on: visit)
        let displaced = try await contentsToBeDisplaced(by: layout, on: visit)

        let version = record.keyVersion ?? freshVersion(for: visit)
        record.state = .pending
        record.keyVersion = version
        try registry.advance(from: previous, to: record, storing: issue, noting: note, spending: visit.liveTap)
        let pending = record
        let mended = try await visit.mendContainer()
        do {
            try await write(layout, version: version, to: visit)
        } catch {
            guard error.isWrongOldKey, visit.lookedNew else { throw error }
            try await undo(on: visit, restoring: displaced)
            try registry.retract(pending, to: previous)
            visit.hasChanged = false
            throw visit.unknownKeys("key 0 is the factory key, but another is not")
        }
        let (url, counter) = try await prove(
            template, layout, on: visit, above: registry.floor(counterID))
        record.state = .active
        try registry.advance(from: pending, to: record, spending: (counterID, counter))
        outcome = CardOutcome(
            status: .programmed, uid: record.uid, generation: record.generation, isGenuine: isGenuine, url: url,
            label: record.label, warnings: mended + tapsLeft(after: counter, on: visit))
        if layout.settings.mirroring?.tamperOffset != nil, visit.tamper?.permanent == .notEnabled,
            !switches.contains(where: \.isTamperDetection)
        {
            outcome.warnings.append(
                "tamper detection is off, so taps will show II; --enable-tamper --yes switches it on")
        }
        return outcome
    }

    /// Each run uses up a tap or two, which matters only if few are left.
    private func tapsLeft(after counter: UInt32?, on visit: CardVisit) -> [String] {
        guard let counter, let limit = visit.settings.mirroring?.counter?.limit, limit < counter + 100 else {
            return []
        }
        return ["this run has counted toward the card's read limit; taps left: \(limit - min(limit, counter))"]
    }

    /// The proving tap must lie above every spent counter, within the card's read limit and within reach.
    private func checkCounter(for layout: CardLayout, floor: UInt32?, on visit: CardVisit) throws(NTAGError) {
        let live = visit.liveTap.flatMap { $0.id == counterID ? $0.counter : nil } ?? 0
        let spent = max(floor ?? 0, live)
        let keepsCounter = visit.settings == layout.settings && !(switches.contains(.lrp) && !visit.shows(.lrp))
        guard let limit = layout.settings.mirroring?.counter?.limit,
            spent >= limit || (visit.hasReachedLimit && visit.settings == layout.settings)
        else { return try catchUp.check(from: keepsCounter ? live : 0, past: spent) }
        throw NTAGError(
            .wrongState, "the card has used up a read limit of \(limit) under its MAC key",
            hint:
                "nothing was changed; give a --read-limit above \(max(spent, limit)), or wipe the card and give it another MAC key"
        )
    }

    /// A version that no slot shows unless it holds its new key, so that the versions tell how far a torn run got.
    private func freshVersion(for visit: CardVisit) -> UInt8 {
        let isDone: (KeySlot) -> Bool = { visit.keys[$0] == keys[$0] && keys[$0] != .factory }
        let taken = [0] + KeySlot.allCases.filter { !isDone($0) }.map { visit.versions[$0.index] }
        var version =
            KeySlot.allCases.filter(isDone).map { visit.versions[$0.index] }.first { !taken.contains($0) }
            ?? KeyCandidate.version(for: record.generation)
        while taken.contains(version) { version &+= 1 }
        return version
    }

    private func write(_ layout: CardLayout, version: UInt8, to visit: CardVisit) async throws(NTAGError) {
        _ = try await visit.session()
        if switches.contains(.lrp) && !visit.shows(.lrp) {
            // The mirror goes off with the switch. Under Random ID, a spare key is then the way to the UID after a tear.
            for slot in ApplicationKeySlot.allCases
            where visit.hasRandomID && slot.slot == keys.roles.spares.last {
                try await visit.changeKey(slot, to: .factory, version: 0)
            }
            try await visit.configure(.lrp)
        }
        if !shows(layout, on: visit) {
            if visit.settings.writeConditions.mode(in: .master, protected: .full) == nil {
                try await visit.changeSettings(of: .ndef, from: visit.settings, to: TagFile.ndef.factorySettings)
            }
            try await visit.write(layout.file, to: .ndef, settings: visit.settings)
        }
        try await visit.changeSettings(of: .ndef, from: visit.settings, to: layout.settings)
        for change in switches where !visit.shows(change) { try await visit.configure(change) }
        for slot in ApplicationKeySlot.allCases {
            try await visit.changeKey(slot, to: keys[slot.slot], version: version)
        }
        // Sent even if key 0 is in place: it ends the session, and only then does the card give a tap.
        try await visit.changeMasterKey(to: keys[.master], version: version)
    }

    /// Verifies one fresh tap and key 0.
    private func prove(
        _ template: URLTemplate, _ layout: CardLayout, on visit: CardVisit, above floor: UInt32?
    ) async throws(NTAGError) -> (url: String, counter: UInt32) {
        let verifier = TapVerifier(
            template: template, keys: Keyring(metaKey: keys.metaKey, fileKey: keys.fileKey),
            cipher: visit.tag.cipherMode ?? .aes)
        var lowest: UInt32 = 0
        while true {
            let file = try await visit.tag.read(.ndef, settings: layout.settings)
            guard layout.isShown(by: file), let url = try NDEFMessage(file: file).tap,
                let tap = try? verifier.verify(url), tap.uid == record.uid,
                layout.holds(fileData: tap.fileData), let counter = tap.counter, counter >= lowest
            else {
                throw NTAGError(
                    .proofFailed, "the card's first tap does not verify under its new keys",
                    hint: "run the command again; if this repeats, the card is faulty")
            }
            guard let floor, counter <= floor else {
                _ = try await visit.session()
                try await clearTail(of: file, after: layout, on: visit)
                return (url, counter)
            }
            try await catchUp.run(on: visit, uid: record.uid, from: counter, past: floor)
            lowest = floor + 1
        }
    }

    /// An older, longer message may have left bytes behind ours.
    private func clearTail(of file: [UInt8], after layout: CardLayout, on visit: CardVisit) async throws(NTAGError) {
        guard let end = file.lastIndex(where: { $0 != 0 }), end >= layout.file.count else { return }
        try await visit.write(
            .zeros(end + 1 - layout.file.count), to: .ndef, at: layout.file.count, settings: layout.settings)
    }

    /// What to put back if a card that looks new turns out to hide a secret key. A new card gets at most 18 APDUs, so
    /// this read is left out, and the file taken to be empty, when a long URL or Random ID needs the last one.
    private func contentsToBeDisplaced(by layout: CardLayout, on visit: CardVisit) async throws(NTAGError) -> [UInt8] {
        guard visit.lookedNew, switches.isEmpty, layout.file.count <= DNATag.longestPlainWrite else {
            return .zeros(layout.file.count)
        }
        return try await visit.tag.read(.ndef, count: layout.file.count, settings: visit.settings)
    }

    /// Takes our keys and URL off such a card again.
    private func undo(on visit: CardVisit, restoring contents: [UInt8]) async throws(NTAGError) {
        for slot in ApplicationKeySlot.allCases.reversed() where visit.keys[slot.slot] != .factory {
            try await visit.changeKey(slot, to: .factory, version: 0)
        }
        try await visit.changeSettings(of: .ndef, from: visit.settings, to: TagFile.ndef.factorySettings)
        try await visit.write(contents, to: .ndef, settings: visit.settings)
    }
}

extension CardVisit {
    fileprivate func checkCanTake(_ layout: CardLayout) async throws(NTAGError) {
        if settings != layout.settings { try checkSettingsCanChange() }
        if layout.settings.mirroring?.tamperOffset != nil && tamper == nil { try await surveyTamper() }
    }

    func checkSettingsCanChange() throws(NTAGError) {
        guard settings.access.change != .never else {
            throw NTAGError(
                .accessDenied, "the settings of the card's NDEF file are locked for good",
                hint: "nothing was changed, and no key can undo that; use another card")
        }
    }
}
