internal import NTAG424
internal import NTAG424IO

/// What whoever tapped gets to know: no UID, and no cause that would help a forger.
enum TapAnswer: String, CaseIterable {
    case valid
    case tampered
    case replayed
    case refused
    case unavailable

    init(_ status: TapStatus?) {
        self =
            switch status {
            case .valid: .valid
            case .tampered: .tampered
            case .replayed: .replayed
            case nil: .unavailable
            default: .refused
            }
    }

    func reply(asPage: Bool) -> Reply { Self.replies[2 * index + (asPage ? 1 : 0)] }

    /// For a proxy, which lets any 2xx through and passes other bodies on to a wallet (LUD-03).
    var denial: Reply {
        let reason =
            switch self {
            case .tampered: "This tag is genuine, and its seal has been opened."
            case .replayed: "This tap was used before. Tap again."
            case .unavailable: "Taps cannot be checked right now. Tap again in a moment."
            case .valid, .refused: "This tap could not be verified."
            }
        return .json(self == .unavailable ? 503 : 403, JSON(["status": "ERROR", "reason": reason]))
    }

    private var index: Int { Self.allCases.firstIndex(of: self) ?? 0 }

    private static let replies: [Reply] = allCases.flatMap { [$0.json, $0.page] }.enumerated().map { id, reply in
        var fixed = reply
        fixed.fixedID = id
        return fixed
    }

    private var json: Reply {
        self == .unavailable
            ? .unavailable : Reply(status: status, body: #"{"status":""#.utf8 + Array(rawValue.utf8) + #""}"#.utf8)
    }

    /// All of its text is fixed, so nothing from a request can get into it.
    private var page: Reply {
        let (title, text, colour, glyph) =
            switch self {
            case .valid:
                ("Verified", "This tag or card is genuine, and the tap is new.", "#15803d", "M7 12.5l3.5 3.5L17 9")
            case .tampered:
                (
                    "Seal opened", "This tag is genuine, and its seal has been opened.", "#b91c1c", "M12 7v6m0 3.5v.1"
                )
            case .replayed:
                (
                    "Tap already used", "This link was opened before. Tap the tag or card again for a new one.",
                    "#b45309",
                    "M12 7v5.5l3 2"
                )
            case .refused:
                (
                    "Not verified", "This tap could not be verified. Tap again, or ask whoever issued the tag or card.",
                    "#b91c1c", "M8.5 8.5l7 7m0-7l-7 7"
                )
            case .unavailable:
                (
                    "Try again later", "Taps cannot be checked right now. Tap again in a moment.", "#475569",
                    "M12 7v6m0 3.5v.1"
                )
            }
        let html = """
            <!doctype html>
            <html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
            <meta name="color-scheme" content="light dark"><link rel="icon" href="data:,"><title>\(title)</title>
            <style>
            body{margin:0;min-height:100vh;display:grid;place-items:center;font:1.1rem/1.5 system-ui,sans-serif}
            main{max-width:20rem;padding:2rem;text-align:center}svg{width:7rem}
            h1{margin:1rem 0 .5rem;font-size:1.75rem}p{margin:0;opacity:.75}
            </style>
            <main data-status="\(rawValue)"><svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="12" cy="12" r="12" fill="\(colour)"/>
            <path d="\(glyph)" fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>
            <h1>\(title)</h1><p>\(text)</p></main></html>
            """
        return Reply(
            status: status, contentType: "text/html; charset=utf-8", body: Array(html.utf8),
            headers: [
                ("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:"),
                ("Referrer-Policy", "no-referrer"),
            ])
    }

    private var status: UInt32 {
        switch self {
        case .valid: 200
        case .replayed: 409
        case .tampered, .refused: 403
        case .unavailable: 503
        }
    }
}
