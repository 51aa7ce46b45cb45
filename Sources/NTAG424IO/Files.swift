#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
// Without an access level, as in the file that SwiftPM generates for this module's privacy manifest.
import Foundation
#endif

/// Whole-file operations. What they create is for its owner alone, and is either complete or absent after a crash.
package enum Files {
    /// The most that a file may hold which is read whole, such as one of vectors.
    package static let sizeLimit: Int = 32 << 20

    /// Identifies a file by device and inode, whichever path leads to it.
    package struct Identity: Equatable {
        private let device: dev_t
        private let inode: ino_t

        init(_ status: stat) {
            device = status.st_dev
            inode = status.st_ino
        }
    }

    /// Also true for a dangling link, and where the path may not be looked at.
    package static func exists(_ path: String) -> Bool {
        var status = stat()
        return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR)
    }

    /// Nil if there is no such file.
    package static func status(of path: String) -> stat? {
        var status = stat()
        return stat(path, &status) == 0 ? status : nil
    }

    /// Nil if there is no such file.
    package static func size(of path: String) -> Int? { status(of: path).map { Int($0.st_size) } }

    /// Nil if there is no such file.
    package static func identity(of path: String) -> Identity? { status(of: path).map(Identity.init) }

    /// Changes whenever an ordinary file is written or replaced. Nil for anything else, such as a pipe.
    package static func revision(of path: String) -> [Int]? {
        guard let status = status(of: path), status.st_mode & S_IFMT == S_IFREG else { return nil }
        #if canImport(Glibc)
        let time = status.st_mtim
        #else
        let time = status.st_mtimespec
        #endif
        return [Int(truncatingIfNeeded: status.st_ino), Int(status.st_size), time.tv_sec, time.tv_nsec]
    }

    /// Whether both paths lead to one file.
    package static func isSame(_ left: String, _ right: String) -> Bool {
        identity(of: left).map { $0 == identity(of: right) } ?? false
    }

    /// The path with its symbolic links followed.
    package static func resolved(_ path: String) -> String {
        guard let real = realpath(path, nil) else { return path }
        defer { free(real) }
        return String(validatingCString: real) ?? path
    }

    /// The text of a file as UTF-8, whether it was saved with a byte order mark or as UTF-16.
    package static func readText(_ path: String, limit: Int = sizeLimit) throws(NTAGError) -> [UInt8] {
        var stream = try TextStream(Descriptor(path: path), limit: limit)
        return try stream.next(atLeast: .max) ?? []
    }

    /// Writes a whole file. Without `overwrites`, it returns nil where there is one already.
    ///
    /// - Returns: The new file, already locked, so that a caller's lock on the path has no gap.
    @discardableResult
    package static func save(_ bytes: [UInt8], to path: String, overwrites: Bool) throws(NTAGError) -> Descriptor? {
        let output = try OutputFile(replacing: path)
        try output.file.writeAll(bytes)
        return try output.finish(overwrites: overwrites) ? output.file : nil
    }

    /// Makes missing parents too.
    package static func makeDirectory(_ path: String, mode: mode_t = 0o700) throws(NTAGError) {
        guard !exists(path) else { return }
        if parent(of: path) != path { try makeDirectory(parent(of: path), mode: mode) }
        guard mkdir(path, mode) == 0 || errno == EEXIST else { throw .cannotWrite(path) }
        try? Descriptor(path: parent(of: path)).synchronize()
    }

    package static func makeTemporaryDirectory() throws(NTAGError) -> String {
        var name = Array("\(environmentValue("TMPDIR") ?? "/tmp")/ntag424-XXXXXX".utf8CString)
        guard mkdtemp(&name) != nil else {
            throw NTAGError(
                .badFile, "cannot make a temporary directory: \(systemCause())",
                hint: "set TMPDIR to one you may write to")
        }
        return String(nulTerminated: name)
    }

    /// The names in a directory; none if it cannot be read.
    package static func names(in path: String) -> [String] {
        (try? FileManager.default.contentsOfDirectory(atPath: path)) ?? []
    }

    package static func removeDirectory(_ path: String) { try? FileManager.default.removeItem(atPath: path) }

    static func parent(of path: String) -> String {
        let parts = path.split(separator: "/").dropLast()
        let root = path.hasPrefix("/") ? "/" : ""
        return parts.isEmpty && root.isEmpty ? "." : root + parts.joined(separator: "/")
    }
}
