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

    /// How many characters the tag writes. Nil for {picc} and {enc}, whose lengths vary.
    package var fixedLength: Int? {
        switch self {
        case .picc, .fileData: nil
        case .uid: 14
        case .counter: 6
        case .tamper: 2
        case .mac: 16
        }
    }

    /// The name of its offset in the file settings (data sheet table 69).
    package var offsetName: String {
        switch self {
        case .picc: "PICCDataOffset"
        case .uid: "UIDOffset"
        case .counter: "SDMReadCtrOffset"
        case .fileData: "SDMENCOffset"
        case .tamper: "TTStatusOffset"
        case .mac: "SDMMACOffset"
        }
    }

    package static let macInputOffsetName: String = "SDMMACInputOffset"
}

/// A template, cut up.
package enum TemplatePiece: Hashable, Sendable {
    case text([UInt8])
    /// `length` is nil where it is not fixed: for {picc}, which depends on the mode, and for a bare {enc}.
    case field(TapField, length: Int?)
    case macStart
    /// `{any}`: text that differs from tag to tag.
    case anyText

    /// Stands for {any} in a blank URL. No template can hold this byte.
    package static let anyBlank: UInt8 = 0x7F

    package var field: TapField? {
        if case .field(let field, _) = self { field } else { nil }
    }

    /// What a new card holds here: the text, or zero digits. A bare {enc} gets one block.
    package func blank(_ cipher: CipherMode) -> [UInt8] {
        switch self {
        case .text(let text): text
        case .macStart: []
        case .anyText: [Self.anyBlank]
        case .field(let field, let length):
            [UInt8](repeating: UInt8(ascii: "0"), count: length ?? (field == .picc ? cipher.piccDigits : 32))
        }
    }
}

extension Collection<TemplatePiece> {
    /// The character that these pieces start with. Nil if there are none, or if a placeholder comes first.
    package var firstFixedByte: UInt8? {
        if case .text(let text) = first(where: { $0 != .macStart }) { text.first } else { nil }
    }
}
