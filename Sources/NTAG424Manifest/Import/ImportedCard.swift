internal import NTAG424IO

/// One card of a file that is being imported.
struct ImportedCard {
    let place: String
    let uid: UID
    let keys: KnownKeys?
    /// Nil unless the file or the operator states them.
    let roles: KeyRoles?
    /// Whether keys 3 and 4 are only what LNbits would put there.
    private let lacksSpares: Bool
    let template: String?
    let label: String?
    let state: CardState
    let generation: UInt32?
    let counter: UInt32?
    let keyID: Int64?
    let keyVersion: UInt8?
    let keyset: String?
    let issuedAt: Int64?
    let openedAt: Int64?
    let usage: TapUsage
    let options: EntryOptions
    /// These are present only in our JSON export.
    let retiredKeysets: [String]
    let sealedFormerKeys: [UInt8]?
    let activatesOnTap: Bool
    let events: [CardEvent]
    var history: (issues: [StoredIssue], spent: [CounterReading])?

    /// - Parameters:
    ///   - entry: The card as the file has it.
    ///   - fallback: Its UID, if the file has none.
    ///   - wanted: Its state, if the file has none.
    ///   - hasKeyset: Whether the operator has named a key set, so that a UID alone will do.
    ///   - keyOptions: What the operator has said of its keys.
    init(_ entry: Entry, fallback: UID?, state wanted: CardState?, hasKeyset: Bool, keyOptions: KeyOptions)
        throws(FormatFlaw)
    {
        guard let uid = try entry.uid() ?? fallback else {
            throw entry.flaw(
                "it has no uid; for a file of one card, give it \(command: "with --uid", library: "as `uid`")")
        }
        guard fallback == nil || fallback == uid else {
            throw entry.flaw("it is for card \(uid), not the one \(command: "of --uid", library: "given")")
        }
        guard try entry.number("format") ?? 1 == 1 else { throw entry.flaw("it comes from a later release") }
        place = entry.place
        self.uid = uid
        (keys, roles) = try (entry.knownKeys(keyOptions), entry.roles(keyOptions))
        lacksSpares = entry.lacksSpares
        // LNbits needs a name, so an export gives it the UID of a card without one.
        label = try entry.label().flatMap { $0 == uid.description ? nil : $0 }
        generation = try entry.number("generation")
        counter = try entry.counter()
        keyVersion = try entry.number("keyversion")
        keyID = try entry.text("keyid").map { (text) throws(FormatFlaw) in try Self.keyID(text, in: entry) }
        keyset = try entry.text("keyset")
        retiredKeysets = try Self.names(entry.value("retiredkeysets") ?? .array([]), in: entry)
        guard ((keyset.map { [$0] } ?? []) + retiredKeysets).allSatisfy({ (try? KeySet.check(name: $0)) != nil }) else {
            throw entry.flaw("it names a key set by a name that none can have")
        }
        sealedFormerKeys = try entry.bytes("formerkeys")
        issuedAt = try entry.time("issuedat")
        openedAt = try entry.time("openedat")
        usage = try TapUsage(
            taps: entry.number("taps", upTo: TapUsage.countLimit) ?? 0,
            replays: entry.number("replays", upTo: TapUsage.countLimit) ?? 0, lastTapAt: entry.time("lasttapat"))
        options = try EntryOptions(entry, uid: uid)
        events = try Self.events(entry.value("events") ?? .array([]), of: uid, in: entry)
        let externalID = try entry.text("externalid")
        let lnbitsURL = externalID.map { "\(Manifest.lnbitsPath)\($0)?\(URLTemplate.boltParameters)" }
        template = try entry.template()?.description ?? lnbitsURL
        if let externalID, template?.lowercased().contains(externalID.lowercased()) == false {
            throw entry.flaw("its url lacks its external_id; remove one of the two")
        }
        guard template.map({ (try? URLTemplate($0)) != nil }) ?? true else {
            throw entry.flaw("its external_id is none that fits a URL")
        }
        let state = try entry.state() ?? wanted ?? .active
        guard state == wanted ?? state else {
            throw entry.flaw("its state is not \(command: "that of --state", library: "the one given")")
        }
        self.state = try entry.isDisabled() ? .revoked : state
        activatesOnTap = try entry.flag("activatesontap") == true && self.state == .pending
        // Passing over them would derive keys in place of the given ones.
        if keys == nil, generation == nil,
            let name = entry.names.first(where: { $0.contains("key") && !FieldNames.all.contains($0) })
        {
            throw entry.flaw(
                "the column \"\(FieldNames.shown(name))\" may hold a key; \(FieldNames.cure("file_key")), or meta_key or "
                    + "k0 to k4 likewise; or remove it")
        }
        guard keys != nil || generation != nil || hasKeyset else {
            throw entry.flaw(
                "it has neither keys nor a generation to derive them from\(command: "; --keyset names the set that does")"
            )
        }
        guard case .array(let issues) = try entry.value("issues"),
            case .array(let counters) = try entry.value("counters")
        else {
            // Passing over a damaged list would lose its counter floors.
            guard !entry.names.contains("format") else { throw entry.flaw("its issues or counters are no list") }
            return
        }
        let foreignGeneration = keyVersion == nil ? generation : nil
        history = (
            try issues.map { [events] (json) throws(FormatFlaw) in
                var issue = try StoredIssue(
                    uid: uid, generation: json.integer("generation"),
                    sealedKeys: json["sealed_keys"] == nil ? nil : json.bytes("sealed_keys"),
                    template: json["template"] == nil ? nil : json.string("template"),
                    source: json["source"] == nil ? nil : json.bytes("source"))
                let verifier =
                    json["verifier"] == nil
                    ? IssueVerifier.inferred(for: issue, foreignGeneration: foreignGeneration, events: events)
                    : IssueVerifier(rawValue: try json.string("verifier"))
                guard let verifier else { throw entry.flaw("one of its issues has a damaged verifier") }
                issue.verifier = verifier
                return issue
            },
            try counters.map { (floor) throws(FormatFlaw) in
                try CounterReading(
                    CounterID(uid: uid, keyID: Self.keyID(floor.string("key_id"), in: entry)),
                    counter: floor.integer("highest", in: 0...DNATag.lastCounter))
            }
        )
        try Self.check(history?.issues ?? [], in: entry)
    }

