/// The Unicode encodings that a byte order mark can name.
package enum TextEncoding: CaseIterable, Sendable {
    case utf8
    case utf16BigEndian
    case utf16LittleEndian

    package var byteOrderMark: [UInt8] {
        switch self {
        case .utf8: [0xEF, 0xBB, 0xBF]
        case .utf16BigEndian: [0xFE, 0xFF]
        case .utf16LittleEndian: [0xFF, 0xFE]
        }
    }

    /// Removes the byte order mark of one of `candidates` from the front of `bytes`, and gives its encoding.
    package static func takeMark(
        from bytes: inout ArraySlice<UInt8>, among candidates: [TextEncoding] = allCases
    ) -> TextEncoding? {
        guard let encoding = candidates.first(where: { bytes.starts(with: $0.byteOrderMark) }) else { return nil }
        bytes = bytes.dropFirst(encoding.byteOrderMark.count)
        return encoding
    }

    /// Nil unless the bytes are UTF-8. `String(validating:as:)` would ask for iOS 18.
    package static func strictUTF8(_ bytes: [UInt8]) -> String? {
        let text = String(decoding: bytes, as: UTF8.self)
        return text.utf8.elementsEqual(bytes) ? text : nil
    }

    /// Invalid sequences become U+FFFD. In UTF-16, an odd last byte is ignored.
    package func decode(_ bytes: ArraySlice<UInt8>) -> String {
        guard self != .utf8 else { return String(decoding: bytes, as: UTF8.self) }
        let units = stride(from: bytes.startIndex, to: bytes.endIndex - 1, by: 2).map { utf16Unit(in: bytes, at: $0) }
        return String(decoding: units, as: UTF16.self)
    }

    /// Where the last whole character of UTF-16 ends. What follows needs more bytes before it can be decoded.
    package func endOfWholeUTF16(in bytes: ArraySlice<UInt8>) -> Int {
        let end = bytes.endIndex - bytes.count % 2
        let endsInsidePair = end > bytes.startIndex && UTF16.isLeadSurrogate(utf16Unit(in: bytes, at: end - 2))
        return endsInsidePair ? end - 2 : end
    }

    private func utf16Unit(in bytes: ArraySlice<UInt8>, at index: Int) -> UInt16 {
        let unit = UInt16(bytes[index]) << 8 | UInt16(bytes[index + 1])
        return self == .utf16BigEndian ? unit : unit.byteSwapped
    }
}
