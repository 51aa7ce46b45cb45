import CAllocator
import NTAG424IO
import NTAG424SQLite

@main
enum NTAG424Command {
    static func main() async {
        // A closed pipe or a file size limit then shows as a failed write.
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
        ntag_keep_freed_memory()
        Registry.tuneSQLite()

        exit(await run())
    }

    private static func run() async -> Int32 {
        let console = Console(isJSON: CommandLine.arguments.prefix { $0 != "--" }.contains("--json"))
        do {
            let arguments = try Arguments(Arguments.ofProcess(), root: .root)
            if arguments.has(.help) {
                try console.write([arguments.command.help(path: arguments.path)])
                return 0
            }
            if arguments.has(.version) {
                try console.emit(JSON(["version": Release.version]), ["ntag424 \(Release.version)"])
                return 0
            }
            guard case .run(let action) = arguments.command.action else {
                let names = arguments.command.subcommands.map(\.name).joined(separator: ", ")
                throw arguments.misuse("a command is missing: \(names)")
            }
            try arguments.checkOperandCount()
            try SystemCrypto.checkAvailable()
            var status: Int32 = 0
            do { try await action(arguments) } catch let refusal as ExitStatus { status = refusal.code }
            try Transcript.checkComplete()
            return status
        } catch {
            let failure = NTAGError(wrapping: error, as: .readerFailed, hint: "run the command again")
            console.report(failure)
            return failure.code.category.rawValue
        }
    }
}
