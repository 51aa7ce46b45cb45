/// What the tag writes into the NDEF file at each tap, and where (data sheet 9.3).
///
/// Each part carries exactly the offsets it needs, and the initializer refuses whatever table 71 refuses.
public struct Mirroring: Hashable, Sendable {
    /// How the UID and the read counter appear.
    public enum Identity: Hashable, Sendable {
        /// Not at all.
        case hidden
        /// As hex text, each at its offset. Without an offset that field is left out.
        case plain(uidOffset: Int?, counterOffset: Int?)
        /// As PICC data under `key`, which holds the counter if there is one.
        case encrypted(key: KeySlot, offset: Int, includesUID: Bool)
    }

    /// The read counter.
    public struct Counter: Hashable, Sendable {
        /// Who may ask for it with GetFileCounters.
        public let access: AccessCondition
        /// The count after which the tag refuses taps.
        public let limit: UInt32?

        /// By default the counter has no limit and shows only in taps.
        public init(access: AccessCondition = .never, limit: UInt32? = nil) {
            self.access = access
            self.limit = limit
        }
    }

    /// The MAC, and the encrypted file data that only exists under one.
    public struct MAC: Hashable, Sendable {
        /// The key from which each tap's session keys are derived.
        public let key: KeySlot
        /// Where the text under the MAC starts. It ends where the MAC starts.
        public let inputOffset: Int
        /// Where the sixteen digits of the MAC go.
        public let offset: Int
        /// Where encrypted file data goes. The first half of the range holds the plaintext.
        public let encryptedData: Range<Int>?

        /// Checked when it becomes part of a ``Mirroring``.
        public init(key: KeySlot, inputOffset: Int, offset: Int, encryptedData: Range<Int>? = nil) {
            self.key = key
            self.inputOffset = inputOffset
            self.offset = offset
            self.encryptedData = encryptedData
        }
    }

    /// How the UID and the counter appear.
    public let identity: Identity
    /// Nil when the counter is off.
    public let counter: Counter?
    /// Nil when taps carry no MAC.
    public let mac: MAC?
    /// Where the TagTamper variant puts its two status letters.
    public let tamperOffset: Int?

    /// - Parameter cipher: Decides the length of encrypted PICC data, and with it what overlaps.
    public init(
        identity: Identity, counter: Counter?, mac: MAC?, tamperOffset: Int? = nil, cipher: CipherMode = .aes
    ) throws(NTAGError) {
        self.init(unchecked: identity, counter: counter, mac: mac, tamperOffset: tamperOffset)
        if let flaw = flaw(cipher) {
            throw NTAGError(
                .badSettings, "the tag would refuse these settings: \(flaw)",
                hint: "let a URLTemplate compute them, or see tables 69 and 71 of the data sheet")
        }
    }

    /// The caller has to look at `flaw(_:)`.
    init(unchecked identity: Identity, counter: Counter?, mac: MAC?, tamperOffset: Int?) {
        self.identity = identity
        self.counter = counter
        self.mac = mac
        self.tamperOffset = tamperOffset
    }

    /// This mirroring with another limit or access for the counter.
    public func with(_ counter: Counter) throws(NTAGError) -> Mirroring {
        try Mirroring(identity: identity, counter: counter, mac: mac, tamperOffset: tamperOffset)
    }

    /// Where the tamper letters lie in the encrypted data, if they do.
    public var tamperOffsetInData: Int? {
        guard let tamperOffset, let data = mac?.encryptedData, data.contains(tamperOffset) else {
            return nil
        }
        return tamperOffset - data.lowerBound
    }

    /// Whether a tap tells the UID, in the clear or encrypted.
    public var mirrorsUID: Bool {
        switch identity {
        case .hidden: false
        case .plain(let uidOffset, _): uidOffset != nil
        case .encrypted(_, _, let includesUID): includesUID
        }
    }

    /// Whether a tap tells the counter, in the clear or encrypted.
    public var mirrorsCounter: Bool {
        switch identity {
        case .hidden: false
        case .plain(_, let counterOffset): counterOffset != nil
        case .encrypted: counter != nil
        }
    }

    /// Each stretch of the file that the tag overwrites.
    public func areas(_ cipher: CipherMode) -> [(field: TapField, offset: Int, count: Int)] {
        var areas: [(TapField, Int?, Int)] = [(.mac, mac?.offset, 16), (.tamper, tamperOffset, 2)]
        if let data = mac?.encryptedData {
            areas.append((.fileData, data.lowerBound, data.upperBound &- data.lowerBound))
        }
        switch identity {
        case .hidden: break
        case .plain(let uid, let counter): areas += [(.uid, uid, 14), (.counter, counter, 6)]
        case .encrypted(_, let offset, _): areas.append((.picc, offset, cipher.piccDigits))
        }
        return areas.compactMap { field, offset, count in offset.map { (field, $0, count) } }
    }

    /// Why a tag would refuse it, with the data sheet's names for the fields.
    func flaw(_ cipher: CipherMode) -> String? { combinationFlaw ?? placementFlaw(cipher) }

    private var combinationFlaw: String? {
        if identity != .hidden && !mirrorsUID && counter == nil {
            return "SDMOptions has neither the UID nor the counter, so SDMMetaRead must be F"
        }
        if mirrorsCounter && counter == nil { return "the counter has an offset but is off" }
        if let limit = counter?.limit, !(1...DNATag.lastCounter).contains(limit) {
            return "the read limit, SDMReadCtrLimit, is not between 1 and 16777215"
        }
        if mac?.encryptedData != nil && !(mirrorsUID && counter != nil) {
            return "encrypted file data needs both the UID and the counter in SDMOptions"
        }
        return nil
    }

    private func placementFlaw(_ cipher: CipherMode) -> String? {
        func place(_ field: TapField, _ offset: Int) -> String {
            "\(field.placeholder) at \(field.offsetName) \(offset)"
        }
        var placed: [(field: TapField, range: Range<Int>)] = []
        for (field, offset, count) in areas(cipher) {
            let size = TagFile.ndef.size
            guard (0...size).contains(offset), (0...size - offset).contains(count) else {
                let length = field == .fileData ? "its SDMENCLength of \(count)" : "its \(count) characters"
                return "\(place(field, offset)), with \(length), does not lie within the file's \(size) bytes"
            }
            let range = offset..<offset + count
            for other in placed where other.range.overlaps(range) {
                // The tamper letters may lie in the plaintext, which is then encrypted with them.
                let isInPlaintext =
                    field == .fileData && other.field == .tamper && other.range.lowerBound >= offset
                    && other.range.upperBound <= offset + count / 2
                guard isInPlaintext else {
                    return "\(place(field, offset)) overlaps \(place(other.field, other.range.lowerBound))"
                }
            }
            placed.append((field, range))
        }
        guard let mac else { return nil }
        let start = "SDMMACInputOffset \(mac.inputOffset)"
        let end = "SDMMACOffset \(mac.offset)"
        guard (0...mac.offset).contains(mac.inputOffset) else { return "\(start) is not between 0 and \(end)" }
        guard let data = mac.encryptedData else { return nil }
        guard !data.isEmpty, data.count.isMultiple(of: 32) else {
            return "SDMENCLength is \(data.count), and {enc} takes a multiple of 32 digits"
        }
        guard mac.inputOffset <= data.lowerBound, data.upperBound <= mac.offset else {
            return "\(place(.fileData, data.lowerBound)) lies outside the MAC's input, from \(start) to \(end)"
        }
        return nil
    }
}
