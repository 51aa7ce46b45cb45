internal import NTAG424Bolt

/// Says what to do with each request, free of any HTTP library.
protocol Routes {
    func route(_ request: HTTPRequest) -> RouteStep
}

struct HTTPRequest {
    /// As it was sent.
    let method: String
    /// The path and query, as they were sent.
    let target: String
    /// Gives a header's value.
    let header: (StaticString) -> String?
    /// Nil while that of a POST has not been read.
    let body: [UInt8]?
}

enum RouteStep {
    static let bodyLimit: Int = 1 << 20

    case reply(Reply)
    /// The closure words the registry's answer, on any thread.
    case ask(TapRequest, (RequestQueue.Answer) -> Reply)
    /// Call again with the body.
    case readBody

    static func readBody(of request: HTTPRequest) -> RouteStep {
        request.header("Content-Length").flatMap { Int($0) } ?? 0 > bodyLimit ? .reply(.tooLarge) : .readBody
    }

    static func wrongMethod(allowing methods: String) -> RouteStep {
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
    func route(_ request: HTTPRequest) -> RouteStep {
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
