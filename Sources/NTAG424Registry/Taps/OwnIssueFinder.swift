/// Finds the cards that have keys or a URL of their own, by an id in the URL or else by trying their meta keys.
///
/// Either way only yields a UID. The MAC is then checked under the keys of that card's present issue.
final class OwnIssueFinder {
    /// A way to get a UID out of a URL.
    private struct UIDReader: Equatable {
        let shape: String?
        let metaKey: AESKey
    }

    /// A card with the issue of its present generation, or else its latest.
    private struct Candidate {
        let card: CardStatus
        let row: IssueRow
        /// Nil unless the issue is the card's present one, and its keys open here.
        var reader: UIDReader?
        /// Nil if the card's key set derives its file key.
        var storedKey: AESKey?

        /// Whether a URL with these ids passes this card's tap off as another card's.
        func isMisnamed(by ids: [(text: [UInt8], card: UID)]) -> Bool {
            let hasID = row.trialKey == nil
            return hasID
                && ids.contains { $0.card != card.uid && !URLParts.template(row.issue.template ?? "", has: $0.text) }
        }
    }

    /// A key that has been sealed anew is listed again under another name, and must not cost a second trial.
    private struct TrialID: Hashable {
        let shape: String?
        let keyID: Int64
    }

    private typealias Fit = (index: Int, fields: TapVerifier.Located, cryptogram: PICCCryptogram?)
    private typealias Attempt = (index: Int, unverified: TapVerifier.UnverifiedTap, reader: UIDReader)

    private static let attemptsInQuery: Int = 64
    private static let matcherLimit: Int = 1024
    /// Roughly what it costs to set a key up, to parse a URL or to open a sealed key, counted in trial decryptions.
    private static let setupEffort: Int = 16

    private let registry: Registry
    private let profile: Profile
    /// One for each key set. The first parses for all.
    private let verifiers: [TapVerifier]
    /// The meta key of each key set.
    private let sharedMetaKeys: [AESKey?]
    /// Opens tap keys and trial keys under every set.
    private let tapSealer: Sealer
    private let decryptor: PICCCipher = PICCCipher(key: .factory)
    private var matchers: [String: URLMatcher] = [:]
    /// The registry's trial keys up to `trialPosition`, as far as they open here. Each keeps its place for good.
    private var trials: [UIDReader] = []
    private var trialIDs: Set<TrialID> = []
    private var trialPosition: Int64 = 0
    /// For the present search: the cards that have been looked up, with nil for a UID that has no issue.
    private var candidates: [UID: Candidate?] = [:]
    /// For the present search: the ids that each URL holds, with their cards.
    private var ids: [Int: [(text: [UInt8], card: UID)]] = [:]

    /// Nil if the profile has no access to stored keys.
    init?(registry: Registry, profile: Profile, verifiers: [TapVerifier]) {
        guard let own = profile.keys.tapSealer else { return nil }
        self.registry = registry
        self.profile = profile
        self.verifiers = verifiers
        sharedMetaKeys = profile.sets.map(\.keys.metaKey)
        tapSealer = own.alsoOpening(profile.sets.dropFirst().compactMap(\.keys.tapSealer))
    }

    /// Goes on with the URLs that have a `nextTrialKey`.
    ///
    /// - Parameters:
    ///   - batch: The URLs.
    ///   - trialLimit: How many trial keys may be tried in all.
    ///   - effort: After about this many trial decryptions, the other keys are left for a later call.
    func search(_ batch: inout TapBatch, trialLimit: Int, effort: Int) throws(NTAGError) {
        guard let first = batch.findings.lazy.compactMap({ $0.nextTrialKey }).min() else { return }
        defer {
            candidates = [:]
            ids = [:]
        }
        try lookUpIDs(in: &batch)
        let next = try tryKeys(from: Int(first), upTo: trialLimit, effort: effort, on: &batch)
        for index in batch.undecided { batch.findings[index].nextTrialKey = next.map(Int32.init(clamping:)) }
    }

    private func lookUpIDs(in batch: inout TapBatch) throws(NTAGError) {
        let cardsWithID: [UID] = try registry.sql.column(
            "SELECT DISTINCT uid FROM @url_ids WHERE uid IS NOT NULL ORDER BY uid LIMIT 4")
        let sample = try registry.sql.issues(of: cardsWithID).map(\.issue).latestOfEachCard
        guard !sample.isEmpty else { return }
        let groups = groupByFixedText(batch, shape: sample[0].shape).map { text, indices in
            (parts: URLParts.possibleIDs(inURL: text), indices: indices)
        }
        let owners = try registry.sql.cards(withURLIDs: Set(groups.lazy.flatMap(\.parts)))
        var urlsOfCard: [UID: [Int]] = [:]
        var unnamed: [Int] = []
        for (parts, indices) in groups {
            let found = parts.compactMap { text in owners[text].map { (text: text, card: $0) } }
            if found.isEmpty { unnamed += indices } else { for index in indices { ids[index] = found } }
            for id in found { urlsOfCard[id.card, default: []] += indices }
        }
        if sample.count == 1 {
            // While only one card has an id, that may be no more than the path of its service.
            if !unnamed.isEmpty { urlsOfCard[sample[0].uid, default: []] += unnamed }
        } else {
            // A URL like those of the stored cards is well formed, even if it names none.
            for shape in Set(sample.map(\.shape)) { _ = fits(of: shape, among: unnamed, in: &batch) }
        }
        try fetchCandidates(Set(urlsOfCard.keys))
        try check(urlsOfCard.flatMap { read($1, asTapsOf: $0, in: &batch) }, in: &batch)
    }

