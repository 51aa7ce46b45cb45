#if canImport(FoundationEssentials)
public import FoundationEssentials
#else
public import Foundation
#endif

extension NTAGError: LocalizedError {
    /// The `message`. Like the `hint`, it is in English.
    public var errorDescription: String? { message }

    /// The `hint`.
    public var recoverySuggestion: String? { hint }
}
