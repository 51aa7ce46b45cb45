/// Keeps the wallets of guests, sealed, and tells whether a backup has them.
extension Registry {
    /// Nil if the registry keeps no such wallet.
    package func sealedWallet(_ id: String) throws(NTAGError) -> SealedWallet? { try sealedWallets([id])[id] }

    /// Nil if the registry keeps no such wallet. It throws if the profile cannot open it.
    package func wallet(_ id: String, under profile: Profile) throws(NTAGError) -> KeptWallet? {
        guard let sealed = try sealedWallet(id) else { return nil }
        guard let wallet = sealed.opened(by: profile.sealer) else {
            throw NTAGError(
                .wrongMasterKey, "the key of the wallet \(id.prefix(8))… does not open under this master key",
                hint: "use the profile that made the wallet, or restore the registry if it is damaged")
        }
        return wallet
    }

    /// The wallets that the registry keeps among these.
    package func sealedWallets(_ ids: Set<String>) throws(NTAGError) -> [String: SealedWallet] {
        Dictionary(try sql.select(from: WalletRow.table, where: "id", in: ids).map { ($0.wallet.id, $0.wallet) }) { $1 }
    }

    /// The ids of the kept wallets, oldest first. Those without a card on record go first, since a card that the registry
    /// lacks is most likely in one of them.
    ///
    /// - Parameter onlyUnchecked: Whether to give only those that may have cards from after a backup or an export.
    package func walletIDs(onlyUnchecked: Bool = false) throws(NTAGError) -> [String] {
        try sql.column(
            """
            SELECT id FROM @wallets WHERE is_checked <= $1
            ORDER BY is_checked, 'lnbits:' || id IN (SELECT verifier FROM @issues), kept_at, id
            """, !onlyUnchecked)
    }

    /// Keeps a wallet, in place of any with its id. It is durable on return.
    package func keep(_ wallet: KeptWallet, under profile: Profile) throws(NTAGError) {
        try store.transaction { () throws(NTAGError) in try save(wallet.sealed(by: profile.sealer), isChecked: true) }
    }

    /// Records that each of the wallet's cards is on record.
    package func markChecked(wallet id: String) throws(NTAGError) {
        guard try sql.select(from: WalletRow.table, where: "id = $1", id).first?.isChecked == false else { return }
        try store.transaction { () throws(NTAGError) in
            try sql.execute("UPDATE @wallets SET is_checked = 1 WHERE id = $1", id)
        }
    }

    /// When the last backup was made, and how many wallets it lacks.
    package func lastBackup() throws(NTAGError) -> (time: Int64?, lackingWallets: Int) {
        let time = try state().backedUpAt
        let later: [Int] = try sql.column("SELECT count(*) FROM @wallets WHERE kept_at > $1", time ?? -1)
        return (time, later.reduce(0, +))
    }

    /// By the database's clock, which all machines share.
    package func now() throws(NTAGError) -> Int64 { try store.now() }

    /// - Parameter time: A reading of `now()` from before the backup has read the registry.
    package func recordBackup(at time: Int64) throws(NTAGError) {
        try store.transaction { () throws(NTAGError) in
            try sql.execute("UPDATE @registry_state SET backed_up_at = $1", time)
        }
    }

    /// Call it in a transaction. A wallet that is on record keeps its time and its mark.
    func save(_ wallet: SealedWallet, isChecked: Bool) throws(NTAGError) {
        try sql.insert(
            [WalletRow(wallet: wallet, keptAt: store.now(), isChecked: isChecked)], into: WalletRow.table,
            onConflict: .update("sealed_wallet = excluded.sealed_wallet"))
    }
}
