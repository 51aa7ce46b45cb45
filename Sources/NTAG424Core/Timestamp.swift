#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

/// Times as milliseconds since 1970, and as RFC 3339.
public enum Timestamp {
    /// Up to the end of the year 9999.
    private static let range: Range<Double> = 0..<253_402_300_800
    private static let wholeStyle: Date.ISO8601FormatStyle = Date.ISO8601FormatStyle()
    private static let fractionalStyle: Date.ISO8601FormatStyle = Date.ISO8601FormatStyle(
        includingFractionalSeconds: true)

    /// By this machine's clock.
    public static var now: Int64 { Int64(Date.now.timeIntervalSince1970 * 1000) }

    /// In UTC, such as 2026-12-25T15:52:26.071Z.
    public static func text(_ time: Int64) -> String {
        // The style cuts a fraction off, and a Double may lie just below its millisecond.
        fractionalStyle.format(Date(timeIntervalSince1970: (Double(time) + 0.25) / 1000))
    }

    /// Reads a time with its offset, or a date for the start of that day in UTC.
    public static func parse(_ text: String) -> Int64? {
        var whole = text.utf8.count == 10 ? text + "T00:00:00Z" : text
        if whole.utf8.contains(where: { $0 == 0x20 || $0 != $0.asciiUppercased }) {
            whole = whole.uppercased().replacing(" ", with: "T")
        }
        let style = whole.utf8.contains(UInt8(ascii: ".")) ? fractionalStyle : wholeStyle
        guard let seconds = try? style.parse(whole).timeIntervalSince1970, range.contains(seconds) else { return nil }
        return Int64((seconds * 1000).rounded())
    }
}
