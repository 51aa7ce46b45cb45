internal import CPCSC
@_exported public import NTAG424

/// A result of the PC/SC API. Its header defines these with casts, which Swift does not import.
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

    static func check(_ result: LONG) throws(PCSCStatus) {
        guard result == 0 else { throw PCSCStatus(code: UInt32(truncatingIfNeeded: result)) }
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
                hint: "install and start it: `sudo apt install pcscd && sudo systemctl start pcscd`; "
                    + "without a reader, use --reader emulator:FILE")
        case .securityViolation:
            NTAGError(
                .readerDenied, "polkit denies this user access to PC/SC, as it does outside a local login",
                hint: "add a polkit rule that grants org.debian.pcsc-lite.access_pcsc and "
                    + "org.debian.pcsc-lite.access_card; docs/workbench.md has one")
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
                "PC/SC failed with \(code.bigEndianBytes(4).hex): \(String(cString: pcsc_stringify_error(LONG(code))))",
                hint: "plug the reader in again or restart pcscd, then repeat the command")
        }
    }
}

extension NTAGError {
    package static let readerBusy: NTAGError = NTAGError(
        .readerBusy, "another program is holding the card",
        hint: "close it and try again; scdaemon, a browser or a second ntag424 are the usual ones")
}
