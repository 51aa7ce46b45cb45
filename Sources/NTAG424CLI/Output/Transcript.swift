import NTAG424
import NTAG424IO
import Synchronization

/// The file of --record: what --trace shows, kept for a bug report.
final class Transcript: Sendable {
    private static let title: String = "# ntag424 transcript"
    private static let current: Mutex<Transcript?> = Mutex(nil)

    private let file: Descriptor
    private let failure: Mutex<NTAGError?> = Mutex(nil)

    private init(path: String, heading: String) throws(NTAGError) {
        // A slip must not cost a key file or a software tag, so only an earlier transcript is replaced.
        guard Files.size(of: path) ?? 0 == 0 || (try? Files.readText(path))?.starts(with: Self.title.utf8) == true
        else {
            throw NTAGError(
                .usage, "--record would overwrite \(path), which is no transcript", hint: "name another file")
        }
        file = try Descriptor(path: path, flags: O_WRONLY | O_CREAT | O_TRUNC | O_APPEND)
        try file.writeAll(Array("\(Self.title)\n# \(heading)\n".utf8))
    }

    /// The one transcript of this run.
    ///
    /// - Parameters:
    ///   - path: The file.
    ///   - words: The command and the names of its options, without their values, which may be keys.
    static func open(at path: String, words: [String]) throws(NTAGError) -> Transcript {
        try current.withLock { (current) throws(NTAGError) in
            if let current { return current }
            let transcript = try Transcript(
                path: path, heading: "version \(Release.version): \(words.joined(separator: " "))")
            current = transcript
            return transcript
        }
    }

    /// Adds a failure to the transcript, if there is one.
    static func note(_ error: NTAGError) {
        current.withLock { $0 }?.add("# \(error.code.name): \(error.message)")
    }

    /// Throws if a line was lost. That is not worth breaking off work on a card, so it is told at the end.
    static func checkComplete() throws(NTAGError) {
        if let error = current.withLock({ $0 })?.failure.withLock({ $0 }) { throw error }
    }

    func add(_ line: String) {
        do {
            try file.writeAll(Array("\(line.printable)\n".utf8))
        } catch {
            failure.withLock { $0 = error }
        }
    }
}
