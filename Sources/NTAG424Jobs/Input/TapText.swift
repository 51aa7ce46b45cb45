internal import NTAG424Tables

/// What can be told of a line or a cell without a template.
extension ArraySlice<UInt8> {
    private static let macDigits: Int = 16

    /// Whether it has as many hex digits in a row as a MAC. Every tap has.
    var mayHoldMAC: Bool {
        // A MAC mostly comes last.
        var run = 0
        return count >= Self.macDigits
            && reversed().contains { byte in
                run = (run &+ 1) &* (Hex.value(of: byte) == nil ? 0 : 1)
                return run == Self.macDigits
            }
    }

    var resemblesTap: Bool { mayHoldMAC && (has(UInt8(ascii: "/")) || has(UInt8(ascii: "="))) }

    /// Whether it may be one of a tap's longer fields, which a table has in a column of its own.
    var isField: Bool { count >= Self.macDigits && allSatisfy { Hex.value(of: $0) != nil } }

    /// Whether it starts as a URL, a path or a query does.
    var resemblesURL: Bool {
        first == UInt8(ascii: "/") || first == UInt8(ascii: "?")
            || drop(while: \.isASCIILetter).starts(with: "://".utf8)
    }

    /// This path with a query. Nil unless it is a URL or a path that has none yet, and the other text has parameters.
    func withQuery(_ query: ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
        guard resemblesURL, !has(UInt8(ascii: "?")), query.has(UInt8(ascii: "=")) else { return nil }
        return self + "?".utf8 + query.trimmingPrefix("?".utf8)
    }
}
