package import NTAG424IO
internal import NTAG424Manifest

/// Answers the requests of the Bolt phone apps with keys of one key set. docs/phones.md has the protocol.
package final class Issuer {
    /// The apps write the NDEF file with one command, whose length has one byte.
    private static let fileLimit: Int = 255

    /// Hears of each release of keys and each refusal. Neither holds a secret.
    package var report: (IssuerLinks.Action, Result<CardRecord, NTAGError>) -> Void = { _, _ in }

    package let issuing: PhoneIssuing
    /// The cards' URL without `p` and `c`, which the apps add.
    private let base: String
    private let cardLimit: Int?
    private var begun: Set<UID> = []

    /// Refuses a key set that the apps cannot program.
    ///
    /// - Parameters:
    ///   - profile: Cards get its current set.
    ///   - registry: Where they are recorded.
    ///   - pattern: Labels the cards.
    ///   - cardLimit: How many cards it may begin.
    package init(profile: Profile, registry: Registry, pattern: NumberPattern?, cardLimit: Int?) throws(NTAGError) {
        issuing = try PhoneIssuing(profile: profile, registry: registry, pattern: pattern)

        base = try Self.base(of: profile.current, isRetired: registry.retiredKeysets().contains(profile.keyset))
        self.cardLimit = cardLimit
        try registry.checkWritable()
    }

    /// - Parameter body: The request's body.
    package func answer(_ action: IssuerLinks.Action, body: [UInt8]) -> (status: Int, body: JSON) {
        do {
            let (card, keys) = try release(for: action, request: try? JSON(parsing: TextDecoder.utf8(from: body)))
            report(action, .success(card))
            let url = JSON(["LNURLW": action == .program ? base : nil, "card_name": card.label]).members
            return (200, .object(url + keys.exposedMembers.map { JSON.Member($0.name.uppercased(), $0.value) }))
        } catch {
            report(action, .failure(error))
            let status =
                error.code == .usage ? 400 : error.code.category != .refused ? 503 : action == .program ? 409 : 403
            // The cause of an outage may name a path or a host, which is for the operator alone.
            let (message, hint) =
                status == 503 ? ("the issuer is out of order", "tell its operator") : (error.message, error.hint)
            return (status, JSON(["status": "error", "code": error.code.name, "message": message, "hint": hint]))
        }
    }

    private func release(for action: IssuerLinks.Action, request: JSON?) throws(NTAGError) -> (CardRecord, CardKeys) {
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
                hint:
                    "add a set with `ntag424 keysets add NAME --no-inherit --url lnurlw://HOST/PATH`, and name it with --keyset"
            )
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
                "a reset restarts the card's counter, so each issue needs a new MAC key, which only the scheme bolt "
                    + "without a fixed file key gives")
        }
        return base
    }
}
