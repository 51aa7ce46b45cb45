/// The options that several commands share.
extension Option {
    static let json: Option = Option("json", help: "Print one JSON object a line")
    static let help: Option = Option("help", help: "Show this help")
    static let version: Option = Option("version", help: "Show the version")
    static let dir: Option = Option(
        "dir", "DIR", help: "Profile, master key and registry (else $NTAG424_DIR, else $XDG_DATA_HOME/ntag424)")
    static let db: Option = Option(
        "db", "PATH", help: "Another registry: an SQLite file or postgres://… (else $NTAG424_DB)")
    static let reader: Option = Option(
        "reader", "NAME", repeatable: true, help: "A PC/SC name or a unique part of one, or emulator:FILE")
    static let timeout: Option = Option("timeout", "SECONDS", help: "How long to wait for a card (60)")
    static let trace: Option = Option("trace", help: "Show each APDU on stderr, secrets withheld")

    static let yes: Option = Option("yes", help: "Consent to what cannot be undone")
    static let window: Option = Option(
        "window", "N", help: "Also accept an unseen counter up to N below the highest (0 to 64)")
    static let output: Option = Option("output", "FILE", help: "Write to FILE instead of stdout")

    static let template: Option = Option(
        "template", "T", help: "The URL, with {picc} {uid} {ctr} {enc} {tt} {mac} {mac_start}")
    static let url: Option = Option("url", "BASE", help: "Short for BASE with the usual PICC data and MAC parameters")
    static let scheme: Option = Option(
        "scheme", "S",
        help: "bolt (default), an10922, an10922-unpadded, sdm-backend, sdm-backend-legacy, dnacommunicator")
    static let masterKey: Option = Option("master-key", "KEY", help: "The key from which card keys are derived")
    static let suffix: Option = Option("suffix", "HEX", help: "Bytes that end the derivation input")
    static let metaKey: Option = Option("meta-key", "KEY", help: "A fixed key for the PICC data")
    static let fileKey: Option = Option("file-key", "KEY", help: "A fixed key for the MAC")
    static let generation: Option = Option("generation", "N", help: "The key generation of a card not met before (0)")
    static let lrp: Option = Option("lrp", help: "The cards use LRP")
    static let tamperOffset: Option = Option(
        "tamper-offset", "N", help: "Where the tamper letters lie in the {enc} data")
    static let enroll: Option = Option(
        "enroll", help: "A card not met before joins the registry at its first genuine tap")

    /// Shown in every command's help.
    static let everywhere: [Option] = [.json, .help, .version]
    /// Accepted by every command, so that a script can pass one set to all; shown only where they matter.
    static let tolerated: [Option] = store + card + [.yes]
    static let store: [Option] = [.dir, .db]
    static let card: [Option] = [.reader, .timeout, .trace]
    static let profile: [Option] = [
        .url, .template, .scheme, .masterKey, .suffix, .metaKey, .fileKey, .generation, .lrp, .tamperOffset, .enroll,
    ]
}
