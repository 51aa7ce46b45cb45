extension TapChecker {
    /// What the stored keys say of a URL.
    struct StoredKeySearch {
        /// Nil if none of the keys has made the URL's MAC.
        var finding: (cause: String, advice: String)?
        /// The card whose own keys open the URL to its UID, whether or not the MAC holds.
        var namedCard: UID?
    }

    /// Tries every stored key on a URL that its card's own have refused. It finds a row of keys that was imported under
    /// another UID, and a card that still has an earlier issue.
    func searchStoredKeys(for url: String, in registry: Registry) throws(NTAGError) -> StoredKeySearch {
        var search = StoredKeySearch()
        let sealer = profile.sealer
        let verifier = TapVerifier(profile.current)
        let decryptor = PICCCipher(key: .factory)
        let text = Array(url.utf8)
        var readings: [String?: [TapVerifier.Located]] = [:]
        var pages = UIDPages(of: IssueRow.table, in: registry.sql)
        while let page = try pages.next() {
            for issue in try registry.sql.issues(of: page).map(\.issue) {
                guard let keys = issue.storedKeys(under: sealer) else { continue }
                decryptor.rekey(keys.metaKey ?? profile.keys.metaKey ?? .factory)
                let signer = text.withUnsafeBytes { url in
                    let fields =
                        readings[issue.shape]
                        ?? templates(of: issue).compactMap { try? verifier.locate(url, with: $0.map(URLMatcher.init)) }
                    readings[issue.shape] = fields
                    let taps = fields.compactMap { try? verifier.open(url, at: $0, with: decryptor) }
                    if taps.contains(where: { $0.uid == issue.uid }) { search.namedCard = issue.uid }
                    return taps.compactMap {
                        try? verifier.check($0, in: url, generation: issue.generation, under: keys.fileKey).get().uid
                    }.first
                }
                guard let signer else { continue }
                guard signer != issue.uid else {
                    guard try registry.card(signer)?.generation != issue.generation else { continue }
                    search.finding = (
                        "the card has the keys of its generation \(issue.generation), which is not its present one",
                        "wipe the card and program it again"
                    )
                    return search
                }
                search.finding = (
                    "the tap is from card \(signer), and its keys are on record under the UID \(issue.uid)",
                    "if that UID is a slip, import the keys again under \(signer), and revoke \(issue.uid)"
                )
                return search
            }
        }
        return search
    }

    /// The shapes that an issue's taps may have. Nil stands for the usual shapes.
    func templates(of issue: CardIssue) -> [URLTemplate?] {
        issue.shape.map { [try? URLTemplate(stored: $0)] } ?? [nil] + profile.sets.map(\.template)
    }
}
