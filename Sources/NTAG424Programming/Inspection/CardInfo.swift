/// All that a card tells without a key.
public struct CardInfo: Sendable {
    /// The chip and its making.
    public let version: TagVersion
    /// Whether it holds NXP's originality signature; nil under Random ID, which hides that, and on Apple's systems.
    public let isGenuine: Bool?
    /// The version bytes of keys 0 to 4.
    public let keyVersions: [UInt8]
    /// The settings of each file.
    public let files: [(file: TagFile, settings: FileSettings)]
    /// AES or LRP; nil if its taps do not show which.
    public fileprivate(set) var cipher: CipherMode?
    /// Nil on the standard chip, and where it needs a key.
    public fileprivate(set) var tamper: TamperStatus?
    /// Nil if it needs a key or cannot be parsed.
    public fileprivate(set) var container: CapabilityContainer?
    /// Rebuilt from the NDEF file and its offsets; nil if it was not read or no template describes it.
    public fileprivate(set) var template: URLTemplate?
    /// The URL or text of a card that mirrors nothing. That of any other would be a live tap.
    public fileprivate(set) var content: String?
    /// What makes the card unsafe or useless, in words.
    public fileprivate(set) var warnings: [String] = []

    /// The settings of the NDEF file.
    public var ndefSettings: FileSettings { files.first { $0.file == .ndef }?.settings ?? TagFile.ndef.factorySettings }
}

extension DNATag {
    /// Looks at the card without trying a key. Reading its URL counts as a tap, which is then thrown away.
    ///
    /// - Parameters:
    ///   - spendsLimitedTap: Whether to read the URL even of a card that has a read limit.
    ///   - probesCipher: Whether to ask a card for its mode if its taps do not show it. That costs key 4 one failed
    ///     authentication.
    public func info(spendsLimitedTap: Bool = false, probesCipher: Bool = false) async throws(NTAGError) -> CardInfo {
        try await selectApplication()
        let version = try await checkedVersion()
        let isGenuine: Bool? =
            if Originality.isAvailable, let uid = version.uid { try await isGenuine(uid: uid) } else { nil }
        var files: [(TagFile, FileSettings)] = []
        for file in TagFile.allCases { files.append((file, try await settings(of: file))) }
        var info = CardInfo(
            version: version, isGenuine: isGenuine, keyVersions: try await keyVersions(), files: files)
        if version.hasTagTamper { info.tamper = try await tamperStatusIfAllowed() }
        info.cipher = cipherMode
        info.warnings = info.flaws

        if info.files[0].settings.isFreeToRead {
            let bytes = try await read(.capabilityContainer, settings: info.files[0].settings)
            info.container = try? CapabilityContainer(bytes)
            if info.container == nil {
                info.warnings.append("phones cannot read the card: its capability container is damaged")
            }
        } else {
            info.warnings.append("phones cannot read the card: its capability container needs a key")
        }
        var file: [UInt8]?
        if !info.ndefSettings.isFreeToRead {
            info.warnings.append("phones cannot read the card: its URL needs a key")
        } else if spendsLimitedTap || info.ndefSettings.mirroring?.counter?.limit == nil {
            file = try await tapUnlessUsedUp(settings: info.ndefSettings)
            if file == nil { info.warnings.append("phones cannot read the card: its read limit is used up") }
        }
        info.cipher = info.cipher ?? file.flatMap { info.ndefSettings.mirroring?.cipher(shownBy: $0) }
        if let file { info.examine(file) }
        if info.cipher == nil && probesCipher { info.cipher = try await probeCipherMode() }
        return info
    }
}

extension Mirroring {
    /// LRP's PICC data is sixteen digits longer than AES's. Nil for a plain mirror, which looks the same in both modes.
    fileprivate func cipher(shownBy tap: [UInt8]) -> CipherMode? {
        guard case .encrypted(_, let offset, _) = identity else { return nil }
        guard
            (try? Mirroring(identity: identity, counter: counter, mac: mac, tamperOffset: tamperOffset, cipher: .lrp))
                != nil
        else { return .aes }
        let further = tap[offset + CipherMode.aes.piccDigits..<offset + CipherMode.lrp.piccDigits]
        // Under LRP the chip fills these places with upper-case hex. One repeated digit is not its work, but what is
        // left of a placeholder that was too long.
        return Hex.decode(further)?.hexDigits == Array(further) && Set(further).count > 1 ? .lrp : .aes
    }
}

