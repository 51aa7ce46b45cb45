/// Puts the library's advice into the command's terms: where the library names a property, the command names an option.
///
/// A test holds every phrase on the left to the library's source.
enum Phrasebook {
    /// The library's phrase, and the command's. They are replaced in this order.
    static let phrases: KeyValuePairs<String, String> = [
        // Readers and the chip's commands
        "a `frameSize` of 52": "--frame-size 52",
        "raise the timeout": "raise --timeout",
        "a `SoftwareField`": "--reader emulator:FILE",
        "choose one by its name": "choose one with --reader NAME",
        "or name one of": "or give --reader one of",
        "name a new file, or leave the UID out": "name a new file, or leave --uid out",
        "`DNATag.info()`": "`ntag424 info`",
        "its file settings show": "`ntag424 info --tap` shows",
        "counter access": "--counter-access",
        "give the key of slot": "give --slot",
        "check the expected UID": "check --uid",
        "name it by its UID": "name it with --uid, as `ntag424 cards list` shows it",
        "the raw data": "--raw",

        // Templates and keys
        "give the template '": "give --template '",
        "or write a template": "or write --template",
        "give it as a template": "give it as --template instead of --url",
        "a `PaymentRecord`": "--offer or --address",
        "to `URLTemplate(base:)`": "as --url",
        "the card's own text in its place":
            "the card's own text in its place; `ntag424 keysets add` takes one, and a --list can give each card its own URL",
        "leave the suffix out": "leave --suffix out",
        "check the scheme": "check --scheme",
        "a key given to `load`": "--master-key",
        "set `derivesFromKey0`": "add --scheme dnacommunicator",

        // Programming and wiping
        "a `Wiper` with those keys": "`ntag424 wipe --keys FILE`",
        "a `Wiper`": "`ntag424 wipe --keys FILE`",
        "a programmer with `enablesLRP`": "`ntag424 program --enable-lrp --yes`",
        "set `enablesLRP`, or use a profile for AES": "add --enable-lrp --yes, or use a profile without --lrp",
        "`enablesLRP`": "--enable-lrp --yes",
        "use a profile for LRP": "use a profile made with --lrp",
        "`enablesTamperDetection`": "--enable-tamper --yes",
        "programming it with `enablesRandomID`": "`ntag424 program --random-id --yes` on this card",
        "`requiresGenuine`": "--require-genuine",
        "set `allowsSameKeys`": "add --yes",
        "set `allowsPublicKeys`": "add --yes",
        "set `allowsLeavingService`": "add --yes",
        "the address that phones reach": "the address that phones reach, or add --yes for a test card",
        "a programmer with `reissues`": "`ntag424 program --reissue`",
        "set `reissues`": "add --reissue",
        "`reissues`": "--reissue",
        "reissuing moves": "`ntag424 program --reissue` moves",
        "a `catchUp.limit` of": "--catch-up-limit",
        "`options.readLimit`": "--read-limit",
        "give a read limit": "give a --read-limit",
        "another MAC key, in its order": "another MAC key, with --keys",
        "give the programmer or the order a template":
            "give --keys, --link or --list with a URL; or add a key set that has one, with `ntag424 keysets add NAME --url URL`",
        "choose another set": "choose another set with --keyset or `ntag424 keysets use`",

        // Profiles and registries
        "check the path, or make one with `ntag424 init`":
            "make one with `ntag424 init --url URL`, or name its directory with --dir",
        "check the path; the file": "check --db and NTAG424_DB; the file",
        "check the address. If the registry": "check --db and NTAG424_DB. If the registry",
        "check the UID, and which registry this is":
            "`ntag424 cards list` shows the cards it knows; check --dir and --db",
        "check which registry this is": "check --db",
        "which registry and which profile these are": "--db and NTAG424_DB against --dir and NTAG424_DIR",
        "check the label": "`ntag424 cards list --label TEXT` finds a part of a label",
        "or allow conflicts": "or add --yes",
        "use the new address": "save the new address with `ntag424 registry use --db ADDRESS`",
        "give the address of the shared registry":
            "save the address of the shared registry with `ntag424 registry use --db ADDRESS`",
        "registry by its address": "registry with --db",
        "restore into an empty directory": "restore into an empty directory with --dir",
        "choose another address": "choose another --listen",

        // Files of cards
        "that is no path": "--keys takes the name of a file",
        "read keys with `BoltKeys`": "give a file of keys to --keys",
        "these are keys for wiping": "these are keys for `ntag424 wipe --keys`",
        "it starts with a link;": "it starts with a link; give one link to --link, or",
        "rename its columns": "--column says what other names stand for",
        "or map a column to ": "or use --column for ",
        "state, enable or revoked,": "state, enable or revoked, give --column state=NAME or the like,",
        "add a column meta_key": "give it as --meta-key if the cards share it",
        "the columns meta_slot and file_slot": "--meta-slot and --file-slot",
        "map its column to both meta_key and file_key": "give --column meta_key=NAME --column file_key=NAME",
        "with a tamper offset of": "with --tamper-offset",

        "whose tamper offset is": "that was made with --tamper-offset",
        "a generation to derive them from": "a generation to derive them from; --keyset names the set that does",
        "as `uid`": "with --uid",
        ", not the one given": ", not the one of --uid",
        "its state is not the one given": "its state is not that of --state",
        "made with their keys": "made with --with-keys",
        "export with the keys": "export with --with-keys",
        "export the list with its keys": "export the list with --with-keys",
        "give the manifest a profile that has one": "name a profile with --dir, or make one with `ntag424 init`",

        "which matters if one is restored": "which matters if one is restored; --keyset names another",
        // Bolt services
        "give your consent if it is only": "add --yes if it is only",
        "{enc} for the file data": "{enc} for --file-data",
        "choose the set that all these cards are to get, and set `requiresKeyset`":
            "name the set that all these cards are to get with --keyset",
        "enroll the run at that LNbits": "give --lnbits with that LNbits, and both limits",
        "leave the shared wallet's key out": "give --new-wallets in place of --api-key",
        "or set `makesWallets`": "or add --new-wallets, or --api-key for one wallet that all cards share",
        "name that LNbits as it is written here": "give that address to --lnbits",
        "a `paymentLimit` and a `dailyLimit`": "--tx-limit and --daily-limit",
        "set `goesOnWithoutLNbits`": "add --yes",
        "for LNbits, give the API key of": "for LNbits, give --lnbits and the API key of",
        "LNbits is named by": "--lnbits takes",
        "the API key of the card's own wallet": "the --api-key of the card's own wallet",
        ", unless you have disabled it yourself": "; --yes says that you have disabled it yourself",
        "restore it here alone": "leave --lnbits out",
        "its address, without a query": "its address, without a query, as --public-url",
        "PATH`, and choose it": "PATH`, and name it with --keyset",
        "give a link to `BoltLink`, and JSON to `BoltKeys(json:)`":
            "give a link to --link, and save JSON to a file first",
        "a link to `BoltLink`": "a link to --link",
        "to wipe, give a boltcard://reset link, or the wipe JSON":
            "use it with `ntag424 program --link`; to wipe, give a boltcard://reset link, or the wipe JSON to --keys",
        "to program, give a setup link": "use it with `ntag424 wipe --link`",
        "set `repeatsUnanswered`": "add --ask-again",
        "turning `sendsTestTap` off": "--no-test-tap",
        "with that wallet finishes it": "with --lnbits finishes it",
        "it pays until you disable it there":
            "it pays until you disable it there. For LNbits, run this again with --lnbits and its wallet's --api-key; --yes says that you have disabled it yourself",
        "there until you disable it": "there until you disable it, which --lnbits does for LNbits",
        "until you enable it": "until you enable it, which --lnbits does for LNbits",
        "own wallet can disable it": "own wallet can disable it. If it is deleted there, leave --lnbits out",
        "program it with a link from LNbits": "run `ntag424 program --lnbits` on it",
        "program cards for LNbits with their links": "program cards for LNbits with `ntag424 program --lnbits`",
        "to the traits of the dependency in Package.swift":
            "to `swift build --traits`, or use scripts/run, which turns every trait on",
    ]

    /// What a hint says in place of advice to run the command again, while a batch is running.
    static let batchPhrases: KeyValuePairs<String, String> = [
        "lay it on the reader, keep it there and run the command again": "lay the card again, and hold it still",
        "leave it on the reader and run the command again": "lay the card again",
        "lay it again and repeat the command": "and lay it again",
        "`program` finishes it and `wipe` blanks it": "laying it again finishes it",
        "the same command finishes it and `wipe` blanks it": "laying it again finishes it",
        "run the same `wipe` on it again": "lay it again",
        "run the same command again": "lay the card again",
        "run the command again": "lay the card again",
        "repeat the command": "lay the card again",
    ]
}

extension String {
    /// A message, a hint or a warning of the library, as the command says it.
    var inCommandTerms: String { Phrasebook.phrases.reduce(self) { $0.replacing($1.key, with: $1.value) } }

    /// A hint about a card, for a batch that goes on.
    var inBatchTerms: String { Phrasebook.batchPhrases.reduce(self) { $0.replacing($1.key, with: $1.value) } }
}
