import Foundation
import NTAG424IO
import Synchronization

/// A Unix socket in front of the PostgreSQL cluster, which can fall silent.
final class Relay: Sendable {
    private final class State: Sendable {
        let isFrozen = Atomic(false)
    }

    private static let socketName = ".s.PGSQL.5432"

    let folder = Scratch()
    private let listener: Descriptor
    private let state = State()

    init() throws {
        listener = try Self.socket(at: folder[Self.socketName]) { bind($0, $1, $2) == 0 && listen($0, 16) == 0 }
        Thread.detachNewThread { [listener, state] in
            while case let number = accept(listener.number, nil, nil), number >= 0 {
                let client = Descriptor(number, named: "a socket")
                let path = "\(Cluster.folder!)/\(Self.socketName)"
                guard let server = try? Self.socket(at: path, { connect($0, $1, $2) == 0 }) else { continue }
                for (from, to) in [(client, server), (server, client)] {
                    Thread.detachNewThread { Self.pump(from, to, state) }
                }
            }
        }
    }

    deinit { shutdown(listener.number, Int32(SHUT_RDWR)) }

    /// What is sent meanwhile arrives afterwards, as with SIGSTOP and SIGCONT.
    func set(frozen: Bool) { state.isFrozen.store(frozen, ordering: .relaxed) }

    private static func pump(_ from: Descriptor, _ to: Descriptor, _ state: State) {
        defer { shutdown(to.number, Int32(SHUT_RDWR)) }
        while let chunk = try? from.readAvailable(upTo: 1 << 16), !chunk.isEmpty {
            while state.isFrozen.load(ordering: .relaxed) { usleep(1000) }
            guard send(to.number, chunk, chunk.count, Int32(MSG_NOSIGNAL)) == chunk.count else { return }
        }
    }

    private static func socket(at path: String, _ use: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Bool) throws
        -> Descriptor
    {
        let socket = Descriptor(
            Glibc.socket(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0), named: "a socket")
        var name = sockaddr_un()
        name.sun_family = sa_family_t(AF_UNIX)
        withUnsafeMutableBytes(of: &name.sun_path) { $0.copyBytes(from: path.utf8) }
        let works = withUnsafeBytes(of: name) {
            use(socket.number, $0.baseAddress!.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
        }
        guard works else { throw Problem(errno) }
        return socket
    }
}
