package import NTAG424Bolt

/// Says what to do with each request, free of any HTTP library.
package protocol Routes {
    func route(_ request: HTTPRequest) -> RouteStep
}

package struct HTTPRequest {
    /// As it was sent.
    package let method: String
    /// The path and query, as they were sent.
    package let target: String
    /// Gives a header's value.
    package let header: (StaticString) -> String?
    /// Nil while that of a POST has not been read.
    package let body: [UInt8]?
}

package enum RouteStep {
    static let bodyLimit: Int = 1 << 20

    case reply(Reply)
    /// The closure words the registry's answer, on any thread.
    case ask(TapRequest, (RequestQueue.Answer) -> Reply)
    /// The closure gives the reply in a task of its own, while other requests are served.
    case later(@Sendable () async -> Reply)
    /// Call again with the body.
    case readBody

    package static func readBody(of request: HTTPRequest) -> RouteStep {
        request.header("Content-Length").flatMap { Int($0) } ?? 0 > bodyLimit ? .reply(.tooLarge) : .readBody
    }

    package static func wrongMethod(allowing methods: String) -> RouteStep {
        .reply(
            .failure(405, "usage", "that method is not allowed here", hint: "use \(methods)").adding([
                ("Allow", methods)
            ]))
    }

    /// For other work on the registry than taps. If it throws, the registry counts as out of reach.
    static func task(_ work: @escaping (TapChecker, CancellationCheck) throws -> Reply) -> RouteStep {
        var reply = Reply.unavailable
        return .ask(TapRequest { reply = try work($0, $1) }) { (try? $0.get()) == nil ? .unavailable : reply }
    }
}

extension Issuer: Routes {
    package func route(_ request: HTTPRequest) -> RouteStep {
        guard let action = action(at: request.target) else {
            return .reply(.failure(404, "usage", "there is no such link, or it has expired", hint: "ask for a new one"))
        }
        guard request.method == "POST" else { return .wrongMethod(allowing: "POST") }
        guard let body = request.body else { return .readBody(of: request) }
        return .task { [self] _, _ in
            let (status, text) = answer(action, body: body)
            return Reply(status: UInt32(clamping: status), body: Array(text.utf8))
        }
    }
}
