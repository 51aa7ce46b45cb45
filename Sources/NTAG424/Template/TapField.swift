/// A part of a URL that the tag fills in.
package enum TapField: Int, CaseIterable, Sendable {
    case picc
    case uid
    case counter
    case fileData
    case tamper
    case mac

    package var placeholder: String {
        switch self {
        case .picc: "{picc}"
        case .uid: "{uid}"
        case .counter: "{ctr}"
        case .fileData: "{enc}"
        case .tamper: "{tt}"
        case .mac: "{mac}"
        }
    }
}

/// A template, cut up.
enum TemplatePiece: Hashable, Sendable {
    case text([UInt8])
    /// `length` is nil where it is not fixed: for {picc}, which depends on the mode, and for a bare {enc}.
    case field(TapField, length: Int?)
    case macStart

    var field: TapField? {
        if case .field(let field, _) = self { field } else { nil }
    }

    /// What a new card holds here: the text, or zero digits. A bare {enc} gets one block.
    func blank(_ cipher: CipherMode) -> [UInt8] {
        switch self {
        case .text(let text): text
        case .macStart: []
        case .field(let field, let length):
            [UInt8](repeating: UInt8(ascii: "0"), count: length ?? (field == .picc ? cipher.piccDigits : 32))
        }
    }
}
