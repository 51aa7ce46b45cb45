/// Proof of an authentication, and the way to the commands that need one.
///
/// It cannot be copied, and changing key 0 consumes it. A failed command, an ISO command or a newer authentication
/// closes it at run time, as they do on the tag.
public struct Session: ~Copyable {
    /// The tag, whose other commands this session protects while it is open.
    public let tag: DNATag
    private var epoch: Int

    package init(tag: DNATag) {
        self.tag = tag
        epoch = tag.epoch
    }

    /// The key that was proved; nil once the session has closed.
    public var slot: KeySlot? { epoch == tag.epoch ? tag.channel?.slot : nil }

    /// Moves to another key within the same transaction, with AuthenticateEV2NonFirst or its LRP twin.
    public mutating func reauthenticate(_ slot: KeySlot, with key: AESKey) async throws(NTAGError) {
        let channel = try openChannel(for: .authenticateEV2NonFirst)
        try await tag.shakeHands(slot, key: key, mode: channel.cipher.mode, continuing: true)
        epoch = tag.epoch
    }

    /// The session's channel. It throws once the session has closed, or else the command would go out in plain.
    @discardableResult
    func openChannel(for instruction: Instruction) throws(NTAGError) -> SecureChannel {
        guard epoch == tag.epoch, let channel = tag.channel else {
            throw NTAGError(
                .sessionClosed, "\(instruction.name) needs a session, and this one has ended",
                hint: "authenticate again; any error, ISO command or newer authentication ends a session",
                during: instruction)
        }
        return channel
    }
}
