/// A file for its owner alone that is written piece by piece, and is either complete or absent after a crash.
package final class OutputFile {
    /// It is locked, so that a caller's lock on the path has no gap when it is replaced.
    let file: Descriptor
    private let path: String
    /// Where the file is until it is finished; nil for a pipe or device.
    private var draft: String?

    package init(replacing path: String) throws(SystemError) {
        var name = Array("\(path).XXXXXX".utf8CString)
        file = Descriptor(try SystemError.check { mkstemp(&name) })
        self.path = path
        draft = String(nulTerminated: name)
        _ = fcntl(file.number, F_SETFD, FD_CLOEXEC)
        flock(file.number, LOCK_EX)
    }

    private init(device path: String) throws(SystemError) {
        file = try Descriptor(path: path, flags: O_WRONLY | O_APPEND)
        self.path = path
    }

    deinit { if let draft { unlink(draft) } }

    /// Replaces an ordinary file, so that it is owner-only whatever it was before. A pipe or device is written as it is.
    package static func delivering(to path: String) throws(SystemError) -> OutputFile {
        var status = stat()
        let isDevice = stat(path, &status) == 0 && (status.st_mode & S_IFMT != S_IFREG || path.hasPrefix("/dev/std"))
        return isDevice ? try OutputFile(device: path) : try OutputFile(replacing: Files.resolved(path))
    }

    package func write(_ bytes: [UInt8]) throws(SystemError) { try file.writeAll(bytes) }

    /// - Parameter overwrites: If false, it fails with EEXIST where there is a file.
    package func finish(overwrites: Bool = true) throws(SystemError) {
        guard let draft else { return }
        try file.synchronize()
        try SystemError.check { overwrites ? rename(draft, path) : link(draft, path) }
        unlink(draft)
        self.draft = nil
        try Descriptor(path: Files.parent(of: path), flags: O_RDONLY).synchronize()
    }
}
