import NTAG424
import NTAG424Bolt
import NTAG424Emulator
import NTAG424IO

@testable import NTAG424Server

private let token = "5A5B5C5D5E5F50515253545556575859"
private let origin = "https://wallet.example"

/// A byte of choices, then requests. It is accepted if a tap was.
@Sendable func fuzzServer(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let (flags, site) = (input.flags(), try Site())
    var options = GatewayOptions()
    options.token = try MasterKey(hex: token)
    options.forwardsAuth = flags[0]
    if flags[1] { options.redirect = try Redirect(to: "/page?a=b#c", key: MasterKey(hex: token)) }
    if flags[2] || flags[3] { try options.allow(origin: flags[3] ? "*" : origin) }
    let router = Router(options, hasRegistry: true, recorder: Recorder(log: nil))
    let queue = RequestQueue(owning: site.profile.checker(registry: site.registry), options: .init())

    var highest: [UID: UInt32] = [:]
    // The taps of a revoked card are spent although no reply accepts them.
    var highestWhileRevoked: [UID: UInt32] = [:]
    for request in requests(in: input.rest, to: site, names: ["$T": token]) {
        let revoked = try Set(site.taps.map(\.uid)).filter { try site.registry.card($0)?.state == .revoked }
        let reply = try answer(request, router, queue, secrets: site.secrets + [token])
        for uid in revoked { highestWhileRevoked[uid] = try site.registry.card(uid)?.counter }
        let shared = reply.header("Access-Control-Allow-Origin")
        try require(shared == nil || (flags[3] ? shared == "*" : shared == origin), "another origin may read a reply")
        for tap in try accepted(by: reply, to: request, site) {
            guard let tap else { throw Violation(description: "a forgery is accepted") }
            try require(tap.counter > highest[tap.uid] ?? 1, "a tap is accepted after it or a later one was")
            highest[tap.uid] = tap.counter
        }
    }
    let checker = site.profile.checker(registry: site.registry)
    for (tap, status) in try zip(
        site.taps, checker.settle(checker.authenticate(site.taps.map(\.url)), as: .dryRun()).all.map(\.status))
    {
        let isSpent = tap.counter <= max(highest[tap.uid] ?? 1, highestWhileRevoked[tap.uid] ?? 1)
        try require([.inactive, isSpent ? .replayed : .valid].contains(status), "the replies and the registry differ")
    }
    return withExtendedLifetime(site) { !highest.isEmpty }
}

/// The taps that a client may now act on; nil for one that is not genuine.
private func accepted(by reply: Reply, to request: HTTPRequest, _ site: Site) throws -> [TapSimulator.Tap?] {
    let path = String(utf8: request.target.utf8.prefix { $0 != UInt8(ascii: "?") })
    guard reply.status < 400, !["/healthz", "/metrics", "/openapi.json"].contains(path) else { return [] }
    if path == "/v1/auth" {
        let tap = request.header("X-Forwarded-Uri").flatMap(site.tap(in:))
        try require(reply.header("NTAG424-UID") == tap?.uid.description, "the proxy is told of another card")
        return [tap]
    }
    guard path == "/v1/verify" || path.utf8.starts(with: "/v1/cards/".utf8) else {
        // A token's claims start with the status, so their base64 starts alike for each valid tap.
        let isValid = reply.status == 200 || reply.header("Location")?.contains(".eyJzdGF0dXMiOiJ2YWxpZC") == true
        return isValid ? [site.tap(in: request.target)] : []
    }
    try require(request.header("Authorization")?.uppercased().contains(token) == true, "the token is not needed")
    guard path == "/v1/verify" else { return [] }
    let asked = try JSON(parsing: request.body ?? [])
    let (urls, results) = try (asked.array("urls"), JSON(parsing: reply.body).array("results"))
    try require(urls.count == results.count, "a URL has no verdict")
    guard asked["dry_run"] != .bool(true), reply.header("Idempotent-Replayed") == nil else { return [] }
    return zip(urls, results).filter { $1["status"] == .string("valid") }.map { url, _ in
        if case .string(let text) = url { site.tap(in: text.trimmed) } else { nil }
    }
}

