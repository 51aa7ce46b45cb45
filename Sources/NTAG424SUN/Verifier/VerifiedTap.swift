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
    /// The key set of the verifier that has checked it.
    package let keyset: String
    /// Nil if the tap has neither file data nor tamper letters.
    @usableFromInline let extras: Extras?

    /// The decrypted `{enc}` data.
    @inlinable public var fileData: [UInt8]? { extras?.fileData }
    /// The two tamper letters, if the MAC covers them and they are a ``TamperStatus``.
    @inlinable public var tamper: String? { extras?.tamper }
    /// Whether either tamper letter says that the seal is open.
    @inlinable package var showsOpenedSeal: Bool { extras?.showsOpenedSeal == true }

    /// What few taps have. Behind one reference, it leaves the others cheap to copy.
    @usableFromInline final class Extras: Sendable {
        @usableFromInline let fileData: [UInt8]?
        @usableFromInline let tamper: String?

        @usableFromInline var showsOpenedSeal: Bool { tamper?.contains(TamperStatus.State.open.rawValue) == true }

        init(fileData: [UInt8]?, tamper: String?) {
            self.fileData = fileData
            self.tamper = tamper
        }
    }
}
