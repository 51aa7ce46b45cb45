internal import NTAG424IO

/// One card of a file that is being imported.
private struct Arrival {
    let place: String
    let uid: UID
    let keys: CardKeys?
    let template: String?
    let label: String?
    let state: CardState
    let generation: UInt32?
    let counter: UInt32?
    let keyID: Int64?
    let keyVersion: UInt8?
    /// Present only in our JSON export.
    var history: (issues: [StoredIssue], floors: [(keyID: Int64, highest: UInt32)])?

    init(_ entry: Entry, fallback: UID?) throws(FormatFlaw) {
        guard let uid: UID = try entry.uid() ?? fallback else {
            throw entry.flaw("it has no uid; for a file of one card, give it with --uid")
        }
        guard uid == fallback ?? uid else { throw entry.flaw("it is for card \(uid), not the one of --uid") }
        guard try entry.number("format") ?? 1 == 1 else { throw entry.flaw("it comes from a later release") }
        place = entry.place
        self.uid = uid
        keys = try entry.keys()
        label = try entry.label()
        generation = try entry.number("generation")
        counter = try entry.number("counter", upTo: 0xFF_FFFF)
        keyVersion = try entry.number("keyversion")
        keyID = try entry.text("keyid").map { (text) throws(FormatFlaw) in try Self.keyID(text, in: entry) }
        let lnbitsURL: String? = try entry.text("externalid").map {
            "\(Manifest.lnbitsPath)\($0)?\(URLTemplate.boltParameters)"
        }
        template = try entry.template()?.description ?? lnbitsURL
        guard template.map({ (try? URLTemplate($0)) != nil }) ?? true else {
            throw entry.flaw("its external_id is none that fits a URL")
        }
        let stated: String? = try entry.text("state")?.lowercased()
        guard let state: CardState = CardState(rawValue: stated ?? "active") else {
            throw entry.flaw("its state is none that a card can have")
        }
        self.state = try entry.flag("enable") == false ? .revoked : state
        guard keys != nil || generation != nil else {
            throw entry.flaw("it has neither keys nor a generation to derive them from")
        }
        guard case .array(let issues) = try entry.value("issues"),
            case .array(let counters) = try entry.value("counters")
        else { return }
        history = (
            try issues.map { (issue) throws(FormatFlaw) in
                try StoredIssue(
                    uid: uid, generation: issue.integer("generation"),
                    sealedKeys: issue["sealed_keys"] == nil ? nil : issue.bytes("sealed_keys"),
                    template: issue["template"] == nil ? nil : issue.string("template"),
                    source: issue["source"] == nil ? nil : issue.bytes("source"))
            },
            try counters.map { (floor) throws(FormatFlaw) in
                (try Self.keyID(floor.string("key_id"), in: entry), try floor.integer("highest", in: 0...0xFF_FFFF))
            }
        )
    }

    private static func keyID(_ text: String, in entry: Entry) throws(FormatFlaw) -> Int64 {
        guard let bytes: [UInt8] = Hex.decode(text.dropFirst(2)), bytes.count == 8 else {
            throw entry.flaw("its key_id is damaged")
        }
        return Int64(bigEndianBytes: bytes)
    }
}

extension Manifest {
    /// Imports LNbits' card list, Bolt JSON or an export of ours, whole or not at all.
    ///
    /// It only ever raises a counter floor or a generation, never makes a revoked or wiped generation active again, and
    /// keeps the keys that a card had before.
    ///
    /// - Parameter uid: The card, for a file that does not name it.
    /// - Returns: The cards as they now stand, and those for which the file is behind the registry.
    public func importCards(path: String, uid: UID? = nil) throws(NTAGError) -> (cards: [CardRecord], outdated: [UID]) {
        let hint: String =
            "nothing was imported; it takes LNbits' card list, Bolt JSON and the output of `cards export`"
        let arrivals: [Arrival] = try EntryFile.read(path, hint: hint) { (entries) throws(FormatFlaw) in
            var places: [UID: String] = [:]
            return try entries.map { (entry) throws(FormatFlaw) in
                let arrival: Arrival = try Arrival(entry, fallback: uid)
                guard let earlier: String = places.updateValue(entry.place, forKey: arrival.uid) else { return arrival }
                throw entry.flaw("card \(arrival.uid) already has \(earlier)")
            }
        }
        return try registry.store.transaction(locking: arrivals.map(\.uid).sorted()) { () throws(NTAGError) in
            var outdated: [UID] = []
            for arrival: Arrival in arrivals where try !merge(arrival) { outdated.append(arrival.uid) }
            return (try arrivals.map(\.uid).map(registry.knownCard), outdated)
        }
    }

