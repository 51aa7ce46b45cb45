@_exported public import NTAG424Crypto

/// A pipe to one card: PC/SC, a software tag, or anything else that exchanges APDUs.
public protocol TagTransport {
    /// Sends one command APDU and returns the reply, status word last.
    func transmit(_ command: [UInt8]) async throws -> [UInt8]
}
