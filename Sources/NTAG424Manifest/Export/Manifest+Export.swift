internal import NTAG424IO

extension Manifest {
    /// The file's text, the number of cards in it, and what the operator should know.
    ///
    /// - Parameters:
    ///   - format: What it is for.
    ///   - withKeys: Adds `k0` to `k4`, in the clear, to CSV and JSON.
    ///   - asLines: Gives JSON Lines in place of a JSON array.
    public func export(_ format: Format, withKeys: Bool = false, asLines: Bool = false) throws -> (
        text: [UInt8], count: Int, warnings: [String]
    ) {
        // New columns go last, for programs that count them.
        let columns =
            ["uid", "state", "generation", "counter", "label", "url", "key_id"]
            + (withKeys ? ["k0", "k1", "k2", "k3", "k4"] : []) + ["keyset"]
        let retired = try registry.keysets().filter(\.isRetired).map(\.name)
        let isArray = (format == .json || format == .lnbits) && !asLines
        var text: [UInt8] = Array((format == .csv ? "\(CSV.row(columns))\n" : isArray ? "[" : "").utf8)
        var (count, unlikeLNbits, revoked, inRetiredSets) = (0, 0, 0, 0)
        try registry.forEachCard { card in
            if card.state == .revoked { revoked += 1 }
            guard !(format == .boltWipe && card.state == .wiped), format != .lnbits || card.state == .active
            else { return }
            let issues = try registry.issues(of: card.uid)
            if retired.contains(card.keyset) && card.isActive(onDerivedKeysAmong: issues) { inRetiredSets += 1 }
            let keys = withKeys || format.needsKeys ? try requireKeys().keys(of: card, issues: issues) : nil
            let summary = summary(of: card, issues: issues, keys: keys)
            let line: String
            switch format {
            case .csv: line = CSV.row(columns.map { (try? summary.string($0)) ?? summary[$0]?.text ?? "" })
            case .json:
                line =
                    JSON.object(summary.members + (try history(of: card, issues: issues, retired: retired).members))
                    .text
            case .boltWipe: line = (keys ?? .factory).wipeJSON(uid: card.uid)
            case .lnbits:
                guard keys?.roles == .standard else {
                    throw NTAGError(
                        .usage, "LNbits needs a tap's keys in slots 1 and 2, and card \(card.uid) has them elsewhere",
                        hint: "program cards for LNbits under a profile without --meta-slot and --file-slot",
                        uid: card.uid)
                }
                line = Self.lnbits(card, url: try? summary.string("url"), keys: keys ?? .factory).text
                if keys?[.key3] != keys?[.key1] || keys?[.key4] != keys?[.key2] { unlikeLNbits += 1 }
            }
            text += (isArray ? (count == 0 ? "\n" : ",\n") + line : line + "\n").utf8
            count += 1
        }
        if isArray { text += "\n]\n".utf8 }
        var warnings = format == .lnbits ? Self.lnbitsWarnings(revoked: revoked, withSpares: unlikeLNbits) : []
        if inRetiredSets > 0 && [.csv, .lnbits].contains(format) {
            warnings.append(
                "only JSON says that a key set is retired, so these cards of one look active: \(inRetiredSets)")
        }
        return (text, count, warnings)
    }

    private static func lnbitsWarnings(revoked: Int, withSpares: Int) -> [String] {
        var warnings = [
            "this file cannot make a programmed card work at LNbits, which gives each new card a URL of its own and "
                + "limits of 0; create the card there first, then wipe it and run `ntag424 program --link` with its link"
        ]
        if revoked > 0 { warnings.append("revoked cards are left out, since LNbits would enable them: \(revoked)") }
        if withSpares > 0 {
            warnings.append(
                "LNbits keeps no keys 3 and 4, so its wipe code will not fit \(withSpares) of these cards; wipe them here"
            )
        }
        return warnings
    }

    private func summary(of card: CardRecord, issues: [StoredIssue], keys: CardKeys?) -> JSON {
        let fields = JSON([
            "url": url(of: card, issues: issues).orNull, "key_id": card.keyID.map(Self.spell).orNull,
        ])
        return .object(card.json.members + fields.members + (keys?.exposedMembers ?? []))
    }

    private func history(of card: CardRecord, issues: [StoredIssue], retired: [String]) throws(NTAGError) -> JSON {
        JSON([
            "format": 1, "key_version": card.keyVersion.map(Int.init),
            "counters": try registry.highestSpent(of: card.uid).map {
                JSON(["key_id": Self.spell($0.id.keyID), "highest": $0.counter])
            },
            "issues": issues.map {
                JSON([
                    "generation": $0.generation, "sealed_keys": $0.sealedKeys?.hex, "template": $0.template,
                    "source": $0.source?.hex,
                ])
            },
            "former_keys": card.isInUse ? nil : try registry.sealedFormerKeys(of: card.uid)?.hex,
            // Each row has them, since the file has no other place and may be split.
            "retired_keysets": retired.isEmpty ? nil : retired,
        ])
    }

    private static func lnbits(_ card: CardRecord, url: String?, keys: CardKeys) -> JSON {
        let path = (url ?? "").prefix { $0 != "?" }
        let id = path.split(separator: "/").last.flatMap { path.hasSuffix(lnbitsPath + $0) ? $0 : nil }
        let fields = JSON([
            "card_name": card.label ?? card.uid.description, "uid": card.uid, "external_id": id.map(String.init),
            "counter": card.counter ?? 0, "enable": true,
        ])
        return .object(fields.members + keys.exposedMembers)
    }

    /// The prefix keeps a spreadsheet from taking it for a number.
    static func spell(_ keyID: Int64) -> String { "id" + keyID.bigEndianBytes(8).hex }
}
