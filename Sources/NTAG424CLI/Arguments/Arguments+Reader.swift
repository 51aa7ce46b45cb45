import NTAG424Emulator
import NTAG424PCSC

/// From options to a reader and a session on it.
extension Arguments {
    /// The readers that --reader or --all-readers name, else the only one there is.
    ///
    /// - Parameter takesAll: Whether to act as if --all-readers were given.
    func fields(takesAll: Bool = false) async throws -> [any TagField] {
        var wanted: [String?] = has(.reader) ? all(.reader) : [nil]
        if takesAll || has(.allReaders) {
            let names = try await Reader.slots().filter { !$0.isSAM }.map(\.name)
            if !names.isEmpty { wanted = names }
        }
        var fields: [any TagField] = []
        for name in wanted {
            let field = try await field(named: name)
            guard !fields.contains(where: { $0.name == field.name }) else {
                throw misuse("two --reader options name \(field.name)")
            }
            fields.append(
                try tracer(lead: wanted.count > 1 ? "[\(field.name)] " : "").map { TracingField(field, report: $0) }
                    ?? field)
        }
        return fields
    }

    /// Whether a card may be more than a software tag in a file.
    var hasRealReader: Bool {
        !has(.reader) || has(.allowRelay) || all(.reader).contains { !$0.hasPrefix(StoredField.prefix) }
    }

    /// Where --trace and --record send their lines; nil without either.
    func tracer(lead: String = "") throws -> (@Sendable (String) -> Void)? {
        let transcript = try openTranscript()
        guard has(.trace) || transcript != nil else { return nil }
        return { line in
            if has(.trace) { console.note(lead + line) }
            transcript?.add(lead + line)
        }
    }

    /// --timeout is about waiting for a card, so the session itself has no limit.
    func sessionLimits() throws -> ReaderSession.Limits {
        var limits = ReaderSession.Limits(session: nil)
        limits.command = try seconds(.commandTimeout) ?? limits.command
        limits.frameSize = try integer(.frameSize, in: DNATag.smallestFrameSize...261)
        // Processes that share a software tag simply take turns.
        if self[.reader]?.hasPrefix(StoredField.prefix) == true { limits.busy = try timeout() }
        return limits
    }

    @Sendable func noteMiss(_ tag: FieldTag) {
        console.note("That is \(tag.kind ?? "a tag") and takes no APDUs; waiting for another card.")
    }

    func withSession<Value>(_ body: (ReaderSession) async throws -> Value) async throws -> Value {
        guard all(.reader).count < 2 else { throw misuse("--reader is given twice") }
        let limits = try sessionLimits()
        _ = try timeout()
        let field = try await fields()[0]
        console.status("Waiting for a card on \(field.name)")
        return try await ReaderSession.run(on: field, limits: limits, onMiss: noteMiss, body)
    }

    /// Runs `body` on one card, and gives it the reader's name too.
    func withOneCard<Value>(_ body: (DNATag, String) async throws -> Value) async throws -> Value {
        try await withSession { session in
            try await session.withTag(timeout: timeout()) { try await body($0, session.name) }
        }
    }

    private func openTranscript() throws(NTAGError) -> Transcript? {
        guard let file = self[.transcript] else { return nil }
        guard RecordName(rawValue: file) == nil else {
            throw NTAGError(
                .usage, "on a card command, --record names the file for a transcript",
                hint:
                    "the kind of NDEF record is chosen with `ntag424 init --record \(file)`; for such a file, write ./\(file)"
            )
        }
        return try Transcript.open(at: file, words: path + command.options.filter(has).map { "--\($0.name)" })
    }

    private func field(named name: String?) async throws -> any TagField {
        guard let name, name.hasPrefix(StoredField.prefix) else { return try await Reader.open(name) }
        guard name != StoredField.prefix else { throw misuse("--reader emulator:FILE lacks its FILE") }
        return StoredField(
            path: String(name.dropFirst(StoredField.prefix.count)), chip: has(.enableTamper) ? .tagTamper : .standard)
    }
}
