/// Tries the usual mistakes on a URL that does not verify, alone and together.
struct CureSearch {
    /// Some other keys, made from the given ones.
    private struct Guess {
        let keys: Keyring
        let cause: String?
        let options: [String]
    }

    private static let zero: String = AESKey.factory.exposedHex()

    let url: String
    let template: URLTemplate?
    let keys: Keyring
    let cipher: CipherMode
    let generation: UInt32

    func find() -> TapExplainer.Cure? {
        // A card's URL is under 256 bytes; the rest is room for what was added on the way.
        guard url.utf8.count <= 1024, let (shapes, isRenamed) = shapes() else { return nil }
        let ciphers =
            shapes[0].has(.picc) ? [cipher] : [cipher] + CipherMode.allCases.filter { $0 != cipher }
        let matchers = shapes.map(URLMatcher.init)
        for guess in guesses() {
            for mode in ciphers {
                let verifier = TapVerifier(template: nil, keys: guess.keys, cipher: mode)
                guard let (index, tap) = search(matchers, verifier, guess.keys, mode) else {
                    continue
                }
                let causes = [
                    isRenamed ? "the URL has another shape than the template" : nil, guess.cause,
                    tap.generation == generation
                        ? nil : "the card has the keys of generation \(tap.generation), not \(generation)",
                    mode == cipher ? nil : "the card uses \(mode.rawValue.uppercased())",
                    index == 0 ? nil : "the MAC covers another range of the URL",
                ]
                let options =
                    ["--template", shapes[index].description] + guess.options
                    + (tap.generation > 0 && guess.keys.hasGenerations ? ["--generation", String(tap.generation)] : [])
                    + (mode == .lrp ? ["--lrp"] : [])
                return TapExplainer.Cure(
                    causes: causes.compactMap { $0 }, options: options, template: shapes[index], tap: tap)
            }
        }
        return nil
    }

    private func search(_ matchers: [URLMatcher], _ verifier: TapVerifier, _ keys: Keyring, _ mode: CipherMode) -> (
        Int, VerifiedTap
    )? {
        Array(url.utf8).withUnsafeBytes { url in
            let opened: [TapVerifier.UnverifiedTap?] = matchers.map {
                try? verifier.open(url, at: verifier.locate(url, with: $0))
            }
            guard let first = opened[0] else { return nil }
            let others: [UInt32] = keys.hasGenerations && keys.fixedFileKey == nil ? Array(0...255) : []
            for candidate in [generation] + others {
                guard
                    let key = keys.fixedFileKey
                        ?? first.uid.flatMap({ try? keys.keys(for: $0, generation: candidate).fileKey })
                else { return nil }
                // LRP is too slow to try every range in every generation.
                let count = candidate == generation || first.cipher == .aes ? opened.count : 1
                for case (let index, let unverified?) in opened.prefix(count).enumerated() {
                    let outcome = verifier.authenticate(unverified, in: url, generation: candidate, fileKey: key)
                    if case .success(let tap) = outcome { return (index, tap) }
                }
            }
            return nil
        }
    }

    /// The template that the URL was read with, then the URL itself as a template with each possible start of the MAC.
    private func shapes() -> (templates: [URLTemplate], isRenamed: Bool)? {
        Array(url.utf8).withUnsafeBytes { text in
            let configured = try? TapVerifier.match(text, with: template.map(URLMatcher.init))
            let located = configured ?? (try? Dialects.match(text))
            let ranges = located?.ranges ?? Self.fieldsByLength(in: text)
            var pieces: [[UInt8]] = []
            var cursor = 0
            while cursor < text.count {
                let field = TapField.allCases.first { ranges[$0]?.lowerBound == cursor }
                pieces.append(field.map { Array($0.placeholder.utf8) } ?? [text[cursor]])
                cursor = field.flatMap { ranges[$0]?.upperBound } ?? cursor + 1
            }
            let variants =
                [pieces] + pieces.indices.reversed().map { pieces[..<$0] + [Array("{mac_start}".utf8)] + pieces[$0...] }
            let observed = variants.compactMap {
                try? URLTemplate(String(decoding: $0.joined(), as: UTF8.self))
            }
            let templates = (located.map { [$0.matcher.template] } ?? []) + observed
            return templates.isEmpty ? nil : (templates, configured == nil)
        }
    }

