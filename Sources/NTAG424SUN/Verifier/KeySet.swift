/// Keys, and the choices that go with them: all that programming and verifying a group of cards must agree on.
public struct KeySet: Sendable {
    /// Below the 32 digits of a key, so that a key that slips into a name's place is refused and not shown.
    private static let nameLimit: Int = 30
    /// The most key sets in a profile. It bounds the keys that are tried on a URL.
    package static let countLimit: Int = 64

    /// The cards' URL. Without one, a verifier knows the usual parameter names, and each card needs a URL of its own.
    public var template: URLTemplate?
    /// The master key with its scheme, and any fixed keys.
    public var keys: Keyring
    /// The key generation of a card that the registry has not met, and the lowest for a new issue.
    public var generation: UInt32 = 0
    /// The mode of taps that mirror in plain. With `{picc}`, its length tells the mode.
    public var cipher: CipherMode = .aes
    /// Where the two tamper letters lie in the decrypted `{enc}` data.
    public var tamperOffset: Int?
    /// Whether a card that the registry has not met joins it at its first genuine tap.
    public var enrolls: Bool = false

    /// The other choices start at their defaults.
    public init(template: URLTemplate?, keys: Keyring, cipher: CipherMode = .aes, tamperOffset: Int? = nil) {
        self.template = template
        self.keys = keys
        self.cipher = cipher
        self.tamperOffset = tamperOffset
    }

    /// `default` for a profile's first key set.
    public var name: String {
        get { keys.keyset }
        set { keys.keyset = newValue }
    }

    /// A name becomes part of a file's name, and goes into verdicts and headers as it is.
    package static func check(name: String) throws(NTAGError) {
        guard name.utf8.count <= nameLimit, name.utf8.first?.isASCIIAlphanumeric == true,
            name.utf8.allSatisfy({ $0.isASCIIAlphanumeric || "-_.".utf8.contains($0) })
        else {
            throw NTAGError(
                .usage, "that is no name for a key set",
                hint: "use up to \(nameLimit) ASCII letters, digits, dots, hyphens and underscores, and begin with a "
                    + "letter or a digit")
        }
    }
}

extension NTAGError {
    /// A verifier's profile was asked for more than verifying.
    public static let verifyOnly: NTAGError = NTAGError(
        .verifyOnly, "this is a verifier's profile: it holds no master key, and can only verify taps",
        hint: "do this with the profile that it was made from")

    package static func unknownKeyset(_ name: String, among names: [String]) -> NTAGError {
        let shown = (try? KeySet.check(name: name)) == nil ? "of that name" : name
        return NTAGError(
            .unknownKeyset, "there is no key set \(shown) here",
            hint: "use one of \(names.joined(separator: ", ")), or add it with `ntag424 keysets add`")
    }
}
