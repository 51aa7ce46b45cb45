#if canImport(CoreNFC) && !os(macOS)
internal import CoreNFC
internal import Foundation

/// One `NFCTagReaderSession` and its delegate, so that a late callback cannot reach the next session.
///
/// The conformance is sound because the session is told to call back on the main queue.
@MainActor
final class Scan: NSObject, @preconcurrency NFCTagReaderSessionDelegate {
    /// The scan that was closed last, until CoreNFC says that it is over. A session that begins before then fails with
    /// "system is busy". This also keeps the delegate alive, which its session holds only weakly.
    private static var closing: Scan?
    /// The sheet's check mark shows for a few seconds. The limit only keeps a lost callback from blocking for good.
    private static let closingPatience: Duration = .seconds(10)

    private(set) var session: NFCTagReaderSession?
    private(set) var tags: [NFCTag] = []
    /// Why the session is over; nil while it is open.
    private(set) var ending: NTAGError?
    private var hasBegun: Bool = false
    /// Whoever waits for CoreNFC. It is a stream because both a callback and the session's end may answer.
    private var listener: AsyncStream<Outcome>.Continuation?

    func begin(prompt: String) async throws {
        let deadline = ContinuousClock.now + Self.closingPatience
        while Self.closing != nil && ContinuousClock.now < deadline { try await Task.sleep(for: .milliseconds(50)) }
        Self.closing = nil
        if let ending { throw ending }
        session = NFCTagReaderSession(pollingOption: .iso14443, delegate: self, queue: .main)
        guard let session else { throw NTAGError.noNFC }
        session.alertMessage = prompt
        _ = try await answer { _ in session.begin() }
    }

    func restartPolling() {
        tags = []
        session?.restartPolling()
    }

    func connect(to tag: NFCTag) async throws {
        guard let session else { throw NTAGError.scanEnded }
        _ = try await answer { finish in
            session.connect(to: tag) { @Sendable error in
                finish(error.map { .failure(NTAGError(coreNFC: $0)) } ?? .success([]))
            }
        }
    }

    /// Makes a call, and waits for its callback or for the end of the session.
    func answer(to call: (@escaping @Sendable (Outcome) -> Void) -> Void) async throws -> [UInt8] {
        let (outcomes, listener): (AsyncStream<Outcome>, AsyncStream<Outcome>.Continuation) = AsyncStream.makeStream()
        self.listener = listener
        call { listener.yield($0) }
        for await outcome: Outcome in outcomes {
            guard case .failure(let error) = outcome else { return try outcome.get() }
            // A call learns only that the session is over. The delegate hears why, perhaps a moment later.
            for _ in 0..<10 where ending == nil && error.code == .sessionClosed {
                try await Task.sleep(for: .milliseconds(50))
            }
            throw ending ?? error
        }
        throw CancellationError()
    }

    /// Closes the sheet, with a check mark unless there is a message.
    func close(errorMessage: String?) {
        if let session, ending == nil {
            Self.closing = self
            if let errorMessage { session.invalidate(errorMessage: errorMessage) } else { session.invalidate() }
        }
        end(.scanEnded)
    }

    private func end(_ cause: NTAGError) {
        ending = ending ?? cause
        tags = []
        listener?.yield(.failure(cause))
    }

    func tagReaderSessionDidBecomeActive(_ session: NFCTagReaderSession) {
        // It may come again after a restart, and must not pass for the answer to another call.
        guard !hasBegun else { return }
        hasBegun = true
        listener?.yield(.success([]))
    }

    func tagReaderSession(_ session: NFCTagReaderSession, didDetect tags: [NFCTag]) { self.tags = tags }

    func tagReaderSession(_ session: NFCTagReaderSession, didInvalidateWithError error: any Error) {
        if Self.closing === self { Self.closing = nil }
        end(NTAGError(coreNFC: error))
    }
}
#endif
