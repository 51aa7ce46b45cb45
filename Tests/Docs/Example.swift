import NTAG424

/// The names that the Swift examples in the docs use without declaring them. Each example becomes a method.
struct Example {
    let masterKeyHex: String
    let url: String
    let urls: [String]
    let metaKey: AESKey
    let fileKey: AESKey
    let newKey: AESKey
    let keys: Keyring
    let template: URLTemplate
    let registry: Registry
    let tag: DNATag
}
