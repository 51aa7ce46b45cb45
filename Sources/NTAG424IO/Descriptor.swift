@_exported public import NTAG424Core

#if canImport(Glibc)
@_exported public import Glibc
#elseif canImport(Darwin)
@_exported public import Darwin
#endif

/// A failed system call.
package struct SystemError: Error, CustomStringConvertible {
    package let number: Int32

    package init(_ number: Int32 = errno) {
        self.number = number
    }

    package var description: String { String(cString: strerror(number)).lowercased() }

    /// Runs a call again while a signal interrupts it.
    @discardableResult
    package static func check<Value: FixedWidthInteger>(_ call: () -> Value) throws(SystemError) -> Value {
        while true {
            let result = call()
            if result >= 0 { return result }
            guard errno == EINTR else { throw SystemError() }
        }
    }
}

/// An open file, pipe or socket, closed on release.
package final class Descriptor: Sendable {
    package static let standardInput: Descriptor = Descriptor(STDIN_FILENO)
    package static let standardOutput: Descriptor = Descriptor(STDOUT_FILENO)
    package static let standardError: Descriptor = Descriptor(STDERR_FILENO)

    package let number: Int32

    package init(_ number: Int32) {
        self.number = number
    }

    /// A file that this creates is for its owner alone.
    package convenience init(path: String, flags: Int32) throws(SystemError) {
        self.init(try SystemError.check { open(path, flags | O_CLOEXEC, 0o600) })
    }

    deinit { close(number) }

    package var isTerminal: Bool { isatty(number) == 1 }

    package var isRegularFile: Bool { kind == S_IFREG }

    package var isDirectory: Bool { kind == S_IFDIR }

    private var kind: mode_t? {
        var status = stat()
        return fstat(number, &status) == 0 ? status.st_mode & S_IFMT : nil
    }

    /// What is there now, up to `limit` bytes; it waits only for the first. Empty at the end.
    package func readAvailable(upTo limit: Int) throws(SystemError) -> [UInt8] {
        var failure: SystemError?
        let bytes = [UInt8](unsafeUninitializedCapacity: limit) { buffer, count in
            // A pipe gives little at a time, so it is read for as long as it has more at hand.
            var waiting = pollfd(fd: number, events: Int16(POLLIN), revents: 0)
            repeat {
                do throws(SystemError) {
                    let rest = UnsafeMutableBufferPointer(
                        rebasing: buffer[count..<limit])
                    let got = try SystemError.check { read(number, rest.baseAddress, rest.count) }
                    guard got > 0 else { return }
                    count += got
                } catch {
                    failure = count == 0 ? error : nil
                    return
                }
            } while count < limit && poll(&waiting, 1, 0) > 0
        }
        if let failure { throw failure }
        return bytes
    }

    package func readToEnd(limit: Int) throws(SystemError) -> [UInt8] {
        var status = stat()
        guard fstat(number, &status) != 0 || status.st_size <= limit else { throw SystemError(EFBIG) }
        var bytes: [UInt8] = []
        bytes.reserveCapacity(Int(status.st_size))
        while case let chunk = try readAvailable(upTo: 64 << 10), !chunk.isEmpty {
            bytes += chunk
            guard bytes.count <= limit else { throw SystemError(EFBIG) }
        }
        return bytes
    }

    package func writeAll(_ bytes: [UInt8]) throws(SystemError) {
        var done = 0
        try writeAll(bytes, done: &done)
    }

    /// - Parameter done: How many bytes have been written, also after a failure.
    package func writeAll(_ bytes: [UInt8], done: inout Int) throws(SystemError) {
        while done < bytes.count {
            done += try SystemError.check { bytes[done...].withUnsafeBytes { write(number, $0.baseAddress, $0.count) } }
        }
    }

    /// Writes a command's output, and throws `outputFailed` if it cannot.
    package func deliver(_ bytes: [UInt8]) throws(NTAGError) {
        do {
            try writeAll(bytes)
        } catch {
            throw .outputFailed(error)
        }
    }

    package func synchronize() throws(SystemError) {
        #if os(macOS) || os(iOS)
        // There fsync leaves the data in the drive's cache. Not every file system offers this call.
        if fcntl(number, F_FULLFSYNC) == 0 { return }
        #endif
        try SystemError.check { fsync(number) }
    }

    /// Whether `path` names this very file.
    package func isFile(at path: String) -> Bool {
        var status = stat()
        return fstat(number, &status) == 0 && Files.Identity(status) == Files.identity(of: path)
    }
}

package func environmentValue(_ name: String) -> String? {
    getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
}

extension NTAGError {
    /// The code is `badFile` if the path is wrong or forbidden, and `outputFailed` if the disk fails.
    package static func cannotWrite(_ path: String, _ cause: SystemError) -> NTAGError {
        NTAGError(
            [ENOENT, ENOTDIR, EISDIR, EACCES].contains(cause.number) ? .badFile : .outputFailed,
            "cannot write \(path): \(cause)", hint: "check its directory, and the room on its disk")
    }

    package static func outputFailed(_ cause: SystemError) -> NTAGError {
        NTAGError(
            .outputFailed, "cannot write the output: \(cause)",
            hint: "check the disk or the program that reads it; what was done before this stays done")
    }
}
