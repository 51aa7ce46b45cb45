extension Command {
    static let root: Command = Command(
        name: "ntag424", summary: "Program NTAG 424 DNA cards and verify their taps",
        discussion: """
            Exit status: 0 all went well; 1 a tap or a card was refused or failed; 2 wrong usage, profile or
            input file; 3 a reader, registry or service is out of reach.
            """,
        example: """
            ntag424 init --url lnurlw://card.example.com/ln
            ntag424 program --reader emulator:card.json
            ntag424 verify -- "$(ntag424 read --reader emulator:card.json)"
            """,
        action: .choose([
            .initialize, .program, .desk, .wipe, .info, .read, .verify, .explain, .serve, .issuer, .cards, .keysets,
            .registry,
            .backup, .file, .config, .apdu, .selfTest, .readers, .emulate, .simulate, .vectors, .demo, .completions,
            .manual,
        ]))
}
