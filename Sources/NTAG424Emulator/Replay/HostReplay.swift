internal import NTAG424IO

/// Drives the host's own commands through a transcript.
struct HostReplay {
    /// Plays the recorded replies, as long as the commands are the recorded ones.
    private final class Recording: TagTransport {
        var remaining: ArraySlice<(command: [UInt8], response: [UInt8])> = []

        func transmit(_ command: [UInt8]) throws -> [UInt8] {
            guard let (recorded, response) = remaining.popFirst() else {
                throw FormatFlaw("the host sends more commands than were recorded")
            }
            try command.check(isRecorded: recorded, "the host's command")
            return response
        }
    }

    /// Fields that are prose, or are inputs whose every byte shows in the APDUs.
    private static let inputs: Set<String> = [
        "op", "meaning", "table", "note", "apdus", "key_no", "key", "rnd_a", "rnd_b", "pd_cap2", "old_key", "new_key",
        "key_version",
    ]

    private let recording: Recording = Recording()
    private let tag: DNATag

    init(cipher: CipherMode, channel: SecureChannel?) {
        tag = DNATag(transport: recording)
        tag.cipherMode = cipher
        if let channel { tag.state = .authenticated(channel) }
    }

    func play(_ step: Transcript.Step) async throws {
        guard step.operation != "Gap" else {
            if let channel = try step.skipGap(tag.channel) { tag.state = .authenticated(channel) }
            return
        }
        guard let first = step.apdus.first.flatMap({ CommandAPDU(bytes: $0.command) }),
            let last = step.apdus.last.flatMap({ ResponseAPDU(bytes: $0.response) })
        else { throw FormatFlaw("it holds no whole APDU") }
        if step.provesNoSession { tag.state = .unauthenticated }
        let before = tag.channel
        recording.remaining = step.apdus[...]
        var returned: [UInt8] = []
        do {
            returned = try await perform(step, first)
            guard step.isSuccess else { throw FormatFlaw("the host takes a refusal for a success") }
        } catch let error as NTAGError where !step.isSuccess && error.statusWord == last.statusWord {
            // The refusal is what was recorded.
        }
        guard recording.remaining.isEmpty else { throw FormatFlaw("the host sends fewer commands than were recorded") }

        var encryptionCounter: UInt32?
        if case .lrp(_, let counter) = tag.channel?.cipher { encryptionCounter = counter }
        let outcome = JSON([
            "status": last.statusHex, "response_data": returned.hex,
            "cmd_counter_after": tag.channel.map { Int($0.counter) }, "enc_counter_after": encryptionCounter,
        ])
        let details =
            try step.isAuthentication ? sessionDetails(step, first) : messageDetails(step, first, before)
        try step.json.check(against: outcome + details, ignoring: Self.inputs)
    }

    /// Gives the reply's data as the host understood it.
    private func perform(_ step: Transcript.Step, _ recorded: CommandAPDU) async throws -> [UInt8] {
        var session = Session(tag: tag)
        let json = step.json
        switch step.operation {
        case "ISOSelectFile" where recorded.p1 == 0x04:
            try await tag.select(name: recorded.data, p2: recorded.p2)
        case "ISOSelectFile":
            try await tag.select(fileID: UInt16(bigEndianBytes: recorded.data), le: recorded.le)
        case "ISOReadBinary":
            let count = recorded.le.map { $0 == 0 ? 256 : Int($0) } ?? 0
            return try await tag.readBinary(at: Int(bigEndianBytes: [recorded.p1, recorded.p2]), count: count)
        case "ISOUpdateBinary":
            try await tag.updateBinaryFrame(
                json.bytes("data"), at: Int(bigEndianBytes: [recorded.p1, recorded.p2]), le: recorded.le)
        case "AuthenticateEV2First", "AuthenticateLRPFirst", "AuthenticateEV2NonFirst", "AuthenticateLRPNonFirst":
            let rndA = try json.block("rnd_a")
            tag.makeChallenge = { rndA }
            tag.offeredCapabilityCount = recorded.data.dropFirst().first.map(Int.init)
            if step.operation.hasSuffix("NonFirst") {
                try await session.reauthenticate(step.slot(), with: json.key("key"))
            } else {
                _ = try await tag.authenticate(step.slot(), with: json.key("key"))
            }
        case "GetVersion": return try await tag.version().bytes
        case "Read_Sig": return try await tag.signature()
        case "GetTTStatus": return Array(try await tag.tamperStatus().description.utf8)
        case "GetCardUID": return try await session.uid().bytes
        case "GetKeyVersion": return [try await tag.keyVersion(Transcript.Step.slot(step.target()))]
        case "SetConfiguration": try await session.setConfiguration(option: step.target(), json.bytes("data"))
        case "ChangeKey":
            let number = try step.target()
            let key = try json.key("new_key")
            if let slot = ApplicationKeySlot(rawValue: number) {
                try await session.changeKey(
                    slot, from: json.key("old_key"), to: key, version: json.integer("key_version"))
            } else {
                try await session.changeMasterKey(to: key, version: json.integer("key_version"))
            }
        default:
            return try await performFileCommand(step)
        }
        return []
    }

