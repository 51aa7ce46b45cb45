/// Names a card that is no NTAG 424 DNA. It only selects and asks; nothing is written.
extension DNATag {
    private static let applications: [(name: String, id: [UInt8])] = [
        ("FIDO", [0xA0, 0x00, 0x00, 0x06, 0x47, 0x2F, 0x00, 0x01]),
        ("OATH", [0xA0, 0x00, 0x00, 0x05, 0x27, 0x21, 0x01]),
        ("PIV", [0xA0, 0x00, 0x00, 0x03, 0x08]),
        ("TON wallet", Array("112233445566".utf8)),
    ]

    /// What kind of card this is, such as "a MIFARE DESFire EV2" or "a card with the FIDO application". Nil if it
    /// answers to nothing that is known here. It leaves some other application selected.
    public func identify() async throws(NTAGError) -> String? {
        let version = try await firstVersionFrame()
        let chip = version.status == .additionalFrame ? Self.chip(version.data) : nil
        if chip?.contains("NTAG") == true { return chip }
        var found: [String] = []
        for (name, id) in Self.applications {
            if try await probe(CommandAPDU(.isoSelectFile, p1: 0x04, data: id)).isSuccess { found.append(name) }
        }
        guard let last = found.last else {
            // A failure of the reader or a passing fault does not show that this is another kind of card.
            guard version.isFromChip, version.status?.isPassingFault != true else {
                throw .refused(.getVersion, version)
            }
            return chip
        }
        let list =
            found.count == 1
            ? "\(last) application" : "\(found.dropLast().joined(separator: ", ")) and \(last) applications"
        return "\(chip ?? "a card") with the \(list)"
    }

    /// GetVersion. For any other chip it throws an error that names the chip.
    public func checkedVersion() async throws(NTAGError) -> TagVersion {
        var failure: NTAGError?
        do {
            let version = try await version()
            if version.isNTAG424 { return version }
        } catch {
            guard error.statusWord != nil || error.code == .badReply else { throw error }
            failure = error
        }
        let kind = try await identify()
        if let failure, kind == Self.ownKind { throw failure }
        throw .otherCard(kind)
    }

    static let ownKind: String = "an NTAG 424 DNA"

    /// The first frame of GetVersion. The others are fetched too, since a card refuses anything else until then.
    private func firstVersionFrame() async throws(NTAGError) -> ResponseAPDU {
        let first = try await probe(CommandAPDU(.getVersion))
        var status = first.status
        for _ in 0..<2 where status == .additionalFrame {
            status = try await probe(CommandAPDU(.additionalFrame)).status
        }
        return first
    }

    /// By vendor, type and major version. The type's high nibble only tells how the product is implemented.
    private static func chip(_ hardware: [UInt8]) -> String? {
        guard hardware.count == 7, hardware[0] == 0x04 else { return nil }
        let generations: [UInt8: String] = [0x01: " EV1", 0x12: " EV2", 0x22: " EV2", 0x33: " EV3"]
        return switch hardware[1] & 0x0F {
        case 0x01: "a MIFARE DESFire\(generations[hardware[3]] ?? "")"
        case 0x02: "a MIFARE Plus"
        case 0x04: hardware[3] == 0x30 ? ownKind : "another NTAG DNA"
        case 0x08: "a MIFARE DESFire Light"
        default: nil
        }
    }
}

extension NTAGError {
    /// - Parameter kind: With its article; nil if the card could not be named.
    static func otherCard(_ kind: String?) -> NTAGError {
        var error = NTAGError(
            .unsupportedCard, kind.map { "this is \($0), not an NTAG 424 DNA" } ?? "the card is no NTAG 424 DNA",
            hint: "nothing was written to it; use a card with that chip (NT4H2421Gx or Tx)")
        error.cardKind = kind
        return error
    }
}
