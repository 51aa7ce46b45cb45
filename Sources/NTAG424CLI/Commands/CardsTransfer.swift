import NTAG424IO
import NTAG424Manifest
import NTAG424Profile

extension Option {
    fileprivate static let uid: Option = Option("uid", "UID", help: "The card, for a file that does not name it")
    fileprivate static let format: Option = Option(
        "format", "F", choices: Manifest.Format.allCases.map(\.rawValue),
        help: "csv, json, bolt-wipe or lnbits (json with --json or for a .json file, else csv)")
    fileprivate static let withKeys: Option = Option(
        "with-keys", help: "Add each card's keys, in the clear, to csv or json")
}

extension Command {
    static let importCards: Command = Command(
        name: "import", operands: "FILE", operandCount: 1...1,
        summary: "Add cards from LNbits' card list, Bolt JSON or an export",
        discussion: "It takes the whole file or nothing, and never lowers a counter or a generation.",
        options: [.uid, .keyset, .masterKey] + Option.store, example: "ntag424 cards import lnbits-cards.json",
        action: .run { arguments in
            let uid = try arguments[.uid].map(arguments.uid)
            let done = try arguments.manifest(arguments.openRegistry(), needsMasterKey: true).importCards(
                path: arguments.operands[0], uid: uid)
            for warning in done.warnings { arguments.console.warn(warning) }
            try arguments.console.emit(
                JSON(["status": "ok", "imported": done.cards.count]), ["Cards imported: \(done.cards.count)"])
            return 0
        })

    static let exportCards: Command = Command(
        name: "export", operands: "[FILE]", operandCount: 0...1, summary: "Write a manifest of all cards",
        discussion: """
            The file is for its owner alone; without one, the manifest goes to stdout. bolt-wipe and lnbits hold
            keys in the clear. json moves a whole registry, counters included. lnbits cannot make a card that is
            already programmed work at LNbits; see docs/bolt.md.
            """,
        options: [.format, .output, .withKeys, .masterKey] + Option.store,
        example: "ntag424 cards export --format json --output cards.json",
        action: .run { arguments in
            let path = (arguments[.output] ?? arguments.operands.first)?.unlessStandardOutput
            let isJSON =
                path?.lowercased().hasSuffix(".csv") != true
                && (arguments.has(.json) || path?.lowercased().hasSuffix(".json") == true)
            guard
                let format = Manifest.Format(rawValue: arguments[.format] ?? (isJSON ? "json" : "csv"))
            else {
                throw arguments.misuse("--format takes csv, json, bolt-wipe or lnbits")
            }
            guard arguments.operands.isEmpty || !arguments.has(.output) else {
                throw arguments.misuse("give either FILE or --output")
            }

            let hasKeys = format.needsKeys || arguments.has(.withKeys)
            let (text, count, warnings) = try arguments.manifest(arguments.existingRegistry(), needsMasterKey: hasKeys)
                .export(
                    format, withKeys: arguments.has(.withKeys), asLines: path == nil && arguments.has(.json))
            for warning in warnings { arguments.console.warn(warning) }
            guard let path else {
                // In a file a label stays as it is, but on a terminal it must not steer.
                let shown =
                    Descriptor.standardOutput.isTerminal
                    ? Array(
                        text.split(separator: 0x0A, omittingEmptySubsequences: false).map { String(utf8: $0).printable }
                            .joined(separator: "\n").utf8) : text
                try Descriptor.standardOutput.deliver(shown)
                return 0
            }
            try arguments.checkMayOverwrite(path)
            do throws(SystemError) {
                try Files.deliver(text, to: path)
            } catch {
                throw NTAGError.cannotWrite(path, error)
            }
            try arguments.console.emit(
                JSON(["status": "ok", "exported": count, "file": path, "keys": hasKeys]),
                ["Cards written to \(path)\(hasKeys ? ", with their keys in the clear" : ""): \(count)"])
            return 0
        })
}

extension Arguments {
    /// A named registry can be moved without a profile, as long as no key has to be read or sealed.
    fileprivate func manifest(_ open: @autoclosure () throws -> Registry, needsMasterKey: Bool) throws -> Manifest {
        let profile =
            try explicitRegistry == nil || has(.dir)
            ? storedProfile(needsMasterKey: needsMasterKey) : profileIfAny(needsMasterKey: needsMasterKey)
        let registry = try open()
        if let profile { try checkKeysets(of: profile, in: registry) }
        var manifest = try Manifest(registry: registry, keysets: profile?.keysets ?? [])
        manifest.requestedKeyset = self[.keyset]
        return manifest
    }
}
