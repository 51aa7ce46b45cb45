import NTAG424IO
import NTAG424Manifest
import NTAG424Service
import NTAG424Tables

extension Option {
    fileprivate static let uid: Option = Option("uid", "UID", help: "The card, for a file that does not name it")
    fileprivate static let importedState: Option = Option(
        "state", "S", choices: Option.state.choices,
        help: "The state of the cards; pending keeps their taps refused (default active)")
    fileprivate static let sharedMetaKey: Option = Option(
        "meta-key", "KEY", help: "The key of the PICC data, for a file that leaves it out")
    fileprivate static let importedScheme: Option = Option(
        "scheme", "S", choices: [KeyScheme.dnaCommunicator.description],
        help: "dnacommunicator: a card that has only k0 gets the keys of its taps from that key")
    fileprivate static let format: Option = Option(
        "format", "F", choices: Manifest.Format.allCases.map(\.rawValue),
        help: "csv, json, bolt-wipe, lnbits or factory (json with --json or for a .json file, else csv)")
    fileprivate static let withKeys: Option = Option(
        "with-keys", help: "Add the keys of each card and its wallet, in the clear, to csv or json")
}

extension Command {
    static let importCards: Command = Command(
        name: "import", operands: "FILE",
        summary: "Add cards from another tool's keys, an export or a vendor's sheet",
        discussion: """
            It takes the whole file or nothing, and never lowers a counter or a generation. A row needs a UID and the
            keys of its taps; with --keyset, only a UID.
            """,
        options: [.uid, .keyset, .column, .importedState, .metaSlot, .fileSlot, .sharedMetaKey, .importedScheme]
            + [.reason, .masterKey] + Option.store,
        example: "ntag424 cards import lnbits-cards.json",
        action: .run { arguments in
            let options = try arguments.importOptions()
            // Here --meta-key and --scheme are the imported cards', and not the profile's.
            let profile = try arguments.without(.sharedMetaKey).without(.importedScheme).profile(needsMasterKey: true)
            let manifest = try Manifest(registry: arguments.deployment().open(for: profile), profile: profile)
            var count = 0
            let warnings = try manifest.importCards(path: arguments.operands[0], options) {
                count += $0.count
                arguments.console.live("\(count) read")
            }
            for warning in warnings { arguments.console.warn(warning) }
            // The export of an empty registry is a file without a card.
            if count == 0 { arguments.console.warn("\(arguments.operands[0]) holds no card") }
            try arguments.console.emit(JSON(["status": "ok", "imported": count]), ["Cards imported: \(count)"])
        })

    static let exportCards: Command = Command(
        name: "export", operands: "[FILE]", summary: "Write the cards to a file",
        discussion: """
            Only the file's owner may read it; without a file, the cards go to stdout. The format json moves a whole
            registry, counters included. The formats bolt-wipe, lnbits and factory hold keys in the clear. The format
            factory has the bytes to write to each pending card. The format lnbits cannot make a card that is
            already programmed work at LNbits.
            """,
        options: [.format, .output, .withKeys] + Option.filter + [.reason, .masterKey] + Option.store,
        example: "ntag424 cards export --format json --output cards.json",
        action: .run { arguments in
            let path = (arguments[.output] ?? arguments.operands.first)?.unlessStandardOutput
            let isJSON =
                path?.lowercased().hasSuffix(".csv") != true
                && (arguments.has(.json) || path?.lowercased().hasSuffix(".json") == true)
            let format: Manifest.Format = try arguments.choice(.format) ?? (isJSON ? .json : .csv)
            guard arguments.operands.isEmpty || !arguments.has(.output) else {
                throw arguments.misuse("give either FILE or --output")
            }

            let hasKeys = format.needsKeys || arguments.has(.withKeys)
            if let path, try arguments.needsFile(at: path) { throw NTAGError.wouldOverwrite(path) }
            // Here --keyset only filters, and may name a set that the profile lacks.
            let profile = try arguments.without(.keyset).profile(needsMasterKey: hasKeys)
            let registry = try arguments.deployment().open(for: profile)
            let manifest = try Manifest(registry: registry, profile: profile)
            let filter = try arguments.filter(in: registry)
            let (count, warnings) = try arguments.writing(to: path) { write in
                if format == .csv && path != nil { try write(CSV.byteOrderMark) }
                return try manifest.export(
                    format, of: filter, withKeys: arguments.has(.withKeys),
                    asLines: path == nil && arguments.has(.json),
                    write: write)
            }
            for warning in warnings { arguments.console.warn(warning) }
            guard let path else { return }
            try arguments.console.emit(
                JSON(["status": "ok", "exported": count, "file": path, "keys": hasKeys]),
                ["Cards written to \(path)\(hasKeys ? ", with their keys in the clear" : ""): \(count)"])
        })
}

extension Arguments {
    /// A named registry can be moved without a profile, as long as no key has to be read or sealed.
    fileprivate func profile(needsMasterKey: Bool) throws -> Profile? {
        try !isRegistryNamed || has(.dir)
            ? storedProfile(needsMasterKey: needsMasterKey) : profileIfAny(needsMasterKey: needsMasterKey)
    }

    fileprivate func importOptions() throws -> ImportOptions {
        var options = ImportOptions()
        options.uid = try self[.uid].map(uid)
        options.keyset = self[.keyset]
        options.state = try choice(.state)
        options.columns = all(.column)
        options.metaKey = try key(.sharedMetaKey, AESKey.init(hex:))
        if let scheme = try self[.importedScheme].map(KeyScheme.init(named:)) {
            guard scheme == .dnaCommunicator else {
                throw misuse("only the scheme dnacommunicator derives keys from k0; for another scheme, add a key set")
            }
            options.derivesFromKey0 = true
        }
        options.metaSlot = try slot(.metaSlot)
        options.fileSlot = try slot(.fileSlot)
        return options
    }
}
