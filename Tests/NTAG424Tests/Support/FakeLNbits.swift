import NTAG424
import NTAG424IO
import Synchronization

/// A loopback server that keeps cards and answers as the boltcards extension of LNbits 1.6.2 does.
final class FakeLNbits: Sendable {
    typealias Answer = (status: Int, body: String)
    /// Gets each request, and a way to have it served. Nil hangs up.
    typealias Interceptor = @Sendable (Service.Request, _ serve: () -> Answer) -> Answer?

    private final class State: Sendable {
        let cards = Mutex<[[String: JSON]]>([])
        let interceptor = Mutex<Interceptor>({ $1() })
    }

    static let apiKey = "5f1c0a7e9b3d4c2e8a6f1d0b7c9e3a42"

    let service: Service
    private let state = State()

    var cards: [JSON] { state.cards.withLock { $0.map(Self.json) } }
    var options: [String] { ["--lnbits", service.address, "--api-key", Self.apiKey] }
    var programOptions: [String] { options + ["--tx-limit", "5000", "--daily-limit", "50000"] }

    init() throws {
        service = try Service { [state] request, _ in
            state.interceptor.withLock { $0 }(request) { state.cards.withLock { Self.serve(request, &$0) } }
        }
    }

    func intercept(_ interceptor: @escaping Interceptor) { state.interceptor.withLock { $0 = interceptor } }

    func set(_ field: String, to value: JSON) {
        state.cards.withLock { for index in $0.indices { $0[index][field] = value } }
    }

    func scan(_ url: String) -> JSON? {
        let request = Service.Request(
            method: "GET", target: "/" + url.split(separator: "/", maxSplits: 2).last!, body: nil)
        return try? JSON(parsing: Array(state.cards.withLock { Self.serve(request, &$0) }.body.utf8))
    }

    private static func serve(_ request: Service.Request, _ cards: inout [[String: JSON]]) -> Answer {
        let route = request.target.prefix { $0 != "?" }.split(separator: "/").dropFirst(3).map(String.init)
        if route.first == "scan" { return (200, scan(request.target, id: route[1], &cards)) }
        guard request.head.contains("X-Api-Key: \(apiKey)") else { return (404, #"{"detail":"Wallet not found."}"#) }
        let fields = Dictionary(uniqueKeysWithValues: (request.body?.members ?? []).map { ($0.name, $0.value) })
        let index = cards.firstIndex { route.map(JSON.string).contains($0["id"]!) }
        switch (request.method, index) {
        case ("GET", nil): return (200, JSON.array(cards.map(json)).text)
        case ("GET", let index?): cards[index]["enable"] = .bool(route.last == "true")
        case ("PUT", let index?): cards[index].merge(fields) { $1 }
        default:
            guard !cards.contains(where: { $0["uid"] == fields["uid"] }) else {
                return (400, #"{"detail":"UID already registered. Delete registered card and try again."}"#)
            }
            let id = SystemCrypto.randomBytes(11).hex
            cards.append(
                fields.merging(["id": id.json, "external_id": "\(id.lowercased())".json, "enable": .bool(true)]) { $1 })
            return (201, json(cards.last!).text)
        }
        return (200, json(cards[index!]).text)
    }

    private static func scan(_ target: String, id: String, _ cards: inout [[String: JSON]]) -> String {
        let refusal = { (reason: String) in JSON(["status": "ERROR", "reason": reason]).text }
        guard let index = cards.firstIndex(where: { $0["external_id"] == id.json }) else {
            return refusal("Card not found.")
        }
        let card = json(cards[index])
        guard card["enable"] == .bool(true) else { return refusal("Card is disabled.") }
        let keys = Keyring(metaKey: try! AESKey(hex: card.field("k1")!), fileKey: try! AESKey(hex: card.field("k2")!))
        guard let tap = try? TapVerifier(template: nil, keys: keys).verify(target),
            tap.uid?.description == card.field("uid")
        else { return refusal("Card UID mis-match.") }
        guard tap.counter! > UInt32(card.field("counter")!)! else { return refusal("This link is already used.") }
        cards[index]["counter"] = tap.counter!.json
        return
            #"{"tag":"withdrawRequest","callback":"http://127.0.0.1/cb","k1":"x","minWithdrawable":1000,"maxWithdrawable":5000000}"#
    }

    private static func json(_ card: [String: JSON]) -> JSON { .object(card.map { JSON.Member($0.key, $0.value) }) }
}
