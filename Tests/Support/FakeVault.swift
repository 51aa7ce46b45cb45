import Foundation
import NTAG424IO
import Testing

/// Answers as the NFC bridge of BTCPay Vault 3.0.1 does, by its source, with a software tag on its reader.
///
/// It takes Vault's own port, so it runs only in the private network of scripts/with-virtual-reader.
final class FakeVault: Sendable {
    private final class State: @unchecked Sendable {
        let lock = NSRecursiveLock()
        var isOpen = true
        var grantsPermission = true
        var isPermitted = false
        var laid: Wire?
        var connected: Wire?
        var beforeAPDU: (Int) -> Void = { _ in }

        func wait(until condition: () -> Bool) {
            while lock.withLock({ isOpen && !condition() }) { usleep(5000) }
        }
    }

    private let state = State()
    private let service: Service

    /// Vault allows every origin and no request header, so a preflight fails.
    init() throws {
        service = try Service(port: 65092, headers: "Access-Control-Allow-Origin: *\r\n", isConcurrent: true) {
            [state] request, _ in Self.serve(request, state)
        }
    }

    deinit { state.lock.withLock { state.isOpen = false } }

    func grantPermission(_ isGranted: Bool) { state.lock.withLock { state.grantsPermission = isGranted } }

    /// - Parameter beforeAPDU: Gets the index of each APDU, and may keep it waiting.
    func lay(_ wire: Wire, beforeAPDU: @escaping (Int) -> Void = { _ in }) {
        state.lock.withLock { (state.laid, state.beforeAPDU) = (wire, beforeAPDU) }
    }

    /// Returns once the page has heard of it.
    func lift() async throws {
        state.lock.withLock { state.laid = nil }
        try await eventually { state.lock.withLock { state.connected == nil } }
    }

    private static func serve(_ request: Service.Request, _ state: State) -> (status: Int, body: String)? {
        guard request.method == "POST" else { return (204, "") }
        guard request.head.contains("\r\nOrigin: http") else { return (400, "") }
        let route = request.target.dropFirst("/nfc-bridge/v1".count)
        if route == "/request-permission" { state.lock.withLock { state.isPermitted = state.grantsPermission } }
        guard state.lock.withLock({ state.isPermitted }) else { return (401, "") }
        switch route {
        case "/wait-for-card":
            state.wait { state.laid != nil }
            state.lock.withLock { state.connected = state.laid }
        case "/wait-for-disconnected":
            guard let wire = state.lock.withLock({ state.connected }) else { return (409, "") }
            state.wait { state.laid !== wire }
            state.lock.withLock { if state.connected === wire { state.connected = nil } }
        case "/":
            guard let wire = state.lock.withLock({ state.connected }) else { return (409, "") }
            let (hook, index) = state.lock.withLock { (state.beforeAPDU, wire.log.count) }
            hook(index)
            return state.lock.withLock {
                let command = try! JSON(parsing: Array(request.text.utf8)).bytes("apdu")
                guard state.laid === wire, let reply = try? wire.transmit(command) else { return (500, "") }
                let status = Int(reply[reply.count - 2]) << 8 | Int(reply[reply.count - 1])
                return (200, JSON(["data": Array(reply.dropLast(2)).hex.lowercased(), "status": status]).text)
            }
        default: break
        }
        return (200, "")
    }
}
