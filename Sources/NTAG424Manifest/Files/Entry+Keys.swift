package import NTAG424IO
internal import NTAG424Tables

/// A missing key is never taken to be zero.
extension Entry {
    /// LNbits keeps three keys, and puts keys 1 and 2 into slots 3 and 4 as well.
    var lacksSpares: Bool { isFromLNbits && !has("k3") && !has("k4") }

    /// All five keys, or nil if there is none.
    package func keys() throws(FormatFlaw) -> CardKeys? {
        let roles = try roles(ImportOptions()) ?? .standard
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

    /// The key of a tap's MAC and any of the others, or nil if there is none.
    func knownKeys(of uid: UID, _ options: ImportOptions) throws(FormatFlaw) -> KnownKeys? {
        let roles = try roles(options) ?? .standard
        guard var found = try slots(roles, metaKey: options.metaKey) else { return nil }
        let hasOnlyKey0 = found.dropFirst().allSatisfy { $0 == nil } && roles.meta != .master && roles.file != .master
        if hasOnlyKey0, options.derivesFromKey0, let key0 = found[KeySlot.master.index] {
            // Keys 3 and 4 stay unknown, since they depend on the app that has programmed the card.
            let derived = CardKeys(key0: key0, uid: uid)
            found[roles.meta.index] = derived.metaKey
            found[roles.file.index] = derived.fileKey
        }
        guard let keys = KnownKeys(roles: roles, { found[$0.index] }) else {
            throw flaw(
                "\(roles.file.fieldName) is missing, the key of a tap's MAC; \(FieldNames.cure("file_key")), or name its slot"
                    + (hasOnlyKey0 ? "; if DnaCommunicator has derived it from k0, set `derivesFromKey0`" : ""))
        }
        return keys
    }

    /// The slots of a tap's keys. Nil unless the entry or the operator states them.
    func roles(_ options: ImportOptions) throws(FormatFlaw) -> KeyRoles? {
        let slot = { [self] (name: String, given: KeySlot?) throws(FormatFlaw) -> KeySlot? in
            let own = try number(name, upTo: KeySlot.key4.rawValue).flatMap(KeySlot.init) ?? given
            guard own == given ?? own else {
                throw flaw("its meta_slot and file_slot are not the slots that were given")
            }
            return own
        }
        let meta = try slot("metaslot", options.metaSlot)
        let file = try slot("fileslot", options.fileSlot)
        guard meta != nil || file != nil else { return nil }
        let roles = KeyRoles(ofExistingCard: (meta ?? KeyRoles.standard.meta, file ?? KeyRoles.standard.file))
        guard roles.meta != roles.file || meta == file || FieldNames.keys.count(where: has) < 2 else {
            throw flaw("both keys of a tap would be \(roles.file); name two different slots, or the same slot for both")
        }
        return roles
    }

    /// The key of each slot. Nil if there is none at all.
    private func slots(_ roles: KeyRoles, metaKey: AESKey?) throws(FormatFlaw) -> [AESKey?]? {
        if let flaw = layout.innerKeysFlaw { throw self.flaw(flaw) }
        guard layout.hasKeys || metaKey != nil else { return nil }
        var found = try KeySlot.allCases.map { (slot) throws(FormatFlaw) in try key(slot.fieldName) }
        for (slot, name) in [(roles.meta, "metakey"), (roles.file, "filekey")] {
            guard let key = try key(name) else { continue }
            guard found[slot.index] ?? key == key else {
                throw flaw("\(slot.fieldName) is given twice, with different values")
            }
            found[slot.index] = key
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

    private func key(_ name: String) throws(FormatFlaw) -> AESKey? {
        guard let text = try text(name)?.asHexCell, !text.isDatabaseNull else { return nil }
        if try cell(name)?.kind == .string, let key = try? AESKey(hex: text) { return key }
        throw flaw(
            Hex.isBase64Key(text)
                ? "\(name) is in base64; convert it to 32 hex digits"
                : "\(name) is not 32 hex digits; in a spreadsheet, format that column as text")
    }
}
