#if QR
internal import CQREncode
#endif

/// The QR code with which a Bolt phone app wipes a card. Whoever sees it has the card's keys.
public struct WipeCode: Sendable {
    /// Rows of modules, true for dark, with the quiet zone around them.
    public let modules: [[Bool]]

    /// It needs the trait QR.
    public init(_ keys: CardKeys, uid: UID) throws(NTAGError) {
        #if QR
        guard
            let code = QRcode_encodeString8bit(
                BoltKeys.wipeJSON(keys, uid: uid), 0, QR_ECLEVEL_L)
        else {
            throw NTAGError(.outputFailed, "libqrencode made no code", hint: "use `cards export --format bolt-wipe`")
        }
        defer { QRcode_free(code) }
        let width = Int(code.pointee.width)
        let span = -4..<width + 4
        modules = span.map { row in
            span.map { column in
                (0..<width).contains(row) && (0..<width).contains(column)
                    && code.pointee.data[row * width + column] & 1 != 0
            }
        }
        #else
        throw .missingTrait("QR", for: "QR codes")
        #endif
    }

    /// Two rows to a line, with the light modules drawn, as a dark terminal needs them.
    public var lines: [String] {
        stride(from: 0, to: modules.count, by: 2).map { row in
            let below = row + 1 < modules.count ? modules[row + 1] : modules[row].map { _ in true }
            return String(
                zip(modules[row], below).map { top, bottom -> Character in
                    top ? (bottom ? " " : "▄") : (bottom ? "▀" : "█")
                })
        }
    }
}
