import NTAG424
import NTAG424IO

/// A parsed command line. No error repeats a value or an operand, since a slip can put a key there.
struct Arguments: Sendable {
    private(set) var command: Command
    private(set) var path: [String]
    private(set) var operands: [String] = []
    /// Whether `--` was given, after which not even `-` has a meaning of its own.
    private(set) var hasLiteralOperands: Bool = false
    private var values: [String: [String]] = [:]

    /// Options may stand anywhere; after `--` every word is an operand.
    init(_ words: [String], root: Command) throws(NTAGError) {
        command = root
        path = [root.name]
        var rest = words[...]
        while let word = rest.popFirst() {
            if word == "--" {
                operands += rest
                hasLiteralOperands = true
                break
            } else if word.utf8.starts(with: "-".utf8) && word != "-" {
                try take(word == "-h" ? "--help" : word, from: &rest)
            } else if command.subcommands.isEmpty {
                operands.append(word)
            } else if word == "help" {
                values[Option.help.name] = []
            } else {
                guard let next = command.subcommands.first(where: { $0.name == word }) else {
                    throw unknown("command", word, among: command.subcommands.map(\.name))
                }
                command = next
                path.append(word)
            }
        }
        // An option that came before the subcommand may belong to another one.
        let known = command.acceptedOptions.map(\.name)
        if let stray = values.keys.sorted().first(where: { !known.contains($0) }) {
            throw unknown("option", "--\(stray)", among: known.map { "--\($0)" })
        }
    }

    /// The words of this process. Swift's own list replaces bytes that are not UTF-8, which would name another file.
    static func ofProcess() throws(NTAGError) -> [String] {
        for name in ["NTAG424_DIR", "NTAG424_DB"] { _ = try environmentPath(name) }
        return try (1..<Int(CommandLine.argc)).map { (index) throws(NTAGError) in
            guard let word = CommandLine.unsafeArgv[index].flatMap({ String(validatingCString: $0) }) else {
                throw .notUTF8("argument \(index)")
            }
            return word
        }
    }

    var console: Console { Console(isJSON: has(.json)) }

    func has(_ option: Option) -> Bool { values[option.name] != nil }

    func all(_ option: Option) -> [String] { values[option.name] ?? [] }

    subscript(option: Option) -> String? { values[option.name]?.first }

    func without(_ option: Option) -> Arguments {
        var copy = self
        copy.values[option.name] = nil
        return copy
    }

    func checkOperandCount() throws(NTAGError) {
        guard !command.operandCount.contains(operands.count) else { return }
        let wanted = command.operands.isEmpty ? "no operand" : command.operands
        throw misuse("`\(path.joined(separator: " "))` takes \(wanted), and got \(operands.count)")
    }

    /// At most one of them may be given.
    func checkExclusive(_ options: Option...) throws(NTAGError) {
        let given = options.filter(has).map { "--\($0.name)" }
        guard given.count < 2 else { throw misuse("\(given.joined(separator: " and ")) exclude each other") }
    }

    func integer<Value: FixedWidthInteger>(_ option: Option, in range: ClosedRange<Value>) throws(NTAGError) -> Value? {
        guard let text = self[option] else { return nil }
        guard let value = Value(text), range.contains(value) else {
            throw misuse("--\(option.name) takes a whole number from \(range.lowerBound) to \(range.upperBound)")
        }
        return value
    }

    /// The case whose raw value was given, in either case.
    func choice<Value: RawRepresentable<String> & CaseIterable>(_ option: Option) throws(NTAGError) -> Value? {
        try choice(option, among: Value.allCases.map { ($0.rawValue, $0) })
    }

    /// The meaning of the word that was given, in either case.
    func choice<Value>(_ option: Option, among choices: [(key: String, value: Value)]) throws(NTAGError) -> Value? {
        guard let text = self[option] else { return nil }
        guard let match = choices.first(where: { $0.key == text.lowercased() })?.value else {
            throw misuse("--\(option.name) takes one of \(choices.map(\.key).joined(separator: ", "))")
        }
        return match
    }

    func hex(_ option: Option) throws(NTAGError) -> [UInt8]? {
        guard let text = self[option] else { return nil }
        return try hex(text, for: option)
    }

    func hex(_ text: String, for option: Option) throws(NTAGError) -> [UInt8] {
        guard let bytes = Hex.decode(spaced: text) else {
            throw misuse("--\(option.name) takes an even number of hex digits")
        }
        return bytes
    }

    func readLimit() throws(NTAGError) -> UInt32? { try integer(.readLimit, in: 1...DNATag.lastCounter) }

    func timeout() throws(NTAGError) -> Duration { try seconds(.timeout) ?? .seconds(60) }

