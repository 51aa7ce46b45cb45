/// Reads and changes one card's files and configuration. It authenticates when an access right calls for it, with the
/// key that the right names, and uses the communication mode that the file has.
///
/// Outside a ``ReaderSession``, call ``DNATag/closeSession()`` when you are done.
public final class CardEditor {
    /// Where the card's keys come from.
    public struct Keys {
        /// The card is blank. One that is not is refused after at most two failed authentications.
        public static var factory: Keys { Keys { nil } }

        /// Nil if the keys have to be searched for.
        fileprivate var given: CardKeys?
        fileprivate let makeBench: () throws(NTAGError) -> Workbench?

        /// The keys are searched for at a workbench, or without one taken for the factory's.
        package init(searching makeBench: @escaping () throws(NTAGError) -> Workbench?) {
            self.makeBench = makeBench
        }

        /// One key, for whichever slot is needed.
        public static func key(_ key: AESKey) -> Keys { card(CardKeys { _ in key }) }

        /// All five keys.
        public static func card(_ keys: CardKeys) -> Keys {
            var source = factory
            source.given = keys
            return source
        }
    }

    private let inspector: CardInspector
    private let expected: UID?
    private let bench: Workbench?
    /// Nil once the keys are settled.
    private var search: CandidateSearch?
    /// The counter of the tap that the search for the keys has taken, if it took one.
    private var reading: CounterReading?

    /// Refuses what this key may not do, where another would be tried.
    public var onlySlot: KeySlot?

    /// Selects the card's application, and refuses any other chip.
    ///
    /// - Parameter expected: The card that the keys are for. Another is refused. It also names a card that hides its UID.
    public init(_ tag: DNATag, keys: Keys, expecting expected: UID? = nil) async throws(NTAGError) {
        inspector = CardInspector(tag)
        self.expected = expected
        bench = try keys.makeBench()
        try await inspector.survey()
        try inspector.check(is: expected)
        if let given = keys.given {
            connection.keys = given
        } else {
            search = CandidateSearch(at: bench, expecting: bench == nil ? nil : expected)
        }
    }

    /// Nil under Random ID, unless the search for its keys has shown it.
    public var uid: UID? { inspector.uid }

    private var connection: CardConnection { inspector.connection }

    /// Authenticates with this key, which later calls then use wherever it is granted. Reading the NDEF file in a
    /// session gives what is stored, and is no tap.
    public func authenticate(_ slot: KeySlot) async throws(NTAGError) {
        try await settleKeys()
        _ = try await connection.session(slot)
    }

    /// A file's settings, which need no key.
    public func settings(of file: TagFile) async throws(NTAGError) -> FileSettings {
        file == .ndef ? connection.settings : try await connection.tag.settings(of: file)
    }

    /// Reads to the end of the file unless `count` is given, and tells the mode that was used.
    public func read(_ file: TagFile, at offset: Int = 0, count: Int? = nil) async throws(NTAGError) -> (
        bytes: [UInt8], mode: CommunicationMode
    ) {
        try file.check(offset: offset, count: count ?? 0)
        let settings = try await settings(of: file)
        let mode = try await obtain(
            settings.readConditions(authenticated: connection.tag.channel != nil), settings.mode)
        return (try await connection.tag.read(file, at: offset, count: count, settings: settings), mode)
    }

    /// Writes, and tells the mode that was used. A tear can leave a write of more than one frame half done.
    @discardableResult
    public func write(_ bytes: [UInt8], to file: TagFile, at offset: Int = 0) async throws(NTAGError)
        -> CommunicationMode
    {
        try file.check(offset: offset, count: bytes.count)
        let settings = try await settings(of: file)
        let mode = try await obtain(settings.writeConditions, settings.mode)
        try await connection.tag.write(bytes, to: file, at: offset, settings: settings)
        return mode
    }

    /// Does nothing if the file has these settings already. The NDEF file keeps its read counter while mirroring
    /// stays on, and refuses a read limit that the counter has reached. New settings can hide the counter or lead to its
    /// restart, so every tap up to now is first spent in the registry, if the keys come from one.
    ///
    /// - Parameter allowsLocking: Consent to a Change right of `never`, which cannot be undone.
    public func changeSettings(of file: TagFile, to new: FileSettings, allowsLocking: Bool = false)
        async throws(NTAGError)
    {
        let current = try await settings(of: file)
        guard current != new else { return }
        guard current.access.change != .never else {
            throw NTAGError(
                .accessDenied, "the settings of file \(file.rawValue) are locked for good",
                hint: "no key can undo that; use another card")
        }
        guard new.access.change != .never || allowsLocking else {
            throw NTAGError(
                .usage, "these settings would lock file \(file.rawValue) for good",
                hint: "give your consent if you mean it")
        }
        let spent = current.mirroring?.mac == nil ? nil : try await spendTaps()
        _ = try await obtain([current.access.change], .full)
        do {
            try await connection.changeSettings(of: file, from: current, to: new)
        } catch var error {
            if error.status == .parameterError, current.mirroring != nil, new.mirroring?.counter?.limit != nil {
                let counter = spent.map { ", which is \($0)" } ?? ""
                error.hint =
                    "the settings were not changed; the card keeps its read counter under new settings, so give a read limit "
                    + "above that counter\(counter)"
            }
            throw error
        }
    }

