/// A command at its place in the tree, from which completions and the man page are made.
struct CommandNode {
    let path: [String]
    let command: Command

    /// The root and every command below it, parents first.
    static func all(from command: Command, under parents: [String] = []) -> [CommandNode] {
        let path = parents + [command.name]
        return [CommandNode(path: path, command: command)] + command.subcommands.flatMap { all(from: $0, under: path) }
    }

    var title: String { path.joined(separator: " ") }

    /// The options that help shows.
    var shown: [Option] { Self.distinct(command.options + Option.everywhere) }

    /// Every option that the parser takes a value for here. A shell must not mistake that value for a command.
    var valued: [Option] { Self.distinct(command.acceptedOptions).filter { $0.value != nil } }

    var operands: Candidates { Candidates(placeholder: command.operands) }

    private static func distinct(_ options: [Option]) -> [Option] {
        var seen: Set<String> = []
        return options.filter { seen.insert($0.name).inserted }
    }
}

/// What a shell offers for a value or an operand.
enum Candidates: Equatable {
    case nothing
    case files
    case directories
    case words([String])

    /// Reads what help shows: FILE, PATH, DIR, or lower-case words between bars.
    init(placeholder: String) {
        let names = placeholder.split { !$0.isLetter }
        let words = placeholder.split { "[|]".contains($0) }.map(String.init)
        if names.contains("FILE") || names.contains("PATH") {
            self = .files
        } else if names.contains("DIR") {
            self = .directories
        } else if words.count > 1 && !placeholder.contains(where: { $0.isUppercase || $0 == " " }) {
            self = .words(words)
        } else {
            self = .nothing
        }
    }

    init(_ option: Option) {
        self = option.choices.isEmpty ? Candidates(placeholder: option.value ?? "") : .words(option.choices)
    }
}

extension String {
    /// With a backslash before each of `specials`.
    func backslashing(_ specials: String) -> String {
        map { specials.contains($0) ? "\\\($0)" : String($0) }.joined()
    }

    /// One literal word for bash or zsh.
    var shellQuoted: String { "'" + map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'" }
}
