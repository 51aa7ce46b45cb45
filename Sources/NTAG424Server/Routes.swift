internal import NTAG424IO
internal import NTAG424Jobs

/// Says what to do with each request, free of any HTTP library.
protocol Routes {
    /// - Parameters:
    ///   - method: As it was sent.
    ///   - target: The path and query, as they were sent.
    ///   - header: Gives a header's value.
    ///   - body: Nil while that of a POST has not been read.
    func route(method: String, target: String, header: (StaticString) -> String?, body: [UInt8]?) -> RouteStep
}

enum RouteStep {
    static let bodyLimit: Int = 1 << 20

    case reply(Reply)
    case ask(Question)
    /// Call again with the body.
    case readBody

    static func readBody(unlessOver statedLength: String?) -> RouteStep {
        statedLength.flatMap { Int($0) } ?? 0 > bodyLimit ? .reply(.tooLarge) : .readBody
    }

    static func wrongMethod(allowing methods: String) -> RouteStep {
        var reply: Reply = .failure(405, "usage", "that method is not allowed here", hint: "use \(methods)")
        reply.headers = [("Allow", methods)]
        return .reply(reply)
    }
}

/// What a request asks of the registry, and how to word the answer.
struct Question {
    /// Empty for a task, and for a request that only wants to know whether the registry is there.
    let urls: [String]
    /// True for a request for metrics. It reports a slow registry as down instead of waiting for it.
    var isGauge: Bool = false
    /// Other work on the registry than taps. It runs after its group's commit, and gives the reply.
    var task: (() -> Reply)?
    /// The verdicts are nil if the registry is out of reach.
    let answer: (ArraySlice<Verdict>?, Totals) -> Reply
}

/// Routes that take only POST, and hand each body to a task.
struct PostRoutes<Route>: Routes {
    let find: (_ target: String) -> Route?
    let answer: (Route, _ body: [UInt8]) -> (status: Int, body: JSON)

    func route(method: String, target: String, header: (StaticString) -> String?, body: [UInt8]?) -> RouteStep {
        guard let route = find(target) else {
            return .reply(.failure(404, "usage", "there is no such link, or it has expired", hint: "ask for a new one"))
        }
        guard method == "POST" else { return .wrongMethod(allowing: "POST") }
        guard let body else { return .readBody(unlessOver: header("Content-Length")) }
        let task = {
            let (status, json) = answer(route, body)
            return Reply(status: UInt32(clamping: status), body: Array(json.text.utf8))
        }
        return .ask(Question(urls: [], task: task, answer: { _, _ in .unavailable }))
    }
}
