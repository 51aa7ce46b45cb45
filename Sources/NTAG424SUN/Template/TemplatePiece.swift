/// A template, cut up.
enum TemplatePiece: Hashable, Sendable {
    case text([UInt8])
    /// `length` is nil where it is not fixed: for {picc}, which depends on the mode, and for a bare {enc}.
    case field(TapField, length: Int?)
    case macStart
    /// `{any}`: text that differs from tag to tag.
    case anyText

    /// Stands for {any} in a blank URL. No template can hold this byte.
    static let anyBlank: UInt8 = 0x7F

    var field: TapField? {
        if case .field(let field, _) = self { field } else { nil }
    }

    /// What a new card holds here: the text, or zero digits. A bare {enc} gets one block.
    func blank(_ cipher: CipherMode) -> [UInt8] {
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
    var firstFixedByte: UInt8? {
        if case .text(let text) = first(where: { $0 != .macStart }) { text.first } else { nil }
    }
}
