import NTAG424
import NTAG424IO
import Synchronization

/// A loopback server that keeps wallets and their cards, and answers as LNbits 1.6.2 and its boltcards extension do.
final class FakeLNbits: Sendable {
    typealias Answer = (status: Int, body: String)
    /// Gets each request, and a way to have it served. Nil hangs up.
    typealias Interceptor = @Sendable (Service.Request, _ serve: () -> Answer) -> Answer?
    private typealias Card = [String: JSON]

    /// An account with one wallet.
    struct Account {
        var name = "Shared"
        var id = token(16)
        var apiKey = token(16)
        let invoiceKey = token(16)
        let user = token(16)
        let address = "guest" + token(4)
        var millisatoshis = 0
        var hasExtension = true
    }

    /// What the server's operator has chosen.
    struct Settings {
        var allowsNewAccounts = true
        var givesExtension = true
        var allowsLoginByID = true
    }

    private final class State: Sendable {
        let accounts = Mutex(wallets.map { Account(id: $0.value, apiKey: $0.key) })
        let settings = Mutex(Settings())
        let cards = Mutex<[Card]>([])
        let interceptor = Mutex<Interceptor>({ $1() })
    }

    static let apiKey = "5f1c0a7e9b3d4c2e8a6f1d0b7c9e3a42"
    static let otherAPIKey = "0b7c9e3a425f1c0a7e9b3d4c2e8a6f1d"
    static let wallets = [apiKey: "fd74e728e7c54245afe18f2f8e15a947", otherAPIKey: "3c1d9a40b2e84f6f9d0c7a5e1b8f2d63"]
    /// A field of the fake's own, which stands for the amounts of a card's hits of today.
    static let spentToday = "spent_today"

    private static let defaults: Card = {
        let zeros = ["k0", "k1", "k2", "prev_k0", "prev_k1", "prev_k2"].map {
            ($0, String(repeating: "0", count: 32).json)
        }
        return Dictionary(
            uniqueKeysWithValues: zeros + ["counter", "tx_limit", "daily_limit"].map { ($0, 0.json) } + [
                ("enable", true.json)
            ])
    }()

    let service: Service
    private let state = State()

    var cards: [JSON] { state.cards.withLock { $0.map(Self.json) } }
    var options: [String] { ["--lnbits", service.address, "--api-key", Self.apiKey] }
    var otherOptions: [String] { ["--lnbits", service.address, "--api-key", Self.otherAPIKey] }
    var limits: [String] { ["--tx-limit", "5000", "--daily-limit", "50000"] }
    var guestOptions: [String] { ["--lnbits", service.address, "--new-wallets"] + limits }
    /// Those that were made through the API, oldest first.
    var newAccounts: [Account] { state.accounts.withLock { Array($0.dropFirst(Self.wallets.count)) } }
    var programOptions: [String] { options + limits }

    /// - Parameter isBehindProxy: Whether the proxy rule of docs/reference/lnbits.md is in place. A stock LNbits has none.
    init(isBehindProxy: Bool = true) throws {
        service = try Service { [state] request, _ in
            if isBehindProxy && request.method == "POST" && request.target.hasPrefix("/boltcards/api/v1/auth") {
                return (403, "<html>403 Forbidden</html>")
            }
            return state.interceptor.withLock { $0 }(request) { Self.serve(request, state) }
        }
    }

    func intercept(_ interceptor: @escaping Interceptor) { state.interceptor.withLock { $0 = interceptor } }

    func set(_ field: String, to value: JSON) {
        state.cards.withLock { for index in $0.indices { $0[index][field] = value } }
    }

    func configure(_ change: (inout Settings) -> Void) { state.settings.withLock { change(&$0) } }

    func account(_ name: String) -> Account? { newAccounts.first { $0.name == name } }

    func fund(_ name: String, satoshis: Int) {
        state.accounts.withLock {
            for index in $0.indices where $0[index].name == name { $0[index].millisatoshis = satoshis * 1000 + 999 }
        }
    }

    func cards(of name: String) -> [JSON] { cards.filter { $0.field("wallet") == account(name)?.id } }

