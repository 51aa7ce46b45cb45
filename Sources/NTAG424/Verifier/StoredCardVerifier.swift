/// Verifies the taps of cards that have keys or a URL of their own. It looks each card up when it taps.
///
/// An id in the URL, or a trial decryption, only yields a UID. The MAC is then checked under the keys of that card's
/// present issue.
final class StoredCardVerifier {
    /// What one call has found.
    struct Findings {
        /// One for each URL; nil where no stored card's template even fits it.
        let outcomes: [TapVerifier.Outcome?]
        /// For each URL, how many trial keys have been tried if others may still fit it. Nil once its outcome is final.
        let triedKeys: [Int?]
    }

    /// The URLs of one call, and what has been fetched for them.
    private struct Batch {
        let urls: [UnsafeRawBufferPointer]
        /// The ids that each URL holds, with their cards.
        var ids: [[(text: [UInt8], card: UID)]]
        /// Nil while no stored card's template fits the URL.
        var outcomes: [TapVerifier.Outcome?]
        /// Whether the URL's MAC has been checked, so that no other key need be tried.
        var isDecided: [Bool]
        /// Holds nil for a UID that has no issue.
        var cards: [UID: Card?] = [:]

        init(_ urls: [UnsafeRawBufferPointer]) {
            self.urls = urls
            ids = Array(repeating: [], count: urls.count)
            outcomes = Array(repeating: nil, count: urls.count)
            isDecided = Array(repeating: false, count: urls.count)
        }

        var undecided: [Int] { urls.indices.filter { !isDecided[$0] } }
    }

    private struct Card {
        let status: CardStatus
        let issue: StoredIssue
        /// Nil unless the issue is the card's present one, and its keys open here.
        let reader: UIDReader?
        /// Nil if it is derived.
        let fileKey: AESKey?
        /// That of its key set.
        let verifier: TapVerifier

        /// Whether a URL with these ids passes this card's tap off as another card's.
        func isMisnamed(by ids: [(text: [UInt8], card: UID)]) -> Bool {
            let hasID = issue.trialKey == nil
            return hasID
                && ids.contains { id in id.card != issue.uid && !issue.fixedParts.contains { $0.text == id.text } }
        }
    }

    /// A way to get a UID out of a URL.
    private struct UIDReader: Equatable {
        let shape: String?
        let metaKey: AESKey
    }

    /// A key that has been sealed anew is listed again under another name, and must not cost a second trial.
    private struct TrialID: Hashable {
        let shape: String?
        let keyID: Int64
    }

    private typealias Fit = (index: Int, fields: TapVerifier.Located)
    private typealias Attempt = (index: Int, unverified: TapVerifier.UnverifiedTap, reader: UIDReader)

    /// An id is looked for in this many parts of a URL, which bounds what a forged URL can cost.
    private static let tokenLimit: Int = 32
    /// No id is longer than the file that holds it.
    private static let idLengthLimit: Int = TagFile.ndef.size
    private static let attemptsInQuery: Int = 64
    private static let matcherLimit: Int = 1024
    /// Roughly what it costs to set a key up, to parse a URL or to open a sealed key, counted in trial decryptions.
    private static let setupEffort: Int = 16

    private let registry: Registry
    private let verifiers: [TapVerifier]
    /// That of the current set, which parses for all.
    private let verifier: TapVerifier
    /// Opens tap keys and trial keys under every set.
    private let sealer: Sealer
    private let decryptor: PICCDecryptor = PICCDecryptor(key: .factory)
    private var matchers: [String: URLMatcher] = [:]
    /// The registry's trial keys up to `trialPosition`, as far as they open here.
    private var trials: [UIDReader] = []
    private var trialIDs: Set<TrialID> = []
    private var trialPosition: Int64 = 0

    /// Nil if the verifier has no access to stored keys.
    init?(registry: Registry, verifiers: [TapVerifier]) {
        guard let first = verifiers.first, let own = first.keys.tapSealer else { return nil }
        self.registry = registry
        self.verifiers = verifiers
        verifier = first
        sealer = own.alsoOpening(verifiers.dropFirst().compactMap(\.keys.tapSealer))
    }

    /// - Parameters:
    ///   - keys: The places of the trial keys that may be tried. A key keeps its place for as long as this object lives.
    ///   - effort: After about this many trial decryptions, the other keys are left for a later call.
    func authenticate(_ urls: [UnsafeRawBufferPointer], keys: Range<Int>, effort: Int) throws(NTAGError) -> Findings {
        var batch = Batch(urls)
        try lookUpIDs(&batch)
        let tried = try tryKeys(keys, effort: effort, on: &batch)
        return Findings(outcomes: batch.outcomes, triedKeys: batch.isDecided.map { $0 ? nil : tried })
    }

