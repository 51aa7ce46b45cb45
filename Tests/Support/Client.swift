import Foundation
import NTAG424IO
import Testing

/// A running `ntag424 serve`, and a plain HTTP client for it.
struct Served {
    struct Answer {
        let status: Int
        let head: String
        let body: String
    }

    let child: Child
    let port: UInt16

    init(_ user: User, _ options: [String] = []) async throws {
        let child = try user.start(["serve", "--listen", "127.0.0.1:0"] + options)
        try await eventually { child.outputSoFar.hasSuffix("\n") || child.errorsSoFar.contains("error") }
        self.child = child
        port = try #require(
            child.outputSoFar.dropLast().split(separator: ":").last.flatMap { UInt16($0.filter(\.isNumber)) },
            "\(child.errorsSoFar)")
    }

    init(child: Child, port: UInt16) { (self.child, self.port) = (child, port) }

    func begin(_ text: String) throws -> Descriptor {
        let socket = try Sockets.connect(host: "127.0.0.1", port: port)
        _ = text.withCString { send(socket.number, $0, strlen($0), Int32(MSG_NOSIGNAL)) }
        return socket
    }

    func answer(on socket: Descriptor) -> Answer {
        let parts = String(utf8: (try? socket.readFully(count: 1 << 24)) ?? []).components(separatedBy: "\r\n\r\n")
        return Answer(
            status: Int(parts[0].dropFirst(9).prefix(3)) ?? 0, head: parts[0], body: parts.dropFirst().joined())
    }

    func text(_ method: String, _ url: String, _ headers: [String] = [], body: String = "") -> String {
        let target = url.hasPrefix("/") ? url : "/" + url.split(separator: "/", maxSplits: 2).last!
        let length = headers.contains { $0.hasPrefix("Content-Length") } ? [] : ["Content-Length: \(body.utf8.count)"]
        return (["\(method) \(target) HTTP/1.1", "Host: x", "Connection: close"] + length + headers + ["", body])
            .joined(separator: "\r\n")
    }

    func ask(_ method: String, _ url: String, _ headers: String..., body: String = "") throws -> Answer {
        answer(on: try begin(text(method, url, headers, body: body)))
    }
}
