/// The QR code with which a Bolt phone app wipes a card. Whoever sees it has the card's keys.
public struct WipeCode: Sendable {
    /// Rows of modules, true for dark, with the quiet zone around them.
    public let modules: [[Bool]]
    package let code: QRCode

    /// It needs the trait QR.
    public init(_ keys: CardKeys, uid: UID) throws(NTAGError) {
        code = try QRCode(BoltKeys.wipeJSON(keys, uid: uid))
        modules = code.modules
    }

    /// Two rows to a line, with the light modules drawn, as a dark terminal needs them.
    public var lines: [String] { code.lines }
}