    /// Fetches a page of the trial keys that were added since the last call.
    ///
    /// - Returns: How many the registry has given, of which not all may open here.
    private func fetchTrialKeys() throws(NTAGError) -> Int {
        let page = try registry.trialKeys(after: trialPosition, keys: verifiers.map(\.keys))
        for key in page {
            trialPosition = key.position
            for case let metaKey? in key.kind == .derived ? verifiers.map(\.metaKey) : [key.open(with: sealer)] {
                let id = TrialID(shape: key.shape, keyID: SDMCipher(key: metaKey.exposedBlock).keyID)
                if trialIDs.insert(id).inserted { trials.append(UIDReader(shape: key.shape, metaKey: metaKey)) }
            }
        }
        return page.count
    }

    private func lookUpIDs(_ batch: inout Batch) throws(NTAGError) {
        let sample = try registry.sampleOfIssuesWithURLID()
        guard !sample.isEmpty else { return }
        let groups = groupByFixedText(batch.urls, shape: sample[0].shape).map { text, indices in
            (parts: Self.possibleIDs(in: text), indices: indices)
        }
        let owners = try registry.cards(withURLIDs: Set(groups.lazy.flatMap(\.parts)))
        var urlsOfCard: [UID: [Int]] = [:]
        for (parts, indices) in groups {
            let ids = parts.compactMap { text in owners[text].map { (text: text, card: $0) } }
            for index in indices { batch.ids[index] = ids }
            for id in ids { urlsOfCard[id.card, default: []] += indices }
        }

        let unnamed = batch.urls.indices.filter { batch.ids[$0].isEmpty }
        if sample.count == 1 {
            // While only one card has an id, that may be no more than the path of its service.
            if !unnamed.isEmpty { urlsOfCard[sample[0].uid, default: []] += unnamed }
        } else {
            // A URL like those of the stored cards is well formed, even if it names none.
            for shape in Set(sample.map(\.shape)) { _ = fits(of: shape, among: unnamed, in: &batch) }
        }
        try fetchCards(Set(urlsOfCard.keys), into: &batch)
        try check(urlsOfCard.flatMap { read($1, asTapsOf: $0, in: &batch) }, in: &batch)
    }

    /// The taps of one card differ only in their fields, so they can share one lookup. The fields are cut out of the
    /// URLs that have this shape, if it keeps them in the query, where they cannot be mistaken for an id in the path.
    private func groupByFixedText(_ urls: [UnsafeRawBufferPointer], shape: String?) -> [[UInt8]: [Int]] {
        let matcher = shape.flatMap { $0.hasPrefix("?") ? self.matcher(for: $0) : nil }
        return Dictionary(grouping: urls.indices) { index in
            var text = Array(urls[index].prefix(TapVerifier.lengthLimit))
            guard let matcher, let fields = try? verifier.locate(urls[index], with: matcher) else { return text }
            let ranges = TapField.allCases.compactMap { fields.ranges[$0] }
            for range in ranges.sorted(by: { $0.lowerBound > $1.lowerBound }) { text.removeSubrange(range) }
            return text
        }
    }

    private static func possibleIDs(in url: [UInt8]) -> [[UInt8]] {
        url.withUnsafeBytes { url in
            URLTokens(url).prefix(tokenLimit).filter { $0.range.count <= idLengthLimit }
                .map { url[$0.range].map { $0.asciiUppercased } }
        }
    }

    /// - Returns: The place of the next key to try; nil if none is left.
    private func tryKeys(_ keys: Range<Int>, effort: Int, on batch: inout Batch) throws(NTAGError) -> Int? {
        var undecided = batch.undecided
        var fitsOfShape: [String?: [Fit]] = [:]
        var attempts: [Attempt] = []
        var next = keys.lowerBound
        var effortLeft = effort
        var hasMoreKeys = true
        while !undecided.isEmpty, effortLeft > 0, hasMoreKeys {
            guard next < trials.count else {
                let fetched = try fetchTrialKeys()
                hasMoreKeys = fetched > 0
                effortLeft -= fetched * Self.setupEffort
                continue
            }
            guard keys.contains(next) else { break }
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
            (attempts, undecided) = ([], batch.undecided)
        }
        try check(attempts, in: &batch)
        guard hasMoreKeys else { return nil }
        guard next == keys.upperBound, next < trials.count else { return next }
        // A call that starts at the limit has tried no key, so the next key's shape tells which URLs are well formed.
        _ = fits(of: trials[next].shape, among: batch.undecided, in: &batch)
        for index in batch.undecided where batch.outcomes[index] != nil {
            batch.outcomes[index] = .failure(
                .invalid("the URL names no card, and the trial limit allows only the first \(next) stored meta keys"))
        }
        return nil
    }

