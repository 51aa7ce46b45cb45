@_exported public import NTAG424Core

#if canImport(Glibc)
@_exported public import Glibc
#elseif canImport(Darwin)
@_exported public import Darwin
#endif

/// An open file, pipe or socket, closed on release. Each failure is an `NTAGError` that names it.
package final class Descriptor: Sendable {
    package static let standardInput: Descriptor = Descriptor(STDIN_FILENO, named: "the input")
    package static let standardOutput: Descriptor = Descriptor(STDOUT_FILENO, named: "the output")
    package static let standardError: Descriptor = Descriptor(STDERR_FILENO, named: "stderr")

    package let number: Int32
    let name: String

    package init(_ number: Int32, named name: String) {
        self.number = number
        self.name = name
    }

    /// - Parameter mode: For a file that this creates. By default it is for its owner alone.
    package convenience init(path: String, flags: Int32 = O_RDONLY, mode: mode_t = 0o600) throws(NTAGError) {
        let number = retrying { open(path, flags | O_CLOEXEC, mode) }
        guard number >= 0 else { throw flags & O_ACCMODE == O_RDONLY ? .cannotRead(path) : .cannotWrite(path) }
        self.init(number, named: path)
    }

    deinit { close(number) }

    package var isTerminal: Bool { isatty(number) == 1 }

    package var isRegularFile: Bool { status.st_mode & S_IFMT == S_IFREG }

    /// Zero for a pipe.
    package var size: Int { Int(status.st_size) }

    private var status: stat {
        var status = stat()
        fstat(number, &status)
        return status
    }

    /// What is there now, up to `limit` bytes; it waits only for the first. Empty at the end.
    package func readAvailable(upTo limit: Int) throws(NTAGError) -> [UInt8] {
        var failure: NTAGError?
        let bytes = [UInt8](unsafeUninitializedCapacity: limit) { buffer, count in
            // A pipe gives little at a time, so it is read for as long as it has more at hand.
            var waiting = pollfd(fd: number, events: Int16(POLLIN), revents: 0)
            repeat {
                let got = retrying { read(number, buffer.baseAddress?.advanced(by: count), limit - count) }
                if got < 0 && count == 0 { failure = .cannotRead(name) }
                guard got > 0 else { return }
                count += got
            } while count < limit && poll(&waiting, 1, 0) > 0
        }
        if let failure { throw failure }
        return bytes
    }

    /// Waits for `count` bytes, and gives fewer only at the end.
    package func readFully(count: Int) throws(NTAGError) -> [UInt8] {
        var bytes: [UInt8] = []
        while bytes.count < count, case let more = try readAvailable(upTo: count - bytes.count), !more.isEmpty {
            bytes += more
        }
        return bytes
    }

    package func writeAll(_ bytes: [UInt8]) throws(NTAGError) {
        var done = 0
        try writeAll(bytes, done: &done)
    }

    /// - Parameter done: How many bytes have been written, also after a failure.
    package func writeAll(_ bytes: [UInt8], done: inout Int) throws(NTAGError) {
        while done < bytes.count {
            let written = retrying { bytes[done...].withUnsafeBytes { write(number, $0.baseAddress, $0.count) } }
            guard written >= 0 else { throw .cannotWrite(name) }
            done += written
        }
    }

    package func synchronize() throws(NTAGError) {
        #if !canImport(Glibc)
        // There fsync leaves the data in the drive's cache. Not every file system offers this call.
        if fcntl(number, F_FULLFSYNC) == 0 { return }
        #endif
        guard retrying({ fsync(number) }) == 0 else { throw .cannotWrite(name) }
    }

    /// Whether `path` names this very file.
    package func isFile(at path: String) -> Bool { Files.Identity(status) == Files.identity(of: path) }
}

/// Makes a system call again while a signal interrupts it. A failure is negative, and leaves its cause in `errno`.
@discardableResult
package func retrying<Value: FixedWidthInteger>(_ call: () -> Value) -> Value {
    var result = call()
    while result < 0 && errno == EINTR { result = call() }
    return result
}

/// The system's words for an `errno`.
package func systemCause(_ number: Int32 = errno) -> String { String(cString: strerror(number)).lowercased() }

package func environmentValue(_ name: String) -> String? {
    getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
}

extension NTAGError {
    static func cannotRead(_ path: String, _ number: Int32 = errno) -> NTAGError {
        // A user may give a link, a key or a file's content in place of its name. The error must not repeat those.
        let mayBeSecret =
            path.contains("://") || path.contains("\"")
            || (path.count > 16 && !path.contains("/") && !path.contains("."))
        return NTAGError(
            .badFile, "cannot read \(mayBeSecret ? "the file that was named" : path): \(systemCause(number))",
            hint: "check the path and its permissions")
    }

    package static func wouldOverwrite(_ path: String) -> NTAGError {
        NTAGError(.usage, "the output would overwrite \(path), which is still needed", hint: "name another file")
    }

    /// The code is `badFile` if the path is wrong or forbidden, and `outputFailed` if the disk or the pipe fails.
    package static func cannotWrite(_ path: String, _ number: Int32 = errno) -> NTAGError {
        let message = "cannot write \(path): \(systemCause(number))"
        return [ENOENT, ENOTDIR, EISDIR, EACCES, EROFS, ELOOP, ENAMETOOLONG].contains(number)
            ? NTAGError(.badFile, message, hint: "check the path, and that you may write to its directory")
            : NTAGError(
                .outputFailed, message,
                hint: "check the disk or the program that reads it; what was done before this stays done")
    }
}
