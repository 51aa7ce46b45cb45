/// Whom the cures in hints and warnings are worded for.
package enum Wording {
    /// The command sets it before it starts a thread. Any other caller has no command line.
    package nonisolated(unsafe) static var isForCommand: Bool = false
}

extension DefaultStringInterpolation {
    /// For text that names an option of the command, and what a caller of the library reads in its place.
    package mutating func appendInterpolation(command: String, library: String = "") {
        appendLiteral(Wording.isForCommand ? command : library)
    }
}
