internal import NTAG424IO

/// What a desk does with a run, beyond laying one card after another.
extension Station {
    /// Someone who has a card or is waiting for one.
    package struct Holder: Sendable {
        package let label: String
        /// Names the guest's row while the guest has no finished card.
        package let row: [UInt8]?
        /// The card that the guest has, or that has been begun.
        package let card: UID?
        /// Nil unless the guest has, or has had, a card on record.
        package let state: CardState?
    }

    package func wallets() throws(NTAGError) -> Wallets { try programming().wallets }

    /// Nil unless the run's cards pay at LNbits.
    package var server: LNbitsServer? { workbench?.enrolment?.lnbits.server }

    package var hasList: Bool { list != nil }

    /// How many rows the list has; nil without one.
    package func guestCount() throws(NTAGError) -> Int? { try list?.rows().entries.count }

    /// The rows that are on no finished card, in order.
    package func waitingGuests() throws(NTAGError) -> [Holder] {
        guard let rows = try list?.rows(), let registry else { return [] }
        let left = try rows.left()
        let issues = try registry.issues(from: Set(left.map(\.source)))
        let holders = try registry.holders(ofClaims: Set(left.map(\.source)))
        return left.map { row in
            Holder(
                label: row.label ?? rows.entries[row.index].row.place, row: row.source,
                card: issues[row.source]?.uid ?? holders[row.source], state: issues[row.source].map { _ in .pending })
        }
    }

    /// The waiting guests and the cards whose labels hold this text, in any case and with or without accents.
    package func holders(matching text: String) throws -> [Holder] {
        let words = text.searchForm.split(separator: " ")
        let fits = { (label: String) in
            let form = label.searchForm
            return words.allSatisfy(form.contains)
        }
        var found = try waitingGuests().filter { fits($0.label) }
        let begun = Set(found.filter { $0.state != nil }.compactMap(\.card))
        try registry?.forEachPage { cards in
            for card in cards where !begun.contains(card.uid) {
                guard let label = card.label, fits(label) else { continue }
                found.append(Holder(label: label, row: nil, card: card.uid, state: card.state))
            }
        }
        return try found + guestsWithoutCard(where: fits)
    }

    /// Makes a row the next on a reader, also if its guest has given a card back. False if the row is not free.
    package func choose(_ row: [UInt8], for reader: String) throws(NTAGError) -> Bool {
        if let list, try list.rows().entries.contains(where: { $0.source == row && $0.canGetAnotherCard }),
            try registry?.reopen(row: row) == true
        {
            list.roster.noteReopenedRow()
        }
        return try queue()?.reserve(row, for: reader) ?? false
    }

    /// Moves a row behind all others. A reader that shows it has to end its reservation.
    package func skip(_ row: [UInt8]) { list?.roster.skip(row) }

    /// Adds a guest to the list, with a number and a wallet if the run gives those.
    ///
    /// - Returns: The guest's row.
    package func add(guest name: String) async throws(NTAGError) -> [UInt8] {
        guard let list, let workbench else {
            throw NTAGError(.noRow, "this run has no list", hint: "start it with one")
        }
        return try await list.roster.add(guest: name, in: workbench.client, workbench.wallets)
    }

    /// The label that a card holds on to, if the card has been begun and not finished.
    package func unfinishedLabel(of uid: UID) throws(NTAGError) -> String? {
        if let card = try registry?.card(uid), card.state == .pending { return card.label ?? uid.description }
        return try queue()?.row(keptFor: uid)?.label
    }

    /// Gives up on a card that has been begun, and revokes it. If LNbits fails, the card and its guest stay as they are.
    /// If the card's service cannot be told, the card is revoked here and `stillEnabled` is thrown.
    ///
    /// - Parameter freesRow: Whether its label and its row go to another card. Otherwise it waits to be replaced.
    package func putAside(_ uid: UID, freesRow: Bool) async throws(NTAGError) {
        let wallets = try wallets()
        let registry = wallets.registry
        for source in try registry.sources(keptFor: uid) {
            try registry.release(source, from: uid)
            // LNbits may have a record of the card that the registry has not got yet.
            if let wallet = try registry.guest(source)?.wallet { try await wallets.synchronize(wallet) }
        }
        guard let card = try registry.wholeCard(uid), card.record.state == .pending else { return }
        guard card.issue.verifier != .registry else {
            if freesRow { try registry.freeLabelAndRow(of: uid) }
            return
        }
        try await wallets.disableAtLNbits(uid) { () throws(NTAGError) in
            if freesRow {
                try registry.freeLabelAndRow(of: uid)
            } else {
                try registry.revoke([uid], areDisabledAtServices: true)
            }
        }
    }

    /// Revokes a card here, and at LNbits if it pays there.
    package func block(_ uid: UID) async throws(NTAGError) {
        let wallets = try wallets()
        if try wallets.registry.wholeCard(uid)?.issue.verifier == .registry {
            try wallets.registry.revoke(uid)
        } else {
            try await wallets.revoke([uid.description])
        }
    }

    /// Gives a blank card the place of another, with that card's own limits.
    package func replace(_ uid: UID, with tag: DNATag) async throws(NTAGError) -> CardOutcome {
        let workbench = try programming()
        let terms = CardTerms(allowsKeyExposure: workbench.enrolment?.lnbits.terms.allowsKeyExposure == true)
        return try await workbench.program(tag, replacing: uid.description, terms)
    }

    /// Disables a card in its wallet, and wipes it.
    package func wipe(_ tag: DNATag, expecting uid: UID) async throws(NTAGError) -> CardOutcome {
        let workbench = try programming()
        let wiper = try workbench.client.profile.wiper(registry: workbench.client.registry)
        return try await workbench.wallets.wipe(tag, with: wiper, expecting: uid)
    }

    /// The guests whose cards have been taken back and have gone to someone else, so that no card has their label.
    private func guestsWithoutCard(where fits: (String) -> Bool) throws(NTAGError) -> [Holder] {
        guard let registry, let rows = try list?.rows() else { return [] }
        let entries = rows.entries.filter { $0.canGetAnotherCard && $0.label.map(fits) == true }
        let issues = try registry.issues(from: Set(entries.map(\.source)))
        let cards = try registry.cards(issues.values.map(\.uid))
        return entries.compactMap { entry in
            guard let issue = issues[entry.source], cards[issue.uid]?.generation != issue.generation else { return nil }
            return Holder(label: entry.label ?? "", row: entry.source, card: nil, state: .wiped)
        }
    }

    private func programming() throws(NTAGError) -> BoltWorkbench {
        guard let workbench else {
            throw NTAGError(
                .usage, "this station programs no cards", hint: "use the station of a run that issues cards")
        }
        return workbench
    }
}

extension Roster.Entry {
    /// False for a row with keys, a one-time link or a UID, which suit only one card.
    fileprivate var canGetAnotherCard: Bool { row.isKnownByLabel }
}
