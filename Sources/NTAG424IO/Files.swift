/// Whole-file operations. What they create is for its owner alone, and is either complete or absent after a crash.
package enum Files {
    /// The most that a key, list or vector file may hold.
    package static let sizeLimit: Int = 256 << 20

    package static func exists(_ path: String) -> Bool {
        var status = stat()
        return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR)
    }

    /// Nil if there is no such file.
    package static func size(of path: String) -> Int? {
        var status = stat()
        return stat(path, &status) == 0 ? Int(status.st_size) : nil
    }

    package static func isOpenToOthers(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & 0o077 != 0
    }

    /// Identifies a file by device and inode, whichever path leads to it.
    package struct Identity: Equatable {
        private let device: dev_t
        private let inode: ino_t

        init(_ status: stat) { (device, inode) = (status.st_dev, status.st_ino) }
    }

    /// Nil if there is no such file.
    package static func identity(of path: String) -> Identity? {
        var status = stat()
        return stat(path, &status) == 0 ? Identity(status) : nil
    }

    /// Whether both paths lead to one file.
    package static func isSame(_ left: String, _ right: String) -> Bool {
        identity(of: left).map { $0 == identity(of: right) } ?? false
    }

    /// The path with its symbolic links followed, so that replacing the file keeps them.
    package static func resolved(_ path: String) -> String {
        guard let real = realpath(path, nil) else { return path }
        defer { free(real) }
        return String(validatingCString: real) ?? path
    }

    /// The text of a file as UTF-8, whether it was saved with a byte order mark or as UTF-16.
    package static func readText(_ path: String, limit: Int = sizeLimit) throws(NTAGError) -> [UInt8] {
        do {
            return TextDecoder.utf8(from: try Descriptor(path: path, flags: O_RDONLY).readToEnd(limit: limit))
        } catch {
            throw .cannotRead(path, error, limit: limit)
        }
    }

    /// Fails with EEXIST rather than overwrite.
    package static func create(_ path: String, _ bytes: [UInt8]) throws(SystemError) {
        try replace(path, bytes, overwrites: false)
    }

    /// Gives the new file, already locked, so that a caller's lock on the path has no gap.
    @discardableResult
    package static func replace(_ path: String, _ bytes: [UInt8], overwrites: Bool = true) throws(SystemError)
        -> Descriptor
    {
        let output = try OutputFile(replacing: path)
        try output.write(bytes)
        try output.finish(overwrites: overwrites)
        return output.file
    }

    /// Makes missing parents too.
    package static func makeDirectory(_ path: String, mode: mode_t = 0o700) throws(SystemError) {
        guard !exists(path) else { return }
        if parent(of: path) != path { try makeDirectory(parent(of: path), mode: mode) }
        guard mkdir(path, mode) == 0 || errno == EEXIST else { throw SystemError() }
        try? Descriptor(path: parent(of: path), flags: O_RDONLY).synchronize()
    }

    package static func makeTemporaryDirectory() throws(NTAGError) -> String {
        var name = Array("\(environmentValue("TMPDIR") ?? "/tmp")/ntag424-XXXXXX".utf8CString)
        guard mkdtemp(&name) != nil else {
            throw NTAGError(
                .badFile, "cannot make a temporary directory: \(SystemError())",
                hint: "set TMPDIR to one you may write to")
        }
        return String(nulTerminated: name)
    }

    /// The names in a directory; none if it cannot be read.
    package static func names(in path: String) -> [String] {
        guard let directory = opendir(path) else { return [] }
        defer { closedir(directory) }
        var names: [String] = []
        while let entry = readdir(directory) {
            names.append(
                withUnsafePointer(to: &entry.pointee.d_name) {
                    String(cString: UnsafeRawPointer($0).assumingMemoryBound(to: CChar.self))
                })
        }
        return names
    }

    /// Removes a directory that holds only files.
    package static func removeDirectory(_ path: String) {
        for name in names(in: path) { unlink("\(path)/\(name)") }
        rmdir(path)
    }

    static func parent(of path: String) -> String {
        let parts = path.split(separator: "/").dropLast()
        let root = path.hasPrefix("/") ? "/" : ""
        return parts.isEmpty && root.isEmpty ? "." : root + parts.joined(separator: "/")
    }
}

extension NTAGError {
    package static func cannotRead(_ path: String, _ cause: SystemError, limit: Int = Files.sizeLimit) -> NTAGError {
        let size = limit >= 1 << 20 ? "\(limit >> 20) MiB" : "\(limit) bytes"
        // A user may give a link, a key or a file's content in place of its name. The error must not repeat those.
        let mayBeSecret =
            path.contains("://") || path.contains("\"")
            || (path.count > 16 && !path.contains("/") && !path.contains("."))
        return NTAGError(
            .badFile, "cannot read \(mayBeSecret ? "the file that was named" : path): \(cause)",
            hint: cause.number == EFBIG ? "such a file holds at most \(size)" : "check the path and its permissions")
    }
}

extension String {
    package init(nulTerminated characters: some Collection<CChar>) {
        self.init(decoding: characters.prefix { $0 != 0 }.map { UInt8(bitPattern: $0) }, as: UTF8.self)
    }
}
