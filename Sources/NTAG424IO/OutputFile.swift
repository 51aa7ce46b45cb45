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
    package let file: Descriptor
    private let path: String
    /// Nil for a pipe or device, and once the file is finished.
    private var draft: Draft?

    /// Replaces an ordinary file, so that it is owner-only whatever it was before, and keeps any link to it.
    ///
    /// - Parameter allowsDevice: Whether a pipe or a device at this path is written as it is.
    package init(replacing path: String, allowsDevice: Bool = false) throws(NTAGError) {
        self.path = Files.resolved(path)
        let isDevice = Files.status(of: path).map { $0.st_mode & S_IFMT != S_IFREG || path.hasPrefix("/dev/std") }
        if allowsDevice && isDevice == true {
            file = try Descriptor(path: path, flags: O_WRONLY | O_APPEND)
            return
        }
        if let unnamed = Self.unnamedFile(for: self.path) {
            file = unnamed
            draft = .unnamed
        } else {
            let name = Self.draftName(for: self.path)
            let number = retrying { open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0o600) }
            guard number >= 0 else { throw .cannotWrite(path) }
            file = Descriptor(number, named: path)
            draft = .named(name)
        }
        flock(file.number, LOCK_EX)
    }

    deinit { if case .named(let name) = draft { unlink(name) } }

    /// Adds all that the file at this path holds.
    package func write(contentsOf path: String) throws(NTAGError) {
        let source = try Descriptor(path: path)
        while case let chunk = try source.readAvailable(upTo: 1 << 20), !chunk.isEmpty { try file.writeAll(chunk) }
    }

    /// Gives the file its name. Without `overwrites`, it returns false where there is a file already.
    @discardableResult
    package func finish(overwrites: Bool = true) throws(NTAGError) -> Bool {
        guard draft != nil else { return true }
        try file.synchronize()
        var status: Int32 = 0
        if case .unnamed = draft {
            // A link cannot take another file's place, so only a file that overwrites one needs a name on the way.
            let name = overwrites && Files.exists(path) ? Self.draftName(for: path) : path
            status = linkat(AT_FDCWD, file.procPath, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
            if name != path && status == 0 { draft = .named(name) }
        }
        if case .named(let name) = draft { status = overwrites ? rename(name, path) : link(name, path) }
        if status != 0 && errno == EEXIST && !overwrites { return false }
        guard status == 0 else { throw .cannotWrite(path) }
        if case .named(let name) = draft { unlink(name) }
        draft = nil
        try Descriptor(path: Files.parent(of: path)).synchronize()
        return true
    }

    private static func draftName(for path: String) -> String { "\(path).\(UInt32.random(in: 0...UInt32.max))" }

    /// Nil on systems and file systems that have no such files.
    private static func unnamedFile(for path: String) -> Descriptor? {
        #if os(Linux)
        // O_TMPFILE of open(2), which Swift does not import.
        let number = retrying { open(Files.parent(of: path), O_RDWR | O_CLOEXEC | O_DIRECTORY | 0o20000000, 0o600) }
        let file = Descriptor(number, named: path)
        return Files.identity(of: file.procPath) == nil ? nil : file
        #else
        nil
        #endif
    }
}

extension Descriptor {
    /// The path through which Linux lets an unnamed file be linked.
    fileprivate var procPath: String { "/proc/self/fd/\(number)" }
}
