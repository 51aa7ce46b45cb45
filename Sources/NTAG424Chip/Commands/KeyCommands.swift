/// Keys 1 to 4. Key 0 changes differently and ends the session, so it has a method of its own.
public enum ApplicationKeySlot: UInt8, CaseIterable, Sendable {
    /// Key 1.
    case key1 = 1
    /// Key 2.
    case key2
    /// Key 3.
    case key3
    /// Key 4.
    case key4

    /// This slot among all five.
    public var slot: KeySlot { KeySlot.allCases[Int(rawValue)] }
}

extension DNATag {
    /// GetKeyVersion: the byte that was stored with the key. It proves nothing about the key itself.
    public func keyVersion(_ slot: KeySlot) async throws(NTAGError) -> UInt8 {
        try await send(.getKeyVersion, header: [slot.rawValue], mode: .mac) { $0.count == 1 ? $0[0] : nil }
    }

    /// The versions of keys 0 to 4.
    public func keyVersions() async throws(NTAGError) -> [UInt8] {
        var versions: [UInt8] = []
        for slot in KeySlot.allCases { versions.append(try await keyVersion(slot)) }
        return versions
    }
}

extension Session {
    /// ChangeKey for keys 1 to 4, in a session with key 0. Store the new key before you call this.
    public mutating func changeKey(
        _ slot: ApplicationKeySlot, from oldKey: AESKey, to newKey: AESKey, version: UInt8
    ) async throws(NTAGError) {
        try openChannel(for: .changeKey)
        let difference = newKey.exposedBlock ^ oldKey.exposedBlock
        var data = difference.bytes + [version] + crc32(newKey.exposedBlock.bytes)
        defer { data.wipe() }
        try await tag.send(.changeKey, header: [slot.rawValue], data: data, mode: .full)
    }

    /// ChangeKey for key 0. The reply carries no MAC, so authenticate with the new key to be sure of it.
    public consuming func changeMasterKey(to newKey: AESKey, version: UInt8) async throws(NTAGError) {
        try openChannel(for: .changeKey)
        var data = newKey.exposedBlock.bytes + [version]
        defer { data.wipe() }
        try await tag.send(.changeKey, header: [KeySlot.master.rawValue], data: data, mode: .full, endsSession: true)
    }
}
