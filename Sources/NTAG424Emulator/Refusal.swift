/// Why the software tag turns a command down. A real chip gives only the status, and many causes share one.
struct Refusal: Error {
    let status: StatusWord
    /// For whoever wrote the command. It holds no key, and nothing that was computed from one.
    let cause: String

    init(_ status: StatusWord, _ cause: String) {
        self.status = status
        self.cause = cause
    }

    /// - Parameter part: What has the wrong length, such as "its data".
    static func length(of part: String, _ count: Int, expected: String, status: StatusWord = .lengthError) -> Refusal {
        Refusal(status, "\(part) has \(count) byte\(count == 1 ? "" : "s"), and must have \(expected)")
    }

    static func pastEnd(of file: TagFile, offset: Int, count: Int, status: StatusWord = .boundaryError) -> Refusal {
        Refusal(
            status,
            "offset \(offset) and length \(count) reach past the end of file \(file.rawValue), which holds \(file.size) bytes"
        )
    }

    /// - Parameter need: What the command needs, such as "a session with key 0".
    static func noSession(needing need: String, status: StatusWord = .authenticationError) -> Refusal {
        Refusal(
            status,
            "it needs \(need), and there is none; a refusal, a select of the application and a change of key 0 each end one"
        )
    }
}
