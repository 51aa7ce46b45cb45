import CAllocator
import NTAG424IO
import NTAG424SQLite

@main
enum NTAG424Command {
    static let version: String = "0.2.0"

    static let root: Command = Command(
        name: "ntag424", summary: "Program NTAG 424 DNA cards and verify their taps",
        discussion: """
            Exit status: 0 all went well; 1 a tap or a card was refused or failed; 2 wrong usage, profile or
            input file; 3 a reader, registry or service is out of reach.
            """,
        example: """
            ntag424 init --url lnurlw://card.example.com/ln
            ntag424 program --reader emulator:card.json
            ntag424 verify -- "$(ntag424 read --reader emulator:card.json)"
            """,
        action: .choose([
            .initialize, .program, .wipe, .info, .read, .verify, .explain, .serve, .issuer, .cards, .keysets, .registry,
            .backup, .file, .config, .apdu, .selfTest, .readers, .emulate, .simulate, .vectors, .demo, .completions,
            .manual,
        ]))

    static func main() async {
        // A closed pipe or a file size limit then shows as a failed write.
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
        ntag_keep_freed_memory()
        Registry.tuneSQLite()
        Wording.isForCommand = true
        exit(await run())
    }

    private static func run() async -> Int32 {
        let console = Console(isJSON: CommandLine.arguments.prefix { $0 != "--" }.contains("--json"))
        do {
            let arguments = try Arguments(Arguments.ofProcess(), root: root)
            if arguments.has(.help) {
                try console.write([arguments.command.help(path: arguments.path)])
                return 0
            }
            if arguments.has(.version) {
                try console.emit(JSON(["version": version]), ["ntag424 \(version)"])
                return 0
            }
            guard case .run(let action) = arguments.command.action else {
                let names = arguments.command.subcommands.map(\.name).joined(separator: ", ")
                throw arguments.misuse("a command is missing: \(names)")
            }
            try arguments.checkOperandCount()
            try SystemCrypto.checkAvailable()
            let status = try await action(arguments)
            try Transcript.checkComplete()
            return status
        } catch {
            let failure = NTAGError(wrapping: error, as: .readerFailed, hint: "run the command again")
            console.report(failure)
            return failure.code.category.rawValue
        }
    }
}
