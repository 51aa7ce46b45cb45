/// A row of the table `wallets`.
struct WalletRow {
    static let table: Table<WalletRow> = Table(
        "wallets", key: "id", blank: WalletRow(wallet: SealedWallet(id: "", bytes: [])),
        [
            Field("id", \.wallet.id), Field("sealed_wallet", \.wallet.bytes), Field("kept_at", \.keptAt),
            Field("is_checked", \.isChecked),
        ])

    var wallet: SealedWallet
    /// When this registry came by the wallet. An earlier backup lacks it.
    var keptAt: Int64 = 0
    /// False after a restore or an import, until LNbits has been asked whether the wallet has cards that the registry lacks.
    var isChecked: Bool = false
}

extension Guest {
    static let table: Table<Guest> = Table(
        "guests", key: "source", blank: Guest(source: [], content: []),
        [
            Field("source", \.source), Field("content", \.content), Field("id", \.id), Field("name", \.name),
            Field("numbered_form", \.numberedForm), Field("wallet", \.wallet), Field("added_to", \.addedTo),
        ])
}
