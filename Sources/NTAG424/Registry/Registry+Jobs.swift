extension Registry {
    /// Nil if the job has not begun.
    package func checkpoint(ofJob name: String) throws(NTAGError) -> JobCheckpoint? {
        try store.checkpoint(ofJob: name)
    }

    /// The jobs whose last group of verdicts may not have reached their outputs.
    package func unfinishedJobNames() throws(NTAGError) -> [String] { try store.unfinishedJobNames() }

    /// Replaces the stored checkpoint and renews the stamp. It throws if another run has moved the job on.
    ///
    /// Call it from `beforeCommit` of ``TapChecker``, so that it is committed together with the job's counters.
    package func save(_ checkpoint: inout JobCheckpoint) throws(NTAGError) {
        let earlier = checkpoint.stamp
        checkpoint.stamp = SystemCrypto.randomBytes(16)
        guard try store.save(checkpoint, replacing: earlier) else { throw .jobRunsElsewhere(checkpoint.name) }
    }

    /// The same for a checkpoint that spends no counter.
    package func commit(_ checkpoint: inout JobCheckpoint) throws(NTAGError) {
        try store.transaction(cards: [], locks: []) { () throws(NTAGError) in try save(&checkpoint) }
    }
}

extension NTAGError {
    package static func jobRunsElsewhere(_ name: String) -> NTAGError {
        NTAGError(
            .jobMismatch, "job \(name) is running in another process",
            hint: "wait for that one, or stop it and run this again")
    }
}