    private func read(_ indices: [Int], asTapsOf uid: UID, in batch: inout Batch) -> [Attempt] {
        guard case let card?? = batch.cards[uid] else { return [] }
        let fitting = fits(of: card.issue.shape, among: indices, in: &batch)
        if let reader = card.reader { return decrypt(fitting, as: reader, in: batch) }
        if !verifiers.contains(where: { $0.keyset == card.status.keyset }) {
            for (index, _) in fitting { batch.outcomes[index] = .failure(.otherKeyset(card.status.keyset)) }
        }
        return []
    }

    /// The URLs that have this shape. From here on they are at worst `invalid`, and not `malformed`.
    private func fits(of shape: String?, among indices: [Int], in batch: inout Batch) -> [Fit] {
        let matcher = shape.flatMap(matcher)
        return indices.compactMap { index in
            guard let fields = try? verifier.locate(batch.urls[index], with: matcher) else { return nil }
            batch.outcomes[index] = batch.outcomes[index] ?? .failure(.noPresentIssue)
            return (index, fields)
        }
    }

    private func decrypt(_ fits: [Fit], as reader: UIDReader, in batch: Batch) -> [Attempt] {
        guard !fits.isEmpty else { return [] }
        decryptor.rekey(reader.metaKey)
        return fits.compactMap { index, fields in
            guard !batch.isDecided[index] else { return nil }
            return (try? verifier.open(batch.urls[index], at: fields, with: decryptor)).map { (index, $0, reader) }
        }
    }

    /// Checks the MAC of each attempt whose UID is that of a card which is read in this way.
    private func check(_ attempts: [Attempt], in batch: inout Batch) throws(NTAGError) {
        try fetchCards(Set(attempts.compactMap(\.unverified.uid)), into: &batch)
        for (index, unverified, reader) in attempts where !batch.isDecided[index] {
            let isPlain = unverified.fields.ranges[.picc] == nil
            guard let uid = unverified.uid, case let card?? = batch.cards[uid],
                let own = card.reader, isPlain ? own.shape == reader.shape : own == reader
            else { continue }
            guard !card.isMisnamed(by: batch.ids[index]) else {
                batch.outcomes[index] = .failure(.invalid("the id in the URL is another card's"))
                continue
            }
            let outcome = try checkMAC(of: unverified, in: batch.urls[index], as: card)
            batch.outcomes[index] = outcome.flatMap {
                card.status.isBound(to: $0.keyID) ? outcome : .failure(.otherMACKey)
            }
            batch.isDecided[index] = true
        }
    }

    private func checkMAC(of unverified: TapVerifier.UnverifiedTap, in url: UnsafeRawBufferPointer, as card: Card)
        throws(NTAGError) -> TapVerifier.Outcome
    {
        // A plain mirror does not show its mode, and stored keys move from set to set, so any set's mode will do.
        let isPlain = unverified.fields.ranges[.picc] == nil
        let modes = isPlain ? CipherMode.allCases.filter(verifiers.map(\.plainMirrorCipher).contains) : []
        var outcome: TapVerifier.Outcome = .failure(.noPresentIssue)
        for mode in isPlain ? modes : [unverified.cipher] {
            let tap = TapVerifier.UnverifiedTap(fields: unverified.fields, cipher: mode, picc: unverified.picc)
            let generation = card.status.generation
            outcome =
                if let key = card.fileKey {
                    card.verifier.authenticate(tap, in: url, generation: generation, fileKey: key)
                } else {
                    try card.verifier.authenticate(tap, in: url, generation: generation, card: card.status)
                }
            if case .success = outcome { break }
        }
        return outcome
    }

    private func fetchCards(_ uids: Set<UID>, into batch: inout Batch) throws(NTAGError) {
        let missing = uids.filter { batch.cards[$0] == nil }
        for uid in missing { batch.cards[uid] = .some(nil) }
        for (issue, status) in try registry.issues(ofCards: missing) {
            let own = verifiers.first { $0.keyset == status.keyset } ?? verifier
            var (metaKey, fileKey): (AESKey?, AESKey?) = (own.metaKey, nil)
            if issue.sealedKeys != nil {
                let stored = try verifiers.map(\.keys).storedKeys(of: issue)?.keys ?? sealer.tapKeys(of: status)
                (metaKey, fileKey) = (stored?.meta, stored?.file)
            }
            let isPresent = issue.generation == status.generation
            let reader = isPresent ? metaKey.map { UIDReader(shape: issue.shape, metaKey: $0) } : nil
            batch.cards[issue.uid] = Card(status: status, issue: issue, reader: reader, fileKey: fileKey, verifier: own)
        }
    }

    private func matcher(for shape: String) -> URLMatcher? {
        if let known = matchers[shape] { return known }
        if matchers.count >= Self.matcherLimit { matchers = [:] }
        matchers[shape] = try? URLMatcher(URLTemplate(shape))
        return matchers[shape]
    }
}

extension TapRejection {
    fileprivate static let noPresentIssue: TapRejection = .invalid(
        "it fits no card's present keys: a foreign card, an earlier issue, or a URL that has lost its card's id")
}
