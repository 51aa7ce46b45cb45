import NTAG424IO

extension Option {
    fileprivate static let markdown: Option = Option("markdown", help: "Print Markdown in place of roff")
}

extension Command {
    static let manual: Command = Command(
        name: "manual", summary: "Print the reference of all commands, as a man page",
        discussion: "The man page is dated today, or by $SOURCE_DATE_EPOCH.", options: [.markdown],
        example: "ntag424 manual | man -l -",
        action: .run { arguments in
            let lines =
                arguments.has(.markdown)
                ? MarkdownPage.lines(for: Command.root)
                : ManPage.lines(for: Command.root, version: Release.version, date: try pageDate())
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
