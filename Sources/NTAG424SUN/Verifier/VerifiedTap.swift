/// A tap whose MAC holds. That makes it genuine; whether it is also fresh is a question for a registry.
///
/// Only a ``TapVerifier`` makes one.
public struct VerifiedTap: Sendable {
    /// Nil if the tag does not mirror it.
    public let uid: UID?
    /// Nil if the tag does not mirror it.
    public let counter: UInt32?
    /// The key generation that was asked for.
    public let generation: UInt32
    /// AES or LRP.
    public let cipher: CipherMode
    /// Names the MAC key, to which a counter floor belongs.
    package let keyID: Int64
    let extras: Extras

    /// The decrypted `{enc}` data.
    public var fileData: [UInt8]? { extras.fileData }
    /// The two tamper letters, if the MAC covers them and they are a ``TamperStatus``.
    public var tamper: String? { extras.tamper }
    /// Whether either tamper letter says that the seal is open.
    package var showsOpenedSeal: Bool { extras.tamper?.contains(TamperStatus.State.open.rawValue) == true }
    /// The key set of the verifier that has checked it.
    package var keyset: String { extras.keyset }

    /// What most taps of a key set share. Behind one reference, it leaves them cheap to copy.
    final class Extras: Sendable {
        let keyset: String
        let fileData: [UInt8]?
        let tamper: String?

        init(keyset: String, fileData: [UInt8]? = nil, tamper: String? = nil) {
            self.keyset = keyset
            self.fileData = fileData
            self.tamper = tamper
        }
    }
}