    func scan(_ url: String) -> JSON? {
        let request = Service.Request(
            method: "GET", target: "/" + url.split(separator: "/", maxSplits: 2).last!, body: nil)
        return try? JSON(parsing: Array(Self.serve(request, state).body.utf8))
    }

    func pays(_ url: String) -> Bool { scan(url)?.field("tag") == "withdrawRequest" }

    /// Makes a card as LNbits' own page does, and gives its one-time link.
    func link(for uid: UID, named name: String, keys: CardKeys) -> String {
        let fields =
            #"{"card_name":"\#(name)","uid":"\#(uid)","tx_limit":1,"daily_limit":1,\#(keys.members(count: 3))}"#
        let request = Service.Request(
            method: "POST", target: "/boltcards/api/v1/cards", body: try! JSON(parsing: Array(fields.utf8)),
            head: "X-Api-Key: \(Self.apiKey)")
        _ = Self.serve(request, state)
        return service.address + "/boltcards/api/v1/auth?a=" + cards.last!.field("otp")!
    }

    private static func serve(_ request: Service.Request, _ state: State) -> Answer {
        let settings = state.settings.withLock { $0 }
        let apiKey = request.head.firstMatch(of: /X-Api-Key: (\S+)/).map { String($0.1) }
        let account = state.accounts.withLock { $0.first { [$0.apiKey, $0.invoiceKey].contains(apiKey) } }
        let isAdmin = account?.apiKey == apiKey
        switch request.target.prefix(while: { $0 != "?" }) {
        case "/api/v1/health": return (200, "{}")
        case "/wallet":
            return settings.allowsLoginByID ? (200, "<html>") : failure(401, "Missing user ID or access token.")
        case "/api/v1/account":
            guard settings.allowsNewAccounts else { return failure(400, "Account creation is disabled.") }
            let new = Account(name: request.body!.field("name")!, hasExtension: settings.givesExtension)
            state.accounts.withLock { $0.append(new) }
            let reply = JSON([
                "id": new.id, "user": new.user, "name": new.name, "adminkey": new.apiKey, "inkey": new.invoiceKey,
                "lightning_address": new.address,
            ])
            return (200, reply.text)
        case "/api/v1/wallet":
            guard let account else { return failure(404, "Wallet not found.") }
            return (
                200,
                JSON(["name": account.name, "balance": account.millisatoshis, "id": isAdmin ? account.id : nil]).text
            )
        default:
            guard account?.hasExtension != false else { return failure(403, "Extension 'boltcards' not enabled.") }
            let onlyReads = request.method == "GET" && !request.target.contains("/enable/")
            guard account == nil || isAdmin || onlyReads else { return failure(403, "Invalid adminkey.") }
            return state.cards.withLock { serve(request, of: account?.id.json, &$0) }
        }
    }

    /// Each card has paid yesterday too, which no limit counts.
    private static func hits(of cards: [Card]) -> Answer {
        let hits = cards.flatMap { card in
            [(0, card[spentToday] ?? 0.json), (86_400_000, 777.json)].map { age, amount in
                JSON([
                    "card_id": card["id"], "amount": amount,
                    "time": "\(Timestamp.text(Timestamp.now - Int64(age)).prefix(19))+00:00",
                ])
            }
        }
        return (200, hits.json.text)
    }