    /// The taps of one card differ only in their fields, so they can share one lookup. The fields are cut out of the
    /// URLs that have this shape, if it keeps them in the query, where they cannot be mistaken for an id in the path.
    private func groupByFixedText(_ batch: TapBatch, shape: String?) -> [[UInt8]: [Int]] {
        let matcher = shape.flatMap { $0.hasPrefix("?") ? self.matcher(for: $0) : nil }
        return Dictionary(grouping: batch.undecided) { index in
            let url = batch.url(index)
            let fields = matcher.flatMap { try? verifiers[0].locate(url, with: $0) }
            return fields?.fixedText(of: url) ?? Array(url.prefix(URLTemplate.tapLengthLimit))
        }
    }

    /// - Returns: The place of the next key to try; nil if none is left.
    private func tryKeys(from first: Int, upTo limit: Int, effort: Int, on batch: inout TapBatch) throws(NTAGError)
        -> Int?
    {
        var undecided = batch.undecided
        var fitsOfShape: [String?: [Fit]] = [:]
        var attempts: [Attempt] = []
        var next = first
        var effortLeft = effort
        var hasMoreKeys = true
        while !undecided.isEmpty, effortLeft > 0, hasMoreKeys {
            guard next < trials.count else {
                let fetched = try fetchTrialKeys()
                hasMoreKeys = fetched > 0
                effortLeft -= fetched * Self.setupEffort
                continue
            }
            guard next < limit else { break }
            let reader = trials[next]
            next += 1
            let known = fitsOfShape[reader.shape]
            let fitting = known ?? fits(of: reader.shape, among: undecided, in: &batch)
            if known == nil {
                fitsOfShape[reader.shape] = fitting
                effortLeft -= undecided.count * Self.setupEffort
            }
            effortLeft -= fitting.isEmpty ? 1 : Self.setupEffort + fitting.count
            attempts += decrypt(fitting, as: reader, in: batch)
            // A wrong key yields a plausible UID now and then, so attempts are collected to save queries.
            guard attempts.count >= max(Self.attemptsInQuery, undecided.count / 2) else { continue }
            try check(attempts, in: &batch)
            attempts = []
            undecided = batch.undecided
        }
        try check(attempts, in: &batch)
        guard hasMoreKeys else { return nil }
        guard next >= limit, next < trials.count else { return next }
        // A call that starts at the limit has tried no key, so the next key's shape tells which URLs are well formed.
        _ = fits(of: trials[next].shape, among: batch.undecided, in: &batch)
        let rejection = TapRejection.invalid(
            "the URL names no card, and the trial limit allows only the first \(next) stored meta keys")
        for index in batch.undecided where batch.findings[index].reach >= .ownShape {
            batch.findings[index].refuse(rejection, at: .ownIssue)
        }
        return nil
    }

    /// Fetches a page of the trial keys that were added since the last call.
    ///
    /// - Returns: How many the registry has given, of which not all may open here.
    private func fetchTrialKeys() throws(NTAGError) -> Int {
        let page = try registry.trialKeys(after: trialPosition, under: profile)
        for key in page {
            trialPosition = key.position
            for case let metaKey? in key.kind == .derived ? sharedMetaKeys : [key.open(with: tapSealer)] {
                let id = TrialID(shape: key.shape, keyID: SDMCipher.keyID(of: metaKey.exposedBlock))
                if trialIDs.insert(id).inserted { trials.append(UIDReader(shape: key.shape, metaKey: metaKey)) }
            }
        }
        return page.count
    }

    private func read(_ indices: [Int], asTapsOf uid: UID, in batch: inout TapBatch) -> [Attempt] {
        guard case let candidate?? = candidates[uid] else { return [] }
        let fitting = fits(of: candidate.row.issue.shape, among: indices, in: &batch)
        if let reader = candidate.reader { return decrypt(fitting, as: reader, in: batch) }
        if place(ofKeysetOf: candidate.card) == nil {
            for (index, _, _) in fitting {
                batch.findings[index].refuse(.otherKeyset(candidate.card.keyset), at: .ownIssue)
            }
        }
        return []
    }

