import NTAG424Bolt
import NTAG424IO
import NTAG424Service

extension Option {
    static let key: Option = Option("key", "KEY", help: "The card's key for whichever slot is needed")
    /// Where `file` and `config` get a card's keys.
    static let editing: [Option] = [.key, .keys, .cardUID, .masterKey] + card + store
}

extension Arguments {
    /// Runs `body` on one card, with the keys that were given, else the profile's, else the factory's.
    func withEditor<Value>(_ body: (CardEditor) async throws -> Value) async throws -> Value {
        try checkExclusive(.key, .keys, .masterKey)
        var keys = CardEditor.Keys.factory
        var expected = try self[.cardUID].map(uid)
        if let key = try key(.key, AESKey.init(hex:)) {
            keys = .key(key)
        } else if let path = self[.keys] {
            let entries = try BoltKeys.read(path: path)
            guard entries.count == 1 else { throw misuse("--keys takes the keys of one card here") }
            keys = .card(entries[0].keys)
            expected = expected ?? entries[0].uid
        } else if let profile = try profileIfAny() {
            keys = try .profile(profile, deployment().open(for: profile))
        }
        return try await withOneCard { tag, _ in
            Interruption.catchOnce()
            let editor = try await CardEditor(tag, keys: keys, expecting: expected)

            let value = try await body(editor)
            for warning in await tag.closeSessionOrWarn() { console.warn(warning) }
            return value
        }
    }

    /// A key's number, `anyone` or `nobody`.
    func condition(_ option: Option) throws(NTAGError) -> AccessCondition? {
        guard let text = self[option]?.foldedName else { return nil }
        let words: [String: UInt8] = ["anyone": 0xE, "free": 0xE, "nobody": 0xF, "never": 0xF]
        guard let nibble = words[text] ?? UInt8(text.dropFirst(text.hasPrefix("key") ? 3 : 0), radix: 16),
            let condition = AccessCondition(nibble: nibble)
        else { throw misuse("--\(option.name) takes a key from 0 to 4, anyone or nobody") }
        return condition
    }

    func slot(_ option: Option) throws(NTAGError) -> KeySlot? { try integer(option, in: 0...4).flatMap(KeySlot.init) }
}
