extension DNATag {
    /// Starts a session with AuthenticateEV2First, or with AuthenticateLRPFirst if the tag turns out to use LRP.
    ///
    /// Each wrong key slows the tag down, and enough of them lock the slot, so do not guess.
    public func authenticate(_ slot: KeySlot, with key: AESKey) async throws(NTAGError) -> Session {
        do {
            try await shakeHands(slot, key: key, mode: cipherMode ?? .aes, continuing: false)
        } catch {
            // An LRP tag denies AES with the same status as a locked key (table 27).
            guard error.code == .keyLocked, cipherMode == nil else { throw error }
            try await shakeHands(slot, key: key, mode: .lrp, continuing: false)
        }
        return Session(tag: self)
    }

    /// Learns the mode from the length of a challenge that is left unanswered.
    ///
    /// An AES chip counts that as a failed authentication (AN12196 figure 11), so the probe uses key 4, which key 0
    /// can replace if it gets locked.
    package func probeCipherMode() async throws(NTAGError) -> CipherMode? {
        let reply = try await probe(Handshake(slot: .key4, key: .factory, mode: .lrp, previous: nil).opening)
        guard reply.status == .additionalFrame else { return nil }
        // The tag refuses the next command, and with that drops the challenge.
        _ = try await probe(CommandAPDU(.getKeyVersion, data: [KeySlot.key4.rawValue]))
        return [Block.size: .aes, Block.size + 1: .lrp][reply.data.count]
    }

    func shakeHands(_ slot: KeySlot, key: AESKey, mode: CipherMode, continuing: Bool) async throws(NTAGError) {
        try await exclusively(continuing ? .authenticateEV2NonFirst : .authenticateEV2First) {
            (channel) async throws(NTAGError) in
            epoch += 1
            mayHoldSession = true
            var handshake = Handshake(
                slot: slot, key: key, mode: mode, previous: continuing ? channel : nil,
                capabilityCount: offeredCapabilityCount)
            let deadline: ContinuousClock.Instant = .now + authenticationDelayLimit
            while true {
                do throws(NTAGError) {
                    channel = try await run(handshake)
                    cipherMode = channel?.cipher.mode
                    return
                } catch {
                    guard error.code == .authenticationDelay, ContinuousClock.now < deadline else { throw error }
                    // The delay runs down only while the tag is asked, so this pause just spares the processor.
                    guard (try? await Task.sleep(for: .milliseconds(2))) != nil else { throw error }
                    // The refusal has ended any session, so only First can follow.
                    handshake = Handshake(
                        slot: slot, key: key, mode: mode, previous: nil, capabilityCount: offeredCapabilityCount)
                }
            }
        }
    }

    private func run(_ handshake: Handshake) async throws(NTAGError) -> SecureChannel {
        let challenge = try await transmit(handshake.opening, for: handshake.instruction)
        guard challenge.status == .additionalFrame else { throw Self.refusal(challenge, of: handshake) }
        let answered = try handshake.answer(challenge.data, rndA: makeChallenge())
        let reply = try await transmit(answered.command, for: handshake.instruction)
        guard reply.status == .ok else { throw Self.refusal(reply, of: handshake) }
        return try answered.finish(reply.data)
    }

    private static func refusal(_ reply: ResponseAPDU, of handshake: Handshake) -> NTAGError {
        func failure(_ code: NTAGError.Code, _ cause: String, hint: String) -> NTAGError {
            NTAGError(code, "\(cause) (\(reply.statusHex))", hint: hint, during: handshake.instruction, reply: reply)
        }
        return switch reply.status {
        case .authenticationError:
            failure(
                .wrongKey, "the card rejected \(handshake.slot)",
                hint: "it may be programmed already; use its own keys, since each wrong one slows the card down")
        case .authenticationDelay:
            failure(
                .authenticationDelay, "the card is delaying authentication after earlier wrong keys",
                hint: "leave it on the reader and run the command again; the delay passes while it is being asked")
        case .permissionDenied:
            failure(
                .keyLocked, "the card has locked \(handshake.slot), or its application is not selected",
                hint: "too many wrong keys lock a slot; key 0 can replace another key, but nothing unlocks key 0")
        default: .refused(handshake.instruction, reply)
        }
    }
}