/// A byte of choices, then requests, in which `$P` and `$R` are the links' paths. It is accepted if keys were released.
@Sendable func fuzzIssuer(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let flags = input.flags()
    let site = try Site()
    let issuer = try Issuer(
        profile: site.profile, registry: site.registry,
        pattern: flags[0] ? NumberPattern("No. {n:3}") : nil, cardLimit: flags[1] ? 1 : nil, lifetime: .seconds(3600))

    let queue = RequestQueue(owning: issuer.checker, options: .init())
    let program = "/program/\(try issuer.link(.program, address: "https://a.example").suffix(32))"
    let reset = "/reset/\(try issuer.link(.reset, address: "https://a.example").suffix(32))"

    var (highest, begun): ([UID: UInt32], Set<UID>) = ([:], [])
    for request in requests(in: input.rest, to: site, names: ["$P": program, "$R": reset]) {
        let reply = try answer(request, issuer, queue, secrets: [Props.master.exposedHex()])
        let text = String(utf8: reply.body).uppercased()
        guard reply.status == 200 else {
            try require(!site.secrets.contains { text.contains($0) }, "a refusal holds a key")
            continue
        }
        let path = String(utf8: request.target.utf8.prefix { $0 != UInt8(ascii: "?") })
        let asked = try JSON(parsing: request.body ?? [])
        if path.utf8.reversed().starts(with: reset.utf8.reversed()) {
            guard let tap = try site.tap(in: asked.string("LNURLW").trimmed), tap.counter > highest[tap.uid] ?? 1 else {
                throw Violation(description: "keys are released without a fresh tap")
            }
            highest[tap.uid] = tap.counter
        } else {
            let uid = try asked.uid("UID")
            begun.insert(uid)
            try require(path.utf8.reversed().starts(with: program.utf8.reversed()), "the secret is not needed")
            try require(highest[uid] != nil || !site.taps.contains { $0.uid == uid }, "a card in use is begun anew")
            try require(begun.count <= 1 || !flags[1], "more cards are begun than the limit")
            for tap in site.taps.prefix(2) {
                let key = try site.profile.keys.keys(for: tap.uid, generation: 0)[.master]
                try require(!text.contains(key.exposedHex()), "a UID alone gives the key of an issued card")
            }
        }
    }
    return withExtendedLifetime(site) { !highest.isEmpty || !begun.isEmpty }
}

/// Empty lines part the requests. Each is a method and a target, lines of headers, and a body, which starts at the first
/// line that does not start with a letter. `$0` to `$7` are the queries of the site's taps, and `$U` its first card.
private func requests(in bytes: ArraySlice<UInt8>, to site: Site, names: [String: String]) -> [HTTPRequest] {
    var names = names.merging(["$U": site.taps[0].uid.description]) { $1 }
    for (index, tap) in site.taps.enumerated() { names["$\(index)"] = String(tap.url.drop { $0 != "?" }.dropFirst()) }
    let text = names.sorted { $0.key < $1.key }.reduce(Array(bytes)) { $0.replacing($1.key.utf8, with: $1.value.utf8) }
    let lines = text.split(separator: 0x0A, omittingEmptySubsequences: false)
    return lines.split(whereSeparator: \.isEmpty).prefix(12).map { lines in
        let words = lines[lines.startIndex].split(separator: 0x20, maxSplits: 1).map { String(utf8: $0) }
        let head = lines.dropFirst().prefix { $0[$0.startIndex].asciiUppercased &- 0x41 < 26 }
        let headers = head.map { $0.split(separator: UInt8(ascii: ":"), maxSplits: 1).map { String(utf8: $0).trimmed } }
        return HTTPRequest(
            method: words.first ?? "", target: words.count > 1 ? words[1] : "",
            header: { name in headers.first { $0.count == 2 && $0[0].lowercased() == "\(name)".lowercased() }?[1] },
            body: Array(lines[head.endIndex...].joined(separator: [0x0A])))
    }
}

/// Takes the steps that the daemon takes, and checks what must hold for every reply.
private func answer(_ request: HTTPRequest, _ routes: some Routes, _ queue: RequestQueue, secrets: [String]) throws
    -> Reply
{
    let unread = HTTPRequest(method: request.method, target: request.target, header: request.header, body: nil)
    let step: RouteStep
    if request.method == "POST", case .reply(let refusal) = routes.route(unread) {
        try require(refusal.status >= 400, "a POST succeeds before its body is read")
        step = .reply(refusal)
    } else {
        step = routes.route(request)
    }
    let reply: Reply
    switch step {
    case .readBody: throw Violation(description: "the body is asked for twice")
    case .later: throw Violation(description: "a route leaves the queue, and so has no deadline")
    case .reply(let given): reply = given
    case .ask(let question, let word):
        let outcome = Locked<RequestQueue.Answer?>(nil)
        queue.add(question) { answer in outcome.withLock { $0 = answer } }
        var given: RequestQueue.Answer?
        while given == nil {
            queue.runRound()
            given = outcome.withLock { $0 }
        }
        reply = given.map(word) ?? .unavailable
    }
    let values = reply.headers.map(\.value)
    let text = (values.joined(separator: " ") + String(utf8: reply.body)).uppercased()
    try require(reply.status < 500, "the registry is blamed for a request: \(text)")
    try require(values.allSatisfy { !$0.utf8.contains { $0 < 0x20 || $0 > 0x7E } }, "a header can be split")
    try require(!secrets.contains { text.contains($0) }, "a reply holds a key")
    if reply.contentType == "application/json", !reply.body.isEmpty { _ = try JSON(parsing: reply.body) }
    return reply
}

extension Reply {
    fileprivate func header(_ name: String) -> String? { headers.first { $0.name == name }?.value }
}
