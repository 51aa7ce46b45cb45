/// All that a card tells without a key.
public struct CardInfo: Sendable {
    /// The chip and its making.
    public let version: TagVersion
    /// Whether it holds NXP's originality signature; nil under Random ID, which hides that.
    public let isGenuine: Bool?
    /// The version bytes of keys 0 to 4.
    public let keyVersions: [UInt8]
    /// The settings of each file.
    public let files: [(file: TagFile, settings: FileSettings)]
}

extension DNATag {
    /// Looks at the card without authenticating and without spending a tap.
    public func info() async throws(NTAGError) -> CardInfo {
        try await selectApplication()
        let version: TagVersion = try await checkedVersion()
        let isGenuine: Bool? = if let uid: UID = version.uid { try await isGenuine(uid: uid) } else { nil }
        var files: [(TagFile, FileSettings)] = []
        for file: TagFile in TagFile.allCases { files.append((file, try await settings(of: file))) }
        return CardInfo(version: version, isGenuine: isGenuine, keyVersions: try await keyVersions(), files: files)
    }
}