    private func performFileCommand(_ step: Transcript.Step) async throws -> [UInt8] {
        let mode: CommunicationMode = try step.json.choice("comm_mode")
        // Stands in for the settings that the recorded host knew.
        let right: AccessCondition = mode == .plain ? .free : .key(tag.channel?.slot ?? .master)
        var settings = FileSettings(
            mode: mode, access: AccessRights(read: right, write: right, readWrite: right, change: right))
        switch step.operation {
        case "GetFileSettings":
            return try await FileReport(size: step.file().size, settings: tag.settings(of: step.file())).bytes
        case "ChangeFileSettings":
            try await tag.changeSettings(
                of: step.file(), from: settings, to: FileSettings(decoding: step.json.bytes("data")))
        case "GetFileCounters":
            settings.mirroring = try Mirroring(identity: .hidden, counter: Mirroring.Counter(access: right), mac: nil)
            return try await tag.readCounter(settings: settings).littleEndianBytes(5)
        case "ReadData":
            return try await tag.readFrame(
                step.file(), at: step.extent().offset, count: step.extent().count, mode: mode)
        case "WriteData":
            // Uncut: the recorded hosts let the radio chain their frames.
            try await tag.writeFrame(step.json.bytes("data"), to: step.file(), at: step.extent().offset, mode: mode)
        default:
            throw FormatFlaw("that is no known command")
        }
        return []
    }

    private func sessionDetails(_ step: Transcript.Step, _ opening: CommandAPDU) throws -> JSON {
        guard let channel = tag.channel else { return .object([]) }
        let keys = try KnownAnswers.sessionKeys(channel.cipher, step.json.block("rnd_a"), step.json.block("rnd_b"))
        let offered = Array((Array(opening.data.dropFirst(2)) + .zeros(6)).prefix(6))
        return keys + JSON(["ti": channel.transactionID.hex, "pcd_cap2": offered.hex])
    }

    /// The intermediate values of secure messaging, from the channel as it was before the command.
    private func messageDetails(_ step: Transcript.Step, _ command: CommandAPDU, _ before: SecureChannel?) throws
        -> JSON
    {
        guard command.classByte == Instruction.nativeClass else { return JSON(["data": command.data.hex]) }
        let headerSize = try step.json.bytes("header").count
        guard var channel = before else {
            return JSON([
                "comm_mode": "plain", "header": command.data.prefix(headerSize).hex,
                "data": command.data.dropFirst(headerSize).hex,
            ])
        }
        let mode: CommunicationMode = try step.json.choice("comm_mode")
        let replies = step.apdus.compactMap { ResponseAPDU(bytes: $0.response) }
        let commandMAC = channel.mac(code: command.code, command.data.dropLast(ShortMAC.size))
        let commandIV = channel.iv(.command)
        let plaintext = try channel.open(
            .command, code: command.code, headerSize: headerSize, command.data, mode: mode)
        channel.counter &+= 1
        let replyMAC = channel.mac(
            code: replies.last?.returnCode ?? 0, replies.flatMap(\.data).dropLast(ShortMAC.size))
        return JSON([
            "comm_mode": mode.rawValue, "header": plaintext.prefix(headerSize).hex,
            "data": plaintext.dropFirst(headerSize).hex, "command_full_mac": commandMAC, "command_iv": commandIV,
            "response_full_mac": replyMAC, "response_iv": channel.iv(.reply),
        ])
    }
}

extension SecureChannel {
    fileprivate func iv(_ leg: Leg) -> Block? {
        guard case .aes(let key, _) = cipher else { return nil }
        return AES(.encrypt, key: key.exposedBlock).process(ivInput(leg))
    }
}
