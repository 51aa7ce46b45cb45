internal import NTAG424IO

/// SQLite schema 2 and PostgreSQL schema 1 kept a claim as JSON, sealed whole.
extension Registry {
    /// Opens the claims that a migration could not, for lack of the master key. Call it before any claim is used.
    package func openSealedClaims(under profile: Profile) throws(NTAGError) {
        for old in try sql.select(from: SealedClaim.table) {
            guard let text = profile.sealer.open(old.sealed, context: old.source) else { continue }
            var opened = Claim(source: old.source)
            do throws(FormatFlaw) {
                let json = try JSON(parsing: text)
                opened.holder = try? json.uid("claimant")
                opened.request = try json.bool("asking") ? .unanswered : json.bool("refused") ? .refused : .settled
                opened.replies = try json.array("replies").map { (reply) throws(FormatFlaw) in
                    ServiceReply(try reply.bytes("body"), about: try? reply.uid("uid"), under: profile.sealer)
                }
            } catch {
                throw .damagedClaim
            }
            try updateClaim(on: old.source) { (claim) throws(NTAGError) in
                // Another process may have opened the claim meanwhile, and gone on with it.
                let removed: [Int] = try sql.column(
                    "DELETE FROM @sealed_claims WHERE source = $1 RETURNING 1", old.source)
                if !removed.isEmpty { claim = opened }
            }
        }
    }
}

extension NTAGError {
    package static let damagedClaim: NTAGError = NTAGError(
        .registryUnavailable, "the registry's record of this link or row is damaged",
        hint: "restore the registry from a backup")
}
