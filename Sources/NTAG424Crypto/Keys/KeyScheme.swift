/// A way to derive card keys from a master key. A derivation never changes under its name.
public struct KeyScheme: Hashable, Sendable, CustomStringConvertible {
    enum Formula: String, CaseIterable {
        case bolt
        case an10922
        case an10922Unpadded = "an10922-unpadded"
        case sdmBackend = "sdm-backend"
        case sdmBackendLegacy = "sdm-backend-legacy"
        case dnaCommunicator = "dnacommunicator"
    }

    /// Bolt Card's deterministic keys. The only scheme that gives a re-issued card new keys.
    public static let bolt: KeyScheme = KeyScheme(formula: .bolt)
    /// NXP's AN10922 over the UID and the suffix.
    public static let an10922: KeyScheme = KeyScheme(formula: .an10922)
    /// AN10922's input under plain CMAC, as ntag424-java computes it.
    public static let an10922Unpadded: KeyScheme = KeyScheme(formula: .an10922Unpadded)
    /// sdm-backend's standard derivation.
    public static let sdmBackend: KeyScheme = KeyScheme(formula: .sdmBackend)
    /// sdm-backend's legacy derivation, on PBKDF2.
    public static let sdmBackendLegacy: KeyScheme = KeyScheme(formula: .sdmBackendLegacy)
    /// The keys of DnaCommunicator's sample app, in which the UID plays no part.
    public static let dnaCommunicator: KeyScheme = KeyScheme(formula: .dnaCommunicator)

    /// Every scheme of this release.
    public static let all: [KeyScheme] = Formula.allCases.map(KeyScheme.init(formula:))

    let formula: Formula

    private init(formula: Formula) {
        self.formula = formula
    }

    /// Looks a scheme up by the name that `--scheme` takes.
    public init(named name: String) throws(NTAGError) {
        guard let formula = Formula(rawValue: name) else {
            throw NTAGError(
                .usage, "there is no key scheme of that name",
                hint: "use one of \(Self.all.map(\.description).joined(separator: ", "))")
        }
        self.formula = formula
    }

    /// The name that `--scheme` takes.
    public var description: String { formula.rawValue }
}

/// A scheme with its master key and suffix: all that it takes to compute any card's keys.
public struct KeyDerivation: Sendable {
    /// The scheme in use.
    public let scheme: KeyScheme
    /// The key from which all others are derived.
    public let master: MasterKey
    /// Ends the derivation's input.
    public let suffix: [UInt8]

    /// - Parameter suffix: Ends the derivation input: AN10922's AID and system id, or BTCPay's pull-payment id.
    public init(_ scheme: KeyScheme = .bolt, master: MasterKey, suffix: [UInt8] = []) throws(NTAGError) {
        let isHashed = scheme == .sdmBackend || scheme == .sdmBackendLegacy
        guard isHashed || master.secret.count == Block.size else {
            throw NTAGError(
                .badKey, "scheme \(scheme) takes a master key of 32 hex digits, not \(2 * master.secret.count)",
                hint: "only the sdm-backend schemes take longer keys; check the scheme")
        }
        guard suffix.isEmpty || !(isHashed || scheme == .dnaCommunicator) else {
            throw NTAGError(
                .usage, "scheme \(scheme) has no suffix",
                hint: "leave the suffix out, or check the scheme")
        }
        guard scheme != .an10922 || suffix.count <= 24 else {
            throw NTAGError(
                .usage, "the suffix has \(suffix.count) bytes, and AN10922 allows 24 after the UID",
                hint: "shorten it, or use scheme an10922-unpadded")
        }
        self.scheme = scheme
        self.master = master
        self.suffix = suffix
    }

    /// The scheme `dnacommunicator`, in which the master key is key 0. Every key has a size that it takes.
    fileprivate init(key0: AESKey) {
        scheme = .dnaCommunicator
        master = MasterKey(key0)
        suffix = []
    }

    /// The keys of one card. Key 1 is the same for all cards, since a verifier needs it to learn the UID.
    public func keys(for uid: UID, generation: UInt32) -> CardKeys {
        let diversifier = Diversifier(self)
        return CardKeys { AESKey(diversifier.key($0, uid: uid, generation: generation)) }
    }

    /// Key 1, which decrypts the PICC data of every card.
    public var metaKey: AESKey { AESKey(Diversifier(self).metaKey()) }
}

extension CardKeys {
    /// All five keys of a card from its key 0, under the scheme `dnacommunicator`. An app then has one key to save for
    /// each card, and the keys of a tap are those that DnaCommunicator's sample app derives.
    public init(key0: AESKey, uid: UID) { self = KeyDerivation(key0: key0).keys(for: uid, generation: 0) }
}
