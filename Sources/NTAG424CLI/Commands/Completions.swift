import NTAG424IO

extension Command {
    static let completions: Command = Command(
        name: "completions", operands: "bash|zsh|fish",
        summary: "Print a shell's completion script", example: "ntag424 completions bash",
        action: .run { arguments in
            let lines =
                switch arguments.operands[0] {
                case "bash": BashCompletion.lines(for: Command.root)
                case "zsh": ZshCompletion.lines(for: Command.root)
                case "fish": FishCompletion.lines(for: Command.root)
                default: throw arguments.misuse("the shell must be bash, zsh or fish")
                }
            try arguments.console.emit(JSON(["status": "ok", "text": lines.joined(separator: "\n")]), lines)
        })
}
