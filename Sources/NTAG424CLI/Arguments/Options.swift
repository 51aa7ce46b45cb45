import NTAG424

/// The options that several commands share.
extension Option {
    static let json: Option = Option("json", help: "Print one JSON object a line")
    static let help: Option = Option("help", help: "Show this help")
    static let version: Option = Option("version", help: "Show the version")
    static let dir: Option = Option(
        "dir", "DIR",
        help: "The profile's directory (default $NTAG424_DIR, else ntag424 in $XDG_DATA_HOME or ~/.local/share)")
    static let db: Option = Option(
        "db", "PATH", help: "The registry: an SQLite file or postgres://… (default $NTAG424_DB, else the profile's)")
    static let reader: Option = Option(
        "reader", "NAME", repeatable: true,
        help: "A reader's name or a unique part of it, or emulator:FILE for a software card")
    static let timeout: Option = Option("timeout", "SECONDS", help: "How long to wait for a card (default 60)")
    static let trace: Option = Option("trace", help: "Show each APDU on stderr, secrets withheld")

    static let transcript: Option = Option(
        "record", "FILE", help: "Save each APDU in FILE for a bug report, secrets withheld")
    static let commandTimeout: Option = Option(
        "command-timeout", "SECONDS", help: "How long one APDU may take (default 10)")
    static let frameSize: Option = Option(
        "frame-size", "N", help: "Keep APDUs to N bytes (47 to 261), for a reader that fails on longer ones")
    static let cardUID: Option = Option(
        "uid", "UID", help: "Take only this card; needed if it hides its UID and gives no tap")
    static let randomID: Option = Option("random-id", help: "Hide the UID from readers, for good; needs --yes")
    static let enableLRP: Option = Option("enable-lrp", help: "Switch from AES to LRP, for good; needs --yes")
    static let readLimit: Option = Option("read-limit", "N", help: "Stop giving taps once the read counter is N")
    static let enableTamper: Option = Option(
        "enable-tamper", help: "Switch a TagTamper's detection on, for good; needs --yes")
    static let yes: Option = Option("yes", help: "Consent to what cannot be undone")
    static let window: Option = Option(
        "window", "N", help: "Also accept an unseen counter up to N below the highest (0 to 64)")
    static let output: Option = Option("output", "FILE", help: "Write to FILE instead of stdout")

    static let allReaders: Option = Option("all-readers", help: "Work on every reader at once")
    static let keys: Option = Option("keys", "FILE", help: "Take the keys from a Bolt service's JSON")
    static let noReplayCheck: Option = Option(
        "no-replay-check", help: "Run without a registry, so that a URL passes for ever")
    static let reason: Option = Option("reason", "TEXT", help: "A reason to keep in the card's history")
    static let column: Option = Option(
        "column", "FIELD=NAME", repeatable: true, help: "Read a field from a column with another name, such as uid=cid")
    static let numbered: Option = Option(
        "numbered", "PATTERN",
        help: "Label each new card with the next unused number, such as 'No. {n:3}', or with --list '{n:3} {label}'")

    static let template: Option = Option(
        "template", "T",
        help: "The whole URL, with the placeholders {picc} {uid} {ctr} {enc} {tt} {mac} {mac_start} {any}")
    static let url: Option = Option(
        "url", "BASE",
        help: "The cards' URL, to which the tap's parameters are added unless it has zeros as placeholders")
    static let record: Option = Option(
        "record", "KIND", choices: ["url", "text"], help: "The NDEF record: url (default) or text")
    static let offer: Option = Option(
        "offer", "OFFER", help: "Use DnaCommunicator's binary record, with this BOLT 12 offer")
    static let address: Option = Option(
        "address", "ADDRESS", help: "Use DnaCommunicator's binary record, with this Lightning address")
    static let chain: Option = Option(
        "chain", "NAME", choices: ["mainnet", "testnet3", "testnet4"],
        help: "The binary record's network: mainnet (default), testnet3 or testnet4")
    static let bolt11: Option = Option(
        "bolt11", help: "Mark in the binary record that the wallet wants BOLT 11 invoices")
    static let scheme: Option = Option(
        "scheme", "S", choices: KeyScheme.all.map(\.description),
        help:
            "The key scheme: bolt (default), an10922, an10922-unpadded, sdm-backend, sdm-backend-legacy, dnacommunicator"
    )
    static let masterKey: Option = Option("master-key", "KEY", help: "The key from which card keys are derived")
    static let masterKeyCommand: Option = Option(
        "master-key-command", "CMD", help: "A shell command that prints the master key, which is then not saved")
    static let metaSlot: Option = Option(
        "meta-slot", "N", help: "The slot for the key that encrypts the UID and the counter (default 1)")
    static let fileSlot: Option = Option("file-slot", "N", help: "The slot for the key that makes the MAC (default 2)")
    static let keyset: Option = Option("keyset", "NAME", help: "Use this key set in place of the current one")
    static let suffix: Option = Option(
        "suffix", "HEX", help: "Bytes that the key scheme adds to the input of each derivation")
    static let metaKey: Option = Option(
        "meta-key", "KEY", help: "One key for all cards that encrypts the UID and the counter")
    static let fileKey: Option = Option("file-key", "KEY", help: "One key for all cards that makes the MAC")
    static let generation: Option = Option(
        "generation", "N", help: "The generation of a card that the registry does not know (default 0)")
    static let lrp: Option = Option("lrp", help: "The cards use the cipher mode LRP in place of AES")
    static let tamperOffset: Option = Option(
        "tamper-offset", "N", help: "The byte of the {enc} data at which a TagTamper reports its seal")
    static let enroll: Option = Option(
        "enroll", help: "Add an unknown card to the registry at its first genuine tap")

    /// Shown in every command's help.
    static let everywhere: [Option] = [.json, .help, .version]
    /// Accepted by every command, so that a script can pass one set to all; shown only where they matter.
    static let tolerated: [Option] = store + [.reader, .timeout, .trace, .yes]
    static let store: [Option] = [.dir, .db]
    static let connection: [Option] = [.reader, .timeout, .commandTimeout, .trace, .transcript]
    static let card: [Option] = connection + [.frameSize]
    static let profile: [Option] = [
        .url, .template, .record, .offer, .address, .chain, .bolt11, .scheme, .masterKey, .suffix, .metaKey, .fileKey,
        .generation, .lrp, .tamperOffset, .enroll,
    ]
    static let newKeyset: [Option] = profile + [.masterKeyCommand, .metaSlot, .fileSlot]
}

/// The values of the profile's --record.
enum RecordName: String, CaseIterable {
    case url
    case text
    case binary
}
