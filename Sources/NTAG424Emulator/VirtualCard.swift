internal import NTAG424IO

/// Plays a software tag to vpcd, the pcscd driver whose card is the far end of a TCP connection.
///
/// Connecting inserts the card and closing removes it. Each message is a two-byte length and that many bytes.
public final class VirtualCard: Sendable {
    /// What PC/SC readers report for an ISO 14443-4 card with the historical byte 80.
    private static let atr: [UInt8] = [0x3B, 0x81, 0x80, 0x01, 0x80, 0x80]

    private let socket: Descriptor

    /// Connects to vpcd, which lays the card on its reader.
    public init(host: String, port: UInt16) throws(NTAGError) {
        do {
            socket = try Sockets.connect(host: host, port: port)
        } catch {
            throw NTAGError(
                .noReader, "cannot reach vpcd at \(host):\(port): \(error)",
                hint: "install vsmartcard-vpcd and start pcscd; its first slot listens on port 35963")
        }
    }

    /// Returns when the reader hangs up. It blocks its thread.
    ///
    /// - Parameter transport: Leads to `tag`, and may save or trace on the way.
    public func serve(_ tag: SoftwareTag, through transport: any TagTransport) async throws {
        while let header = receive(2), let message = receive(Int(bigEndianBytes: header)) {
            let reply: [UInt8]
            switch message {
            case [0x04]:
                reply = Self.atr
            case [0x00], [0x01], [0x02]:
                tag.reset()
                continue
            case _ where message.count < 2:
                continue
            default:
                reply =
                    if let own = tag.readerReply(to: message) { own } else {
                        try await transport.transmit(message)
                    }
            }
            guard (try? socket.writeAll(reply.count.bigEndianBytes(2) + reply)) != nil else { return }
        }
    }

    /// Lifts the card. It may be called while another thread is serving.
    func hangUp() {
        shutdown(socket.number, Int32(SHUT_RDWR))
    }

    /// Nil once the connection is gone.
    private func receive(_ count: Int) -> [UInt8]? {
        var bytes: [UInt8] = []
        while bytes.count < count {
            // vpcd writes length and payload apart, so a delayed acknowledgement would cost 40 ms an APDU.
            acknowledgeAtOnce()
            guard let chunk = try? socket.readAvailable(upTo: count - bytes.count), !chunk.isEmpty else {
                return nil
            }
            bytes += chunk
        }
        return bytes
    }

    /// Switches off delayed acknowledgements. Linux switches them on again by itself, so call this before each read.
    private func acknowledgeAtOnce() {
        #if os(Linux)
        var on: Int32 = 1
        setsockopt(socket.number, Int32(IPPROTO_TCP), TCP_QUICKACK, &on, socklen_t(MemoryLayout<Int32>.size))
        #endif
    }
}
