/// One record of an NDEF message.
public struct NDEFRecord: Hashable, Sendable {
    /// How the `type` field is to be read (the TNF).
    public enum Format: UInt8, Sendable {
        /// No type and no payload.
        case empty = 0
        /// A type of the NFC Forum, such as `U` or `T`.
        case wellKnown
        /// A MIME type.
        case media
        /// A URI that names the type.
        case absoluteURI
        /// A type of the form `domain:name`.
        case external
        /// A payload without a type.
        case unknown
    }

    /// How `type` is to be read.
    public let format: Format
    /// The record's type.
    public let type: [UInt8]
    /// The record's id, usually empty.
    public let id: [UInt8]
    /// The record's content.
    public internal(set) var payload: [UInt8]

    /// Type and id are at most 255 bytes each.
    public init(format: Format, type: [UInt8], id: [UInt8] = [], payload: [UInt8]) throws(NTAGError) {
        guard type.count <= 255, id.count <= 255 else {
            throw NTAGError(.usage, "an NDEF type or id is longer than 255 bytes", hint: "shorten it")
        }
        let needsType = format != .empty && format != .unknown
        guard type.isEmpty != needsType, format != .empty || (id.isEmpty && payload.isEmpty) else {
            throw NTAGError(
                .usage, "the NDEF record's fields do not fit its format",
                hint: "an empty record has no fields, an unknown one no type, and every other one needs a type")
        }
        self.init(unchecked: format, type: type, id: id, payload: payload)
    }

    /// Skips the checks above, so that a record read from a card is shown as it is. Type and id must fit in 255 bytes.
    package init(unchecked format: Format, type: [UInt8], id: [UInt8] = [], payload: [UInt8]) {
        self.format = format
        self.type = type
        self.id = id
        self.payload = payload
    }

    private static let uriType: UInt8 = UInt8(ascii: "U")
    private static let textType: UInt8 = UInt8(ascii: "T")

    /// The abbreviations of the URI record type, by code.
    private static let uriPrefixes: [String] = [
        "", "http://www.", "https://www.", "http://", "https://", "tel:", "mailto:", "ftp://anonymous:anonymous@",
        "ftp://ftp.", "ftps://", "sftp://", "smb://", "nfs://", "ftp://", "dav://", "news:", "telnet://", "imap:",
        "rtsp://", "urn:", "pop:", "sip:", "sips:", "tftp:", "btspp://", "btl2cap://", "btgoep://", "tcpobex://",
        "irdaobex://", "file://", "urn:epc:id:", "urn:epc:tag:", "urn:epc:pat:", "urn:epc:raw:", "urn:epc:", "urn:nfc:",
    ]

    /// A URI record, with the longest prefix abbreviated that can be.
    public init(uri: String) {
        self.init(uri: Array(uri.utf8), abbreviatingAtMost: .max)
    }

    /// Abbreviates at most `limit` bytes. The tag mirrors into the stored bytes and computes its MAC over them, so a
    /// template must keep those parts spelled out.
    package init(uri: [UInt8], abbreviatingAtMost limit: Int) {
        var code = 0
        var length = 0
        for (index, prefix) in Self.uriPrefixes.enumerated()
        where prefix.utf8.count > length && prefix.utf8.count <= limit && uri.starts(with: prefix.utf8) {
            code = index
            length = prefix.utf8.count
        }
        self.init(unchecked: .wellKnown, type: [Self.uriType], payload: [UInt8(code)] + uri.dropFirst(length))
    }

    /// A text record, in UTF-8 or in big-endian UTF-16.
    public init(text: String, language: String = "en", isUTF16: Bool = false) throws(NTAGError) {
        guard language.utf8.count < 64 else {
            throw NTAGError(.usage, "the language code is longer than 63 bytes", hint: "use a code such as en or pt-BR")
        }
        // A text that itself starts like a byte order mark needs a real one before it.
        let mark: [UInt16] = [0xFEFF, 0xFFFE].contains(text.utf16.first) ? [0xFEFF] : []
        let body = isUTF16 ? (mark + text.utf16).flatMap { $0.bigEndianBytes(2) } : Array(text.utf8)
        self.init(
            unchecked: .wellKnown, type: [Self.textType],
            payload: [UInt8(language.utf8.count) | (isUTF16 ? 0x80 : 0)] + language.utf8 + body)
    }

    /// The URI, if this is a URI record or has an absolute one for its type. A reserved prefix code stands for none.
    public var uri: String? {
        if format == .absoluteURI { return String(decoding: type, as: UTF8.self) }
        guard format == .wellKnown, type == [Self.uriType], let code = payload.first else { return nil }
        let prefix = Int(code) < Self.uriPrefixes.count ? Self.uriPrefixes[Int(code)] : ""
        return prefix + String(decoding: payload.dropFirst(), as: UTF8.self)
    }

    /// The records inside, if this is a smart poster.
    var posterRecords: [NDEFRecord] {
        format == .wellKnown && type == Array("Sp".utf8) ? (try? NDEFMessage(bytes: payload))?.records ?? [] : []
    }

    /// The text and its language, if this is a text record.
    public var text: (text: String, language: String)? {
        var reader = ByteReader(payload)
        guard format == .wellKnown, type == [Self.textType], let status = reader.byte(),
            let language = reader.bytes(Int(status & 0x3F))
        else { return nil }
        let text = status & 0x80 == 0 ? String(decoding: reader.rest, as: UTF8.self) : String(utf16: Array(reader.rest))
        return (text, String(decoding: language, as: UTF8.self))
    }
}
