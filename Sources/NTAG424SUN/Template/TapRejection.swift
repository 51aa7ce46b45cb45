#if canImport(FoundationEssentials)
public import FoundationEssentials
#else
public import Foundation
#endif

/// Why a URL is no genuine tap.
public struct TapRejection: LocalizedError, Equatable, Sendable, CustomStringConvertible {
    /// The stage that failed.
    public enum Kind: Sendable {
        /// It is no SUN URL of this template.
        case malformed
        /// It is well formed, but the keys or the MAC do not fit.
        case invalid
    }

    /// The stage that failed.
    public let kind: Kind
    /// The cause, for the operator. It repeats nothing of the URL.
    public let reason: String

    /// The reason.
    public var description: String { reason }

    /// The reason.
    public var errorDescription: String? { reason }

    package static func malformed(_ reason: String) -> TapRejection { TapRejection(kind: .malformed, reason: reason) }

    package static func invalid(_ reason: String) -> TapRejection { TapRejection(kind: .invalid, reason: reason) }
}
