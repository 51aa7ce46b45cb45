internal import NTAG424IO

/// What can be told of a line or a cell without a template.
extension ArraySlice<UInt8> {
    /// Spaces that do not show: no-break, narrow, of zero width, and the byte order mark of a file that was appended.
    private static let padding: [[UInt8]] = ["\u{A0}", "\u{202F}", "\u{200B}", "\u{FEFF}"].map { [UInt8]($0.utf8) }
    private static let macDigits: Int = 16

    var withoutPadding: ArraySlice<UInt8> {
        var rest = trimmed
        while rest.first ?? 0 > 0x7F, let space = Self.padding.first(where: rest.starts) {
            rest = rest.dropFirst(space.count).trimmed
        }
        while rest.last ?? 0 > 0x7F, let space = Self.padding.first(where: { rest.suffix($0.count) == $0[...] }) {
            rest = rest.dropLast(space.count).trimmed
        }
        return rest
    }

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

    var resemblesTap: Bool { mayHoldMAC && contains { $0 == UInt8(ascii: "/") || $0 == UInt8(ascii: "=") } }

    /// Whether it starts as a URL, a path or a query does.
    var resemblesURL: Bool {
        first == UInt8(ascii: "/") || first == UInt8(ascii: "?")
            || drop { $0.asciiUppercased &- 0x41 < 26 }.starts(with: "://".utf8)
    }

    /// The first HTTP request in it, such as `GET /t?… HTTP/1.1`. A log's referrer comes later.
    var request: LoggedRequest? { LoggedRequest(in: self) }

    var requestTarget: ArraySlice<UInt8>? { request?.target }

    /// The URL in a cell, which may hold a log's request.
    var url: ArraySlice<UInt8> { requestTarget ?? withoutPadding }
}
