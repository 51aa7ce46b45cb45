internal import NTAG424IO

/// The outcome of one test vector.
public struct VectorResult: Sendable {
    /// What became of a case.
    public enum Outcome: Hashable, Sendable {
        /// Every expected field has its value.
        case passed
        /// An optional case has got another answer, which is no failure. The text says what differs.
        case differed(String)
        /// The text says what differs, or why the case cannot be checked.
        case failed(String)
        /// The implementation under test has declined the case.
        case skipped
        /// The implementation under test had stopped answering, which is a failure.
        case unanswered
    }

    /// The case's `id`.
    public let id: String
    /// The case's `kind`.
    public let kind: String
    /// The name of the ``VectorFlag`` that says which bug the case is for.
    public let flag: String?
    /// The case's `note`.
    public let note: String?
    /// What became of the case.
    public let outcome: Outcome

    /// What differed; nil unless the case failed. It shows a value that may be a key only for the built-in files.
    public var failure: String? {
        switch outcome {
        case .failed(let reason): reason
        case .unanswered: "there was no answer"
        case .passed, .differed, .skipped: nil
        }
    }

    /// What a flagged case tries, such as `mac-short, mac of 1 byte`.
    package var subject: String? { flag.map { [$0, note].compactMap { $0 }.joined(separator: ", ") } }
}

/// A kind of bug, which the cases with this flag are there to find.
public struct VectorFlag: Hashable, Sendable {
    /// What those cases have as their `flag`.
    public let name: String
    /// What an implementation that fails them does wrong.
    public let bug: String
    /// What follows from the bug.
    public let effect: String

    init(_ json: JSON) throws(FormatFlaw) {
        do {
            name = try json.string("name")
            bug = try json.string("bug")
            effect = try json.string("effect")
        } catch {
            throw FormatFlaw("in one of its \"flags\", \(error)")
        }
    }
}
