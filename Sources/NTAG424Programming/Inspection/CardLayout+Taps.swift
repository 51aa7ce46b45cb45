/// Compares a tap with what was to be written.
extension CardLayout {
    /// Whether the file that a tap read matches this layout, except where the tag mirrors.
    func isShown(by tapped: [UInt8]) -> Bool {
        guard tapped.count >= file.count else { return false }
        var blanked = Array(tapped.prefix(file.count))
        for (_, offset, count) in settings.mirroring?.areas(cipher) ?? [] {
            blanked.overwrite(at: offset, with: Array(file[offset..<offset + count]))
        }
        return blanked == file
    }

    /// Whether a tap's decrypted data matches this layout's, except for the tamper letters.
    func holds(fileData: [UInt8]?) -> Bool {
        guard let area = settings.mirroring?.mac?.encryptedData else { return true }
        let letters = settings.mirroring?.tamperOffset.map { $0..<$0 + 2 } ?? 0..<0
        guard let fileData, fileData.count == area.count / 2 else { return false }
        return zip(area, fileData).allSatisfy { letters.contains($0) || file[$0] == $1 }
    }
}
