internal import NTAG424Tables

/// One card of a file that is being imported.
final class ImportedCard {
    /// These fields of a record have other spellings, or need the profile. Each other field is read as an export writes it.
    private static let specialFields: Set<String> = ["uid", "state", "generation", "counter", "label", "keyset"]
    private static let plainFields: [(name: String, field: Field<CardRecord>)] = CardRecord.shownFields
        .filter { !specialFields.contains($0.name) }.map { ($0.name.foldedName, $0) }

    let place: String
    /// Its generation, its key set and its MAC key are a `Placement`'s to decide.
    private(set) var record: CardRecord
    let keys: KnownKeys?
    /// Nil unless the file or the operator states them.
    let roles: KeyRoles?
    /// Whether keys 3 and 4 are only what LNbits would put there.
    private let lacksSpares: Bool
    let template: String?
    /// The generation, the key set and the counter are nil unless the file states them.
    let generation: UInt32?
    let keyset: String?
    let counter: UInt32?
    let options: EntryOptions
    /// Only our JSON export has retired key sets, former keys, events and a history.
    let retiredKeysets: [String]
    let sealedFormerKeys: [UInt8]?
    let events: [CardEvent]
    /// Each of these is sealed in a JSON export. An export with keys has the present one in the clear.
    let sealedWallets: [SealedWallet]
    let wallet: KeptWallet?
    private(set) var history: (issues: [CardIssue], spent: [CounterReading])?

    var uid: UID { record.uid }
    /// Nil unless the file names the card's MAC key.
    var keyID: Int64? { record.keyID }

