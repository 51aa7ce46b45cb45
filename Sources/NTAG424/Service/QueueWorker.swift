internal import Dispatch

/// Runs a queue's rounds for tasks, on a thread outside their cooperative pool.
final class QueueWorker: Sendable {
    private struct State {
        var isRunning: Bool = false
        /// The number of requests at which it stops waiting for more.
        var awaited: Int?
    }

    /// An answer and the task that waits for it may come in either order.
    private enum Rendezvous {
        case none
        case task(CheckedContinuation<RequestQueue.Answer, Never>)
        case answer(RequestQueue.Answer)
    }

    private static let gatheringTime: DispatchTimeInterval = .microseconds(300)

    private let queue: RequestQueue
    private let state: Locked<State> = Locked(State())
    private let thread: DispatchQueue = DispatchQueue(label: "ntag424.service")
    private let hasGathered: DispatchSemaphore = DispatchSemaphore(value: 0)

    init(_ queue: RequestQueue) {
        self.queue = queue
    }

    func answer(_ request: TapRequest) async throws(NTAGError) -> [Verdict] {
        let rendezvous = Locked(Rendezvous.none)
        let ticket = RequestQueue.Ticket(request) { Self.arrive(.answer($0), at: rendezvous) }
        return try await withTaskCancellationHandler {
            queue.add(ticket)
            wake()
            return await withCheckedContinuation { Self.arrive(.task($0), at: rendezvous) }
        } onCancel: {
            queue.cancel(ticket)
        }.get()
    }

    private static func arrive(_ party: Rendezvous, at rendezvous: Locked<Rendezvous>) {
        let other = rendezvous.withLock { present in
            defer { present = party }
            return present
        }
        switch (party, other) {
        case (.task(let task), .answer(let answer)), (.answer(let answer), .task(let task)):
            task.resume(returning: answer)
        default: break
        }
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
