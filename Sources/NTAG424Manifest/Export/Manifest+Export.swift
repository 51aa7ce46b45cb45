internal import NTAG424IO
internal import NTAG424Tables

extension Manifest {
    /// What is known of a card's seal. Other tools' formats get these too, since an import takes them back.
    private static let sealFields: [String] = ["opened_at", "tamper_offset"]

    /// Writes the cards a page at a time. A release of keys is recorded before its page is written.
    ///
    /// - Parameters:
    ///   - format: What the file is for.
    ///   - filter: The cards that it holds.
    ///   - withKeys: Adds `k0` to `k4`, in the clear, to CSV and JSON, and the keys of each card's kept wallet.
    ///   - asLines: Gives JSON Lines in place of a JSON array.
    ///   - write: Gets the text, piece by piece.
    /// - Returns: The number of cards in the file, and what the operator should know.
    @discardableResult
    public func export(
        _ format: Format, of filter: CardFilter = CardFilter(), withKeys: Bool = false, asLines: Bool = false,
        write: ([UInt8]) throws -> Void
    ) throws -> (count: Int, warnings: [String]) {
        let released =
            ["uid", "state", "generation", "counter", "label", "url", "key_id"]
            + (withKeys ? ["k0", "k1", "k2", "k3", "k4"] : [])
            + ["keyset", "issued_at", "last_tap_at", "taps", "replays", "read_limit"]
            + (withKeys ? ["file_data", "meta_slot", "file_slot"] : ["sealed_options"]) + Self.sealFields
        // A card's newer fields go last, for programs that count columns.
        let hasWallets = try withKeys && !registry.walletIDs().isEmpty
        let sheetColumns =
            released + CardRecord.shownFields.map(\.name).filter { !released.contains($0) }
            + (hasWallets ? KeptWallet.fieldNames : [])
        let columns = format == .factory ? Self.factoryColumns : format == .csv ? sheetColumns : []
        var filter = filter
        // The keys of cards in use go to no factory by mistake.
        if format == .factory { filter.state = filter.state ?? .pending }
        let retired = try registry.retiredKeysets().sorted()
        let isArray = (format == .json || format == .lnbits) && !asLines
        let hasKeys = withKeys || format.needsKeys
        var text: [UInt8] = Array((isArray ? "[" : columns.isEmpty ? "" : "\(CSV.row(columns))\n").utf8)
        var count = 0
        var unlikeLNbits = 0
        var revoked = 0
        var inRetiredSets = 0
        var unrecorded: String?
        var leftOut: [UID] = []
        try registry.forEachPage(of: filter, .whole) { page in
            revoked += page.count { $0.record.state == .revoked }
            var written: [CardRecord] = []
            let wallets = try registry.sealedWallets(Set(page.flatMap(\.walletIDs)))
            for card in page where format.holds(card.record.state) {
                let record = card.record
                let keys = hasKeys ? try requireKeys().presentKeys(of: card) : nil
                guard keys?.missing.contains(where: format.neededKeys.contains) != true else {
                    leftOut.append(record.uid)
                    continue
                }
                if retired.contains(record.keyset) && card.isActiveOnDerivedKeys {
                    inRetiredSets += 1
                    if format == .lnbits { continue }
                }
                let wallet = hasWallets ? try wallet(card.issue.verifier.walletID) : nil
                let summary = summary(of: card, keys: keys) + (wallet?.exposedJSON ?? JSON([:]))
                let seal = JSON.object(
                    summary.members.filter { Self.sealFields.contains($0.name) && $0.value != .null })
                let line: String
                switch (format, keys) {
                case (.boltWipe, let keys?): line = try (keys.all(of: record.uid).wipeJSON(uid: record.uid) + seal).text
                case (.lnbits, let keys?):
                    line = try (Self.lnbits(record, url: url(of: card), keys: keys) + seal).text
                    if keys[.key3] != keys[.key1] || keys[.key4] != keys[.key2] { unlikeLNbits += 1 }
                case (.factory, let keys?):
                    let row = try summary + factoryFields(of: card, roles: keys.roles)
                    line = CSV.row(columns.map { Self.cell(row[$0], in: $0) })
                case (.csv, _): line = CSV.row(columns.map { Self.cell(summary[$0], in: $0) })
                default: line = (summary + Self.history(of: card, wallets: wallets, retired: retired)).text
                }
                text += (isArray ? (count == 0 ? "\n" : ",\n") + line : line + "\n").utf8
                count += 1
                written.append(record)
            }
            if hasKeys && unrecorded == nil {
                unrecorded = registry.logRelease(ofKeys: written, as: "export")
            }
            try write(text)
            text = []
        }
        try write(text + (isArray ? "\n]\n" : "").utf8)
        var warnings =
            format == .lnbits ? Self.lnbitsWarnings(revoked: revoked + inRetiredSets, withSpares: unlikeLNbits) : []
        if let example = leftOut.first {
            warnings.append(
                "\(leftOut.count) of the cards, such as \(example), are left out, since they lack keys that a reader of this "
                    + "format would take for zeros; `ntag424 cards keys` tells which")
        }
        if format == .factory && count == 0 && leftOut.isEmpty {
            warnings.append("no card is in the file; a factory gets the cards that were imported as pending")
        }
        if inRetiredSets > 0 && !columns.isEmpty {
            warnings.append(
                "only JSON says that a key set is retired, so these cards of one look active: \(inRetiredSets)")
        }
        return (count, warnings + (unrecorded.map { [$0] } ?? []))
    }