    init(_ entry: Entry, uid: UID, _ given: ImportOptions) throws(FormatFlaw) {
        try entry.checkIsNotReversed(uid)
        guard given.uid ?? uid == uid else { throw entry.flaw("it is for card \(uid), not the one given") }
        guard try entry.number("format") ?? 1 == 1 else { throw entry.flaw("it comes from a later release") }
        place = entry.place
        record = CardRecord(uid: uid, state: .active, generation: 0)

        keys = try entry.knownKeys(of: uid, given)
        roles = try entry.roles(given)
        lacksSpares = entry.lacksSpares
        // LNbits needs a name, so an export gives it the UID of a card without one.
        record.label = try entry.label().flatMap { $0 == uid.description ? nil : $0 }
        generation = try entry.number("generation")
        counter = try entry.counter()
        record.keyID = try entry.text("keyid").map { (text) throws(FormatFlaw) in try Self.keyID(text, in: entry) }
        keyset = try entry.text("keyset")
        retiredKeysets =
            try entry.list("retiredkeysets").map { (names) throws(FormatFlaw) in
                try JSON(["retired_keysets": names]).strings("retired_keysets")
            } ?? []
        guard ((keyset.map { [$0] } ?? []) + retiredKeysets).allSatisfy({ (try? KeySet.check(name: $0)) != nil }) else {
            throw entry.flaw("it names a key set by a name that none can have")
        }
        sealedFormerKeys = try entry.bytes("formerkeys")
        sealedWallets = try (entry.list("wallets") ?? []).map(SealedWallet.init)
        wallet = try KeptWallet(entry)
        for (name, field) in Self.plainFields {
            guard let value = try entry.value(name, as: field.kind) else { continue }
            guard field.assign(value, &record) else { throw entry.flaw("its \(field.name) is out of range") }
        }
        options = try EntryOptions(entry, uid: uid)
        events = try Self.events(of: uid, in: entry)
        let externalID = try entry.text("externalid")
        let lnbitsURL = externalID.map { "\(IssueVerifier.lnbitsPath)\($0)?\(URLTemplate.boltParameters)" }
        template = try entry.template()?.description ?? lnbitsURL
        if let externalID, template?.lowercased().contains(externalID.lowercased()) == false {
            throw entry.flaw("its url lacks its external_id; remove one of the two")
        }
        guard template != lnbitsURL || lnbitsURL.map({ (try? URLTemplate($0)) != nil }) ?? true else {
            throw entry.flaw("its external_id is none that fits a URL")
        }
        let state = try entry.state() ?? given.state ?? .active
        guard state == given.state ?? state else {
            throw entry.flaw("its state is not the one given")
        }
        record.state = try entry.isDisabled() ? .revoked : state
        record.origin = try Self.origin(in: entry)
        record.isProved = !record.isHalfProgrammed
        // Passing over them would derive keys in place of the given ones.
        if keys == nil, generation == nil,
            let name = entry.unknownNames.first(where: { $0.contains("key") })
        {
            throw entry.flaw(
                "the column \"\(FieldNames.shown(name))\" may hold a key; \(FieldNames.cure("file_key")), or meta_key or "
                    + "k0 to k4 likewise; or remove it")
        }
        guard keys != nil || generation != nil || given.keyset != nil else {
            throw entry.flaw(
                "it has neither keys nor a generation to derive them from"
            )
        }
        guard try entry.cell("issues")?.kind == .array, let issues = try entry.list("issues"),
            let counters = try entry.list("counters")
        else {
            // Passing over a damaged list would lose its counter floors.
            guard !entry.has("format") else { throw entry.flaw("its issues or counters are no list") }
            return
        }
        var stated = Card(record)
        stated.record.generation = generation ?? 0
        stated.record.counter = counter
        stated.events = events
        stated.sealedFormerKeys = sealedFormerKeys
        history = (
            try issues.map { (json) throws(FormatFlaw) in
                var issue = try CardIssue(uid: uid, generation: json.integer("generation"))
                if json["sealed_keys"] != nil { issue.sealedKeys = try json.bytes("sealed_keys") }
                if json["template"] != nil { issue.template = try json.string("template") }
                if json["source"] != nil { issue.source = try json.bytes("source") }
                if json["replaces"] != nil { issue.replaces = try json.uid("replaces") }
                let verifier =
                    json["verifier"] == nil
                    ? stated.inferredVerifier(of: issue) : IssueVerifier(rawValue: try json.string("verifier"))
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
        stated.issues = history?.issues ?? []
        record.isProved = try entry.flag("proved") ?? stated.inferredProof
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

    /// Exports of version 0.1 have a key version for a workbench's card, and a flag for a phone's. A column `origin` in a
    /// sheet from elsewhere is about something else.
    private static func origin(in entry: Entry) throws(FormatFlaw) -> IssueOrigin {
        if let version: UInt8 = try entry.number("keyversion") { return .workbench(keyVersion: version) }
        if try entry.flag("activatesontap") == true { return .phone }
        guard entry.has("format"), let text = try entry.text("origin") else { return .imported }
        guard let origin = IssueOrigin(rawValue: text) else { throw entry.flaw("its origin is damaged") }
        return origin
    }

    private static func events(of uid: UID, in entry: Entry) throws(FormatFlaw) -> [CardEvent] {
        do throws(FormatFlaw) {
            return try (entry.list("events") ?? []).map { (item) throws(FormatFlaw) in
                try CardEvent(item, of: uid)
            }
        } catch {
            throw entry.flaw("its events are damaged: \(error)")
        }
    }

    private static func check(_ issues: [CardIssue], in entry: Entry) throws(FormatFlaw) {
        guard Set(issues.map(\.generation)).count == issues.count else {
            throw entry.flaw("its issues have a generation twice")
        }
        guard issues.compactMap(\.template).allSatisfy({ (try? URLTemplate(stored: $0)) != nil }) else {
            throw entry.flaw("one of its issues has a damaged template")
        }
    }

    private static func keyID(_ text: String, in entry: Entry) throws(FormatFlaw) -> Int64 {
        guard let bytes = Hex.decode(text.utf8.dropFirst(2)), bytes.count == 8 else {
            throw entry.flaw("its key_id is damaged")
        }
        return Int64(bigEndianBytes: bytes)
    }
}

extension Entry {
    /// Nil if the entry lacks the field.
    fileprivate func value(_ name: String, as kind: FieldKind) throws(FormatFlaw) -> FieldValue? {
        switch kind {
        case .integer: try number(name, upTo: 1 << 53).map(FieldValue.integer)
        case .time: try time(name).map(FieldValue.integer)
        case .uid: try text(name).map { UID($0).map { .integer(Int64($0.number)) } ?? .text($0) }
        case .text: try text(name).map(FieldValue.text)
        case .blob: try bytes(name).map(FieldValue.blob)
        }
    }
}
