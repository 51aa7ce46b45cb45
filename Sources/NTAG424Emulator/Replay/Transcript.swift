package import NTAG424IO

/// A recorded exchange with a tag. It is replayed twice: our host against the recorded replies, and our software tag
/// against the recorded commands. Both must match byte for byte.
package struct Transcript {
    struct Step {
        let json: JSON
        let operation: String
        var apdus: [(command: [UInt8], response: [UInt8])]

        init(_ json: JSON) throws {
            self.json = json
            operation = try json.string("op")
            apdus = try json.array("apdus").map { (try $0.bytes("command"), try $0.bytes("response")) }
        }

        /// Applies the erratum of AN12196 table 17 to a copy of the fixtures that still has the command as it is printed.
        var withoutLe: Step {
            var step = self
            step.apdus = apdus.map { (CommandAPDU(bytes: $0)?.le == 0 ? $0.dropLast() : $0, $1) }
            return step
        }

        var isAuthentication: Bool { operation.hasPrefix("Authenticate") }

        var isSuccess: Bool { ["9000", "9100", "9190"].contains(try? json.string("status")) }

        /// A log shows no resets. A card in a session refuses a GetVersion without a MAC, so one that was answered shows
        /// that any session had ended.
        var provesNoSession: Bool {
            operation == "GetVersion" && isSuccess && apdus.first.flatMap { CommandAPDU(bytes: $0.command) }?.data == []
        }

        func slot() throws -> KeySlot { try Self.slot(json.integer("key_no")) }

        /// The key slot or file that the header names.
        func target() throws -> UInt8 {
            guard let first = try json.bytes("header").first else { throw FormatFlaw("the header is empty") }
            return first
        }

        func file() throws -> TagFile {
            guard let file = TagFile(rawValue: try target()) else { throw FormatFlaw("there is no such file") }
            return file
        }

        /// The offset and length in the header of ReadData or WriteData.
        func extent() throws -> (offset: Int, count: Int) {
            let header = try json.bytes("header", count: 7)
            return (Int(bigEndianBytes: header[1...3].reversed()), Int(bigEndianBytes: header[4...].reversed()))
        }

        /// Moves a channel over commands that were not published.
        func skipGap(_ channel: SecureChannel?) throws -> SecureChannel? {
            var channel = channel
            channel?.counter = try json.integer("cmd_counter_after")
            if case .lrp(let key, _) = channel?.cipher, json["enc_counter_after"] != nil {
                channel?.cipher = .lrp(masterKey: key, counter: try json.integer("enc_counter_after"))
            }
            return channel
        }

        static func slot(_ number: UInt8) throws -> KeySlot {
            guard let slot = KeySlot(rawValue: number) else { throw FormatFlaw("there is no such key") }
            return slot
        }
    }

    let input: JSON
    let note: String
    let cipher: CipherMode
    let steps: [Step]

    init(_ vector: JSON) throws {
        input = try vector.member("input")
        note = (try? vector.string("note")) ?? ""
        cipher = try input.choice("mode")
        let recorded = try vector.member("expected").array("steps").map(Step.init)
        steps = vector["id"] == .string("t17-update-binary") ? recorded.map(\.withoutLe) : recorded
        guard steps.contains(where: { !$0.apdus.isEmpty }) else { throw FormatFlaw("it has no APDUs") }
    }

    package static func replay(_ vector: JSON) async throws {
        let transcript = try Transcript(vector)
        let host = HostReplay(cipher: transcript.cipher, channel: try transcript.startingChannel())
        let tag = try TagReplay(transcript)
        for (index, step) in transcript.steps.enumerated() {
            do {
                try await host.play(step)
                try tag.play(step)
            } catch {
                throw FormatFlaw("step \(index + 1), \(step.operation): \(error)")
            }
        }
    }

    /// The authentication that a transcript takes as made.
    func startingChannel() throws -> SecureChannel? {
        guard let start = input["start"] else { return nil }
        let session: SessionCipher =
            switch cipher {
            case .aes:
                try .aes(encryptionKey: start.optional("enc_key", start.key) ?? .factory, macKey: start.key("mac_key"))
            case .lrp: try .lrp(masterKey: start.key("master_key"), counter: start.integer("enc_counter"))
            }
        return try SecureChannel(
            cipher: session, transactionID: start.bytes("ti", count: 4), counter: start.integer("cmd_counter"),
            slot: Step.slot(start.optional("key_no") { try start.integer($0) } ?? 0))
    }
}

extension [UInt8] {
    func check(isRecorded recorded: [UInt8], _ what: String) throws(FormatFlaw) {
        guard self != recorded else { return }
        throw FormatFlaw(
            "\(what) differs from the recording at byte \(zip(self, recorded).prefix(while: ==).count { _ in true })")
    }
}
