/// The options of `program`.
extension Option {
    static let list: Option = Option(
        "list", "FILE", help: "Take each card's label, link, or URL and keys from a row of CSV or JSON")
    static let label: Option = Option("label", "TEXT", help: "A name for the card in the registry")
    static let reissue: Option = Option(
        "reissue", help: "Give a card in use the key set's URL and keys; it keeps its label")
    static let fileData: Option = Option("file-data", "HEX", help: "The plaintext of the template's {enc}")
    static let requireGenuine: Option = Option("require-genuine", help: "Refuse a card without NXP's signature")
    static let catchUpLimit: Option = Option(
        "catch-up-limit", "N",
        help: "The most reads for raising a restarted counter above the spent ones (default 5000)")
    static let testTap: Option = Option(
        "test-tap", help: "After programming, send a tap to the card's service, which must accept it")
    static let noTestTap: Option = Option("no-test-tap", help: "Send no test tap for a card from a link")
    static let allowKeyExposure: Option = Option(
        "allow-key-exposure", help: "Go on although this LNbits gives a card's keys to anyone who names its UID")
    static let paymentLimit: Option = Option("tx-limit", "N", help: "The most satoshis in one payment, for --lnbits")
    static let dailyLimit: Option = Option("daily-limit", "N", help: "The most satoshis in one day, for --lnbits")
    static let newWallets: Option = Option("new-wallets", help: "Give each row of the list a new wallet at --lnbits")
    static let replaces: Option = Option(
        "replaces", "CARD", help: "Revoke CARD, and give the new card its label, wallet and limits")

    /// All that `program` takes.
    static let programming: [Option] =
        bulk + [
            .keyset, .reissue, .replaces, .keys, .link, .list, .column, .label, .numbered, .reason, .lnbits, .apiKey,
            .newWallets, .paymentLimit, .dailyLimit, .allowKeyExposure, .testTap, .noTestTap, .cardUID, .fileData,
            .readLimit, .requireGenuine, .randomID, .enableLRP, .enableTamper, .yes, .askAgain, .catchUpLimit, .dryRun,
            .generation, .masterKey,
        ] + card + store
}
