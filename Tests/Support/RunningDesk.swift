import NTAG424IO
import Testing

/// A running `ntag424 desk`, and its routes as its page uses them.
struct RunningDesk {
    let served: Served
    let link: String

    /// Runs a desk for the length of the block.
    ///
    /// - Returns: What it has printed.
    @discardableResult
    static func running(_ user: User, _ options: [String], _ body: (RunningDesk) async throws -> Void) async throws
        -> Child.Result
    {
        let child = try user.start(["desk", "--listen", "127.0.0.1:0", "--json"] + options)
        do {
            try await eventually { child.outputSoFar.contains("\n") }
            let first = try JSON(parsing: Array(child.outputSoFar.prefix { $0 != "\n" }.utf8))
            let port = try #require(
                first.field("listen")?.split(separator: ":").last.flatMap { UInt16($0) }, "\(first.text)")
            try await body(RunningDesk(served: Served(child: child, port: port), link: first.string("link")))
        } catch {
            await child.stop()
            throw error
        }
        return await child.stop()
    }

    func ask(_ method: String, _ url: String, host: String = "127.0.0.1", _ headers: [String] = [], body: String = "")
        throws
        -> Served.Answer
    {
        let text = served.text(method, url, headers, body: body).replacing("Host: x", with: "Host: \(host)")
        return served.answer(on: try served.begin(text))
    }

    @discardableResult
    func post(_ action: String, _ body: KeyValuePairs<String, (any JSONConvertible)?>) throws -> JSON {
        let answer = try ask("POST", link + action, ["Content-Type: application/json"], body: JSON(body).text)
        return try JSON(parsing: Array(answer.body.utf8))
    }

    func state() throws -> JSON { try JSON(parsing: Array(ask("GET", link + "state").body.utf8)) }

    /// Waits until the first panel's JSON holds each of these texts.
    @discardableResult
    func panel(showing texts: String..., sourceLocation: SourceLocation = #_sourceLocation) async throws -> JSON {
        var panel = JSON.null
        for _ in 0..<3000 {
            panel = try state()["panels"]?.items.first ?? .null
            if texts.allSatisfy(panel.text.contains) { return panel }
            try await Task.sleep(for: .milliseconds(20))
        }
        try #require(Bool(false), "the panel lacks \(texts): \(panel.text)", sourceLocation: sourceLocation)
        return panel
    }
}
