import NTAG424
import NTAG424IO

extension Command {
    static let info: Command = Command(
        name: "info", summary: "Show what a card tells without a key",
        discussion: "It needs no profile, tries no key and spends no tap.", options: Option.card,
        example: "ntag424 info --reader emulator:card.json",
        action: .run { arguments in
            let (info, reader): (CardInfo, String) = try await arguments.withOneCard { (try await $0.info(), $1) }
            let version: TagVersion = info.version
            let chip: String = "NTAG 424 DNA\(version.hasTagTamper ? " TagTamper" : "")"
            let json: JSON = JSON([
                "status": "ok", "uid": version.uid.orNull, "genuine": info.isGenuine.orNull, "reader": reader,
                "chip": chip,
                "random_id": version.uid == nil, "batch": version.batch, "production_week": version.productionWeek,
                "production_year": version.productionYear, "key_versions": info.keyVersions.map(Int.init),
                "files": info.files.map { $0.settings.json(of: $0.file) },
            ])
            let hidden: String = "hidden by Random ID"
            let rows: [(String, String?)] = [
                ("UID", version.uid?.description ?? hidden), ("Chip", chip),
                ("Made", "week \(version.productionWeek) of \(version.productionYear), batch \(version.batch)"),
                ("Genuine", info.isGenuine.map { $0 ? "yes" : "no: it lacks NXP's signature" } ?? hidden),
                ("Key versions", info.keyVersions.map { [$0].hex }.joined(separator: " ")),
            ]
            let files: [(String, String?)] = info.files.flatMap { file, settings in
                [("File \(file.rawValue)", settings.summary), ("  mirrors", settings.mirroring?.summary)]
            }
            try arguments.console.emit(json, Console.table(rows + files))
            return 0
        })
}
