#if canImport(CoreNFC) && !os(macOS)
internal import CoreNFC

/// An iPhone's antenna. Use it with `withTag`, or in a `ReaderSession`; the system's sheet shows for that long.
@MainActor
public final class CoreNFCField {
    private static let pause: Duration = .milliseconds(100)

    /// The same for every instance, since the system allows one session at a time.
    public nonisolated let name: String = "CoreNFC"

    private let prompt: String
    private let failureMessage: (any Error) -> String
    private var scan: Scan?
    private var transport: CoreNFCTransport?
    /// CoreNFC reports tags once, and looks again only when told to.
    private var nextRestart: ContinuousClock.Instant?

    /// Whether this device can read tags.
    public static var isAvailable: Bool { NFCReaderSession.readingAvailable }

    /// - Parameters:
    ///   - prompt: What the sheet says at first.
    ///   - failureMessage: What it says when a session fails; by default the error's description, in English.
    public init(prompt: String, failureMessage: @escaping (any Error) -> String = { String(describing: $0) }) {
        self.prompt = prompt
        self.failureMessage = failureMessage
    }

    /// Changes the text of the open sheet. The last one stays beside the check mark of a session that succeeds.
    public func show(_ message: String) { scan?.session?.alertMessage = message }

    /// Waits until the previous sheet has closed, shows a new one, and returns once the antenna is on.
    public func begin() async throws {
        guard Self.isAvailable else { throw NTAGError.noNFC }
        let scan = Scan()
        self.scan = scan
        try await scan.begin(prompt: prompt)
    }

    /// The tags that CoreNFC has found. After a miss or a connection it polls afresh.
    public func poll() async throws -> [FieldTag] {
        let scan = try openScan()
        if let nextRestart, ContinuousClock.now >= nextRestart {
            self.nextRestart = nil
            transport = nil
            scan.restartPolling()
        }
        if scan.tags.isEmpty { try await Task.sleep(for: Self.pause) }
        let found = try openScan().tags.enumerated().map { FieldTag($1, index: $0) }
        if !found.isEmpty && !found.contains(where: \.isISO7816) {
            // Restarting at once would find the same tag again before it can be lifted.
            nextRestart = nextRestart ?? .now + .milliseconds(500)
        }
        return found
    }

    /// Connects to the tag. CoreNFC has already selected an application from Info.plist, if the tag has one.
    public func connect(to tag: FieldTag) async throws -> [UInt8]? {
        let scan = try openScan()
        nextRestart = .now
        guard scan.tags.indices.contains(tag.index),
            let found = CoreNFCTransport(scan.tags[tag.index])
        else { throw NTAGError.tagLost }
        try await scan.connect(to: scan.tags[tag.index])
        transport = found
        return found.radioID
    }

    /// Sends one APDU to the connected tag.
    public func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        let scan = try openScan()
        guard let transport else { throw NTAGError.tagLost }
        return try await scan.answer { transport.send(command, then: $0) }
    }

    /// Takes no more commands for the tag. The next poll or the end resets it, because CoreNFC can tell that a tag has
    /// been lifted only while it is connected.
    public func disconnect() async { transport = nil }

    /// Whether the tag that was last connected is still in reach.
    public func holdsLastTag() async throws -> Bool {
        guard try openScan().session?.connectedTag?.isAvailable == true else { return false }
        try await Task.sleep(for: Self.pause)
        return true
    }

    /// Closes the sheet, with a check mark or with the failure's message.
    public func end(failure: (any Error)?) async {
        scan?.close(errorMessage: failure.map(failureMessage))
        scan = nil
        transport = nil
        nextRestart = nil
    }

    private func openScan() throws(NTAGError) -> Scan {
        guard let scan else { throw .scanEnded }
        if let ending = scan.ending { throw ending }
        return scan
    }
}

// Declared on the class, the conformance would give its methods the isolation of their callers.
extension CoreNFCField: TagField {}

extension FieldTag {
    fileprivate init(_ tag: NFCTag, index: Int) {
        var kind: String?
        if case .miFare(let card) = tag {
            let names: [NFCMiFareFamily: String] = [
                .ultralight: "a MIFARE Ultralight or NTAG 21x", .plus: "a MIFARE Plus",
            ]
            kind = names[card.mifareFamily]
        }
        self.init(index: index, isISO7816: CoreNFCTransport(tag) != nil, kind: kind)
    }
}
#endif
