internal import NTAG424
internal import NTAG424IO

/// Reads SQLite's `-wal` file, as section 4 of "Database File Format" lays it out.
enum WriteAheadLog {
    private static let headerSize: Int = 32
    private static let frameHeaderSize: Int = 24

    /// Whether a commit in the log has the database's page that holds this byte.
    static func hasCommittedPage(atOffset offset: Int, in file: Descriptor) throws(NTAGError) -> Bool {
        let header = try file.readAvailable(upTo: headerSize)
        guard header.count == headerSize else { return false }
        let pageSize = Int(bigEndianBytes: header[8..<12])
        guard (512...65536).contains(pageSize) else { return false }
        let wantedPage = offset / pageSize + 1
        var hasSeenPage = false
        while true {
            let frame = try file.readAvailable(upTo: frameHeaderSize + pageSize)
            // A frame with another salt than the header's is left over from before the log was started anew.
            guard frame.count == frameHeaderSize + pageSize, frame[8..<16] == header[16..<24] else { return false }
            if Int(bigEndianBytes: frame[0..<4]) == wantedPage { hasSeenPage = true }
            let endsCommit = Int(bigEndianBytes: frame[4..<8]) != 0
            if hasSeenPage && endsCommit { return true }
        }
    }
}
