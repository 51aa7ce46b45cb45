/// Moves a registry into another, so that at no moment both accept taps.
extension Registry {
    /// Closes this registry to every process, and then merges it into the target. If the merge fails, this one is
    /// opened again. A move that was cut short is simply made again.
    ///
    /// - Parameter allowsConflicts: Whether the target keeps its record of a card that the two have issued apart.
    package func move(to target: Registry, allowsConflicts: Bool) throws(NTAGError) {
        let (wasClosed, wasTargetClosed) = try (isClosed(), target.isClosed())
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

    /// Whether both lead to one database, however their addresses are written.
    package func isSame(as other: Registry) throws(NTAGError) -> Bool {
        let mark = SystemCrypto.randomBytes(16)
        try store.transaction(cards: [], locks: [.closing]) { () throws(NTAGError) in try store.save(mark: mark) }
        return try other.store.mark() == mark
    }

    /// Whether a move from this registry to the other has been completed. This writes to neither.
    package func hasMoved(to other: Registry) throws(NTAGError) -> Bool {
        guard try isClosed(), try !other.isClosed(), let mark = try store.mark() else { return false }
        return try other.store.mark() == mark
    }

    package func isClosed() throws(NTAGError) -> Bool { try store.isClosed() }

    /// Returns once no transaction that began earlier is under way.
    package func setClosed(_ isClosed: Bool) throws(NTAGError) {
        try store.transaction(cards: [], locks: [.closing]) { () throws(NTAGError) in
            try store.save(isClosed: isClosed)
        }
    }
}
