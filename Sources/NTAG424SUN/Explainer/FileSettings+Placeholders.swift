extension FileSettings {
    /// Says so if a tag with these settings writes its fields beside their placeholders, or leaves some unfilled.
    package func placeholderFlaw(in file: [UInt8], cipher: CipherMode) -> String? {
        // The file starts with the length of the message, and phones read no further.
        let text = Array(file.prefix(2 + Int(bigEndianBytes: file.prefix(2))))
        var mirrored = FieldRanges()
        for (field, offset, count) in mirroring?.areas(cipher) ?? [] { mirrored[field] = offset..<offset + count }
        if let misplacement = Misplacement(of: mirrored, macInput: mirroring?.mac?.inputOffset, in: text) {
            return "\(misplacement.cause): \(misplacement.corrections())"
        }
        return Placeholders(in: text)?.keeping { field, _ in
            mirrored[field] == nil && (mirrored[.picc] == nil || ![.uid, .counter].contains(field))
        }.map { "\($0.cause); they need \($0.offsets())" }
    }
}
