import NTAG424IO
import NTAG424Service

extension Command {
    static let backup: Command = Command(
        name: "backup", summary: "Save the profile, its keys and its registry to one file, or bring them back",
        example: "ntag424 backup create monday.backup", action: .choose([create, restoreBackup]))

    private static let create: Command = Command(
        name: "create", operands: "FILE", summary: "Write a backup",
        discussion: """
            Servers may go on running. The file is for its owner alone, and holds the master keys in the clear. It
            replaces only an earlier backup of the same keys.
            """,
        options: Option.store, example: "ntag424 backup create monday.backup",
        action: .run { arguments in
            let path = arguments.operands[0]
            guard path.unlessStandardOutput != nil else {
                throw arguments.misuse("a backup goes to a file, not to stdout")
            }
            let report = try arguments.deployment().backUp(to: path)
            try arguments.console.emit(
                report, JSON(["file": path]),
                "Saved the profile, its keys and \(report.contents) to \(path).")
        })

    private static let restoreBackup: Command = Command(
        name: "restore", operands: "FILE", summary: "Bring a backup back",
        discussion: """
            A registry that can still be read is merged with it, so that no spent tap and no revoked card comes back.
            A damaged one is set aside.
            """,
        options: Option.store, example: "ntag424 backup restore monday.backup --dir recovered",
        action: .run { arguments in
            let directory = try arguments.directory()
            let (report, registry) = try arguments.deployment().restore(from: arguments.operands[0])
            try arguments.console.emit(
                report, JSON(["dir": directory.path, "registry": registry, "outcome": report.outcome?.rawValue]),
                "\(report.outcome == .merged ? "Merged" : "Restored") the backup of \(report.time), with "
                    + "\(report.contents), into \(directory.path).")
        })
}

extension Console {
    fileprivate func emit(_ report: BackupReport, _ fields: JSON, _ line: String) throws(NTAGError) {
        for warning in report.warnings { warn(warning) }
        let shared = JSON([
            "status": "ok", "time": report.time, "cards": report.cardCount, "wallets": report.walletCount,
            "warnings": report.warnings.isEmpty ? nil : report.warnings.map(\.inCommandTerms),
        ])
        try emit(shared + fields, [line])
    }
}

extension BackupReport {
    fileprivate var contents: String {
        (walletCount == 0 ? "" : "\(walletCount.counted("wallet")) and ") + cardCount.counted("card")
    }
}
