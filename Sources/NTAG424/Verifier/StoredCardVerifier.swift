/// Verifies the taps of cards that have keys or a URL of their own. It looks each card up when it taps.
///
/// An id in the URL, or a trial decryption, only yields a UID. The MAC is then checked under the keys of that card's
/// present issue.
final class StoredCardVerifier {
    /// The URLs of one call, and what has been fetched for them.
    private struct Batch {
        let urls: [UnsafeRawBufferPointer]
        /// The ids that each URL holds, with their cards.
        var ids: [[(text: [UInt8], card: UID)]]
        /// Nil while no stored card's template fits the URL.
        var outcomes: [TapVerifier.Outcome?]
        /// Whether the URL's MAC has been checked, so that no other key need be tried.
        var isDecided: [Bool]
        /// Holds nil for a UID that has no present issue which opens here.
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
        let reader: UIDReader
        /// Nil if it is derived.
        let fileKey: AESKey?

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

    private typealias Fit = (index: Int, fields: TapVerifier.Located)
    private typealias Attempt = (index: Int, unverified: TapVerifier.UnverifiedTap, reader: UIDReader)

    /// An id is looked for in this many parts of a URL, which bounds what a forged URL can cost.
    private static let tokenLimit: Int = 32
    /// No id is longer than the file that holds it.
    private static let idLengthLimit: Int = TagFile.ndef.size
    private static let attemptsInQuery: Int = 64
    private static let matcherLimit: Int = 1024

    private let registry: Registry
    private let verifier: TapVerifier
    private let sealer: Sealer
    private let decryptor: PICCDecryptor = PICCDecryptor(key: .factory)
    private var matchers: [String: URLMatcher] = [:]
    /// The registry's trial keys up to `trialPosition`, as far as they open here.
    private var trials: [UIDReader] = []
    private var trialNames: Set<[UInt8]> = []
    private var trialPosition: Int64 = 0

    /// Nil if the verifier has no access to stored keys.
    init?(registry: Registry, verifier: TapVerifier) {
        guard let sealer = verifier.keys.trialKeySealer else { return nil }
        self.registry = registry
        self.verifier = verifier
        self.sealer = sealer
    }

    /// One outcome for each URL; nil where no stored card's template even fits it.
    func authenticate(_ urls: [UnsafeRawBufferPointer], trialLimit: Int) throws(NTAGError) -> [TapVerifier.Outcome?] {
        var batch = Batch(urls)
        try lookUpIDs(&batch)
        try tryKeys(&batch, limit: trialLimit)
        return batch.outcomes
    }

    /// Fetches the trial keys that were added since the last call, until there are more than `limit`.
    func hasMoreTrialKeys(than limit: Int) throws(NTAGError) -> Bool {
        while trials.count <= limit {
            let page = try registry.trialKeys(after: trialPosition, keys: verifier.keys)
            guard let last = page.last else { return false }
            trialPosition = last.position
            for key in page {
                let metaKey = key.kind == .derived ? verifier.metaKey : key.open(with: sealer)
                guard let metaKey, trialNames.insert(key.name).inserted else { continue }
                trials.append(UIDReader(shape: key.shape, metaKey: metaKey))
            }
        }
        return true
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
        var attempts: [Attempt] = []
        for issue in try registry.latestIssues(of: Set(urlsOfCard.keys)) {
            attempts += try read(urlsOfCard[issue.uid] ?? [], as: issue, in: &batch)
        }

        let unnamed = batch.urls.indices.filter { batch.ids[$0].isEmpty }
        if sample.count == 1 {
            // While only one card has an id, that may be no more than the path of its service.
            attempts += try read(unnamed, as: sample[0], in: &batch)
        } else {
            // A URL like those of the stored cards is well formed, even if it names none.
            for shape in Set(sample.map(\.shape)) { _ = fits(of: shape, among: unnamed, in: &batch) }
        }
        try check(attempts, in: &batch)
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

    private func tryKeys(_ batch: inout Batch, limit: Int) throws(NTAGError) {
        var undecided = batch.undecided
        guard !undecided.isEmpty else { return }
        let isCutShort = try hasMoreTrialKeys(than: limit)
        var fitsOfShape: [String?: [Fit]] = [:]
        var attempts: [Attempt] = []
        for reader in trials.prefix(limit) where !undecided.isEmpty {
            let fitting = fitsOfShape[reader.shape] ?? fits(of: reader.shape, among: undecided, in: &batch)
            fitsOfShape[reader.shape] = fitting
            attempts += decrypt(fitting, as: reader, in: batch)
            // A wrong key yields a plausible UID now and then, so attempts are collected to save queries.
            guard attempts.count >= max(Self.attemptsInQuery, undecided.count / 2) else { continue }
            try check(attempts, in: &batch)
            (attempts, undecided) = ([], batch.undecided)
        }
        try check(attempts, in: &batch)
        for index in batch.undecided where isCutShort && batch.outcomes[index] != nil {
            batch.outcomes[index] = .failure(
                .invalid("the URL names no card, and the first \(limit) stored meta keys do not fit"))
        }
    }

    /// Reads URLs as taps of one issue.
    private func read(_ indices: [Int], as issue: StoredIssue, in batch: inout Batch) throws(NTAGError) -> [Attempt] {
        // Keys under another master key are another profile's business.
        guard !indices.isEmpty, let (reader, _) = try keys(of: issue) else { return [] }
        return decrypt(fits(of: reader.shape, among: indices, in: &batch), as: reader, in: batch)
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
                isPlain ? card.reader.shape == reader.shape : card.reader == reader
            else { continue }
            guard !card.isMisnamed(by: batch.ids[index]) else {
                batch.outcomes[index] = .failure(.invalid("the id in the URL is another card's"))
                continue
            }
            let (url, generation) = (batch.urls[index], card.status.generation)
            let outcome =
                if let key = card.fileKey {
                    verifier.authenticate(unverified, in: url, generation: generation, fileKey: key)
                } else {
                    try verifier.authenticate(unverified, in: url, generation: generation)
                }
            batch.outcomes[index] = outcome.flatMap {
                card.status.isBound(to: $0.keyID) ? outcome : .failure(.otherMACKey)
            }
            batch.isDecided[index] = true
        }
    }

    private func fetchCards(_ uids: Set<UID>, into batch: inout Batch) throws(NTAGError) {
        let missing = uids.filter { batch.cards[$0] == nil }
        for uid in missing { batch.cards[uid] = .some(nil) }
        for (issue, status) in try registry.presentIssues(of: missing) {
            guard let (reader, fileKey) = try keys(of: issue) else { continue }
            batch.cards[issue.uid] = Card(status: status, issue: issue, reader: reader, fileKey: fileKey)
        }
    }

    /// Nil if they do not open here. The file key is nil if it is derived.
    private func keys(of issue: StoredIssue) throws(NTAGError) -> (UIDReader, fileKey: AESKey?)? {
        guard issue.sealedKeys != nil else {
            return verifier.metaKey.map { (UIDReader(shape: issue.shape, metaKey: $0), nil) }
        }
        return try verifier.keys.storedKeys(of: issue).map {
            (UIDReader(shape: issue.shape, metaKey: $0.meta), $0.file)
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
