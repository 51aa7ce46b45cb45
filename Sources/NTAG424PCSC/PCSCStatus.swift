internal import CPCSC
@_exported public import NTAG424

/// A result of the PC/SC API. The numbers are the same on Linux and macOS.
struct PCSCStatus: Equatable, Error {
    let code: UInt32

    static let success: PCSCStatus = PCSCStatus(code: 0)
    static let cancelled: PCSCStatus = PCSCStatus(code: 0x8010_0002)
    static let unknownReader: PCSCStatus = PCSCStatus(code: 0x8010_0009)
    static let timeout: PCSCStatus = PCSCStatus(code: 0x8010_000A)
    static let sharingViolation: PCSCStatus = PCSCStatus(code: 0x8010_000B)
    static let noCard: PCSCStatus = PCSCStatus(code: 0x8010_000C)
    static let notTransacted: PCSCStatus = PCSCStatus(code: 0x8010_0016)
    static let readerUnavailable: PCSCStatus = PCSCStatus(code: 0x8010_0017)
    static let noService: PCSCStatus = PCSCStatus(code: 0x8010_001D)
    static let serviceStopped: PCSCStatus = PCSCStatus(code: 0x8010_001E)
    static let noReaders: PCSCStatus = PCSCStatus(code: 0x8010_002E)
    static let unresponsiveCard: PCSCStatus = PCSCStatus(code: 0x8010_0066)
    static let unpoweredCard: PCSCStatus = PCSCStatus(code: 0x8010_0067)
    static let resetCard: PCSCStatus = PCSCStatus(code: 0x8010_0068)
    static let removedCard: PCSCStatus = PCSCStatus(code: 0x8010_0069)
    static let securityViolation: PCSCStatus = PCSCStatus(code: 0x8010_006A)

    static func check(_ result: UInt32) throws(PCSCStatus) {
        guard result == 0 else { throw PCSCStatus(code: result) }
    }

    var meansCardIsGone: Bool {
        [.noCard, .notTransacted, .unresponsiveCard, .unpoweredCard, .resetCard, .removedCard].contains(self)
    }

    /// The cause and its cure.
    var error: NTAGError {
        switch self {
        case .noService, .serviceStopped:
            NTAGError(
                .noDaemon, "the PC/SC daemon is not running",
                hint: cure(
                    onLinux: "install the package pcscd (pcsc-lite on Fedora), and run `sudo systemctl start pcscd`",
                    onMacOS: "plug a reader in, and give a sandboxed app the entitlement com.apple.security.smartcard")
                    + "; without a reader, use a `SoftwareField`")
        case .securityViolation:
            NTAGError(
                .readerDenied, "polkit denies this user access to PC/SC, as it does outside a local login",
                hint: "add a polkit rule that grants org.debian.pcsc-lite.access_pcsc and "
                    + "org.debian.pcsc-lite.access_card; docs/reference/workbench.md has one")
        case .sharingViolation:
            .readerBusy
        case .unknownReader, .readerUnavailable, .noReaders:
            NTAGError(.noReader, "the reader is gone", hint: "plug it in again and repeat the command")
        case _ where meansCardIsGone:
            NTAGError(
                .cardLost, "the card left the reader",
                hint: "lay it on the reader, keep it there and run the command again")
        default:
            NTAGError(
                .readerFailed,
                "PC/SC failed with \(code.bigEndianBytes(4).hex): \(String(cString: ntag_pcsc_describe(code)))",
                hint: cure(onLinux: "plug the reader in again or restart pcscd", onMacOS: "plug the reader in again")
                    + ", then repeat the command")
        }
    }
}

/// Takes both texts, so that a build on either platform compiles both.
func cure(onLinux: String, onMacOS: String) -> String {
    #if os(macOS)
    onMacOS
    #else
    onLinux
    #endif
}

extension NTAGError {
    /// Another program is holding the card.
    public static let readerBusy: NTAGError = NTAGError(
        .readerBusy, "another program is holding the card",
        hint: "close it and try again; scdaemon, a browser or a second ntag424 are the usual ones")
}
