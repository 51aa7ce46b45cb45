import NTAG424IO

extension Command {
    static let manual: Command = Command(
        name: "manual", summary: "Print the man page",
        discussion: "It is dated today, or by $SOURCE_DATE_EPOCH.", example: "ntag424 manual | man -l -",
        action: .run { arguments in
            let lines = ManPage.lines(
                for: Command.root, version: Release.version, date: try pageDate())
            try arguments.console.emit(JSON(["status": "ok", "text": lines.joined(separator: "\n")]), lines)
            return 0
        })
}

private func pageDate() throws(NTAGError) -> String {
    let seconds: time_t? = environmentValue("SOURCE_DATE_EPOCH").map { time_t($0) } ?? time(nil)
    var parts = tm()
    var text = [CChar](repeating: 0, count: 32)
    guard var seconds, gmtime_r(&seconds, &parts) != nil, strftime(&text, text.count, "%Y-%m-%d", &parts) > 0 else {
        throw NTAGError(.usage, "SOURCE_DATE_EPOCH is no time", hint: "set it to seconds since 1970, or unset it")
    }
    return String(nulTerminated: text)
}
