internal import NTAG424IO

/// The fields of `profile.json`. docs/keys.md describes the file.
struct ProfileFile: Codable {
    private enum CodingKeys: String, CodingKey, CaseIterable {
        case format
        case template
        case scheme
        case suffix
        case generation
        case mode
        case tamperOffset = "tamper_offset"
        case enroll
        case masterKeyCheck = "master_key_check"
        case metaKeyCheck = "meta_key_check"
        case fileKeyCheck = "file_key_check"
        case metaSlot = "meta_slot"
        case fileSlot = "file_slot"
    }

    private static let newestFormat: Int = 1
    /// Both are left out if the keys are in their usual slots. Every other field is always there, even if it is null.
    private static let slotFields: [CodingKeys] = [.metaSlot, .fileSlot]

    private let format: Int
    private let template: String?
    private let scheme: String
    private let suffix: HexString
    private let generation: WholeNumber
    private let mode: String
    private let tamperOffset: WholeNumber?
    private let enroll: Bool
    private let masterKeyCheck: HexString
    private let metaKeyCheck: HexString?
    private let fileKeyCheck: HexString?
    private let metaSlot: WholeNumber?
    private let fileSlot: WholeNumber?

    init(_ profile: Profile, derivation: KeyDerivation) {
        format = Self.newestFormat
        template = profile.template?.description
        scheme = derivation.scheme.description
        suffix = HexString(derivation.suffix)
        generation = WholeNumber(profile.generation)
        mode = profile.cipher.rawValue
        tamperOffset = profile.tamperOffset.map { WholeNumber($0) }
        enroll = profile.enrolls
        masterKeyCheck = HexString(derivation.master.checkValue)
        metaKeyCheck = profile.keys.fixedMetaKey.map { HexString(MasterKey($0).checkValue) }
        fileKeyCheck = profile.keys.fixedFileKey.map { HexString(MasterKey($0).checkValue) }
        let roles = profile.keys.roles
        metaSlot = roles == .standard ? nil : WholeNumber(roles.meta.index)
        fileSlot = roles == .standard ? nil : WholeNumber(roles.file.index)
    }

    /// Refuses a missing or unknown field, so that a typing mistake cannot change a setting unnoticed.
    init(text: [UInt8]) throws(FormatFlaw) {
        try JSONFile.checkFormat(of: text, upTo: Self.newestFormat)
        let names = try JSONFile.fieldNames(in: text)
        for field in CodingKeys.allCases where !Self.slotFields.contains(field) {
            guard names.contains(field.rawValue) else { throw .missing(field.rawValue) }
        }
        guard names.allSatisfy({ CodingKeys(rawValue: $0) != nil }) else {
            throw FormatFlaw("it has a field that this release does not know")
        }
        self = try JSONFile.decode(Self.self, from: text)
        if Self.slotFields.contains(where: { names.contains($0.rawValue) }) {
            guard metaSlot != nil else { throw .missing(CodingKeys.metaSlot.rawValue) }
            guard fileSlot != nil else { throw .missing(CodingKeys.fileSlot.rawValue) }
        }
    }

    /// Written out because the synthesized method would drop the fields that are null.
    func encode(to encoder: any Encoder) throws {
        var fields = encoder.container(keyedBy: CodingKeys.self)
        try fields.encode(format, forKey: .format)
        try fields.encode(template, forKey: .template)
        try fields.encode(scheme, forKey: .scheme)
        try fields.encode(suffix, forKey: .suffix)
        try fields.encode(generation, forKey: .generation)
        try fields.encode(mode, forKey: .mode)
        try fields.encode(tamperOffset, forKey: .tamperOffset)
        try fields.encode(enroll, forKey: .enroll)
        try fields.encode(masterKeyCheck, forKey: .masterKeyCheck)
        try fields.encode(metaKeyCheck, forKey: .metaKeyCheck)
        try fields.encode(fileKeyCheck, forKey: .fileKeyCheck)
        try fields.encodeIfPresent(metaSlot, forKey: .metaSlot)
        try fields.encodeIfPresent(fileSlot, forKey: .fileSlot)
    }

    /// - Parameter loadKey: Gives the key of a key file, once it has matched the key against the check value.
    func profile(loadKey: (ProfileDirectory.KeyFile, _ checkValue: [UInt8]) throws -> MasterKey) throws -> Profile {
        func key(_ file: ProfileDirectory.KeyFile, _ check: HexString) throws -> MasterKey {
            try loadKey(file, check.bytes(count: 8))
        }
        let derivation = try KeyDerivation(
            KeyScheme(named: scheme), master: key(.master, masterKeyCheck), suffix: suffix.bytes())
        var profile = Profile(
            template: try template.map { try URLTemplate($0) },
            keys: Keyring(
                derivation, metaKey: try metaKeyCheck.map { try AESKey(hex: key(.meta, $0).exposedHex()) },
                fileKey: try fileKeyCheck.map { try AESKey(hex: key(.file, $0).exposedHex()) }))
        profile.generation = try generation.value()
        guard let cipher = CipherMode(rawValue: mode) else {
            throw FormatFlaw.noChoice(CodingKeys.mode.rawValue, among: CipherMode.allCases.map(\.rawValue))
        }
        profile.cipher = cipher
        profile.tamperOffset = try tamperOffset?.value(in: 0...110)
        profile.enrolls = enroll
        if let metaSlot, let fileSlot {
            profile.keys.roles = try KeyRoles(
                meta: KeySlot.allCases[metaSlot.value(in: 1...4)], file: KeySlot.allCases[fileSlot.value(in: 1...4)])
        }
        return profile
    }
}
