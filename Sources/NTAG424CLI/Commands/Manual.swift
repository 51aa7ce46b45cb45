import NTAG424IO

extension Command {
    static let manual: Command = Command(
        name: "manual", summary: "Print the man page",
        discussion: "It is dated today, or by $SOURCE_DATE_EPOCH.", example: "ntag424 manual | man -l -",
        action: .run { arguments in
            let lines = ManPage.lines(
                for: Command.root, version: Release.version, date: try pageDate())
            try arguments.console.emit(JSON(["status": "ok", "text": lines.joined(separator: "\n")]), lines)
        })
}

private func pageDate() throws(NTAGError) -> String {
    let stated = environmentValue("SOURCE_DATE_EPOCH").map { UInt32($0).map { 1000 * Int64($0) } }
    guard let time = stated ?? Timestamp.now else {
        throw NTAGError(.usage, "SOURCE_DATE_EPOCH is no time", hint: "set it to seconds since 1970, or unset it")
    }
    return String(Timestamp.text(time).prefix { $0 != "T" })
}