    /// Where no name is known, a run of hex digits is told by its length.
    private static func fieldsByLength(in text: UnsafeRawBufferPointer) -> FieldRanges {
        var ranges = FieldRanges()
        for run in text.split(whereSeparator: { Hex.value(of: $0) == nil }) {
            let isData = run.count.isMultiple(of: 32) && (ranges[.picc] != nil || ranges[.uid] != nil)
            let fields: [Int: TapField] = [6: .counter, 14: .uid, 16: .mac, 32: .picc, 48: .picc]
            if let field = isData ? .fileData : fields[run.count] { ranges[field] = run.indices }
        }
        if ranges[.picc] != nil { (ranges[.uid], ranges[.counter]) = (nil, nil) }
        return ranges
    }

    /// The given keys come first.
    private func guesses() -> [Guess] {
        let master = (keys.derivation?.master).flatMap { try? AESKey(hex: $0.exposedHex()) }
        var tagKeys: [(key: AESKey, option: String, name: String)] = []
        if let key = keys.fixedMetaKey { tagKeys.append((key, "env:META_KEY", "your meta key")) }
        if let key = keys.fixedFileKey { tagKeys.append((key, "env:FILE_KEY", "your file key")) }
        if let master { tagKeys.append((master, "env:MASTER_KEY", "the master key itself, used as a tag key")) }
        tagKeys = tagKeys.filter { $0.key != .factory } + [(.factory, Self.zero, "the factory key")]
        let spell: (AESKey?, String) -> [String] = { key, flag in
            tagKeys.first { $0.key == key }.map { [flag, $0.option] } ?? []
        }
        let fixed = spell(keys.fixedMetaKey, "--meta-key") + spell(keys.fixedFileKey, "--file-key")
        var guesses = [
            Guess(
                keys: keys, cause: nil,
                options: (keys.derivation.map { Self.options($0, "env:MASTER_KEY") } ?? []) + fixed)
        ]

        for file in tagKeys {
            for meta in [file] + tagKeys {
                let isSwapped = meta.key == keys.fixedFileKey && file.key == keys.fixedMetaKey
                let cause =
                    isSwapped
                    ? "the meta key and the file key are swapped"
                    : meta.key == file.key
                        ? "the card uses \(file.name)"
                        : "the card's meta key is \(meta.name), and its file key is \(file.name)"
                guesses.append(
                    Guess(
                        keys: Keyring(metaKey: meta.key, fileKey: file.key), cause: cause,
                        options: ["--meta-key", meta.option, "--file-key", file.option]))
            }
        }
        var masters: [(key: MasterKey, option: String, cause: String)] = tagKeys.dropLast().filter { $0.key != master }
            .map {
                (
                    MasterKey($0.key), $0.option,
                    "\($0.name) is a master key, not a tag key; the card's keys come from it by"
                )
            }
        if let given = keys.derivation?.master {
            masters.insert((given, "env:MASTER_KEY", "the card's keys come from"), at: 0)
        }
        for (key, option, cause) in masters {
            for scheme in KeyScheme.all {
                // The last suffix is the application id that ntag424-java uses unless told.
                for suffix in Set([keys.derivation?.suffix ?? [], [], [0x30, 0x42, 0xF5]]) {
                    guard let derivation = try? KeyDerivation(scheme, master: key, suffix: suffix) else {
                        continue
                    }
                    for meta in [nil] + tagKeys.map(\.key) {
                        let metaNote =
                            tagKeys.first { $0.key == meta }.map { ", and its meta key is \($0.name)" } ?? ""
                        guesses.append(
                            Guess(
                                keys: Keyring(derivation, metaKey: meta), cause: "\(cause) scheme \(scheme)\(metaNote)",
                                options: Self.options(derivation, option) + spell(meta, "--meta-key")))
                    }
                }
            }
        }
        return guesses
    }

    private static func options(_ derivation: KeyDerivation, _ master: String) -> [String] {
        ["--master-key", master, "--scheme", derivation.scheme.description]
            + (derivation.suffix.isEmpty ? [] : ["--suffix", derivation.suffix.hex])
    }
}
