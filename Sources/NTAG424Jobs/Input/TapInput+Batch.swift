internal import NTAG424IO

extension TapInput {
    /// The URLs that are verified together, with what their verdicts need of their records.
    struct Batch {
        var text: [UInt8] = []
        /// Where each URL lies in `text`.
        var lines: [Range<Int>] = []
        /// The number of each URL's record.
        var numbers: [Int] = []
        /// Why there is no URL, by position in the batch.
        var flaws: [Int: String] = [:]
        /// The cells that --keep names, for one line after another.
        var kept: [JSON] = []
        /// The positions of a log's requests that have none of a tap's parameters, such as for a script with a hash in its
        /// name. A card may have such a URL, so only a verifier can tell.
        var doubtful: [Int] = []

        /// - Parameter isDropped: Gets each position.
        mutating func remove(where isDropped: (Int) -> Bool) {
            let left = lines.indices.filter { !isDropped($0) }
            let width = kept.count / max(1, lines.count)
            let wasDoubtful = Set(doubtful)
            lines = left.map { lines[$0] }
            numbers = left.map { numbers[$0] }
            kept = left.flatMap { kept[$0 * width..<($0 + 1) * width] }
            flaws = Dictionary(left.indices.compactMap { new in flaws[left[new]].map { (new, $0) } }) { $1 }
            doubtful = left.indices.filter { wasDoubtful.contains(left[$0]) }
        }
    }
}
