/// Tries the usual mistakes on a URL that does not verify, alone and together.
struct CureSearch {
    /// A way in which the MAC holds. It has `advice` if no options of `verify` select its key.
    typealias Finding = (cure: TapExplainer.Cure, advice: String?)

    /// Where the fields may be.
    struct Layout {
        let ranges: FieldRanges
        /// The template or usual shape that has found them, if one has.
        let matcher: URLMatcher?
        let isConfigured: Bool
    }

    private struct Hit {
        let layout: Layout
        let template: URLTemplate
        let tap: VerifiedTap
        let hasUsualRange: Bool
        /// Nil for the file key.
        let slot: KeySlot?
    }

    /// The keys of the cards that the layouts name. Under a slow scheme each card costs milliseconds.
    private struct KeyTable {
        private static let cardLimit: Int = 8

        let keyring: Keyring
        var cards: [UID: [UInt32: CardKeys]] = [:]

        /// The file key, and then the keys of the other slots.
        mutating func keys(of uid: UID?, generation: UInt32) throws(NTAGError) -> [(slot: KeySlot?, key: AESKey)] {
            guard let uid, keyring.derivation != nil, cards[uid] != nil || cards.count < Self.cardLimit else {
                return keyring.fixedFileKey.map { [(nil, $0)] } ?? []
            }
            let keys =
                if let known = cards[uid]?[generation] { known } else {
                    try keyring.keys(for: uid, generation: generation)
                }
            cards[uid, default: [:]][generation] = keys
            return [(nil, keys.fileKey)] + KeySlot.allCases.filter { $0 != keyring.roles.file }.map { ($0, keys[$0]) }
        }
    }

    /// How many of another generation, slot, range, layout and LRP are tried together. That bounds the work.
    private static let departureLimit: Int = 2
    /// A layout past these counts as two departures.
    private static let likelyLayouts: Int = 16

    let url: [UInt8]
    let template: URLTemplate?
    let keys: Keyring
    let cipher: CipherMode
    let generation: UInt32
    let sdm: SDMCipher = SDMCipher()

    func find() throws(NTAGError) -> Finding? {
        let layouts = layouts()
        var underOtherSlot: Finding?
        for guess in guesses() {
            var table = KeyTable(keyring: guess.keys)
            for mode in [cipher] + CipherMode.allCases.filter({ $0 != cipher }) {
                // PICC data tells its mode by its length, so only a plain mirror is tried in both.
                let fitting = layouts.filter { $0.ranges[.picc] == nil ? guess.hasNewFileKey : mode == cipher }
                guard !fitting.isEmpty else { continue }
                let verifier = TapVerifier(template: nil, keys: guess.keys, cipher: mode)
                let hit = try url.withUnsafeBufferPointer { (text) throws(NTAGError) in
                    try search(fitting, in: UnsafeRawBufferPointer(text), verifier, &table)
                }
                guard let hit else { continue }
                let finding = finding(hit, guess, mode)
                // The key of another slot may also be one that an option can give, such as the master key.
                guard hit.slot != nil else { return finding }
                underOtherSlot = underOtherSlot ?? finding
            }
        }
        return underOtherSlot
    }

    /// Where the template finds the fields, or else one of the usual shapes.
    static func knownLayout(of url: [UInt8], template: URLTemplate?) -> Layout? {
        url.withUnsafeBytes { url in
            let configured = try? TapVerifier.match(url, with: template.map(URLMatcher.init))
            return (configured ?? (try? Dialects.match(url))).map {
                Layout(ranges: $0.ranges, matcher: $0.matcher, isConfigured: configured != nil)
            }
        }
    }

    /// The layout that the URL was read with, and then each that its hex digits allow.
    private func layouts() -> [Layout] {
        let known = Self.knownLayout(of: url, template: template)
        return (known.map { [$0] } ?? [])
            + HexLayouts.all(in: url).filter { $0 != known?.ranges }.map {
                Layout(ranges: $0, matcher: nil, isConfigured: false)
            }
    }

