/// Moves a registry into another, so that at no moment both accept taps.
extension Registry {
    /// Closes this registry to every process, and then merges it into the target. If the merge fails, this one is
    /// opened again. A move that was cut short is simply made again.
    ///
    /// - Parameters:
    ///   - target: It may be this registry under another address, which is then left as it is.
    ///   - allowsConflicts: Whether the target keeps its record of a card that the two have issued apart.
    ///   - confirmReopening: Asked if the target is this very registry, and an earlier move has closed it.
    package func move(to target: Registry, allowsConflicts: Bool, confirmReopening: () throws(NTAGError) -> Void)
        throws(NTAGError)
    {
        let (wasClosed, wasTargetClosed) = try (isClosed(), target.isClosed())
        // A move hands its mark on, so the same mark in an open target means that this one is done.
        if wasClosed, !wasTargetClosed, let mark = try state().mark, try target.state().mark == mark { return }
        guard try !isSame(as: target) else {
            guard wasClosed else { return }
            try confirmReopening()
            try setClosed(false)
            return try recordLoss()
        }
        // Only a registry that is in use can bring a closed one up to date.
        guard !wasClosed || !wasTargetClosed else { throw .registryClosed }
        try setClosed(true)
        do {
            if wasTargetClosed { try target.setClosed(false) }
            _ = try target.merge(from: self, for: .moving(allowsConflicts: allowsConflicts))
        } catch {
            if wasTargetClosed { try? target.setClosed(true) }
            if !wasClosed { try? setClosed(false) }
            throw error
        }
    }

    package func isClosed() throws(NTAGError) -> Bool { try store.isClosed() }

    /// Returns once no transaction that began earlier is under way.
    func setClosed(_ isClosed: Bool) throws(NTAGError) {
        try store.transaction(locks: [.closing]) { () throws(NTAGError) in
            try sql.execute("UPDATE @registry_state SET is_closed = $1", isClosed)
        }
    }

    /// Whether both lead to one database, however their addresses are written.
    private func isSame(as other: Registry) throws(NTAGError) -> Bool {
        let mark = SystemCrypto.randomBytes(16)
        try store.transaction(locks: [.closing]) { () throws(NTAGError) in
            try sql.execute("UPDATE @registry_state SET mark = $1", mark)
        }
        return try other.state().mark == mark
    }
}
