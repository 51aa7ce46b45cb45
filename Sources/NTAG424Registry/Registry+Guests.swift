/// Keeps the guests of lists. `Roster` in NTAG424Bolt has the rules about them.
extension Registry {
    package func guests() throws(NTAGError) -> [Guest] { try sql.select(from: Guest.table) }

    /// Nil if no guest has this row.
    package func guest(_ source: [UInt8]) throws(NTAGError) -> Guest? {
        try sql.select(from: Guest.table, where: "source = $1", source).first
    }

    /// How many guests have been added to a list at the desk.
    package func guestCount(addedTo list: String) throws(NTAGError) -> Int {
        try sql.column("SELECT count(*) FROM @guests WHERE added_to = $1", list).reduce(0, +)
    }

    /// The guests whose cards pay from a wallet.
    package func guests(of wallet: String) throws(NTAGError) -> [Guest] {
        try sql.select(from: Guest.table, where: "wallet = $1 ORDER BY source", wallet)
    }

    /// Saves the guests that `change` gives, while no other process can change any guest.
    ///
    /// - Parameter change: Gets all guests on record, and gives those that are new or changed.
    package func updateGuests(_ change: ([Guest]) throws(NTAGError) -> [Guest]) throws(NTAGError) {
        try store.transaction(locks: [.guests]) { () throws(NTAGError) in
            try sql.insert(change(guests()), into: Guest.table, onConflict: .replace)
        }
    }

    /// Keeps a wallet as a guest's, in one commit. A guest whom another process has given a wallet meanwhile keeps that one.
    ///
    /// - Parameter guest: As it was read.
    package func keep(_ wallet: KeptWallet, for guest: Guest, under profile: Profile) throws(NTAGError) {
        try store.transaction(locks: [.guests]) { () throws(NTAGError) in
            guard var stored = try self.guest(guest.source), stored.wallet == guest.wallet
            else { return }
            stored.wallet = wallet.id
            try sql.insert([stored], into: Guest.table, onConflict: .replace)
            try save(wallet.sealed(by: profile.sealer), isChecked: true)
        }
    }

    /// The issue that each of these rows has gone to, by source.
    package func issues(from sources: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]: CardIssue] {
        let issues = try sql.select(from: IssueRow.table, where: "source", in: sources).map(\.issue)
        return Dictionary(issues.map { ($0.source ?? [], $0) }) { $1 }
    }
}
