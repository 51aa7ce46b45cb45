import NTAG424Bolt
import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let uid: Option = Option("uid", "UID", help: "The card, for a file that does not name it")
    fileprivate static let format: Option = Option("format", "F", help: "csv (default), json, bolt-wipe or lnbits")
    fileprivate static let withKeys: Option = Option(
        "with-keys", help: "Add each card's keys, in the clear, to csv or json")
}

extension Command {
    static let importCards: Command = Command(
        name: "import", operands: "FILE", operandCount: 1...1,
        summary: "Add cards from LNbits' card list, Bolt JSON or an export",
        discussion: "It takes the whole file or nothing, and never lowers a counter or a generation.",
        options: [.uid, .masterKey] + Option.store, example: "ntag424 cards import lnbits-cards.json",
        action: .run { arguments in
            let uid: UID? = try arguments[.uid].map(arguments.uid)
            let (cards, outdated): ([CardRecord], [UID]) = try arguments.manifest().importCards(
                path: arguments.operands[0], uid: uid)
            if let first: UID = outdated.first {
                arguments.console.warn(
                    "for \(outdated.count) of the cards, such as \(first), the file has the keys of an earlier generation, which "
                        + "stay out of use; a higher \"generation\" in the entry brings them back")
            }
            let uncounted: Int = cards.count { $0.counter == nil && $0.state == .active }
            if uncounted > 0 {
                arguments.console.warn(
                    "\(uncounted) of the cards came without a counter, so their earlier taps can pass once")
            }
            try arguments.console.emit(
                JSON(["status": "ok", "imported": cards.count]), ["Cards imported: \(cards.count)"])
            return 0
        })

    static let exportCards: Command = Command(
        name: "export", operands: "[FILE]", operandCount: 0...1, summary: "Write a manifest of all cards",
        discussion: """
            The file is for its owner alone; without one, the manifest goes to stdout. bolt-wipe and lnbits hold
            keys in the clear. json moves a whole registry, counters included.
            """,
        options: [.format, .output, .withKeys, .masterKey] + Option.store,
        example: "ntag424 cards export --format json --output cards.json",
        action: .run { arguments in
            guard
                let format: Manifest.Format = Manifest.Format(
                    rawValue: arguments[.format] ?? (arguments.has(.json) ? "json" : "csv"))
            else {
                throw arguments.misuse("--format takes csv, json, bolt-wipe or lnbits")
            }
            guard arguments.operands.isEmpty || !arguments.has(.output) else {
                throw arguments.misuse("give either FILE or --output")
            }
            let (text, count, warnings): ([UInt8], Int, [String]) = try arguments.manifest().export(
                format, withKeys: arguments.has(.withKeys))
            for warning: String in warnings { arguments.console.warn(warning) }
            guard let path: String = arguments[.output] ?? arguments.operands.first, path != "-" else {
                try Descriptor.standardOutput.deliver(text)
                return 0
            }
            try arguments.checkMayOverwrite(path)
            do {
                try Files.deliver(text, to: path)
            } catch {
                throw NTAGError(
                    .outputFailed, "cannot write \(path): \(error)",
                    hint: "check its directory, and the room on its disk")
            }
            let hasKeys: Bool = format.needsKeys || arguments.has(.withKeys)
            try arguments.console.emit(
                JSON(["status": "ok", "exported": count, "file": path, "keys": hasKeys]),
                ["Cards written to \(path)\(hasKeys ? ", with their keys in the clear" : ""): \(count)"])
            return 0
        })
}

extension Arguments {
    /// A named registry can be moved without a profile, as long as no key has to be read or sealed.
    fileprivate func manifest() throws -> Manifest {
        let usesProfile: Bool = explicitRegistry == nil || has(.dir) || hasProfile
        let profile: Profile? = usesProfile ? try storedProfile() : nil
        return try Manifest(registry: openRegistry(), keys: profile?.keys, template: profile?.template)
    }
}
