import NTAG424

/// A flag, or an option that takes a value.
struct Option: Hashable, Sendable {
    let name: String
    /// What the value is called in help; nil for a flag.
    let value: String?
    let help: String
    let isRepeatable: Bool
    /// The values that a shell offers. The command itself checks what it is given.
    let choices: [String]

    init(_ name: String, _ value: String? = nil, repeatable: Bool = false, choices: [String] = [], help: String) {
        self.name = name
        self.value = value
        self.help = help
        self.choices = choices
        isRepeatable = repeatable
    }

    /// The option as it is typed, with the name of its value.
    var usage: String { "--\(name)\(value.map { " \($0)" } ?? "")" }
}

/// Ends a command whose output has already told of a refusal or a failure.
struct ExitStatus: Error {
    var code: Int32 = NTAGError.Category.refused.rawValue

    static func check(_ isSuccess: Bool) throws(ExitStatus) {
        if !isSuccess { throw ExitStatus() }
    }
}

/// A subcommand, declared once for parsing, help, completions, the man page and the manual.
struct Command: Sendable {
    enum Action: Sendable {
        case run(@Sendable (Arguments) async throws -> Void)
        case choose([Command])
    }

    static let keyNote: String = "A KEY is hex, @FILE or env:NAME. Other users can see hex on a command line."

    let name: String
    /// The operands as help shows them.
    var operands: String = ""

    let summary: String
    var discussion: String = ""
    var options: [Option] = []
    let example: String
    let action: Action

    /// An operand in brackets may be left out, and one with an ellipsis may be repeated.
    var operandCount: ClosedRange<Int> {
        let names = operands.split(separator: " ")
        return names.count { !$0.hasPrefix("[") }...(operands.contains("…") ? .max : names.count)
    }

    var subcommands: [Command] {
        if case .choose(let commands) = action { commands } else { [] }
    }

    /// What the parser takes here. Before a subcommand, that is the options of all that may follow.
    var acceptedOptions: [Option] {
        subcommands.isEmpty ? options + Option.everywhere + Option.tolerated : subcommands.flatMap(\.acceptedOptions)
    }

    /// What follows the command's name in its usage line.
    var synopsis: String {
        [subcommands.isEmpty ? operands : "COMMAND", "[OPTIONS]"].filter { !$0.isEmpty }.joined(separator: " ")
    }

    /// - Parameter path: The words that lead to this command.
    func help(path: [String]) -> String {
        var sections = [summary + ".", "Usage: " + (path + [synopsis]).joined(separator: " ")]
        if !discussion.isEmpty { sections.append(discussion) }
        if !subcommands.isEmpty { sections.append(Self.table("Commands", subcommands.map { ($0.name, $0.summary) })) }
        sections.append(Self.table("Options", (options + Option.everywhere).map { ($0.usage, $0.help) }))
        if options.contains(where: { $0.value == "KEY" }) { sections.append(Self.keyNote) }
        let lines = example.split(separator: "\n").map { "  \($0)" }
        return (sections + ["Example:\n" + lines.joined(separator: "\n")]).joined(separator: "\n\n")
    }

    private static func table(_ title: String, _ rows: [(String, String)]) -> String {
        let width = rows.map(\.0.count).max() ?? 0
        return (["\(title):"] + rows.map { "  \($0.0.padded(to: width))  \($0.1)" }).joined(separator: "\n")
    }
}
