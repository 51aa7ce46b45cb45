/// The keys that a card may have in place of the given ones.
extension CureSearch {
    /// Some other keys, made from the given ones.
    struct Guess {
        let keys: Keyring
        let cause: String?
        /// False if it differs from an earlier guess only in the meta key, which a plain mirror does not use.
        let hasNewFileKey: Bool
        let options: [String]
    }

    private static let zero: String = AESKey.factory.exposedHex()

    /// The given keys come first.
    func guesses() -> [Guess] {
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
                keys: keys, cause: nil, hasNewFileKey: true,
                options: (keys.derivation.map { Self.options($0, "env:MASTER_KEY") } ?? []) + fixed)
        ]

        for file in tagKeys {
            for (index, meta) in ([file] + tagKeys).enumerated() {
                let isSwapped = meta.key == keys.fixedFileKey && file.key == keys.fixedMetaKey
                let cause =
                    isSwapped
                    ? "the meta key and the file key are swapped"
                    : meta.key == file.key
                        ? "the card uses \(file.name)"
                        : "the card's meta key is \(meta.name), and its file key is \(file.name)"
                guesses.append(
                    Guess(
                        keys: Keyring(metaKey: meta.key, fileKey: file.key), cause: cause, hasNewFileKey: index == 0,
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
                for suffix in suffixes(for: scheme) {
                    guard let derivation = try? KeyDerivation(scheme, master: key, suffix: suffix) else {
                        continue
                    }
                    let suffixNote =
                        suffix.isEmpty || suffix == keys.derivation?.suffix ? "" : " with \(suffix.hex) after the UID"
                    for meta in [nil] + tagKeys.map(\.key) {
                        let metaNote =
                            tagKeys.first { $0.key == meta }.map { ", and its meta key is \($0.name)" } ?? ""
                        guesses.append(
                            Guess(
                                keys: Keyring(derivation, metaKey: meta),
                                cause: "\(cause) scheme \(scheme)\(suffixNote)\(metaNote)",
                                hasNewFileKey: meta == nil,
                                options: Self.options(derivation, option) + spell(meta, "--meta-key")))
                    }
                }
            }
        }
        return guesses
    }

    /// The given suffix, none, and for AN10922 what other libraries put after the UID: an application id and the key's number.
    private func suffixes(for scheme: KeyScheme) -> [[UInt8]] {
        let given = keys.derivation?.suffix ?? []
        var suffixes = [given, []]
        if scheme == .an10922 || scheme == .an10922Unpadded {
            // The default of ntag424-java, and the name of the NDEF application.
            let applications: [[UInt8]] = [[], [0x30, 0x42, 0xF5], [0xD2, 0x76, 0x00, 0x00, 0x85, 0x01, 0x01]]
            let numbers = [[]] + KeySlot.allCases.map { [$0.rawValue] }
            suffixes +=
                [applications[1]]
                + applications.flatMap { id in numbers.flatMap { [id + $0 + given, id + given + $0] } }
        }
        return suffixes.indices.filter { suffixes.firstIndex(of: suffixes[$0]) == $0 }.map { suffixes[$0] }
    }

    private static func options(_ derivation: KeyDerivation, _ master: String) -> [String] {
        ["--master-key", master, "--scheme", derivation.scheme.description]
            + (derivation.suffix.isEmpty ? [] : ["--suffix", derivation.suffix.hex])
    }
}
