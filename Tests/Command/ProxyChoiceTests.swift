#if Network
import Foundation
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424TestSupport

/// Which proxy a request goes through. Every proxy here is a loopback server of the test's own.
@Suite(.timeLimit(.minutes(30))) struct ProxyChoiceTests {
    private func wipe(at address: String, _ environment: [String: String]) async throws -> Child.Result {
        let user = User()
        return try await user.run(
            "wipe", user.card(), "--json", "--lnbits", address, "--api-key", FakeLNbits.apiKey, environment: environment
        )
    }

    @Test(arguments: ["http://abc.onion", "https://abc.onion", "http://abc.onion."], ["http", "socks4a"])
    func anOnionRequestGoesToNoOtherProxy(address: String, scheme: String) async throws {
        let proxy = try Eavesdropper()
        let variables = ["http_proxy", "https_proxy", "ALL_PROXY"].map { ($0, "\(scheme)://\(proxy.endpoint)") }
        let result = try await wipe(at: address, Dictionary(uniqueKeysWithValues: variables))
        result.expectFailure("service_unreachable", exit: 3)
        #expect(result["hint"]?.contains("socks5h") == true)
        #expect(proxy.heard.isEmpty)
    }

    @Test func anOnionRequestGoesToTorThoughAnHTTPProxyIsSet() async throws {
        let (tor, proxy) = (try Eavesdropper(), try Eavesdropper())
        let variables = ["ALL_PROXY": "socks5h://\(tor.endpoint)", "http_proxy": "http://\(proxy.endpoint)"]
        _ = try await wipe(at: "http://abc.onion", variables)
        // A SOCKS greeting starts with its version.
        #expect(tor.heard.map(\.first) == [5])
        #expect(proxy.heard.isEmpty)
    }

    @Test func aLoopbackRequestGoesThroughNoProxy() async throws {
        let (lnbits, proxy) = (try FakeLNbits(), try Eavesdropper())
        let variables = ["http_proxy": "http://\(proxy.endpoint)", "ALL_PROXY": "socks5h://\(proxy.endpoint)"]
        #expect(try await wipe(at: lnbits.service.address, variables)["status"] == "already_blank")
        #expect(proxy.heard.isEmpty)
    }
}

/// Keeps the first bytes of each connection, and hangs up.
private final class Eavesdropper: Sendable {
    private final class Log: Sendable {
        let openings = Mutex<[[UInt8]]>([])
    }

    let endpoint: String
    private let listener: Descriptor
    private let log = Log()

    var heard: [[UInt8]] { log.openings.withLock { $0 } }

    init() throws {
        (listener, endpoint) = try Service.listen()
        Thread.detachNewThread { [listener, log] in
            while case let number = accept(listener.number, nil, nil), number >= 0 {
                let connection = Descriptor(number, named: "a socket")
                let opening = (try? connection.readAvailable(upTo: 4096)) ?? []
                log.openings.withLock { $0.append(opening) }
                shutdown(number, Int32(SHUT_RDWR))
            }
        }
    }

    deinit { shutdown(listener.number, Int32(SHUT_RDWR)) }
}
#endif