    func seconds(_ option: Option) throws(NTAGError) -> Duration? {
        guard let text = self[option] else { return nil }
        guard let seconds = Double(text), (0...1e9).contains(seconds) else {
            throw misuse("--\(option.name) takes a number of seconds")
        }
        return .seconds(seconds)
    }

    /// HOST:PORT. Without a host it is loopback.
    func endpoint(_ option: Option, default fallback: String) throws(NTAGError) -> (host: String, port: UInt16) {
        let text = self[option] ?? fallback
        let colon = text.lastIndex(of: ":")
        guard let port = UInt16(colon.map { text[$0...].dropFirst() } ?? text[...]) else {
            throw misuse("--\(option.name) takes HOST:PORT")
        }
        let host = text[..<(colon ?? text.startIndex)].filter { !"[]".contains($0) }
        return (host.isEmpty ? "127.0.0.1" : host, port)
    }

    /// A label or a reason, without the space around it. Nil if nothing is left.
    func text(_ text: String?) throws(NTAGError) -> String? {
        guard let text else { return nil }
        guard text.count <= CardRecord.textLimit else {
            throw misuse("a label or a reason has at most \(CardRecord.textLimit) characters")
        }
        let trimmed = text.trimmed
        return trimmed.isEmpty ? nil : trimmed
    }

    func uid(_ text: String) throws(NTAGError) -> UID {
        guard let uid = UID(text) else { throw misuse("a UID is 14 hex digits") }
        return uid
    }

    /// A KEY: hex, `@FILE` or `env:NAME`.
    func key<Key>(_ option: Option, _ make: (String) throws(NTAGError) -> Key) throws(NTAGError) -> Key? {
        guard var text = self[option] else { return nil }
        do throws(NTAGError) {
            if text.hasPrefix("@") {
                text = String(utf8: try Files.readText(String(text.dropFirst()), limit: 4096))
            } else if text.hasPrefix("env:") {
                guard let value = environmentValue(String(text.dropFirst(4))) else {
                    throw NTAGError(.badKey, "that environment variable is not set", hint: "export it, or use @FILE")
                }
                text = value
            }
            return try make(text.trimmed)
        } catch {
            throw NTAGError(.badKey, "--\(option.name): \(error.message)", hint: error.hint)
        }
    }

    /// The others mean nothing without this one.
    func check(_ option: Option, isNeededBy others: Option...) throws(NTAGError) {
        guard !has(option), let other = others.first(where: has) else { return }
        throw misuse("--\(other.name) needs --\(option.name)")
    }

    func misuse(_ cause: String) -> NTAGError {
        NTAGError(.usage, cause, hint: "see `\(path.joined(separator: " ")) --help`")
    }

    private mutating func take(_ word: String, from rest: inout ArraySlice<String>) throws(NTAGError) {
        let (spelled, attached) = word.cut(at: "=")
        let known = command.acceptedOptions
        guard let option = known.first(where: { "--\($0.name)" == spelled }) else {
            throw unknown("option", spelled, among: known.map { "--\($0.name)" })
        }

        guard let placeholder = option.value else {
            guard attached == nil else { throw misuse("\(spelled) takes no value") }
            values[option.name] = []
            return
        }
        guard let value = attached ?? (rest.first?.utf8.starts(with: "--".utf8) == true ? nil : rest.popFirst()),
            !value.isEmpty
        else { throw misuse("\(spelled) needs a value (\(placeholder))") }
        guard option.isRepeatable || !has(option) else { throw misuse("\(spelled) is given twice") }
        values[option.name, default: []].append(value)
    }

    private func unknown(_ kind: String, _ word: String, among names: [String]) -> NTAGError {
        let shown = word.count < 24 ? " \(word)" : ""
        var error = misuse(
            "`\(path.joined(separator: " "))` has no \(kind)\(shown.isEmpty ? " of that name" : shown)")
        let distances: [(name: String, edits: Int)] = names.map { ($0, $0.difference(from: word.prefix(24)).count) }
        if let nearest = distances.min(by: { $0.edits < $1.edits }), nearest.edits <= 2 {
            error.hint = "did you mean \(nearest.name)? Else \(error.hint)"
        }
        return error
    }
}

extension String {
    /// For a host, as `endpoint` reads it.
    func withPort(_ port: UInt16) -> String { "\(contains(":") ? "[\(self)]" : self):\(port)" }
}

/// The value of an environment variable that names a file.
func environmentPath(_ name: String) throws(NTAGError) -> String? {
    guard getenv(name).map({ String(validatingCString: $0) != nil }) ?? true else { throw .notUTF8("$\(name)") }
    return environmentValue(name)
}

extension NTAGError {
    fileprivate static func notUTF8(_ place: String) -> NTAGError {
        NTAGError(
            .usage, "\(place) is not UTF-8",
            hint: "nothing was done; set the terminal to UTF-8, or rename the file or directory")
    }
}
