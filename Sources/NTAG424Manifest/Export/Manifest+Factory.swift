internal import NTAG424IO

/// The export for a factory, which programs cards with tools of its own.
extension Manifest {
    static let factoryColumns: [String] = [
        "uid", "label", "url", "k0", "k1", "k2", "k3", "k4", "ndef", "file_settings", "mode", "enable_tamper",
    ]

    /// The bytes that `program` would write to the card, and the chip's options that they rely on.
    func factoryFields(of card: Card, roles: KeyRoles) throws(NTAGError) -> JSON {
        let uid = card.record.uid
        // An import may know only the path of a card's URL, which is enough to verify but not to write.
        guard let url = url(of: card), !url.hasPrefix("/") else {
            throw NTAGError(
                .usage, "card \(uid) has no URL on record, so there is nothing for a factory to write",
                hint: "give its key set a URL, or import the card with a column url", uid: uid)
        }
        let profile = try requireKeys()
        var options = profile.options(of: card) ?? CardLayout.Options()
        options.tamperOffset = tamperOffset(of: card)
        let layout = try CardLayout(
            programming: URLTemplate(stored: url), cipher: profile.set(of: card.record).cipher, roles: roles,
            options: options)
        return JSON([
            "ndef": layout.file.hex, "file_settings": layout.settings.encoded.hex, "mode": layout.cipher.rawValue,
            "enable_tamper": layout.settings.mirroring?.tamperOffset != nil,
        ])
    }
}
