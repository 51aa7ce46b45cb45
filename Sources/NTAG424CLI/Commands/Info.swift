import NTAG424
import NTAG424IO

extension Option {
    fileprivate static let tap: Option = Option("tap", help: "Read the URL even if the card has a read limit")
    fileprivate static let probe: Option = Option(
        "probe", help: "Ask for the mode if no tap shows it; costs key 4 a failed authentication")
}

extension Command {
    static let info: Command = Command(
        name: "info", summary: "Show what a card tells without a key",
        discussion:
            "It needs no profile and tries no key. Reading the URL for its template counts as a tap, which is not shown.",
        options: [.tap, .probe] + Option.card, example: "ntag424 info --reader emulator:card.json",
        action: .run { arguments in
            let (info, reader) = try await arguments.withOneCard {
                (try await $0.info(spendsLimitedTap: arguments.has(.tap), probesCipher: arguments.has(.probe)), $1)
            }
            try arguments.console.emit(
                info.json(reader: reader),
                Console.table(info.rows(wasTapped: arguments.has(.tap), wasProbed: arguments.has(.probe))))
        })
}

extension CardInfo {
    private var chip: String { "NTAG 424 DNA\(version.hasTagTamper ? " TagTamper" : "")" }
    private var modulation: String { version.hasStrongModulation ? "strong" : "standard" }

    fileprivate func json(reader: String) -> JSON {
        JSON([
            "status": "ok", "uid": version.uid.orNull, "genuine": isGenuine.orNull, "reader": reader, "chip": chip,
            "random_id": version.uid == nil, "mode": (cipher?.rawValue).orNull, "batch": version.batch,
            "production_week": version.productionWeek, "production_year": version.productionYear,
            "hardware_version": version.hardwareVersion, "software_version": version.softwareVersion,
            "modulation": modulation,
            "tamper": tamper?.description, "key_versions": keyVersions.map(Int.init),
            "files": files.map { $0.settings.json(of: $0.file) }, "capability_container": (container?.json).orNull,
            "template": (template?.description).orNull, "tamper_offset": ndefSettings.mirroring?.tamperOffsetInData,
            "content": content, "warnings": warnings,
        ])
    }

    fileprivate func rows(wasTapped: Bool, wasProbed: Bool) -> [(String, String?)] {
        let hidden = "hidden by Random ID"
        let isUnread = !wasTapped && ndefSettings.mirroring?.counter?.limit != nil
        let identity: [(String, String?)] = [
            ("UID", version.uid?.description ?? hidden),
            (
                "Chip",
                "\(chip), hardware \(version.hardwareVersion), software \(version.softwareVersion), \(modulation) modulation"
            ),
            ("Made", "week \(version.productionWeek) of \(version.productionYear), batch \(version.batch)"),
            (
                "Genuine",
                isGenuine.map { $0 ? "yes" : "no" } ?? (version.uid == nil ? hidden : "cannot be checked here")
            ),
            (
                "Mode",
                cipher?.rawValue.uppercased()
                    ?? "unknown: \(wasProbed ? "key 4 is locked or delayed" : "no tap shows it; see --probe")"
            ),
            ("Random ID", version.uid == nil ? "on" : "off"),
            ("Tamper", version.hasTagTamper ? tamper?.summary ?? "needs a key" : nil),
            ("Key versions", keyVersions.map { [$0].hex }.joined(separator: " ")),
        ]
        let contents = [
            ("Container", container?.summary), ("Content", content),
            ("Template", template?.description ?? (isUnread ? "not read, to save a limited tap; see --tap" : nil)),
        ]
        return identity + files.flatMap { $0.settings.rows(of: $0.file) } + contents + warnings.map { ("Warning", $0) }
    }
}

extension TamperStatus {
    fileprivate var summary: String {
        guard permanent != .notEnabled else { return "\(self): detection is off" }
        return
            "\(self): the loop is \(current == .open ? "open" : permanent == .open ? "closed, but has been opened" : "closed")"
    }
}
