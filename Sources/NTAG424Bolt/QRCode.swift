#if QR
internal import CQREncode
#endif

/// A QR code for a terminal or a page. It needs the trait QR.
public struct QRCode: Sendable {
    /// Rows of modules, true for dark, with the quiet zone around them.
    let modules: [[Bool]]

    /// - Parameters:
    ///   - text: What the code holds.
    ///   - margin: The width of the quiet zone in modules. ISO 18004 asks for four.
    public init(_ text: String, margin: Int = 4) throws(NTAGError) {
        #if QR
        guard let code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L) else {
            throw NTAGError(.outputFailed, "libqrencode made no code", hint: "use the text in its place")
        }
        defer { QRcode_free(code) }
        let width = Int(code.pointee.width)
        let span = -margin..<width + margin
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

    /// Black on white, and as large as its place in a page. Each run of dark modules is one rectangle.
    public var svg: String {
        let runs = modules.enumerated().flatMap { top, row in
            row.indices.split { !row[$0] }.map { "M\($0.lowerBound) \(top)h\($0.count)v1h-\($0.count)z" }
        }
        let width = modules.count
        return #"<svg viewBox="0 0 \#(width) \#(width)" shape-rendering="crispEdges" role="img" aria-label="QR code">"#
            + #"<rect width="\#(width)" height="\#(width)" fill="white"/><path d="\#(runs.joined())"/></svg>"#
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
