internal import NTAG424IO

/// The layout of a backup: a line of JSON with the profile and its keys, an SQLite registry, and a checksum.
///
/// The registry is in the schema of the release that wrote it, so the usual migrations open an old backup.
struct BackupFile {
    private static let format: Int = 1
    private static let mark: String = "ntag424_backup"
    private static let chunkSize: Int = 1 << 20
    private static let headerLimit: Int = 2 << 20

    /// When the registry was read, in milliseconds since 1970.
    let time: Int64
    /// Whether the registry was another than the directory's own.
    let wasRegistryElsewhere: Bool
    let cardCount: Int
    let walletCount: Int
    let files: ProfileDirectory.Contents

    /// Whether a file starts as a backup does. A pipe has no size, and is left unread.
    static func isBackup(_ path: String) -> Bool {
        guard let size = Files.size(of: path), size > 0 else { return false }
        return (try? read(path, extractingTo: nil)) != nil
    }

    /// - Parameter database: The registry, closed.
    func write(to path: String, database: String) throws(NTAGError) {
        let source = try Descriptor(path: database)
        let output = try OutputFile(replacing: path, allowsDevice: true)
        let header = JSON([
            Self.mark: Self.format, "time": Timestamp.text(time), "registry_elsewhere": wasRegistryElsewhere,
            "cards": cardCount, "wallets": walletCount, "registry_size": source.size,
            "files": JSON.object(files.sorted { $0.key < $1.key }.map { JSON.Member($0.key, $0.value.json) }),
        ])
        var chunk = Array("\(header.text)\n".utf8)
        var checksum: [UInt8] = []
        while !chunk.isEmpty {
            checksum = SystemCrypto.digest(checksum + chunk)
            try output.file.writeAll(chunk)
            chunk = try source.readFully(count: Self.chunkSize)
        }
        try output.file.writeAll(checksum)
        try output.finish()
    }

    /// Checks the whole file.
    ///
    /// - Parameter database: Where to put its registry; nil to read only the first line, unchecked.
    static func read(_ path: String, extractingTo database: String?) throws(NTAGError) -> BackupFile {
        do {
            let input = try Descriptor(path: path)
            let line = try firstLine(of: input)
            let header = try JSON(parsing: line)
            guard try header.integer(mark) <= format else { throw FormatFlaw("it comes from a later release") }
            if let database {
                try extract(header.integer("registry_size"), from: input, after: line, to: database)
            }
            guard let time = Timestamp.parse(try header.string("time")) else { throw FormatFlaw("it has no time") }
            let files = try header.member("files")
            return try BackupFile(
                time: time, wasRegistryElsewhere: header.bool("registry_elsewhere"), cardCount: header.integer("cards"),
                // Backups of version 0.1 have no wallets, and do not count them.
                walletCount: header.optional("wallets") { try header.integer($0) } ?? 0,
                files: Dictionary(files.members.map { ($0.name, try files.string($0.name)) }) { $1 })
        } catch {
            throw error as? NTAGError
                ?? NTAGError(
                    .badFile, "\(path) cannot be used: \(error)",
                    hint: "nothing was changed; use another copy. `ntag424 cards import` takes an export")
        }
    }

    /// A byte at a time, so that nothing after it is taken from a pipe.
    private static func firstLine(of input: Descriptor) throws -> [UInt8] {
        let start = Array("{\"\(mark)\":".utf8)
        var line = try input.readFully(count: start.count)
        guard line == start else { throw FormatFlaw("it is no backup") }
        while line.last != 0x0A {
            let byte = try input.readFully(count: 1)
            guard !byte.isEmpty, line.count < headerLimit else { throw FormatFlaw("it is cut short or damaged") }
            line += byte
        }
        return line
    }

    private static func extract(_ size: Int, from input: Descriptor, after header: [UInt8], to database: String) throws
    {
        let output = try Descriptor(path: database, flags: O_WRONLY | O_CREAT | O_EXCL)
        var checksum = SystemCrypto.digest(header)
        for offset in stride(from: 0, to: size, by: chunkSize) {
            let chunk = try input.readFully(count: min(chunkSize, size - offset))
            guard !chunk.isEmpty else { break }
            checksum = SystemCrypto.digest(checksum + chunk)
            try output.writeAll(chunk)
        }
        guard try input.readFully(count: checksum.count + 1) == checksum else {
            throw FormatFlaw("it is cut short or damaged, as its checksum shows")
        }
    }
}
