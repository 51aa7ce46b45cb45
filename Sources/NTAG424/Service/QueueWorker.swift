internal import Dispatch

/// Runs a queue's rounds for tasks, on a thread outside their cooperative pool.
final class QueueWorker: Sendable {
    private struct State {
        var isRunning: Bool = false
        /// The number of requests at which it stops waiting for more.
        var awaited: Int?
    }

    private static let gatheringTime: DispatchTimeInterval = .microseconds(300)

    let queue: RequestQueue
    private let state: Locked<State> = Locked(State())
    private let thread: DispatchQueue = DispatchQueue(label: "ntag424.service")
    private let hasGathered: DispatchSemaphore = DispatchSemaphore(value: 0)

    init(_ queue: RequestQueue) {
        self.queue = queue
    }

    func answer(_ request: TapRequest) async throws(NTAGError) -> [Verdict] {
        let ticket = RequestQueue.Ticket(request)
        return try await withTaskCancellationHandler {
            await withCheckedContinuation { continuation in
                queue.add(ticket) { continuation.resume(returning: $0) }
                wake()
            }
        } onCancel: {
            queue.cancel(ticket)
        }.get()
    }

    private func wake() {
        let wasRunning = state.withLock { state in
            if let awaited = state.awaited, queue.count >= awaited {
                state.awaited = nil
                hasGathered.signal()
            }
            defer { state.isRunning = true }
            return state.isRunning
        }
        guard !wasRunning else { return }
        thread.async { [self] in
            var goesOn = true
            while goesOn {
                gather(queue.runRound())
                goesOn = state.withLock { state in
                    state.isRunning = queue.count > 0
                    return state.isRunning
                }
            }
        }
    }

    /// Callers that have just been answered often ask again at once, and a commit costs about the same for one as for many.
    private func gather(_ answered: Int) {
        let waits = state.withLock { state in
            if answered > 1 && queue.count < answered { state.awaited = answered }
            return state.awaited != nil
        }
        guard waits, hasGathered.wait(timeout: .now() + Self.gatheringTime) == .timedOut else { return }
        // The signal may have come just too late, and must not end the next wait.
        if state.withLock({ $0.awaited.take() }) == nil { hasGathered.wait() }
    }
}
