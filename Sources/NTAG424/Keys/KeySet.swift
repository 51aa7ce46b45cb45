/// One of a profile's key sets, as programming, wiping and moving cards need it.
package struct KeySet {
    /// Below the 32 digits of a key, so that a key that slips into a name's place is refused and not shown.
    private static let nameLimit: Int = 30
    /// It bounds the keys that are tried on a URL.
    package static let countLimit: Int = 64

    package let keys: any CardKeySource
    package let template: URLTemplate?
    /// The generation of a card that the registry has not met.
    package let firstGeneration: UInt32
    /// The mode in which taps without `{picc}` are verified; nil if that is not known.
    package let plainMirrorCipher: CipherMode?
    /// Where its cards have their tamper letters in the plaintext of `{enc}`.
    package let tamperOffset: Int?

    package init(
        keys: any CardKeySource, template: URLTemplate? = nil, firstGeneration: UInt32 = 0,
        plainMirrorCipher: CipherMode? = nil, tamperOffset: Int? = nil
    ) {
        self.keys = keys
        self.template = template
        self.firstGeneration = firstGeneration
        self.plainMirrorCipher = plainMirrorCipher
        self.tamperOffset = tamperOffset
    }

    package var name: String { keys.keyset }

    /// Whether it is a verifier's, which opens tap keys and has no master key.
    package var isVerifyOnly: Bool { keys.sealer == nil && keys.tapSealer != nil }

    /// The meta key that its cards share.
    package var metaKey: AESKey? {
        get throws(NTAGError) { try keys.sharedKeys().meta }
    }

    /// A name becomes part of a file's name, and goes into verdicts and headers as it is.
    package static func check(name: String) throws(NTAGError) {
        let isAlphanumeric: (Character) -> Bool = { $0.isASCII && ($0.isLetter || $0.isNumber) }
        guard name.count <= nameLimit, name.first.map(isAlphanumeric) == true,
            name.allSatisfy({ isAlphanumeric($0) || "-_.".contains($0) })
        else {
            throw NTAGError(
                .usage, "that is no name for a key set",
                hint: "use up to \(nameLimit) ASCII letters, digits, dots, hyphens and underscores, and begin with a "
                    + "letter or a digit")
        }
    }
}

extension NTAGError {
    package static let verifyOnly: NTAGError = NTAGError(
        .verifyOnly, "this is a verifier's profile: it holds no master key, and can only verify taps",
        hint: "do this with the profile that it was made from")

    package static func unknownKeyset(_ name: String, among names: [String]) -> NTAGError {
        let shown = (try? KeySet.check(name: name)) == nil ? "of that name" : name
        return NTAGError(
            .unknownKeyset, "there is no key set \(shown) here",
            hint: "use one of \(names.joined(separator: ", ")), or add it with `ntag424 keysets add`")
    }
}