    /// The URLs that have this shape. From here on they are at worst `invalid`, and not `malformed`.
    private func fits(of shape: String?, among indices: [Int], in batch: inout TapBatch) -> [Fit] {
        let matcher = shape.flatMap(matcher)
        let templates = shape == nil ? profile.sets.compactMap(\.template) : []
        let ranged = templates.filter { $0.description.contains("{mac_start}") }
        return indices.flatMap { index -> [Fit] in
            let url = batch.url(index)
            let own = try? verifiers[0].locate(url, with: matcher)
            // A card that was imported without a URL has one of the usual shapes, or else a key set's URL.
            let others = (own == nil ? templates : ranged).compactMap { self.matcher(for: $0.description) }
            let readings = ([own] + others.map { try? verifiers[0].locate(url, with: $0) }).compactMap { $0 }
            if !readings.isEmpty { batch.findings[index].refuse(.noPresentIssue, at: .ownShape) }
            return readings.map { (index, $0, $0.cryptogram(in: url)) }
        }
    }

    private func decrypt(_ fits: [Fit], as reader: UIDReader, in batch: TapBatch) -> [Attempt] {
        guard !fits.isEmpty else { return [] }
        decryptor.rekey(reader.metaKey)
        return fits.indices.compactMap { place in
            // Nearly every trial ends here, so a URL's digits are read once for all keys.
            if let cryptogram = fits[place].cryptogram, decryptor.decrypt(cryptogram) == nil { return nil }
            let (index, fields, _) = fits[place]
            guard batch.findings[index].nextTrialKey != nil else { return nil }
            return (try? verifiers[0].open(batch.url(index), at: fields, with: decryptor)).map { (index, $0, reader) }
        }
    }

    /// Checks the MAC of each attempt whose UID is that of a card which is read in this way.
    private func check(_ attempts: [Attempt], in batch: inout TapBatch) throws(NTAGError) {
        try fetchCandidates(Set(attempts.compactMap { $0.unverified.uid }))
        // A plain mirror does not show its mode, and stored keys move from set to set, so any set's mode will do.
        let plainModes = CipherMode.allCases.filter(profile.sets.map(\.cipher).contains)
        for (index, unverified, reader) in attempts.filter({ batch.findings[$0.index].nextTrialKey != nil }) {
            guard let uid = unverified.uid, case let candidate?? = candidates[uid], let own = candidate.reader,
                unverified.isPlain ? own.shape == reader.shape : own == reader
            else { continue }
            guard !candidate.isMisnamed(by: ids[index] ?? []) else {
                batch.findings[index].refuse(.invalid("the id in the URL is another card's"), at: .ownIssue)
                continue
            }
            let verifier = verifiers[place(ofKeysetOf: candidate.card) ?? 0]
            var tap = unverified
            for mode in unverified.isPlain ? plainModes : [unverified.cipher] where batch.findings[index].tap == nil {
                tap.cipher = mode
                // These are the card's own keys, so no other need be tried.
                batch.findings[index].nextTrialKey = nil
                switch try verifier.check(tap, in: batch.url(index), of: candidate.card, storedKey: candidate.storedKey)
                {
                case .success(let genuine): batch.findings[index].tap = genuine
                case .failure(let rejection): batch.findings[index].refuse(rejection, at: .ownIssue)
                }
            }
        }
    }

    private func fetchCandidates(_ uids: Set<UID>) throws(NTAGError) {
        let missing = uids.filter { candidates[$0] == nil }
        for uid in missing { candidates[uid] = .some(nil) }
        let issues = Dictionary(grouping: try registry.sql.issues(of: missing.sorted()), by: \.issue.uid)
        let keys = profile.sets.map(\.keys)
        for card in try registry.store.statuses(issues.keys.sorted(), withTapKeys: true) {
            let present = issues[card.uid]?.first { $0.issue.generation == card.generation }
            guard let row = present ?? issues[card.uid]?.last else { continue }
            var candidate = Candidate(card: card, row: row)
            var metaKey = sharedMetaKeys[place(ofKeysetOf: card) ?? 0]
            if row.issue.keys != .derived {
                let stored =
                    keys.storedKeys(of: row.issue).map { (meta: $0.keys.metaKey, file: $0.keys.fileKey) }
                    ?? card.storedTapKeys(under: tapSealer)
                // A card that was imported without a meta key has its key set's, or needs none.
                metaKey = stored == nil ? nil : stored?.meta ?? metaKey
                candidate.storedKey = stored?.file
            }
            if present != nil { candidate.reader = metaKey.map { UIDReader(shape: row.issue.shape, metaKey: $0) } }
            candidates[card.uid] = candidate
        }
    }

    /// Nil if the profile lacks the card's key set.
    private func place(ofKeysetOf card: CardStatus) -> Int? {
        verifiers.firstIndex { $0.name == card.keyset }
    }

    private func matcher(for shape: String) -> URLMatcher? {
        if let known = matchers[shape] { return known }
        if matchers.count >= Self.matcherLimit { matchers = [:] }
        matchers[shape] = try? URLMatcher(URLTemplate(stored: shape))
        return matchers[shape]
    }
}

extension TapBatch {
    /// The URLs that no card's own keys have settled yet.
    fileprivate var undecided: [Int] { findings.indices.filter { findings[$0].nextTrialKey != nil } }
}

extension TapRejection {
    fileprivate static let noPresentIssue: TapRejection = .invalid(
        "it fits no card's present keys: a foreign card, an earlier issue, or a URL that has lost its card's id")
}
