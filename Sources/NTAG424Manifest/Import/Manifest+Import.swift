internal import NTAG424IO

extension Manifest {
    /// What an import has done.
    public struct Import: Sendable {
        /// The file's cards, as they now stand in the registry.
        public let cards: [CardRecord]
        /// Those for which the file is behind the registry.
        public let outdated: [UID]
        /// What the operator should know.
        public let warnings: [String]
    }

    /// Why a card does not stand as the file has it.
    private enum Reservation {
        case outdated
        case keptOut
        /// The file has another URL than the one that stays on record.
        case urlIgnored
        /// The record has taken the file's URL, which the card itself does not have yet.
        case urlOnlyRecorded
    }

    /// Imports LNbits' card list, Bolt JSON or an export of ours, whole or not at all.
    ///
    /// It only ever raises a counter floor or a generation, never makes a revoked or wiped generation active again, and
    /// keeps the keys that a card had before.
    ///
    /// - Parameter uid: The card, for a file that does not name it.
    public func importCards(path: String, uid: UID? = nil) throws(NTAGError) -> Import {
        let hint =
            "nothing was imported; it takes LNbits' card list, Bolt JSON and the output of `cards export`"
        var (places, ignored): ([UID: String], Set<String>) = ([:], [])
        let incoming = try EntryFile.read(path, hint: hint, needsCard: false) { (entry) throws(FormatFlaw) in
            if !entry.isFromLNbits {
                ignored.formUnion(entry.names.filter { !Entry.allNames.contains($0) }.map { String($0.prefix(12)) })
            }
            let imported = try ImportedCard(entry, fallback: uid)
            guard let earlier = places.updateValue(entry.place, forKey: imported.uid) else { return imported }
            throw entry.flaw("card \(imported.uid) already has \(earlier)")
        }
        return try registry.store.transaction(locking: incoming.map(\.uid).sorted()) { () throws(NTAGError) in
            var passedOver: [Reservation: [UID]] = [:]
            for imported in incoming {
                for reservation in try merge(imported) {
                    passedOver[reservation, default: []].append(imported.uid)
                }
            }
            try registry.renewIssueStamp()
            let cards = try incoming.map(\.uid).map(registry.knownCard)
            let keyless = zip(incoming, cards).filter { $0.0.keys == nil }.map(\.1)
            return Import(
                cards: cards, outdated: passedOver[.outdated] ?? [],
                warnings: warnings(about: cards, keyless: keyless, passedOver, ignored: ignored.sorted()))
        }
    }

    private func warnings(
        about cards: [CardRecord], keyless: [CardRecord], _ passedOver: [Reservation: [UID]], ignored: [String]
    )
        -> [String]
    {
        var warnings: [String] = []
        if !ignored.isEmpty {
            warnings.append("these columns are ignored: \(ignored.prefix(20).joined(separator: ", "))")
        }
        if let outdated = passedOver[.outdated], let first = outdated.first {
            warnings.append(
                "for \(outdated.count) of the cards, such as \(first), the file has the keys of an earlier generation, which "
                    + "stay out of use; a higher \"generation\" in the entry brings them back")
        }
        if let held = passedOver[.keptOut], let first = held.first {
            warnings.append(
                "\(held.count) of the cards, such as \(first), have the MAC key under which they were revoked or wiped, so "
                    + "they are revoked; `ntag424 cards restore` accepts one that has been issued anew")
        }
        if let kept = passedOver[.urlIgnored], let first = kept.first {
            warnings.append(
                "for \(kept.count) of the cards, such as \(first), the file's URL is not the one on record and was not "
                    + "imported; an import changes no card, so wipe and program one to give it another URL")
        }
        if let changed = passedOver[.urlOnlyRecorded], let first = changed.first {
            warnings.append(
                "for \(changed.count) of the cards, such as \(first), the file's URL replaces the one on record; the "
                    + "card itself keeps its URL until `ntag424 program` is run on it")
        }
        // No error, since a registry may serve several profiles.
        let foreign = keyless.filter { card in book.map { (try? $0.keys(of: card)) == nil } ?? false }
        if let first = foreign.first?.uid {
            warnings.append(
                "this profile lacks the keys of \(foreign.count) of the cards, such as \(first); use the profile that "
                    + "issued them, or import an export that it made with --with-keys")
        }
        let uncounted = cards.count { $0.counter == nil && $0.state == .active }
        if uncounted > 0 {
            warnings.append("\(uncounted) of the cards came without a counter, so their earlier taps can pass once")
        }
        return warnings
    }

    private func merge(_ imported: ImportedCard) throws(NTAGError) -> [Reservation] {
        let known = try registry.card(imported.uid)
        let earlierURL = imported.template == nil ? nil : try known.flatMap(recordedURL)
        let (generation, keyID) =
            if let history = imported.history {
                try copy(history.issues, of: imported, over: known)
            } else {
                try placeKeys(of: imported, after: known)
            }
        let present: [(keyID: Int64, highest: UInt32)] =
            keyID.flatMap { id in imported.counter.map { [(id, $0)] } } ?? []
        for (keyID, highest) in present + (imported.history?.floors ?? []) {
            try registry.spendAll(CounterID(uid: imported.uid, keyID: keyID), upTo: highest)
        }

        var card = CardRecord(
            uid: imported.uid, state: imported.state, generation: generation, label: imported.label,
            keyVersion: imported.keyVersion, keyID: keyID)
        // Under the same MAC key the old card's taps would pass again. Only after a wipe is a stated generation enough.
        let barred: [CardState?] = imported.generation == nil ? [.revoked, .wiping, .wiped] : [.revoked]
        let isKeptOut =
            card.state == .active && barred.contains(known?.state) && known?.keyID == keyID
            && known?.generation != generation
        if isKeptOut { card.state = .revoked }
        if let known, known.generation >= generation {
            guard known.generation == generation else { return [.outdated] }
            card = known
            card.label = imported.label ?? known.label
            // States only move on. Another tool's list does not know whether our programming was finished.
            let isOurs = imported.generation != nil
            let order = CardState.allCases
            if order.prefix(while: { $0 != imported.state }).contains(known.state)
                && (isOurs || known.state != .pending)
            {
                card.state = imported.state
            }
        }
        try registry.store.save([card])
        let isSameIssue = known?.generation == generation
        let aboutURL = try urlReservation(for: imported, storedAs: card, isSameIssue: isSameIssue, earlier: earlierURL)
        return [isKeptOut ? .keptOut : nil, aboutURL].compactMap { $0 }
    }

    /// Nil if the file, the record and the card agree on the URL, as far as that is known.
    private func urlReservation(
        for imported: ImportedCard, storedAs card: CardRecord, isSameIssue: Bool, earlier: String?
    )
        throws(NTAGError) -> Reservation?
    {
        // A new issue takes the file's URL, unless it comes with its whole history.
        guard let wanted = imported.template, card.state != .wiped, isSameIssue || imported.history != nil else {
            return nil
        }
        // LNbits' list has only the path.
        let fits: (String?) -> Bool = { wanted.hasPrefix("/") ? $0?.hasSuffix(wanted) == true : $0 == wanted }
        let recorded = try recordedURL(of: card)
        // An export has the URL of the profile that made it, which a profile without one cannot contradict.
        guard recorded != nil || imported.history == nil else { return nil }
        guard fits(recorded) else { return .urlIgnored }
        return isSameIssue && earlier != nil && !fits(earlier) ? .urlOnlyRecorded : nil
    }

    private func recordedURL(of card: CardRecord) throws(NTAGError) -> String? {
        url(of: card, issues: try registry.store.issues(of: card.uid))
    }
}
