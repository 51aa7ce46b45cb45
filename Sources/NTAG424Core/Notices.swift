/// Where a long or many-sided call says what the operator should know, as it goes.
public struct Notices: Sendable {
    /// Drops every notice.
    public static let ignored: Notices = Notices(note: { _ in }, warn: { _ in })

    /// Gets a sentence about something that went as it should.
    public let note: @Sendable (String) -> Void
    /// Gets a risk or a flaw that did not stop the work.
    public let warn: @Sendable (String) -> Void
    /// Hears what is being done, and how many of its parts are done.
    public var progress: @Sendable (_ work: String, _ done: Int, _ total: Int) -> Void = { _, _, _ in }

    /// Any closure may be called on any thread.
    public init(note: @escaping @Sendable (String) -> Void, warn: @escaping @Sendable (String) -> Void) {
        self.note = note
        self.warn = warn
    }
}
