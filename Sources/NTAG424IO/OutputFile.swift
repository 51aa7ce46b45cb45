/// A file for its owner alone that is written piece by piece, and is either complete or absent after a crash.
///
/// It may hold keys. So where the system allows, it has no name until it is finished, and a killed process leaves nothing.
package final class OutputFile {
    /// Where the file is until it is finished.
    private enum Draft {
        case unnamed
        case named(String)
    }

    /// It is locked, so that a caller's lock on the path has no gap when it is replaced.
    let file: Descriptor
    private let path: String
    /// Nil for a pipe or device, and once the file is finished.
    private var draft: Draft?

    package init(replacing path: String) throws(SystemError) {
        self.path = path
        if let unnamed = Self.unnamedFile(in: Files.parent(of: path)) {
            file = unnamed
            draft = .unnamed
        } else {
            let name = Self.draftName(for: path)
            file = try Descriptor(path: name, flags: O_RDWR | O_CREAT | O_EXCL)
            draft = .named(name)
        }
        flock(file.number, LOCK_EX)
    }

    private init(device path: String) throws(SystemError) {
        file = try Descriptor(path: path, flags: O_WRONLY | O_APPEND)
        self.path = path
    }

    deinit { if case .named(let name) = draft { unlink(name) } }

    /// Replaces an ordinary file, so that it is owner-only whatever it was before. A pipe or device is written as it is.
    package static func delivering(to path: String) throws(SystemError) -> OutputFile {
        var status = stat()
        let isDevice = stat(path, &status) == 0 && (status.st_mode & S_IFMT != S_IFREG || path.hasPrefix("/dev/std"))
        return isDevice ? try OutputFile(device: path) : try OutputFile(replacing: Files.resolved(path))
    }

    package func write(_ bytes: [UInt8]) throws(SystemError) { try file.writeAll(bytes) }

    /// - Parameter overwrites: If false, it fails with EEXIST where there is a file.
    package func finish(overwrites: Bool = true) throws(SystemError) {
        guard draft != nil else { return }
        try file.synchronize()
        if case .unnamed = draft {
            // A link cannot take another file's place, so only a file that overwrites one needs a name on the way.
            let name = overwrites && Files.exists(path) ? Self.draftName(for: path) : path
            try SystemError.check { linkat(AT_FDCWD, file.procPath, AT_FDCWD, name, AT_SYMLINK_FOLLOW) }
            draft = name == path ? nil : .named(name)
        }
        if case .named(let name) = draft {
            try SystemError.check { overwrites ? rename(name, path) : link(name, path) }
            unlink(name)
            draft = nil
        }
        try Descriptor(path: Files.parent(of: path), flags: O_RDONLY).synchronize()
    }

    private static func draftName(for path: String) -> String { "\(path).\(UInt32.random(in: 0...UInt32.max))" }

    /// Nil on systems and file systems that have no such files.
    private static func unnamedFile(in directory: String) -> Descriptor? {
        #if os(Linux)
        // O_TMPFILE of open(2), which Swift does not import.
        let file = try? Descriptor(path: directory, flags: O_RDWR | O_DIRECTORY | 0o20000000)
        return file.flatMap { Files.identity(of: $0.procPath) == nil ? nil : $0 }
        #else
        nil
        #endif
    }
}

extension Descriptor {
    /// The path through which Linux lets an unnamed file be linked.
    fileprivate var procPath: String { "/proc/self/fd/\(number)" }
}
