import NTAG424Emulator
import NTAG424PCSC

/// Where cards come from: a PC/SC reader, or a file that holds a software tag.
final class CardSource {
    private enum Kind {
        case reader(Reader)
        case file(String)
    }

    private static let emulatorPrefix: String = "emulator:"

    let name: String
    private let kind: Kind
    private let tracer: Console?
    /// The software tag that was last in the file.
    private var lastUID: UID?

    /// - Parameter wanted: A value of --reader; nil for the only reader there is.
    init(_ wanted: String?, _ arguments: Arguments) async throws(NTAGError) {
        tracer = arguments.has(.trace) ? arguments.console : nil
        if let wanted, wanted.hasPrefix(Self.emulatorPrefix) {
            guard wanted != Self.emulatorPrefix else { throw arguments.misuse("--reader emulator:FILE lacks its FILE") }
            (name, kind) = (wanted, .file(String(wanted.dropFirst(Self.emulatorPrefix.count))))
        } else {
            let reader: Reader = try await Reader.open(wanted)
            (name, kind) = (reader.name, .reader(reader))
        }
    }

    /// - Parameter timeout: Nil waits until the task is cancelled.
    func withTag<Value>(timeout: Duration?, _ body: (DNATag) async throws -> Value) async throws -> Value {
        switch kind {
        case .reader(let reader):
            return try await reader.withCard(timeout: timeout) {
                try await body(DNATag(transport: traced($0), radioID: $1))
            }
        case .file(let path):
            let stored: StoredTag = try await StoredTag(path: path, timeout: timeout ?? .seconds(60))
            lastUID = stored.tag.uid
            return try await body(DNATag(transport: traced(stored), radioID: stored.tag.radioID))
        }
    }

    /// A software tag is lifted by moving its file away, or by putting another tag in its place.
    func waitForRemoval() async throws {
        switch kind {
        case .reader(let reader):
            try await reader.waitForRemoval()
        case .file(let path):
            while StoredTag.uid(inFile: path) == lastUID { try await Task.sleep(for: .milliseconds(100)) }
        }
    }

    private func traced(_ transport: any TagTransport) -> any TagTransport {
        tracer?.tracing(transport) ?? transport
    }
}

extension Arguments {
    /// Runs `body` on one card, and gives it the reader's name too.
    func withOneCard<Value>(_ body: (DNATag, String) async throws -> Value) async throws -> Value {
        guard all(.reader).count < 2 else { throw misuse("--reader is given twice") }
        let timeout: Duration = try timeout()
        let source: CardSource = try await CardSource(self[.reader], self)
        console.status("Waiting for a card on \(source.name)")
        return try await source.withTag(timeout: timeout) { try await body($0, source.name) }
    }
}
