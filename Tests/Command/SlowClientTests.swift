import Foundation
import NTAG424IO
import Testing

@testable import NTAG424Server
@testable import NTAG424TestSupport

#if Server && Network

/// Clients without a token or a link can hold neither memory nor connections.
@Suite(.serialized, .timeLimit(.minutes(30))) struct SlowClientTests {
    private func start(_ command: String) async throws -> (Served, User) {
        // The tests have a thousand sockets open, on top of those of all other suites.
        var files = rlimit()
        getrlimit(Int32(RLIMIT_NOFILE.rawValue), &files)
        files.rlim_cur = max(files.rlim_cur, min(files.rlim_max, 8192))
        setrlimit(Int32(RLIMIT_NOFILE.rawValue), &files)

        let user = try await User.initialized()
        let child = try user.start([command, "--listen", "127.0.0.1:0", "--json"])
        try await eventually { child.outputSoFar.hasSuffix("\n") }
        let address = try JSON(parsing: Array(child.outputSoFar.utf8)).string("listen")
        return (Served(child: child, port: try #require(UInt16(address.split(separator: ":")[1]))), user)
    }

    private func drip(on socket: Descriptor) { _ = send(socket.number, "x", 1, Int32(MSG_NOSIGNAL)) }

    @Test(arguments: ["serve", "issuer"])
    func aBodyThatNoRouteTakesIsNotKept(command: String) async throws {
        let (server, user) = try await start(command)
        try await server.child.cap(megabytes: 200)
        let unfinished = server.text(
            "GET", "/", ["Content-Length: \(1 << 20)"], body: String(repeating: "x", count: (1 << 20) - 1))
        let sockets = try (0..<300).map { _ in try server.begin(unfinished) }
        #expect(try server.ask("PUT", "/healthz").status == (command == "serve" ? 405 : 404))
        for socket in sockets { shutdown(socket.number, Int32(SHUT_RDWR)) }
        #expect(await server.child.stop().status == 0)
        withExtendedLifetime(user) {}
    }

    @Test func drippingProlongsNoRequest() async throws {
        let (server, user) = try await start("serve")
        let beginnings = [
            "GET /", "GET / HTTP/1.1\r\nX: ", "GET / HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n",
        ]
        let sockets = try beginnings.map(server.begin)
        let began = ContinuousClock.now
        try await eventually {
            for socket in sockets { drip(on: socket) }
            return sockets.allSatisfy { HTTPDaemon.hasHungUp($0.number) }
        }
        #expect(ContinuousClock.now - began > .seconds(10))
        #expect(await server.child.stop().status == 0)
        withExtendedLifetime(user) {}
    }

    @Test(arguments: ["serve", "issuer"])
    func aCrowdOfDrippingClientsMakesWay(command: String) async throws {
        let (server, user) = try await start(command)
        let crowd = try (0..<1000).map { _ in try server.begin("GET / HTTP/1.1\r\nX: ") }
        let latecomer = try server.begin(server.text("PUT", "/healthz"))
        try await eventually {
            for socket in crowd { drip(on: socket) }
            var answer = pollfd(fd: latecomer.number, events: Int16(POLLIN), revents: 0)
            return poll(&answer, 1, 0) == 1
        }
        #expect(server.answer(on: latecomer).status == (command == "serve" ? 405 : 404))
        for socket in crowd { shutdown(socket.number, Int32(SHUT_RDWR)) }
        #expect(await server.child.stop().status == 0)
        withExtendedLifetime(user) {}
    }
}
#endif
