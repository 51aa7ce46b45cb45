internal import NTAG424IO

extension MasterKey {
    /// Long enough to type a passphrase.
    private static let commandPatience: Duration = .seconds(120)
    private static let outputLimit: Int = 64 << 10
    private static let messageLimit: Int = 500
    /// A command may ask for a passphrase, so each runs once.
    private static let printed: Locked<[String: MasterKey]> = Locked([:])

    /// The key in the first line that a shell command prints. No error holds the command or what it has printed to stdout.
    public init(printedBy command: String, for keyset: String) throws(NTAGError) {
        self = try Self.printed.withLock { (printed) throws(NTAGError) in
            let key = if let known = printed[command] { known } else { try Self.run(command, for: keyset) }
            printed[command] = key
            return key
        }
    }

    private static func run(_ command: String, for keyset: String) throws(NTAGError) -> MasterKey {
        let failure: (String) -> NTAGError = {
            NTAGError(
                .keyCommandFailed, "the master key command of the key set \(keyset) \($0)",
                hint: "run it by hand, as this user: it must print the key in hex on its first line. "
                    + "profile.json has it, and a key given to `load` stands in for it"
            )
        }
        var result: ShellCommand.Result
        do {
            result = try ShellCommand.run(command, outputLimit: outputLimit, patience: commandPatience)
        } catch {
            throw failure("cannot be run: \(error)")
        }
        defer { result.output.wipe() }
        let message = redacted(result.errors)
        if let flaw = result.flaw { throw failure(flaw + (message.isEmpty ? "" : ": \(message)")) }
        let line = result.output.asUTF8.trimmed.prefix { $0 != UInt8(ascii: "\n") }
        do {
            return try MasterKey(hex: String(utf8: line).trimmed)
        } catch {
            throw failure("printed no key" + (message.isEmpty ? "" : ": \(message)"))
        }
    }

    /// A traced or careless command may repeat the key on stderr, so no long run of hex digits is kept, however spaced.
    private static func redacted(_ errors: [UInt8]) -> String {
        let line = String(utf8: errors).split(whereSeparator: \.isWhitespace).joined(separator: " ")
        let hexRun = /(?:0x)?[0-9A-Fa-f](?:[ ,:-]{0,2}(?:0x|\\x)?[0-9A-Fa-f]){15,}/
        return String(line.replacing(hexRun, with: "(withheld)").prefix(messageLimit))
    }
}
