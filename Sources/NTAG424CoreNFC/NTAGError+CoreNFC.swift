#if canImport(CoreNFC) && !os(macOS)
internal import CoreNFC
internal import Foundation

extension NTAGError {
    static let noNFC: NTAGError = NTAGError(
        .noReader, "this device cannot read NFC tags", hint: "use an iPhone; iPads and the simulator have no reader")
    static let tagLost: NTAGError = NTAGError(
        .cardLost, "the card left the phone", hint: "hold it still against the top of the phone and try again")
    static let scanEnded: NTAGError = NTAGError(
        .sessionClosed, "the NFC session has ended", hint: "start another, and keep the app in the foreground")
    static let badCommand: NTAGError = NTAGError(
        .usage, "CoreNFC refuses the form or the length of the command", hint: "send one well-formed ISO 7816-4 APDU")

    /// The cause and the cure of an error that CoreNFC gave to a delegate or a completion handler.
    public init(coreNFC error: any Error) {
        self =
            (error as? NFCReaderError).flatMap { Self.matching($0.code) }
            ?? NTAGError(
                .readerFailed, "CoreNFC failed: \(error.localizedDescription)",
                hint: "start another session; if that fails too, restart the phone")
    }

    /// Nil for the codes of NDEF and ISO 15693 calls, which are not made here, and for those of later releases.
    private static func matching(_ code: NFCReaderError.Code) -> NTAGError? {
        switch code {
        case .readerSessionInvalidationErrorUserCanceled:
            NTAGError(.sessionCancelled, "the NFC session was cancelled", hint: "start another to go on")
        case .readerSessionInvalidationErrorSessionTimeout:
            NTAGError(
                .sessionTimeout, "the NFC session reached the system's time limit",
                hint: "start another, and hold the card to the phone at once")
        case .readerSessionInvalidationErrorSystemIsBusy:
            NTAGError(
                .readerBusy, "the system is using the NFC reader",
                hint: "wait until the last sheet has gone, then try again")
        case .readerSessionInvalidationErrorSessionTerminatedUnexpectedly, .readerTransceiveErrorSessionInvalidated:
            scanEnded
        case .readerTransceiveErrorTagConnectionLost, .readerTransceiveErrorTagNotConnected,
            .readerTransceiveErrorRetryExceeded, .readerTransceiveErrorTagResponseError:
            tagLost
        case .readerErrorUnsupportedFeature:
            noNFC
        case .readerErrorRadioDisabled:
            NTAGError(.noReader, "NFC is switched off", hint: "switch it on in Settings, or restart the phone")
        case .readerErrorSecurityViolation:
            NTAGError(
                .readerDenied, "the app lacks an entitlement or an Info.plist key for NFC",
                hint: "add TAG to com.apple.developer.nfc.readersession.formats and \(DNATag.applicationName.hex) to "
                    + "\(CoreNFCTransport.applicationsKey); docs/reference/ios.md has both")
        // "Ineligible" and "access not accepted", whose names need iOS 26.
        case _ where [7, 8].contains(code.rawValue):
            NTAGError(
                .readerDenied, "the system or the user has not allowed this app to use NFC",
                hint: "accept the app's request, or allow it in Settings")
        case .readerErrorInvalidParameter, .readerErrorInvalidParameterLength, .readerErrorParameterOutOfBound,
            .readerTransceiveErrorPacketTooLong:
            badCommand
        default:
            nil
        }
    }
}
#endif