    /// False if the registry has a later generation.
    private func merge(_ arrival: Arrival) throws(NTAGError) -> Bool {
        let known: CardRecord? = try registry.card(arrival.uid)
        let (generation, keyID): (UInt32, Int64?) =
            if let history: (issues: [StoredIssue], floors: [(keyID: Int64, highest: UInt32)]) = arrival.history {
                try copy(history.issues, of: arrival, over: known)
            } else {
                try placeKeys(of: arrival, after: known)
            }
        let present: [(keyID: Int64, highest: UInt32)] =
            keyID.flatMap { id in arrival.counter.map { [(id, $0)] } } ?? []
        for (keyID, highest): (Int64, UInt32) in present + (arrival.history?.floors ?? []) {
            try registry.spendAll(CounterID(uid: arrival.uid, keyID: keyID), upTo: highest)
        }

        var card: CardRecord = CardRecord(
            uid: arrival.uid, state: arrival.state, generation: generation, label: arrival.label,
            keyVersion: arrival.keyVersion, keyID: keyID)
        if let known, known.generation >= generation {
            guard known.generation == generation else { return false }
            card = known
            card.label = arrival.label ?? known.label
            // States only move on. Another tool's list does not know whether our programming was finished.
            let isOurs: Bool = arrival.generation != nil
            let order: [CardState] = CardState.allCases
            if order.prefix(while: { $0 != arrival.state }).contains(known.state) && (isOurs || known.state != .pending)
            {
                card.state = arrival.state
            }
        }
        try registry.store.save([card])
        return true
    }

    /// Takes an export's generations as they are. One that the registry has too must be the same.
    private func copy(_ issues: [StoredIssue], of arrival: Arrival, over known: CardRecord?) throws(NTAGError) -> (
        UInt32, Int64?
    ) {
        let generation: UInt32 = arrival.generation ?? 0
        guard known?.generation != generation || known?.keyID == arrival.keyID else {
            throw mismatch(arrival, "the registry has other keys for the same generation")
        }
        let existing: [UInt32] = try registry.store.issues(of: arrival.uid).map(\.generation)
        for issue: StoredIssue in issues where !existing.contains(issue.generation) {
            // Under another master key the sealed keys are of no use, but keys in the clear still are.
            var kept: StoredIssue = issue
            if let book, issue.sealedKeys != nil, (try? book.open(issue)) == nil {
                guard arrival.keys != nil else {
                    throw mismatch(arrival, "its stored keys are sealed under another master key")
                }
                continue
            }
            if let source: [UInt8] = issue.source, try registry.store.issue(from: source) != nil { kept.source = nil }
            try registry.insert(kept)
        }
        if let book, let keys: CardKeys = arrival.keys, try book.keys(of: arrival.uid, generation: generation) != keys {
            return try placeKeys(of: arrival, after: known)
        }
        return (generation, arrival.keyID)
    }

    /// Finds the generation that has these keys, or stores them as a new one.
    private func placeKeys(of arrival: Arrival, after known: CardRecord?) throws(NTAGError) -> (UInt32, Int64?) {
        let (book, uid): (KeyBook, UID) = (try requireBook(), arrival.uid)
        let keys: CardKeys =
            if let keys: CardKeys = arrival.keys { keys } else {
                try book.keys(of: uid, generation: arrival.generation ?? 0)
            }
        let keyID: Int64 = CounterID(uid: uid, macKey: keys[.key2]).keyID
        guard arrival.keyID ?? keyID == keyID else {
            throw mismatch(arrival, "its keys are not this profile's, and the file lacks them")
        }

        let stored: [UInt32] = try registry.store.issues(of: uid).map(\.generation)
        let recent: [UInt32] = known.map { card in (0...min(card.generation, 255)).map { card.generation - $0 } } ?? [0]
        let isAhead: Bool = arrival.generation ?? 0 > known?.generation ?? 0
        for generation: UInt32 in (arrival.generation.map { [$0] } ?? []) + (isAhead ? [] : recent + stored.reversed())
        where try book.keys(of: uid, generation: generation) == keys {
            if !stored.contains(generation), let template: String = arrival.template,
                template != self.template?.description
            {
                try registry.insert(
                    StoredIssue(uid: uid, generation: generation, sealedKeys: nil, template: template))
            }
            return (generation, keyID)
        }
        guard known?.generation != .max else { throw mismatch(arrival, "the card has used up its generations") }
        guard known?.keyVersion == nil || known?.state != .active || arrival.generation != nil else {
            throw NTAGError(
                .badFile, "\(arrival.place) has other keys for card \(uid), which was programmed here and is active",
                hint: "nothing was imported; leave the entry out, or revoke the card first if it has been issued anew",
                uid: uid)
        }
        let next: UInt32 = known.map { $0.generation + 1 } ?? 0
        guard arrival.generation ?? next >= next else {
            throw mismatch(arrival, "the registry has other keys for that generation")
        }
        let generation: UInt32 = arrival.generation ?? next
        try registry.insert(
            StoredIssue(
                uid: uid, generation: generation, sealedKeys: book.vault.seal(keys, uid: uid, generation: generation),
                template: arrival.template))
        return (generation, keyID)
    }

    private func mismatch(_ arrival: Arrival, _ cause: String) -> NTAGError {
        NTAGError(
            .badFile, "\(arrival.place) cannot be imported: \(cause)",
            hint: "nothing was imported; use the profile that made the export, or export with --with-keys",
            uid: arrival.uid)
    }
}
