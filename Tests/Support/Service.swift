import Foundation
import NTAG424
import NTAG424IO
import Synchronization

/// A loopback HTTP server that answers as a Bolt service does.
final class Service: Sendable {
    struct Request {
        let method: String
        let target: String
        let body: JSON?
        var head = ""
        var text = ""
    }

    /// Nil hangs up without an answer.
    typealias Handler = @Sendable (_ request: Request, _ earlier: Int) -> (status: Int, body: String)?

    private final class Log: Sendable {
        let requests = Mutex<[Request]>([])
    }

    let address: String
    private let listener: Descriptor
    private let log = Log()

    var requests: [Request] { log.requests.withLock { $0 } }

    /// A socket on a loopback port, and its HOST:PORT. Port 0 stands for a free one.
    static func listen(on port: UInt16 = 0) throws -> (listener: Descriptor, endpoint: String) {
        let listener = Descriptor(
            socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0), named: "a socket")
        var name = sockaddr_in()
        (name.sin_family, name.sin_addr.s_addr) = (sa_family_t(AF_INET), UInt32(0x7F00_0001).bigEndian)
        var size = socklen_t(MemoryLayout<sockaddr_in>.size)
        let number = listener.number
        var reuses: Int32 = 1
        if port != 0 { setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &reuses, 4) }
        name.sin_port = port.bigEndian
        try withUnsafeMutableBytes(of: &name) { raw in
            let pointer = raw.baseAddress!.assumingMemoryBound(to: sockaddr.self)
            guard bind(number, pointer, size) == 0, Glibc.listen(number, 8) == 0,
                getsockname(number, pointer, &size) == 0
            else { throw Problem(errno) }
        }
        return (listener, "127.0.0.1:\(UInt16(bigEndian: name.sin_port))")
    }

    /// - Parameters:
    ///   - headers: Go with every answer, each ending in a line break.
    ///   - isConcurrent: Whether each request gets a thread of its own, so that the handler may keep it waiting.
    init(port: UInt16 = 0, headers: String = "", isConcurrent: Bool = false, _ handler: @escaping Handler) throws {
        let socket = try Self.listen(on: port)
        listener = socket.listener
        address = "http://" + socket.endpoint
        let serve: @Sendable (Int32) -> Void = { [log] number in
            let connection = Descriptor(number, named: "a socket")
            defer { withExtendedLifetime(connection) { _ = shutdown(number, Int32(SHUT_RDWR)) } }
            guard let request = Self.read(from: connection) else { return }
            let earlier = log.requests.withLock {
                $0.append(request)
                return $0.count - 1
            }
            guard let (status, body) = handler(request, earlier) else { return }
            let head =
                "HTTP/1.1 \(status) X\r\nConnection: close\r\nLocation: /elsewhere\r\n\(headers)Content-Length: \(body.utf8.count)\r\n\r\n"
            _ = (head + body).withCString { send(number, $0, strlen($0), Int32(MSG_NOSIGNAL)) }
        }
        Thread.detachNewThread { [listener] in
            while case let number = accept(listener.number, nil, nil), number >= 0 {
                if isConcurrent { Thread.detachNewThread { serve(number) } } else { serve(number) }
            }
        }
    }

    deinit { shutdown(listener.number, Int32(SHUT_RDWR)) }

    func deepLink(_ action: String, _ target: String) -> String {
        "boltcard://\(action)?url=" + (address + target).addingPercentEncoding(withAllowedCharacters: .alphanumerics)!
    }

    private static func read(from connection: Descriptor) -> Request? {
        var text = ""
        while let chunk = try? connection.readAvailable(upTo: 4096), !chunk.isEmpty {
            text += String(utf8: chunk)
            let parts = text.components(separatedBy: "\r\n\r\n")
            let length = text.firstMatch(of: /Content-Length: (\d+)/).flatMap { Int($0.1) } ?? 0
            guard parts.count > 1, parts[1].utf8.count >= length else { continue }
            let words = parts[0].split(separator: " ")
            let isJSON = parts[0].contains("Content-Type: application/json")
            return Request(
                method: String(words[0]), target: String(words[1]),
                body: isJSON ? try? JSON(parsing: Array(parts[1].utf8)) : nil, head: parts[0], text: parts[1])
        }
        return nil
    }
}

extension CardKeys {
    /// Members for a JSON object, such as `"k0":"…"`.
    func members(_ prefix: String = "k", count: Int = 5) -> String {
        KeySlot.allCases.prefix(count).map { #""\#(prefix)\#($0.rawValue)":"\#(self[$0].exposedHex().lowercased())""# }
            .joined(separator: ",")
    }

    var cells: String { KeySlot.allCases.map { self[$0].exposedHex() }.joined(separator: ",") }

    var setupJSON: String {
        #"{"protocol_name":"create_bolt_card_response","protocol_version":2,"card_name":"Tea","lnurlw_base":"lnurlw://s.example/ln",\#(members()),"uid_privacy":"N"}"#
    }
}
