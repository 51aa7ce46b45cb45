package import NTAG424IO

/// An HTTP answer. None may be cached.
package struct Reply: Sendable {
    let status: UInt32
    var contentType: String = "application/json"
    var body: [UInt8] = []
    var headers: [(name: String, value: String)] = []
    /// Set if the reply never changes, so that the daemon can build it once and reuse it.
    var fixedID: Int?

    /// For HEAD. It must not look like a verdict.
    static let nothing: Reply = Reply(status: 204)
    static let healthy: Reply = Reply(status: 200, body: Array(#"{"status":"ok"}"#.utf8))
    static let unavailable: Reply = failure(
        503, "registry_unavailable", "the registry is out of reach", hint: "tap again later")
    static let tooLarge: Reply = failure(
        413, "usage", "the body is over 1 MiB", hint: "send the URLs in several requests")

    static let headTooLarge: Reply = failure(
        431, "usage", "the request line and headers are over 16 KiB", hint: "send fewer")
    static let notFound: Reply = failure(404, "usage", "there is no such route", hint: "see /openapi.json")

    package static func json(_ status: UInt32, _ json: JSON) -> Reply {
        Reply(status: status, body: Array(json.text.utf8))
    }

    package static func failure(_ status: UInt32, _ code: String, _ message: String, hint: String) -> Reply {
        json(status, JSON(["status": "error", "code": code, "message": message, "hint": hint]))
    }

    package static func file(_ body: [UInt8], type: String) -> Reply {
        Reply(status: 200, contentType: type, body: body)
    }

    package func adding(_ more: [(name: String, value: String)]) -> Reply {
        guard !more.isEmpty else { return self }
        return Reply(status: status, contentType: contentType, body: body, headers: headers + more)
    }
}
