#if canImport(CoreNFC) && !os(macOS)
public import CoreNFC
internal import Foundation
@_exported public import NTAG424

/// A reply with its status word, or why there is none.
typealias Outcome = Result<[UInt8], NTAGError>

/// A tag that an app has connected in its own `NFCTagReaderSession`.
///
/// CoreNFC takes the selection of an application that Info.plist does not list for a security violation. Such a command
/// is not sent but answered with 6A82, "not found", so that asking a foreign card what it is does no harm.
public struct CoreNFCTransport: TagTransport {
    private typealias Completion = @Sendable (Data, UInt8, UInt8, (any Error)?) -> Void

    static let applicationsKey: String = "com.apple.developer.nfc.readersession.iso7816.select-identifiers"

    /// The ID that the tag shows on the air, for `DNATag(transport:radioID:)`.
    public let radioID: [UInt8]

    private let exchange: (NFCISO7816APDU, @escaping Completion) -> Void

    /// Wraps a tag, which must be connected before the first command.
    public init(_ tag: any NFCISO7816Tag) {
        radioID = [UInt8](tag.identifier)
        exchange = { tag.sendCommand(apdu: $0, completionHandler: $1) }
    }

    /// A transport for an ISO 7816 tag or one of the DESFire family. Nil for any other.
    public init?(_ tag: NFCTag) {
        switch tag {
        case .iso7816(let card): self.init(card)
        case .miFare(let card) where card.mifareFamily == .desfire: self.init(desfire: card)
        default: return nil
        }
    }

    private init(desfire tag: any NFCMiFareTag) {
        radioID = [UInt8](tag.identifier)
        exchange = { tag.sendMiFareISO7816Command($0, completionHandler: $1) }
    }

    /// Sends one APDU, and returns the reply with its status word.
    public func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        try await withCheckedThrowingContinuation { continuation in
            send(command) { continuation.resume(with: $0) }
        }
    }

    func send(_ command: [UInt8], then finish: @escaping @Sendable (Outcome) -> Void) {
        guard let apdu = NFCISO7816APDU(data: Data(command)) else {
            finish(.failure(.badCommand))
            return
        }
        guard !Self.selectsUnlistedApplication(command) else {
            finish(.success([0x6A, 0x82]))
            return
        }
        exchange(apdu) { data, first, second, error in
            finish(error.map { .failure(NTAGError(coreNFC: $0)) } ?? .success([UInt8](data) + [first, second]))
        }
    }

    /// The chip's own application is always asked for, so that a missing entry shows as such and not as a foreign card.
    private static func selectsUnlistedApplication(_ command: [UInt8]) -> Bool {
        guard let apdu = CommandAPDU(bytes: command), apdu.instruction == .isoSelectFile, apdu.p1 == 0x04,
            apdu.data != DNATag.applicationName
        else { return false }
        let listed: [String]? = Bundle.main.object(forInfoDictionaryKey: applicationsKey) as? [String]
        return listed?.contains { Hex.decode($0.utf8) == apdu.data } != true
    }
}
#endif
