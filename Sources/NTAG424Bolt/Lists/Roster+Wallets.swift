/// The part of a refresh that needs LNbits.
extension Roster {
    /// Gives each free row its own wallet, if it is to have one. Each wallet is on record before the next is made.
    func provideWallets(for entries: inout [Entry], _ wallets: Wallets) async throws(NTAGError) {
        guard let lnbits else { return }
        let registry = wallets.registry
        try await wallets.recoverCards()
        let used = try registry.issues(from: Set(entries.map(\.source)))
        for entry in entries where used[entry.source] == nil {
            guard let kept = try wallets.kept(entry.guest?.wallet), kept.server != lnbits.server.link.address else {
                continue
            }
            throw entry.row.refusal("has its wallet at \(kept.server)", cure: "name that LNbits as it is written here")
        }
        // The backup is asked for even if LNbits fails half way.
        defer { if let reminder = try? registry.backupReminder() { wallets.notices.note(reminder) } }
        try await keepNamedWallets(of: entries, used: used, at: lnbits.server, wallets)
        let lacking = entries.filter {
            lnbits.makesWallets && used[$0.source] == nil && $0.guest?.wallet == nil && $0.row.apiKey == nil
        }
        try await makeWallets(for: lacking, at: lnbits.server, wallets)
        let stored = Dictionary(try registry.guests().map { ($0.source, $0.wallet) }) { $1 }
        for (index, entry) in entries.enumerated() { entries[index].guest?.wallet = stored[entry.source] ?? nil }
    }

    /// Renames the cards whose rows have a corrected name.
    func correctNames(of entries: inout [Entry], _ wallets: Wallets) async throws(NTAGError) {
        for (index, entry) in entries.enumerated()
        where entry.guest != nil && entry.guest?.name != entry.row.order.label {
            if let uid = try wallets.registry.issues(from: [entry.source])[entry.source]?.uid {
                try Wallets.checkCancellation()
                try await wallets.setLabel(entry.label, of: uid.description)
                wallets.notices.note("Card \(uid) is now \"\(entry.label ?? "")\", as its row was corrected.")
            }
            entries[index].guest?.name = entry.row.order.label
            let corrected = entries[index].guest
            try wallets.registry.updateGuests { _ in corrected.map { [$0] } ?? [] }
        }
    }

    /// Checks each key of the column api_key that is new, and names every row whose key is of no use.
    private func keepNamedWallets(
        of entries: [Entry], used: [[UInt8]: CardIssue], at server: LNbitsServer, _ wallets: Wallets
    ) async throws(NTAGError) {
        var named: [Entry] = []
        for entry in entries where entry.row.apiKey != nil {
            if try wallets.kept(entry.guest?.wallet)?.apiKey != entry.row.apiKey { named.append(entry) }
        }
        var checked: [String: KeptWallet] = [:]
        var flaws: [String] = []
        for (index, entry) in named.enumerated() {
            guard let apiKey = entry.row.apiKey, let guest = entry.guest else { continue }
            try Wallets.checkCancellation()
            do throws(NTAGError) {
                let wallet =
                    if let known = checked[apiKey] { known } else { try await wallets.existing(apiKey, at: server) }
                checked[apiKey] = wallet
                guard used[entry.source].map({ $0.verifier.walletID == wallet.id }) ?? true else {
                    throw NTAGError(.serviceRefused, "its card pays from another wallet", hint: "")
                }
                // Only the registry has the key of a wallet that it has made, and that may hold money by now.
                guard try wallets.kept(guest.wallet)?.link == nil || guest.wallet == wallet.id else {
                    throw NTAGError(.serviceRefused, "this guest has been given another wallet", hint: "")
                }
                try wallets.registry.keep(wallet, for: guest, under: wallets.bench().profile)
            } catch {
                guard error.code == .serviceRefused else { throw error }
                flaws.append("\(entry.row.place): \(error.message)")
            }
            wallets.notices.progress("Checking wallets", index + 1, named.count)
        }
        guard !flaws.isEmpty else { return }
        throw NTAGError(
            .badFile, "the list has API keys that cannot be used: \(flaws.joined(separator: "; "))",
            hint:
                "no card was touched; give each wallet's admin key, and enable the Bolt Cards extension for its user. "
                + "A guest who is to change wallets needs a new id")
    }

    private func makeWallets(for entries: [Entry], at server: LNbitsServer, _ wallets: Wallets) async throws(NTAGError)
    {
        guard !entries.isEmpty else { return }
        let registry = wallets.registry
        try registry.checkWritable()
        // Two processes with one list would each make every wallet, so they take turns by reserving this one row.
        let work = "Making wallets"
        let turn = RowQueue(
            [QueuedRow(index: 0, label: nil, source: SystemCrypto.digest(Array(work.utf8)))], registry: registry,
            retriesRefused: false)
        defer { try? turn.endReservations(of: work) }
        var isServerChecked = false
        for (index, entry) in entries.enumerated() {
            while !Task.isCancelled, try registry.guest(entry.source)?.wallet == nil,
                try turn.take(for: nil, on: work) == nil
            {
                try? await Task.sleep(for: .milliseconds(200))
            }
            try Wallets.checkCancellation()
            if let guest = try registry.guest(entry.source), guest.wallet == nil {
                let name = entry.row.order.label ?? entry.row.order.uid?.description ?? ""
                let wallet = try await server.makeWallet(named: name)
                if !isServerChecked { try await wallets.checkCanHoldCards(new: wallet) }
                isServerChecked = true
                try registry.keep(wallet, for: guest, under: wallets.bench().profile)
            }
            wallets.notices.progress(work, index + 1, entries.count)
        }
    }
}

extension Wallets {
    /// The wallet that an admin key opens, with whatever the registry knows of it already.
    fileprivate func existing(_ apiKey: String, at server: LNbitsServer) async throws(NTAGError) -> KeptWallet {
        let address = server.link.address
        let stated = try await LNbits(url: address, apiKey: apiKey, notices: notices).checkCanHoldCards()
        // Where LNbits does not tell a wallet's id, the key's fingerprint names the wallet in the registry.
        let sealer = try bench().profile.sealer
        let id = stated ?? Array(sealer.fingerprint(Array("wallet \(apiKey)".utf8)).prefix(16)).hex
        var wallet = try kept(id) ?? KeptWallet(id: id, server: address, apiKey: apiKey)
        wallet.apiKey = apiKey
        return wallet
    }

    /// LNbits gives an account its extensions only as it is made, so a wallet that fails here is of no use later either.
    fileprivate func checkCanHoldCards(new kept: KeptWallet) async throws(NTAGError) {
        let wallet = try LNbits(kept, notices: notices)
        do {
            _ = try await wallet.cards()
        } catch var error {
            guard error.code == .serviceRefused else { throw error }
            error.hint =
                "no card was touched; install the Bolt Cards extension there, and add boltcards to "
                + "LNBITS_USER_DEFAULT_EXTENSIONS, which is \"User Default Extensions\" in its settings"
            throw error
        }
        if let warning = await wallet.server.warning(aboutLinkOf: kept) {
            notices.note("Cards will pay, but \(warning).")
        }
    }
}

extension Registry {
    /// What to tell the operator if the registry keeps wallets that no backup has.
    public func backupReminder() throws(NTAGError) -> String? {
        let count = try lastBackup().lackingWallets
        guard count > 0 else { return nil }
        return "Make a backup now, with `ntag424 backup create FILE`: only this registry has the way to the money in "
            + (count == 1 ? "1 wallet." : "\(count) wallets.")
    }
}