    private func search(
        _ layouts: [Layout], in text: UnsafeRawBufferPointer, _ verifier: TapVerifier, _ table: inout KeyTable
    ) throws(NTAGError) -> Hit? {
        let opened = layouts.compactMap { layout in
            let fields = TapVerifier.Located(ranges: layout.ranges, macRange: layout.matcher?.macRange)
            return (try? verifier.open(text, at: fields)).map { (layout, $0) }
        }
        let hasGenerations = table.keyring.hasGenerations && table.keyring.fixedFileKey == nil
        let others: [UInt32] = hasGenerations ? (0...255).filter { $0 != generation } : []
        for (rank, (layout, unverified)) in opened.enumerated() {
            let rarity = (rank == 0 ? 0 : rank < Self.likelyLayouts ? 1 : 2) + (unverified.cipher == .lrp ? 1 : 0)
            let spare = max(0, Self.departureLimit - rarity)
            let written = asWritten(layout.ranges)
            let starts = macStarts(layout.ranges, limit: spare > 0 ? TagFile.ndef.size : 1)
            for candidate in [generation] + (spare > 0 ? others : []) {
                for (slot, key) in try table.keys(of: unverified.uid, generation: candidate) {
                    let left = spare - (candidate == generation ? 0 : 1) - (slot == nil ? 0 : 1)
                    guard left >= 0 else { continue }
                    let check = { try? verifier.check($0, in: text, generation: candidate, under: key).get() }
                    if let matcher = layout.matcher, let tap = check(unverified) {
                        return Hit(
                            layout: layout, template: matcher.template, tap: tap, hasUsualRange: true, slot: slot)
                    }
                    sdm.rekey(key.exposedBlock)
                    let tried = starts.prefix(left > 0 ? starts.count : layout.matcher == nil ? 1 : 0)
                    for start in tried where isSigned(written, from: start, as: unverified) {
                        // The template that is shown has to verify the URL by itself.
                        guard let template = template(layout.ranges, macStart: start),
                            let fields = try? verifier.locate(text, with: URLMatcher(template)),
                            let tap = (try? verifier.open(text, at: fields)).flatMap(check)
                        else { continue }
                        let isUsual = layout.matcher == nil && start == starts.first
                        return Hit(layout: layout, template: template, tap: tap, hasUsualRange: isUsual, slot: slot)
                    }
                }
            }
        }
        return nil
    }

    /// The URL with its fields in upper case, as the tag wrote them.
    private func asWritten(_ ranges: FieldRanges) -> [UInt8] {
        var text = url
        for index in ranges.placed.flatMap(\.range) { text[index] = text[index].asciiUppercased }
        return text
    }

    /// Where the MAC's range may start, the shortest range first.
    private func macStarts(_ ranges: FieldRanges, limit: Int) -> [Int] {
        guard let last = (ranges[.fileData] ?? ranges[.mac])?.lowerBound else { return [] }
        let inner = ranges.placed.map { $0.range.dropFirst() }
        return (0...last).suffix(limit).reversed().filter { start in !inner.contains { $0.contains(start) } }
    }

    private func isSigned(_ text: [UInt8], from start: Int, as unverified: TapVerifier.UnverifiedTap) -> Bool {
        text.withUnsafeBytes { text in
            guard let end = unverified.fields.ranges[.mac]?.lowerBound, start <= end,
                let received = Hex.eightBytes(text, at: end)
            else { return false }
            return sdm.mac(text.part(start..<end), for: unverified.picc, mode: unverified.cipher)
                .matches(ShortMAC(number: received))
        }
    }

    /// The URL itself, with placeholders for its fields.
    private func template(_ ranges: FieldRanges, macStart: Int) -> URLTemplate? {
        let marks = ranges.placed.map { (range: $0.range, text: $0.field.placeholder) }
        let start = macStart == ranges[.mac]?.lowerBound ? [] : [(range: macStart..<macStart, text: "{mac_start}")]
        return try? URLTemplate(URLTemplate.text(url, with: marks + start))
    }

    private func finding(_ hit: Hit, _ guess: Guess, _ mode: CipherMode) -> Finding {
        let tap = hit.tap
        let usualSlot = guess.keys.roles.file
        let causes = [
            hit.layout.isConfigured ? nil : "the URL has another shape than the template", guess.cause,
            hit.slot.map { "the MAC is made with \($0) of the scheme, not with \(usualSlot)" },
            tap.generation == generation
                ? nil : "the card has the keys of generation \(tap.generation), not \(generation)",
            mode == cipher ? nil : "the card uses \(mode.rawValue.uppercased())",
            hit.hasUsualRange ? nil : "the MAC covers another range of the URL",
        ]
        let options =
            ["--template", hit.template.description] + guess.options
            + (tap.generation > 0 && guess.keys.hasGenerations ? ["--generation", String(tap.generation)] : [])
            + (mode == .lrp ? ["--lrp"] : [])
        let advice = hit.slot.map {
            "set the card's SDMFileRead access right to \(usualSlot), or program it again; until then it verifies only "
                + "with its own \($0) as the file key, and the template '\(hit.template)'"
        }
        return (
            TapExplainer.Cure(causes: causes.compactMap { $0 }, options: options, template: hit.template, tap: tap),
            advice
        )
    }
}
