package import NTAG424IO

/// What the operator says of a file's keys.
struct KeyOptions: Sendable {
    static let none: KeyOptions = KeyOptions()

    var roles: KeyRoles?
    /// The meta key of all the cards, which a service may keep apart from them.
    var metaKey: AESKey?
}

/// A missing key is never taken to be zero.
extension Entry {
    /// LNbits keeps three keys, and puts keys 1 and 2 into slots 3 and 4 as well.
    var lacksSpares: Bool { isFromLNbits && !names.contains(where: [.key3, .key4].flatMap(FieldNames.key).contains) }

    /// All five keys, or nil if there is none.
    package func keys() throws(FormatFlaw) -> CardKeys? {
        let roles = try roles(.none) ?? .standard
        guard let found = try slots(roles, metaKey: nil) else { return nil }
        let missing = KeySlot.allCases.filter { found[$0.index] == nil }
        return try CardKeys { (slot) throws(FormatFlaw) in
            guard let key = found[slot.index] else {
                let others = Array(missing.dropFirst())
                throw flaw("\(slot.fieldName) is missing" + (others.isEmpty ? "" : ", like \(others.fieldNames)"))
            }
            return key
        }.with(roles)
    }

    /// The two keys of a tap and any of the others, or nil if there is none.
    func knownKeys(_ options: KeyOptions) throws(FormatFlaw) -> KnownKeys? {
        let roles = try roles(options) ?? .standard
        guard let found = try slots(roles, metaKey: options.metaKey) else { return nil }
        guard let keys = KnownKeys(roles: roles, { found[$0.index] }) else {
            throw flaw(
                found[roles.file.index] == nil
                    ? "\(roles.file.fieldName) is missing, the key of a tap's MAC; \(FieldNames.cure("file_key")), or name its slot"
                    : "\(roles.meta.fieldName) is missing, the key of a tap's PICC data; "
                        + "add a column meta_key")
        }
        return keys
    }

    /// The slots of a tap's keys. Nil unless the entry or the operator states them.
    func roles(_ options: KeyOptions) throws(FormatFlaw) -> KeyRoles? {
        let slot = { (name: String) throws(FormatFlaw) in
            try number(name, upTo: KeySlot.key4.rawValue).flatMap(KeySlot.init)
        }
        let (meta, file) = try (slot("metaslot"), slot("fileslot"))
        guard meta != nil || file != nil else { return options.roles }
        guard let own = try? KeyRoles(meta: meta ?? KeyRoles.standard.meta, file: file ?? KeyRoles.standard.file) else {
            throw flaw("its meta_slot and file_slot are not two different slots from 1 to 4")
        }

        guard own == options.roles ?? own else {
            throw flaw("its meta_slot and file_slot are not the slots that were given")
        }
        return own
    }

    /// The key of each slot. Nil if there is none at all.
    private func slots(_ roles: KeyRoles, metaKey: AESKey?) throws(FormatFlaw) -> [AESKey?]? {
        var found = try KeySlot.allCases.map { (slot) throws(FormatFlaw) in
            let role = slot == roles.meta ? FieldNames.metaKey : slot == roles.file ? FieldNames.fileKey : []
            return try key(FieldNames.key(slot) + role)
        }
        if let metaKey {
            guard found[roles.meta.index] ?? metaKey == metaKey else {
                throw flaw("its \(roles.meta.fieldName) is not the meta key that was given")
            }
            found[roles.meta.index] = metaKey
        }
        if lacksSpares && roles == .standard { found[3...] = found[1...2] }
        return found.contains { $0 != nil } ? found : nil
    }

    private func key(_ spellings: [String]) throws(FormatFlaw) -> AESKey? {
        guard let value = try value(spellings) else { return nil }
        if case .string(let text) = value {
            if text.isDatabaseNull { return nil }
            if let key = try? AESKey(hex: text.asHexCell) { return key }
            if Hex.isBase64Key(text.asHexCell) {
                throw flaw("\(spellings[0]) is in base64; convert it to 32 hex digits")
            }
        }
        throw flaw("\(spellings[0]) is not 32 hex digits; in a spreadsheet, format that column as text")
    }
}
