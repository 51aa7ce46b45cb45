internal import NTAG424IO

/// A claim as SQLite schema 2 and PostgreSQL schema 1 kept it: JSON, sealed whole.
private struct SealedClaim: Decodable {
    struct Reply: Decodable {
        let uid: String?
        let body: HexString
    }

    let claimant: String?
    let asking: Bool
    let refused: Bool
    let replies: [Reply]
}

extension LinkClient {
    /// Opens the claims that the registry's migration could not, for lack of the master key. Call it before any claim
    /// is used.
    func migrateClaims() throws(NTAGError) {
        try registry.migrateSealedClaims { (sealed, source) throws(NTAGError) in
            guard let text = issuedKeys.sealer.open(sealed, context: source) else { return nil }
            do throws(FormatFlaw) {
                let old = try JSONFile.decode(SealedClaim.self, from: text)
                return Claim(
                    holder: old.claimant.flatMap { UID($0) },
                    request: old.asking ? .unanswered : old.refused ? .refused : .settled,
                    replies: try old.replies.map { (reply) throws(FormatFlaw) in
                        seal(try reply.body.bytes(), about: reply.uid.flatMap { UID($0) })
                    })
            } catch {
                throw Self.damage
            }
        }
    }
}