extension CardInfo {
    /// What the settings alone show.
    fileprivate var flaws: [String] {
        let mirroring = ndefSettings.mirroring
        let isMirroring = mirroring.map { !$0.areas(.aes).isEmpty } ?? false
        let covered = mirroring?.mac.map { $0.inputOffset..<$0.offset } ?? 0..<0
        var checks = [
            (isGenuine == false, "the card lacks NXP's originality signature: it is a software tag or a clone"),
            (ndefSettings.writeConditions.contains(.free), "the URL is freely writable: anyone can replace it"),
            (files[0].settings.writeConditions.contains(.free), "anyone can rewrite the capability container"),
            (isMirroring && mirroring?.mac == nil, "taps carry no MAC, so anyone can forge them"),
            (
                mirroring?.mac != nil && (mirroring?.mirrorsUID == false || mirroring?.mirrorsCounter == false),
                "taps lack the UID or the counter, so a replay cannot be told from a new tap"
            ),
            (
                mirroring?.mac?.key == .master || mirroring?.metaRead == .key(.master),
                "taps use key 0, so whoever can verify them can also rewrite the card"
            ),
            (
                mirroring?.tamperOffset.map(covered.contains) == false,
                "the tamper letters lie outside the MAC, so they prove nothing"
            ),
            (tamper?.permanent == .open, "the tamper loop has been opened"),
            (
                keyVersions[0] == 0 && (isMirroring || keyVersions.contains { $0 != 0 }),
                "key 0 is at version 00: it may still be the factory key, with which anyone can take the card over"
            ),
        ]
        for (file, settings) in files {
            checks += [
                (settings.access.change == .free, "anyone can change the settings of file \(file.rawValue)"),
                (settings.access.change == .never, "the settings of file \(file.rawValue) are locked for good"),
            ]
        }
        return checks.filter(\.0).map(\.1)
    }

    fileprivate mutating func examine(_ file: [UInt8]) {
        var message: NDEFMessage?
        do { message = try NDEFMessage(file: file) } catch {
            warnings.append("phones cannot read the card: \(error.message)")
        }
        if let flaw = message?.url.flatMap(URLTemplate.doubledScheme) { warnings.append(flaw) }
        if let warning = ndefSettings.placeholderFlaw(in: file, cipher: cipher ?? .aes) { warnings.append(warning) }
        guard let mirroring = ndefSettings.mirroring, !mirroring.areas(.aes).isEmpty else {
            content = message?.url ?? message?.records.lazy.compactMap(\.text?.text).first
            return
        }
        template = URLTemplate(file: file, mirroring: mirroring, cipher: cipher ?? .aes)
        if template == nil, let mac = mirroring.mac, mac.inputOffset < mac.offset,
            let record = message?.allRecords.first(where: { $0.uri != nil || $0.text != nil }),
            let start = record.textOffset(in: file), mac.inputOffset < start
        {
            warnings.append(
                "the MAC's range starts at offset \(mac.inputOffset), in the NDEF header, which no URL holds; set "
                    + "SDMMACInputOffset to \(start) or more")
        }
        guard let sample = MirrorSample(file: file, settings: ndefSettings),
            let reading = sample.readings(metaKeys: [.factory]).first(where: { sample.isSigned(by: .factory, as: $0) })
        else { return }
        cipher = reading.cipher
        warnings.append("taps are made with the factory key, so anyone can forge them")
    }

}

extension NDEFRecord {
    /// Where the file has this record's URL after its prefix code, or its text after its language.
    fileprivate func textOffset(in file: [UInt8]) -> Int? {
        file.firstRange(of: payload).map { $0.lowerBound + 1 + (text?.language.utf8.count ?? 0) }
    }
}
