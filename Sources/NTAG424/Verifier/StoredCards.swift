/// The cards that have keys or a URL of their own, arranged so that a tap can be traced to one.
///
/// An id in the URL, or a trial decryption, only selects keys. The UID that comes out must then be that card's.
final class StoredCards {
    private struct Card {
        let generation: UInt32
        let fileKey: AESKey
        let probe: Int
        /// Whether the profile's keys say nothing about this generation.
        let hasOwnKeys: Bool
    }

    /// One way to get a UID out of a URL. Cards that share a shape and a meta key share it.
    private struct Probe {
        let shape: Int
        let metaKey: AESKey
    }

    /// Nil stands for the usual dialects.
    private var shapes: [URLMatcher?] = []
    private var probes: [Probe] = []
    private var cards: [UID: Card] = [:]
    /// The parts of a URL, in upper case, that only one card has.
    private var cardOfID: [[UInt8]: UID] = [:]
    private var probesOfCardsWithoutID: [Int] = []
    private let decryptor: PICCDecryptor = PICCDecryptor(key: .factory)

    init(_ book: KeyBook) throws(NTAGError) {
        var shapeOfText: [String?: Int] = [:]
        var probeOfKey: [[Int64]: Int] = [:]
        var owners: [[UInt8]: [UID]] = [:]
        let namer = SDMCipher()
        // The latest issue of each card comes first.
        for issue in try book.registry.store.issues(of: nil).reversed() where cards[issue.uid] == nil {
            // Keys under another master key are another profile's business.
            guard
                let keys = try? book.open(issue)
                    ?? book.keyring.keys(for: issue.uid, generation: issue.generation)
            else { continue }
            let text = issue.template.map(Self.shape)
            if shapeOfText[text] == nil {
                shapeOfText[text] = shapes.count
                shapes.append(text.flatMap { try? URLMatcher(URLTemplate($0)) })
            }
            namer.rekey(keys.metaKey.exposedBlock)
            let shape = shapeOfText[text] ?? 0
            let name = [Int64(shape), namer.keyID]
            if probeOfKey[name] == nil {
                probeOfKey[name] = probes.count
                probes.append(Probe(shape: shape, metaKey: keys.metaKey))
            }
            cards[issue.uid] = Card(
                generation: issue.generation, fileKey: keys.fileKey, probe: probeOfKey[name] ?? 0,
                hasOwnKeys: issue.sealedKeys != nil)
            for id in Set(Self.possibleIDs(in: issue.template ?? "")) {
                owners[id, default: []].append(issue.uid)
            }
        }
        cardOfID = owners.compactMapValues { $0.count == 1 ? $0.first : nil }
        let named = Set(cardOfID.values)
        probesOfCardsWithoutID = Set(cards.filter { !named.contains($0.key) }.map(\.value.probe)).sorted()
    }

    var isEmpty: Bool { cards.isEmpty }

    func hasOwnKeys(_ uid: UID, generation: UInt32) -> Bool {
        cards[uid].map { $0.hasOwnKeys && $0.generation == generation } ?? false
    }

    /// Nil if no stored card's template even fits the URL.
    func verify(_ url: UnsafeRawBufferPointer, with verifier: TapVerifier, trialLimit: Int) -> Result<
        VerifiedTap, TapRejection
    >? {
        let named = URLTokens(url).lazy.compactMap { self.cardOfID[url[$0.range].map(\.asciiUppercased)] }.first {
            _ in true
        }
        let own = named.flatMap { cards[$0]?.probe }
        let count = own == nil ? probes.count : 1 + probesOfCardsWithoutID.count
        var located: [Int: TapVerifier.Located?] = [:]
        var rejection: TapRejection?
        for trial in 0..<min(count, trialLimit) {
            let index = own.map { trial == 0 ? $0 : probesOfCardsWithoutID[trial - 1] } ?? trial
            let probe = probes[index]
            if located[probe.shape] == nil {
                located[probe.shape] = .some(try? verifier.locate(url, with: shapes[probe.shape]))
            }
            guard let fields = located[probe.shape] ?? nil else { continue }
            rejection = rejection ?? .invalid("the PICC data decrypts under no card's meta key")
            decryptor.rekey(probe.metaKey)
            guard let claim = try? verifier.open(url, at: fields, with: decryptor),
                let uid = claim.uid,
                let card = cards[uid], card.probe == index
            else { continue }
            guard named == nil || named == uid || trial > 0 else {
                rejection = .invalid("the id in the URL is another card's")
                continue
            }
            return Result { () throws(TapRejection) in
                try verifier.authenticate(claim, in: url, generation: card.generation, fileKey: card.fileKey)
            }
        }
        if count > trialLimit && rejection != nil {
            return .failure(.invalid("the URL names no card, and the first \(trialLimit) stored meta keys do not fit"))
        }
        return rejection.map { .failure($0) }
    }

    /// Templates that differ only before their first field, outside the MAC, are read alike.
    private static func shape(of template: String) -> String {
        let lead = template.prefix { $0 != "{" }
        guard lead.contains("?"), !lead.contains("#"),
            let start: String.Index = lead.lastIndex(where: { $0 == "?" || $0 == "&" })
        else {
            return template
        }
        return "?" + template[start...].dropFirst()
    }

    /// The last fixed segment of the path, and each fixed parameter.
    private static func possibleIDs(in template: String) -> [[UInt8]] {
        Array(template.utf8).withUnsafeBytes { text in
            let fixed = URLTokens(text).filter { !text[$0.range].contains(UInt8(ascii: "{")) }
            let segments: [URLToken] = fixed.filter { $0.section == .path }.dropFirst(template.hasPrefix("/") ? 0 : 2)
                .suffix(1)
            return (segments + fixed.filter { $0.section != .path }).map { text[$0.range].map(\.asciiUppercased) }
        }
    }
}
