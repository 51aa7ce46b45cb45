/// Keeps the checkpoints of resumable verification jobs.
extension Registry {
    /// Nil if the job has not begun.
    package func checkpoint(ofJob name: String) throws(NTAGError) -> JobCheckpoint? {
        try sql.select(from: JobCheckpoint.table, where: "name = $1", name).first
    }

    /// The jobs whose last group of verdicts may not have reached their outputs.
    package func unfinishedJobNames() throws(NTAGError) -> [String] {
        try sql.column("SELECT name FROM @jobs WHERE length(verdicts) > 0")
    }

    /// Replaces the stored checkpoint and renews the stamp. It throws if another run has moved the job on.
    ///
    /// Call it from `beforeCommit` of ``TapChecker``, so that it is committed together with the job's counters.
    package func save(_ checkpoint: inout JobCheckpoint) throws(NTAGError) {
        let earlier = checkpoint.stamp
        checkpoint.stamp = SystemCrypto.randomBytes(16)
        guard try sql.save(checkpoint, in: JobCheckpoint.table, replacingIf: "stamp = ?", earlier) else {
            throw .jobRunsElsewhere(checkpoint.name)
        }
    }

    /// Saves a checkpoint that spends no counter, in a transaction of its own.
    package func commit(_ checkpoint: inout JobCheckpoint) throws(NTAGError) {
        try store.transaction { () throws(NTAGError) in try save(&checkpoint) }
    }
}

extension NTAGError {
    static func jobRunsElsewhere(_ name: String) -> NTAGError {
        NTAGError(
            .jobMismatch, "job \(name) is running in another process",
            hint: "wait for that one, or stop it and run this again")
    }
}
