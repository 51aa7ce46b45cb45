import CSQLite
import Foundation
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424Registry
@testable import NTAG424SQLite
@testable import NTAG424TestSupport

/// Changes how SQLite treats the databases of certain names in this process, and leaves all others alone.
private enum Instrument {
    /// Its connections keep their log, as those of Apple's build do.
    static let keepingLog = "keeps-its-log.sqlite"
    /// `onWrite` runs before each write to this database file. With a log, only a checkpoint writes there.
    static let watched = "watched.sqlite"
    static let onWrite = Mutex<(@Sendable () -> Void)?>(nil)

    nonisolated(unsafe) private static var plainMethods: UnsafePointer<sqlite3_io_methods>?
    nonisolated(unsafe) private static let watchingMethods = UnsafeMutablePointer<sqlite3_io_methods>.allocate(
        capacity: 1)

    static func install() {
        let onOpen: @convention(c) (OpaquePointer?) -> Int32 = { connection in
            let name = sqlite3_db_filename(connection, "main").map { String(cString: $0) } ?? ""
            if name.hasSuffix(Instrument.keepingLog) {
                var persists: Int32 = 1
                sqlite3_file_control(connection, "main", SQLITE_FCNTL_PERSIST_WAL, &persists)
            }
            if name.hasSuffix(Instrument.watched) { Instrument.watch(connection) }
            return SQLITE_OK
        }
        sqlite3_auto_extension(unsafeBitCast(onOpen, to: (@convention(c) () -> Void).self))
    }

    private static func watch(_ connection: OpaquePointer?) {
        var file: UnsafeMutablePointer<sqlite3_file>?
        sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file)
        if plainMethods == nil {
            plainMethods = file!.pointee.pMethods
            watchingMethods.initialize(to: plainMethods!.pointee)
            watchingMethods.pointee.xWrite = { file, bytes, count, offset in
                Instrument.onWrite.withLock { $0 }?()
                return Instrument.plainMethods!.pointee.xWrite(file, bytes, count, offset)
            }
        }
        file!.pointee.pMethods = UnsafePointer(watchingMethods)
    }
}

/// Tries to begin a write at each page that a checkpoint moves. One that could would be able to lose its commit.
private final class Rival: @unchecked Sendable {
    private(set) var tries = 0
    private(set) var successes = 0

    init(_ connect: @escaping () throws -> SQLiteDatabase) {
        nonisolated(unsafe) let connect = connect
        Instrument.onWrite.withLock {
            $0 = { [self] in
                tries += 1
                guard let database = try? connect(), (try? database.execute(script: "BEGIN IMMEDIATE")) != nil else {
                    return
                }
                successes += 1
                try? database.execute(script: "ROLLBACK")
            }
        }
    }

    func expectToHaveBeenKeptOut(sourceLocation: SourceLocation = #_sourceLocation) {
        Instrument.onWrite.withLock { $0 = nil }
        #expect(tries > 0, sourceLocation: sourceLocation)
        #expect(successes == 0, sourceLocation: sourceLocation)
    }
}

@Suite(.serialized, .timeLimit(.minutes(30))) struct CheckpointTests {
    private let scratch = Scratch()
    private var path: String { scratch[Instrument.watched] }

    init() throws {
        Instrument.install()
        try scratch.write(Instrument.watched, "")
    }

    private func open() throws -> SQLiteDatabase {
        let database = try SQLiteDatabase(path: path, patience: .zero)
        try database.execute(script: "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS filler (bytes BLOB)")
        database.pinSideFiles()
        return database
    }

    private func commit(kilobytes: Int, to database: SQLiteDatabase) throws {
        try database.transaction { () throws(NTAGError) in
            try database.execute("INSERT INTO filler VALUES (zeroblob($1))", kilobytes << 10)
        }
    }

    @Test func nobodyWritesWhileALongLogIsMovedAndTheLogStaysShort() throws {
        let database = try open()
        let other = try open()
        try database.limitLog(toBytes: 100 << 10)
        let rival = Rival { other }
        for _ in 0..<50 { try commit(kilobytes: 40, to: database) }
        rival.expectToHaveBeenKeptOut()
        #expect(try #require(Files.size(of: path + "-wal")) < 200 << 10)
    }

    @Test func nobodyWritesWhileTheLastConnectionCloses() throws {
        var database: SQLiteDatabase? = try open()
        try commit(kilobytes: 40, to: #require(database))
        let rival = Rival { [path] in try SQLiteDatabase(path: path, patience: .zero) }
        database = nil
        rival.expectToHaveBeenKeptOut()
        #expect(try FileManager.default.contentsOfDirectory(atPath: scratch.path) == [Instrument.watched])
    }

    @Test func aRemovedLogIsSavedOnlyWhileNobodyWrites() throws {
        let database = try open()
        let other = try open()
        try commit(kilobytes: 40, to: database)
        unlink(path + "-wal")
        let rival = Rival { other }

        try other.execute("BEGIN IMMEDIATE")
        #expect(throws: NTAGError.self) { try database.transaction {} }
        #expect(rival.tries == 0)
        try other.execute("ROLLBACK")

        #expect(throws: NTAGError.self) { try database.transaction {} }
        rival.expectToHaveBeenKeptOut()
        #expect(try #require(Files.size(of: path)) > 40 << 10)
    }

    /// `backup create` takes a log that is left for a full disk.
    @Test func noLogIsLeftWhereSQLiteWouldKeepIt() throws {
        let folder = Scratch()
        _ = try Registry.sqlite(at: folder[Instrument.keepingLog])
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path) == [Instrument.keepingLog])
    }
}
