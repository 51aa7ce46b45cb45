/// NXP's signature over a tag's UID: ECDSA on secp224r1, with the UID as the digest (data sheet 10.10.1).
///
/// It shows that NXP made a chip with this UID. A device that emulates the chip can copy it.
public enum Originality {
    /// The length in bytes of what Read_Sig returns.
    public static let signatureSize: Int = 56
    /// False on Apple's platforms, whose libraries lack the curve.
    public static let isAvailable: Bool = SystemCrypto.hasSecp224r1

    /// The public key for NTAG 424 DNA, from AN12196.
    private static let nxpPublicKey: String =
        "048A9B380AF2EE1B98DC417FECC263F8449C7625CECE82D9B916C992DA209D68422B81EC20B65A66B5102A61596AF3379200599316A00A1410"

    /// Whether `signature` is NXP's for this UID, or that of the owner of `publicKey`. Always false unless
    /// ``isAvailable``.
    public static func isGenuine(_ uid: UID, signature: [UInt8], publicKey: [UInt8]? = nil) -> Bool {
        signature.count == signatureSize
            && SystemCrypto.verifySecp224r1(
                signature: signature, digest: uid.bytes, publicKey: publicKey ?? Hex.decode(nxpPublicKey.utf8) ?? [])
    }
}