    /// Whether it is a row of a vendor's sheet.
    var isOnlyUID: Bool { keys == nil && generation == nil }

    /// These keys with those that the file adds to them. Nil if the file means others.
    func completing(_ known: KnownKeys) -> KnownKeys? {
        guard roles ?? known.roles == known.roles else { return nil }
        guard let keys else { return keyID == nil || keyID == known.keyID ? known : nil }
        let stated = Array(KeySlot.allCases.prefix(lacksSpares ? 3 : 5))
        return known.agree(with: keys, in: stated) ? known.completed(by: keys) : nil
    }

    private static func names(_ list: JSON, in entry: Entry) throws(FormatFlaw) -> [String] {
        let flaw = entry.flaw("its retired_keysets are no list of names")
        guard case .array(let items) = list else { throw flaw }
        return try items.map { (item) throws(FormatFlaw) in
            guard case .string(let name) = item else { throw flaw }
            return name
        }
    }

    private static func events(_ list: JSON, of uid: UID, in entry: Entry) throws(FormatFlaw) -> [CardEvent] {
        do throws(FormatFlaw) {
            guard case .array(let items) = list else { throw FormatFlaw("they are no list") }
            return try items.map { (item) throws(FormatFlaw) in try CardEvent(item, of: uid) }
        } catch {
            throw entry.flaw("its events are damaged: \(error)")
        }
    }

    private static func check(_ issues: [StoredIssue], in entry: Entry) throws(FormatFlaw) {
        guard Set(issues.map(\.generation)).count == issues.count else {
            throw entry.flaw("its issues have a generation twice")
        }
        guard issues.compactMap(\.template).allSatisfy({ (try? URLTemplate($0)) != nil }) else {
            throw entry.flaw("one of its issues has a damaged template")
        }
    }

    private static func keyID(_ text: String, in entry: Entry) throws(FormatFlaw) -> Int64 {
        guard let bytes = Hex.decode(text.dropFirst(2)), bytes.count == 8 else {
            throw entry.flaw("its key_id is damaged")
        }
        return Int64(bigEndianBytes: bytes)
    }
}