    private static func serve(_ request: Service.Request, of wallet: JSON?, _ cards: inout [Card]) -> Answer {
        let route = request.target.prefix { $0 != "?" }.split(separator: "/").dropFirst(3).map(String.init)
        if route.first == "scan" { return scan(request.target, id: route[1], &cards) }
        if route.first == "auth" { return giveKeys(request, &cards) }
        guard let wallet else { return failure(404, "Wallet not found.") }
        if route == ["hits"] { return hits(of: cards.filter { $0["wallet"] == wallet }) }
        let given = defaults.merging((request.body?.members ?? []).map { ($0.name, $0.value) }) { $1 }
        let fields = given.filter { defaults[$0.key] != nil || ["uid", "card_name"].contains($0.key) }
        guard route != ["cards"] else {
            guard request.method == "POST" else {
                return (200, JSON.array(cards.filter { $0["wallet"] == wallet }.map(json)).text)
            }
            guard !cards.contains(where: { $0["uid"] == fields["uid"] }) else {
                return failure(400, "UID already registered. Delete registered card and try again.")
            }
            let own: Card = [
                "id": token().uppercased().json, "external_id": token().json, "otp": token().json, "wallet": wallet,
                "enable": true.json,
            ]
            cards.append(fields.merging(own) { $1 })
            return (201, json(cards.last!).text)
        }
        guard let index = cards.firstIndex(where: { route.map(JSON.string).contains($0["id"]!) }) else {
            return failure(404, "Card does not exist.")
        }
        guard cards[index]["wallet"] == wallet else { return failure(403, "Not your card.") }
        switch request.method {
        case "DELETE":
            cards.remove(at: index)
            return (200, "null")
        case "PUT": cards[index].merge(fields) { $1 }
        default: cards[index]["enable"] = .bool(route.last == "true")
        }
        return (200, json(cards[index]).text)
    }

    /// A GET needs the card's one-time code. A POST needs nothing but its UID.
    private static func giveKeys(_ request: Service.Request, _ cards: inout [Card]) -> Answer {
        let isPost = request.method == "POST"
        let code = String(request.target.split(separator: "a=").last!).json
        guard let index = cards.firstIndex(where: { isPost ? $0["uid"] == request.body?["UID"] : $0["otp"] == code })
        else {
            return failure(404, "Card does not exist.")
        }
        cards[index]["otp"] = token().json
        let card = json(cards[index])
        let host = request.head.firstMatch(of: /Host: (\S+)/)!.1
        let reply = JSON([
            "card_name": card["card_name"], "id": "1", "k0": card["k0"], "k1": card["k1"], "k2": card["k2"],
            "k3": card["k1"],
            "k4": card["k2"], "lnurlw_base": "lnurlw://\(host)/boltcards/api/v1/scan/\(card.field("external_id")!)",
            "protocol_name": "new_bolt_card_response", "protocol_version": "1",
        ])
        return (
            200, JSON.object(reply.members.map { JSON.Member(isPost ? $0.name.uppercased() : $0.name, $0.value) }).text
        )
    }

    private static func scan(_ target: String, id: String, _ cards: inout [Card]) -> Answer {
        let refusal = { (reason: String) in (200, JSON(["status": "ERROR", "reason": reason]).text) }
        guard let index = cards.firstIndex(where: { $0["external_id"] == id.json }) else {
            return refusal("Card not found.")
        }
        let card = json(cards[index])
        let number = { (name: String) in card.field(name).flatMap { Int($0) } ?? 0 }
        guard card["enable"] == .bool(true) else { return refusal("Card is disabled.") }
        let keys = Keyring(metaKey: try! AESKey(hex: card.field("k1")!), fileKey: try! AESKey(hex: card.field("k2")!))
        guard let tap = try? TapVerifier(template: nil, keys: keys).verify(target),
            tap.uid?.description == card.field("uid")
        else { return refusal("Card UID mis-match.") }
        guard tap.counter! > number("counter") else { return refusal("This link is already used.") }
        cards[index]["counter"] = tap.counter!.json
        guard number(spentToday) <= number("daily_limit") else { return refusal("Max daily limit spent.") }
        guard number("tx_limit") > 0 else { return failure(400, "1 validation error for LnurlWithdrawResponse") }
        let offer = JSON([
            "tag": "withdrawRequest", "callback": "http://127.0.0.1/cb", "k1": "x", "minWithdrawable": 1000,
            "maxWithdrawable": number("tx_limit") * 1000,
        ])
        return (200, offer.text)
    }

    private static func failure(_ status: Int, _ detail: String) -> Answer { (status, JSON(["detail": detail]).text) }

    private static func token(_ size: Int = 11) -> String { SystemCrypto.randomBytes(size).hex.lowercased() }

    private static func json(_ card: Card) -> JSON { .object(card.map { JSON.Member($0.key, $0.value) }) }
}
