/// A part of a URL that the tag fills in.
public enum TapField: Int, CaseIterable, Sendable {
    /// The encrypted UID and counter.
    case picc
    /// The UID in the clear.
    case uid
    /// The read counter in the clear.
    case counter
    /// Encrypted file data.
    case fileData
    /// A TagTamper's two status letters.
    case tamper
    /// The MAC.
    case mac

    /// How a template writes it.
    public var placeholder: String { facts.placeholder }

    /// The name of its offset in the file settings (data sheet table 69).
    public var offsetName: String { facts.offsetName }

    /// How many characters the tag writes. Nil for {picc} and {enc}, whose lengths vary.
    public var fixedLength: Int? { facts.length }

    @inline(__always)
    private var facts: (placeholder: String, offsetName: String, length: Int?) {
        switch self {
        case .picc: ("{picc}", "PICCDataOffset", nil)
        case .uid: ("{uid}", "UIDOffset", 14)
        case .counter: ("{ctr}", "SDMReadCtrOffset", 6)
        case .fileData: ("{enc}", "SDMENCOffset", nil)
        case .tamper: ("{tt}", "TTStatusOffset", 2)
        case .mac: ("{mac}", "SDMMACOffset", 16)
        }
    }
}
