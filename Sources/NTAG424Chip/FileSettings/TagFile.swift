/// The chip's three files, by file number (data sheet 8.2.3).
public enum TagFile: UInt8, CaseIterable, Sendable {
    /// 32 bytes that tell a phone where the NDEF file is.
    case capabilityContainer = 1
    /// 256 bytes that hold the URL. Only this file can mirror.
    case ndef
    /// 128 bytes for any use.
    case proprietary

    /// The size in bytes.
    public var size: Int {
        switch self {
        case .capabilityContainer: 32
        case .ndef: 256
        case .proprietary: 128
        }
    }

    /// The settings at delivery (tables 8 and 13).
    public var factorySettings: FileSettings {
        switch self {
        case .capabilityContainer:
            FileSettings(mode: .plain, access: .readOnly)
        case .ndef:
            FileSettings(
                mode: .plain, access: AccessRights(read: .free, write: .free, readWrite: .free, change: .key(.master)))
        case .proprietary:
            FileSettings(
                mode: .full,
                access: AccessRights(
                    read: .key(.key2), write: .key(.key3), readWrite: .key(.key3), change: .key(.master)))
        }
    }

    /// The contents at delivery (8.2.3.2).
    public var factoryContents: [UInt8] {
        guard self == .capabilityContainer else { return .zeros(size) }
        return [
            0x00, 0x17, 0x20, 0x01, 0x00, 0x00, 0xFF, 0x04, 0x06, 0xE1, 0x04, 0x01, 0x00, 0x00, 0x00, 0x05,
            0x06, 0xE1, 0x05, 0x00, 0x80, 0x82, 0x83, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00,
        ]
    }

    package var isoID: UInt16 { 0xE102 + UInt16(rawValue) }
}