    private static func cell(_ value: JSON?, in column: String) -> String {
        guard case .string(let text) = value else { return value?.text ?? "" }
        // A spreadsheet would take such hex for a number, and drop its leading zeros unnoticed.
        return column == "file_data" && text.allSatisfy { $0.isNumber || $0 == "E" } ? "0x" + text : text
    }

    private static func lnbitsWarnings(revoked: Int, withSpares: Int) -> [String] {
        var warnings = [
            "this file cannot make a programmed card work at LNbits, which gives each new card a URL of its own and "
                + "limits of 0; wipe it, and program it with a link from LNbits"
        ]
        if revoked > 0 {
            warnings.append(
                "revoked cards and those of retired key sets are left out, since LNbits would enable them: \(revoked)")
        }
        if withSpares > 0 {
            warnings.append(
                "LNbits keeps no keys 3 and 4, so its wipe code will not fit \(withSpares) of these cards; wipe them here"
            )
        }
        return warnings
    }

    /// File data may be secret, so it is in the clear only where the keys are.
    private func summary(of card: Card, keys: KnownKeys?) -> JSON {
        let options = self.keys?.options(of: card)
        let fields = JSON([
            "url": url(of: card).orNull, "key_id": card.record.keyID.map(Self.spell).orNull,
            "read_limit": options?.readLimit, "file_data": keys == nil ? nil : options?.fileData?.hex,
            "sealed_options": keys == nil ? card.sealedOptions?.hex : nil,
            "tamper_offset": tamperOffset(of: card),
        ])
        return card.record.json + fields + (keys.map { $0.exposedJSON + $0.roles.json } ?? JSON([:]))
    }

    private static func history(of card: Card, wallets: [String: SealedWallet], retired: [String]) -> JSON {
        let ownWallets = card.walletIDs.compactMap { wallets[$0]?.json }
        return JSON([
            "format": 1, "origin": card.record.origin.rawValue, "proved": card.record.isProved,
            "counters": card.counters.sorted { $0.key < $1.key }.map {
                JSON(["key_id": spell($0.key), "highest": $0.value.highest])
            },
            "issues": card.issues.map {
                JSON([
                    "generation": $0.generation, "sealed_keys": $0.sealedKeys?.hex, "template": $0.template,
                    "source": $0.source?.hex, "verifier": $0.verifier.rawValue, "replaces": $0.replaces,
                ])
            },
            "wallets": ownWallets.isEmpty ? nil : ownWallets,
            "events": card.events.map { JSON.object($0.json.members.filter { $0.name != "uid" && $0.value != .null }) },
            "former_keys": card.record.state == .active ? nil : card.sealedFormerKeys?.hex,

            // Each row has them, since the file has no other place and may be split.
            "retired_keysets": retired.isEmpty ? nil : retired,
        ])
    }

    private static func lnbits(_ card: CardRecord, url: String?, keys: KnownKeys) throws(NTAGError) -> JSON {
        guard keys.roles == .standard else {
            throw NTAGError(
                .usage, "LNbits needs a tap's keys in slots 1 and 2, and card \(card.uid) has them elsewhere",
                hint: "program cards for LNbits with their links",
                uid: card.uid)
        }
        let path = (url ?? "").prefix { $0 != "?" }
        let id = path.split(separator: "/").last.flatMap { path.hasSuffix(IssueVerifier.lnbitsPath + $0) ? $0 : nil }
        let fields = JSON([
            "card_name": card.label ?? card.uid.description, "uid": card.uid, "external_id": id.map(String.init),
            "counter": card.counter ?? 0, "enable": true,
        ])
        return fields + .object(keys.exposedJSON.members.filter { $0.value != .null })
    }

    /// The prefix keeps a spreadsheet from taking it for a number.
    static func spell(_ keyID: Int64) -> String { "id" + keyID.bigEndianBytes(8).hex }
}

extension Manifest.Format {
    /// The keys that a card must have, since a reader of the format takes a missing key for zeros.
    fileprivate var neededKeys: [KeySlot] {
        switch self {
        case .boltWipe, .factory: KeySlot.allCases
        case .lnbits: [.master, .key1, .key2]
        case .csv, .json: []
        }
    }

    fileprivate func holds(_ state: CardState) -> Bool {
        self == .boltWipe ? state != .wiped : self != .lnbits || state == .active
    }
}
