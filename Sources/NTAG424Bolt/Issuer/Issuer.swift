internal import NTAG424IO
internal import NTAG424Manifest

/// Answers the requests of the Bolt phone apps with keys of one key set. docs/reference/phones.md has the protocol.
///
/// The apps send no credential, so each of its two links holds a secret of its own. `TapServer` can serve it.
public final class Issuer: CustomReflectable {
    /// What a link is for.
    public enum Action: String, CaseIterable, Sendable {
        /// Gives a blank card its URL and keys.
        case program
        /// Gives the keys of a card that is to be wiped.
        case reset
    }

    /// The apps write the NDEF file with one command, whose length has one byte.
    private static let fileLimit: Int = 255

    /// Hears of each release of keys and each refusal. Neither holds a secret.
    public var report: (Action, Result<CardRecord, NTAGError>) -> Void = { _, _ in }

    private let issuing: PhoneIssuing
    private let secrets: [Action: String]
    private let expiry: ContinuousClock.Instant
    /// The cards' URL without `p` and `c`, which the apps add.
    private let base: String
    private let cardLimit: Int?
    private var begun: Set<UID> = []

    /// Refuses a key set that the apps cannot program.
    ///
    /// - Parameters:
    ///   - pattern: Labels the cards.
    ///   - cardLimit: How many cards it may begin.
    ///   - lifetime: How long its links last.
    public init(
        profile: Profile, registry: Registry, pattern: NumberPattern? = nil, cardLimit: Int? = nil, lifetime: Duration
    ) throws(NTAGError) {
        try pattern?.check(isForList: false)
        secrets = Dictionary(Action.allCases.map { ($0, SystemCrypto.randomBytes(16).hex.lowercased()) }) { $1 }
        expiry = .now + lifetime
        issuing = try PhoneIssuing(profile: profile, registry: registry, pattern: pattern)

        base = try Self.base(of: profile.current, isRetired: registry.retiredKeysets().contains(profile.keyset))
        self.cardLimit = cardLimit
        try registry.checkWritable()
    }

    /// Hides the secrets from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: [:]) }

    /// Verifies the taps of cards that are to be reset.
    package var checker: TapChecker { issuing.checker }

    /// Throws unless keys can be sent from this address without showing them to the network.
    public static func check(address: String) throws(NTAGError) {
        guard address.lowercased().hasPrefix("http"), !address.contains(where: "?#".contains),
            address.utf8.count <= 1000,
            (try? BoltLink(address)) != nil
        else {
            throw NTAGError(
                .usage, "the links carry keys, so they need https unless they stay on loopback",
                hint: "put the issuer behind a proxy with TLS, and give its address, without a query")
        }
    }

    /// The deep link for the apps, given the address under which phones reach the issuer.
    public func link(_ action: Action, address: String) throws(NTAGError) -> String {
        try Self.check(address: address)
        return "boltcard://\(action.rawValue)?url="
            + (address.replacing(/\/+$/, with: "") + path(of: action)).percentEncoded
    }

    /// What a request's path and query ask for; any thread may call this. Nil for a wrong secret, and once the links have
    /// expired. A proxy may leave a prefix before the path.
    public func action(at target: String) -> Action? {
        let sent = target.utf8.prefix { $0 != UInt8(ascii: "?") }
        let matches = Action.allCases.filter { action in
            let own = Array(path(of: action).utf8)
            return SystemCrypto.equal(Array(sent.suffix(own.count)), own)
        }
        return ContinuousClock.now < expiry ? matches.first : nil
    }

    /// The HTTP status and the JSON for the body of a POST. It blocks on the registry, and takes one request at a time.
    public func answer(_ action: Action, body: [UInt8]) -> (status: Int, body: String) {
        do {
            let (card, keys) = try release(for: action, request: try? JSON(parsing: body))
            report(action, .success(card))
            let named = keys.exposedJSON.members.map { JSON.Member($0.name.uppercased(), $0.value) }
            return (
                200, (JSON(["LNURLW": action == .program ? base : nil, "card_name": card.label]) + .object(named)).text
            )
        } catch {
            report(action, .failure(error))
            let status =
                error.code == .usage ? 400 : error.code.category != .refused ? 503 : action == .program ? 409 : 403
            // The cause of an outage may name a path or a host, which is for the operator alone.
            let (message, hint) =
                status == 503 ? ("the issuer is out of order", "tell its operator") : (error.message, error.hint)
            return (status, JSON(["status": "error", "code": error.code.name, "message": message, "hint": hint]).text)
        }
    }

    private func path(of action: Action) -> String { "/\(action.rawValue)/\(secrets[action] ?? "")" }

    private func release(for action: Action, request: JSON?) throws(NTAGError) -> (CardRecord, CardKeys) {
        guard action == .program else {
            guard let url = try? request?.string("LNURLW") else {
                throw NTAGError(.usage, "the body has no LNURLW", hint: #"send {"LNURLW":"the URL just read"}"#)
            }
            return try issuing.keys(toReset: url.trimmed)
        }
        guard let uid = try? request?.uid("UID") else {
            throw NTAGError(.usage, "the body has no UID of 14 hex digits", hint: #"send {"UID":"04…"}, the real one"#)
        }
        var isNew = false
        let released = try issuing.keys(toProgram: uid) { () throws(NTAGError) in
            let hasRoom = cardLimit.map { begun.count < $0 } ?? true
            guard begun.contains(uid) || hasRoom else {
                throw NTAGError(
                    .noRow, "this link has had all its \(begun.count) cards", hint: "ask for a new link", uid: uid)
            }
            isNew = true
        }
        if isNew { begun.insert(uid) }
        return released
    }

    private static func base(of set: KeySet, isRetired: Bool) throws(NTAGError) -> String {
        func refusal(_ cause: String) -> NTAGError {
            NTAGError(
                .usage, "the phone apps cannot issue cards of the key set \(set.name): \(cause)",
                hint: "add a set with `ntag424 keysets add NAME --no-inherit --url lnurlw://HOST/PATH`, and choose it")
        }
        guard !isRetired else { throw refusal("it is retired") }
        guard let template = set.template else { throw refusal("it has no URL") }
        let base = String(template.description.dropLast(1 + URLTemplate.boltParameters.count))
        guard base.hasPrefix("lnurlw://"), !base.contains(where: { !$0.isASCII || "{#".contains($0) }),
            template.description == base + (base.contains("?") ? "&" : "?") + URLTemplate.boltParameters
        else {
            throw refusal(
                "they write only lower-case lnurlw://, an ASCII address, and then \(URLTemplate.boltParameters)")
        }
        guard !base.contains("p="), !base.contains("c=") else {
            throw refusal("its URL has an earlier p= or c=, which they would take for the place of the tap")
        }
        guard try CardLayout(programming: template, cipher: .aes).file.count <= fileLimit else {
            throw refusal("its URL is too long for them")
        }
        guard set.keys.roles == .standard else { throw refusal("they put the keys of a tap in slots 1 and 2") }
        guard set.cipher != .lrp else { throw refusal("they do not speak LRP") }
        guard set.keys.fixedFileKey == nil, set.keys.hasGenerations else {
            throw refusal(
                "a reset may restart the card's counter, so each issue needs a new MAC key, which only the scheme bolt "
                    + "without a fixed file key gives")
        }
        return base
    }
}
