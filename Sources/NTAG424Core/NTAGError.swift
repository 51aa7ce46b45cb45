/// A failure with a code to match, a cause to read and a cure to try. It never holds a key.
public struct NTAGError: Error, Sendable, CustomStringConvertible {
    /// What went wrong, for programs.
    public let code: Code
    /// The cause, for people.
    public var message: String
    /// What to try next.
    public var hint: String
    /// The card concerned, when known.
    public var uid: UID?
    /// The data sheet's name of the command that failed, when one did.
    public var instruction: String?
    /// The card's answer to that command, when it gave one.
    public var statusWord: UInt16?
    /// What the card is instead, if it is no NTAG 424 DNA and could be named.
    public var cardKind: String?
    /// The label that the card has, or was to get.
    public var label: String?
    /// Whether the card was changed, and is finished by laying it again.
    public var isHalfDone: Bool = false
    /// What is wrong with a registry that is not merely out of reach.
    package var registryFlaw: RegistryFlaw?

    package enum RegistryFlaw: Sendable {
        case missing
        /// It has the schema of an earlier release.
        case outdated
        case damaged
    }

    /// Makes an error, for example in a transport or a registry of your own.
    public init(_ code: Code, _ message: String, hint: String, uid: UID? = nil) {
        self.code = code
        self.message = message
        self.hint = hint
        self.uid = uid
    }

    /// The cause.
    public var description: String { message }

    package static func missingTrait(_ trait: String, for feature: String) -> NTAGError {
        NTAGError(
            .notBuilt, "this build has no support for \(feature)",
            hint: "add \(trait) to the traits of the dependency in Package.swift")
    }

    /// Keeps an error of this type and wraps any other under `code`.
    public init(wrapping error: any Error, as code: Code, hint: String) {
        self = error as? NTAGError ?? NTAGError(code, String(describing: error), hint: hint)
    }
}