    /// The NDEF file's read counter, if its settings let anyone ask.
    public func readCounter() async throws(NTAGError) -> UInt32 {
        _ = try await obtain([connection.settings.mirroring?.counter?.access ?? .never], .full)
        return try await connection.tag.readCounter(settings: connection.settings)
    }

    /// The capability container.
    public func container() async throws(NTAGError) -> CapabilityContainer {
        try CapabilityContainer(await read(.capabilityContainer).bytes)
    }

    /// Tells phones that the NDEF file is read-only, or writable again. It changes no access right.
    public func markContainer(readOnly: Bool) async throws(NTAGError) {
        try await write([readOnly ? 0xFF : 0x00], to: .capabilityContainer, at: container().ndefFile.writeAccessOffset)
    }

    /// Sets each option with key 0. The switch to LRP comes last, and is refused to a card in use; see
    /// ``ProgramSettings/enablesLRP`` for that.
    ///
    /// - Parameter allowsPermanent: Consent to the options that cannot be undone.
    public func configure(_ changes: [TagConfiguration], allowsPermanent: Bool = false) async throws(NTAGError) {
        for change in changes { try change.check() }
        if let effect = changes.lazy.compactMap(\.permanentEffect).first, !allowsPermanent {
            throw NTAGError(.usage, effect, hint: "give your consent if you mean it")
        }
        guard !changes.contains(.lrp) || connection.settings.mirroring?.mac == nil else {
            throw NTAGError(
                .wrongState, "the card mirrors taps, and the switch to LRP would end that",
                hint:
                    "nothing was changed; a programmer with `enablesLRP` switches a card in use and keeps it working; or wipe it first",
                uid: uid)
        }
        if changes.contains(where: \.isTamperDetection) { try await connection.tamperStatus() }
        try await authenticate(.master)
        for change in changes where change != .lrp { try await connection.configure(change) }
        if changes.contains(.lrp) && connection.tag.cipherMode != .lrp { try await connection.configure(.lrp) }
    }

    /// Where no condition can be met, the command that follows says so.
    private func obtain(_ conditions: [AccessCondition], _ protected: CommunicationMode) async throws(NTAGError)
        -> CommunicationMode
    {
        if let mode = conditions.mode(in: connection.tag.channel?.slot, protected: protected) {
            return mode
        }
        guard let slot = conditions.lazy.compactMap(\.slot).first else { return protected }
        if let onlySlot, !conditions.contains(where: { $0.slot == onlySlot }) {
            throw NTAGError(
                .accessDenied, "the file's access rights give that to \(slot), not to \(onlySlot)",
                hint: "nothing was changed; give the key of slot \(slot.rawValue), or leave it out",
                uid: uid)
        }
        try await authenticate(onlySlot ?? slot)
        return protected
    }

    /// A later issue under the same MAC key could otherwise not know how far the counter had come, and would let this
    /// holder's taps pass.
    ///
    /// - Returns: The card's counter, if it was spent.
    private func spendTaps() async throws(NTAGError) -> UInt32? {
        guard let bench else { return nil }
        // A device that only shows the UID could otherwise claim a read limit, and have every counter up to it spent.
        try await authenticate(.master)
        if reading == nil { reading = try await inspector.readCounter() }
        // The card may give further taps before the next change, so a reading serves only once.
        guard let latest = reading.take() else { return nil }
        try bench.archive.spendTaps(upTo: latest)
        return latest.counter
    }

    private func settleKeys() async throws(NTAGError) {
        guard let search else { return }
        // A finished card on record needs no search, which would cost it a tap.
        if let bench, let uid = uid ?? expected, let card = try search.card(uid), card.record.isInUse,
            try await .workbench(keyVersion: connection.tag.keyVersion(.master)) == card.record.origin
        {
            connection.keys = try bench.profile.presentKeys(of: card).all(of: uid)
            if inspector.uid == nil { inspector.uid = try await inspector.tester.uid(trying: connection.keys) }
            guard inspector.uid != nil else {
                throw NTAGError(
                    .wrongKey, "the card hides its UID, and rejects the keys of card \(uid)",
                    hint: "nothing was changed; check the expected UID, or leave it out if the card gives taps")
            }
        } else {
            reading = try await inspector.identifyKeys(search).tap.reading
        }
        try inspector.check(is: expected)
        self.search = nil
    }
}
