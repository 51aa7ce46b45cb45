/// Tries the usual mistakes on a URL that does not verify, alone and together.
struct CureSearch {
    /// A way in which the MAC holds.
    struct Finding {
        let causes: [String]
        /// Nil if no template can say what the MAC covers.
        let cure: TapExplainer.Cure?
        /// What to do, if no options of `verify` are enough.
        let advice: String?
    }

    /// Where the fields may be.
    struct Layout {
        let ranges: FieldRanges
        /// The template or usual shape that has found them, if one has.
        let matcher: URLMatcher?
        let isConfigured: Bool
    }

    private struct Hit {
        let layout: Layout
        let generation: UInt32
        /// Nil for the file key.
        let slot: KeySlot?
        /// Nil if the MAC's range starts in the NDEF header.
        var reading: (template: URLTemplate, tap: VerifiedTap)?
        /// What has been learnt about the MAC's range and the fields in it.
        var causes: [String] = []
        var doubt: String?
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
    let tamperOffset: Int?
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
                    var hit = Hit(layout: layout, generation: candidate, slot: slot)
                    if let matcher = layout.matcher, let tap = check(unverified) {
                        hit.reading = (matcher.template, tap)
                        return hit
                    }
                    sdm.rekey(key.exposedBlock)
                    let tried = starts.prefix(left > 0 ? starts.count : layout.matcher == nil ? 1 : 0)
                    for start in tried where isSigned(written, from: start, as: unverified) {
                        let changing = ChangingText(in: url, beside: layout.ranges, macStart: start)
                        // The template that is shown has to verify the URL by itself.
                        guard let template = template(changing.ranges, macStart: start),
                            let fields = try? verifier.locate(text, with: URLMatcher(template)),
                            let tap = (try? verifier.open(text, at: fields)).flatMap(check)
                        else { continue }
                        let isUsual = layout.matcher == nil && start == starts.first
                        hit.reading = (template, tap)
                        hit.causes = isUsual ? [] : ["the MAC covers another range of the URL"]
                        if changing.ranges[.tamper] != nil && tap.tamper == nil {
                            hit.causes.append("the tamper letters lie outside the MAC's range, so they prove nothing")
                        }
                        hit.doubt = changing.doubt
                        return hit
                    }
                    if left > 0, let offset = headerOffset(signing: written, as: unverified) {
                        hit.causes = [
                            "the MAC's range starts at offset \(offset) of the file, in the NDEF header, which no URL holds"
                        ]
                        return hit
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

    /// Where the MAC's range starts before the text, in a file that holds the URL as its only record.
    private func headerOffset(signing text: [UInt8], as unverified: TapVerifier.UnverifiedTap) -> Int? {
        // A record spells the URL out, or abbreviates its scheme, or also its www.
        let records = [0, 8, .max].map { NDEFRecord(uri: text, abbreviatingAtMost: $0) }
        for record in Set(records + [try? NDEFRecord(text: String(decoding: text, as: UTF8.self))].compactMap { $0 }) {
            let file = NDEFMessage([record]).file
            let textOffset = file.count - record.payload.count + 1 + (record.text?.language.count ?? 0)
            let found = (0..<textOffset).first {
                isSigned(file, from: $0, shiftedBy: file.count - text.count, as: unverified)
            }
            if let found { return found }
        }
        return nil
    }

    /// - Parameter shift: How much later than the URL the text has its fields.
    private func isSigned(
        _ text: [UInt8], from start: Int, shiftedBy shift: Int = 0, as unverified: TapVerifier.UnverifiedTap
    ) -> Bool {
        text.withUnsafeBytes { text in
            guard let end = unverified.fields.ranges[.mac].map({ $0.lowerBound + shift }), start <= end,
                let received = Hex.eightBytes(text, at: end)
            else { return false }
            return sdm.mac(text.part(start..<end), for: unverified.picc, mode: unverified.cipher)
                .matches(ShortMAC(number: received))
        }
    }

    /// The URL itself, with placeholders for its fields.
    private func template(_ ranges: FieldRanges, macStart: Int) -> URLTemplate? {
        let marks = ranges.placed.map { field, range in
            let isLong = field == .fileData && (64...224).contains(range.count)
            return (range: range, text: isLong ? "{enc:\(range.count / 2)}" : field.placeholder)
        }
        let start = macStart == ranges[.mac]?.lowerBound ? [] : [(range: macStart..<macStart, text: "{mac_start}")]
        return try? URLTemplate(URLTemplate.text(url, with: marks + start))
    }

    private func finding(_ hit: Hit, _ guess: Guess, _ mode: CipherMode) -> Finding {
        let usualSlot = guess.keys.roles.file
        let letters = hit.reading.flatMap { $0.template.has(.tamper) ? nil : $0.tap.fileData }.flatMap(
            ChangingText.tamperOffset)
        let causes =
            [
                hit.layout.isConfigured ? nil : "the URL has another shape than the template", guess.cause,
                hit.slot.map { "the MAC is made with \($0) of the scheme, not with \(usualSlot)" },
                hit.generation == generation
                    ? nil : "the card has the keys of generation \(hit.generation), not \(generation)",
                mode == cipher ? nil : "the card uses \(mode.rawValue.uppercased())",
            ].compactMap { $0 } + hit.causes
        guard let (template, tap) = hit.reading else {
            return Finding(
                causes: causes, cure: nil,
                advice:
                    "the tag is genuine; set its SDMMACInputOffset to a place in the URL, or program it from a template"
            )
        }
        let offset = template.has(.fileData) ? tamperOffset ?? letters : nil
        let options =
            ["--template", template.description] + guess.options
            + (tap.generation > 0 && guess.keys.hasGenerations ? ["--generation", String(tap.generation)] : [])
            + (mode == .lrp ? ["--lrp"] : []) + (offset.map { ["--tamper-offset", String($0)] } ?? [])
        let advice =
            hit.slot.map {
                "set the card's SDMFileRead access right to \(usualSlot), or program it again; until then it verifies only "
                    + "with its own \($0) as the file key, and the template '\(template)'"
            }
            ?? hit.doubt.map {
                "\($0); the tag's file settings show which, and the likeliest template is '\(template)'"
            }
        return Finding(
            causes: causes, cure: TapExplainer.Cure(causes: causes, options: options, template: template, tap: tap),
            advice: advice)
    }
}
