internal import NTAG424IO

/// Feeds a transcript's commands to the software tag.
struct TagReplay {
    private let tag: SoftwareTag

    init(_ transcript: Transcript) throws {
        let channel = try transcript.startingChannel()
        var memory = TagMemory(uid: UID(number: 0))
        memory.cipher = transcript.cipher
        var stager = Stager(memory: memory, session: channel?.slot)
        for step in transcript.steps { try stager.learn(from: step) }
        if let stated = transcript.input["tag"] { try stager.apply(stated) }
        tag = SoftwareTag(memory: stager.memory)
        // A transcript that begins without a selection takes the application, and a file its note names, as selected.
        let words = transcript.note.split { !$0.isLetter && !$0.isNumber }
        let file = TagFile.allCases.first { words.contains($0.isoID.bigEndianBytes(2).hex[...]) }
        if transcript.steps.first?.operation != "ISOSelectFile" {
            tag.stage(selecting: file ?? .ndef, channel: channel)
        }
    }

    func play(_ step: Transcript.Step) throws {
        if step.operation == "Gap" { tag.stage(selecting: nil, channel: try step.skipGap(tag.channel)) }
        if step.provesNoSession && tag.channel != nil { tag.reset() }
        if let padded = try recordedPICCPlaintext(in: step) { tag.random = { Array(padded.prefix($0)) } }
        if step.isAuthentication {
            let rndB = try step.json.block("rnd_b").bytes
            let transactionID = try step.json.optional("ti") { try step.json.bytes($0, count: 4) } ?? .zeros(4)
            tag.random = { $0 == transactionID.count ? transactionID : Array(rndB.prefix($0)) }
        }
        for (command, response) in step.apdus {
            try tag.transmit(command).check(isRecorded: response, "the software tag's reply")
        }
    }

    /// The decrypted PICC data of a recorded tap in AES mode. The tag takes only the random padding from it, and fills in
    /// its own UID and counter.
    private func recordedPICCPlaintext(in step: Transcript.Step) throws -> [UInt8]? {
        guard tag.channel == nil, step.isSuccess, let (sent, reply) = step.apdus.first,
            let command = CommandAPDU(bytes: sent),
            case .encrypted(let slot, let offset, _) = tag.memory[.ndef].settings.mirroring?.identity
        else { return nil }
        let start: Int
        switch command.instruction {
        case .isoReadBinary: start = Int(command.p2)
        case .readData: start = try step.extent().offset
        default: return nil
        }
        guard offset >= start else { return nil }
        let digits = reply.dropFirst(offset - start).prefix(CipherMode.aes.piccDigits)
        guard let cryptogram = digits.withUnsafeBytes(PICCCryptogram.init(digits:)) else { return nil }
        return PICCCipher(key: tag.memory[slot].value).plaintext(of: cryptogram).bytes
    }
}

/// Works out a tag's starting state. The first step that shows a part of it decides, unless an earlier one changed it.
private struct Stager {
    var memory: TagMemory
    var session: KeySlot?
    var settled: Set<String> = []

    mutating func learn(from step: Transcript.Step) throws {
        let json = step.json
        guard step.isSuccess else { return }
        if step.isAuthentication {
            session = try step.slot()
            if settle("key \(try step.slot().rawValue)") { memory[try step.slot()].value = try json.key("key") }
            if json["pd_cap2"] != nil && settle("capabilities") {
                memory.capabilities = try json.bytes("pd_cap2", count: 6)
            }
        }
        switch step.operation {
        case "GetVersion":
            try setVersion(json.bytes("response_data"))
        case "GetCardUID":
            memory.uid = try json.uid("response_data")
        case "Read_Sig":
            memory.signature = try json.bytes("response_data", count: Originality.signatureSize)
        case "GetTTStatus":
            memory.tamper = TagMemory.Tamper(showing: try json.bytes("response_data", count: 2))
        case "GetKeyVersion" where settle("version \(try step.target())"):
            memory[try Transcript.Step.slot(step.target())].version = try json.bytes("response_data", count: 1)[0]
        case "ChangeKey":
            _ = settle("version \(try step.target())")
            if settle("key \(try step.target())") && json["old_key"] != nil {
                memory[try Transcript.Step.slot(step.target())].value = try json.key("old_key")
            }
        case "GetFileCounters" where settle("counter"):
            memory.readCounter = UInt32(bigEndianBytes: try json.bytes("response_data", count: 5).prefix(3).reversed())
        case "GetFileSettings" where settle("settings \(try step.target())"):
            try setSettings(json.bytes("response_data"), of: step.file())
        case "ChangeFileSettings":
            _ = settle("settings \(try step.target())")
        case "ReadData", "WriteData":
            try learnFile(from: step)
        default:
            break
        }
    }

    /// What the case states outright overrides what was worked out.
    mutating func apply(_ stated: JSON) throws {
        if stated["version"] != nil { try setVersion(stated.bytes("version")) }
        if stated["uid"] != nil { memory.uid = try stated.uid("uid") }
        if stated["signature"] != nil {
            memory.signature = try stated.bytes("signature", count: Originality.signatureSize)
        }
        if stated["sdm_counter"] != nil {
            memory.readCounter = try stated.integer("sdm_counter", in: 0...DNATag.lastCounter)
        }
        if stated["tamper"] != nil {
            memory.tamper = TagMemory.Tamper(showing: Array(try stated.string("tamper").utf8.prefix(2)))
        }
        for file in TagFile.allCases {
            let name = [file.rawValue].hex
            if let settings = stated["file_settings"], settings[name] != nil {
                try setSettings(settings.bytes(name), of: file)
            }
            if let data = stated["file_data"], data[name] != nil {
                memory[file].contents = try data.bytes(name, count: file.size)
            }
        }
    }

    private mutating func learnFile(from step: Transcript.Step) throws {
        let file = try step.file()
        let mode: CommunicationMode = try step.json.choice("comm_mode")
        let isRead = step.operation == "ReadData"
        let settings = memory[file].settings
        let conditions =
            isRead ? settings.readConditions(authenticated: session != nil) : settings.writeConditions
        if !settled.contains("settings \(file.rawValue)")
            && conditions.mode(in: session, protected: settings.mode) != mode
        {
            memory[file].settings.mode = mode
            memory[file].settings.access.readWrite = session.map(AccessCondition.key) ?? .free
        }
        guard settle("contents \(file.rawValue)"), isRead else { return }
        let offset = try step.extent().offset
        let bytes = try step.json.bytes("response_data")
        guard offset + bytes.count <= file.size else { throw FormatFlaw("a read reaches past the end of its file") }
        memory[file].contents.overwrite(at: offset, with: bytes)
    }

    private mutating func setVersion(_ bytes: [UInt8]) throws {
        guard let version = TagVersion(bytes: bytes) else {
            throw FormatFlaw("a version has the wrong length")
        }
        memory.version = bytes
        memory.hasRandomID = version.uid == nil
        memory.uid = version.uid ?? memory.uid
    }

    private mutating func setSettings(_ bytes: [UInt8], of file: TagFile) throws {
        guard let report = FileReport(bytes), report.settings.mirroring == nil || file == .ndef,
            (try? FileSettings(decoding: report.settings.encoded, cipher: memory.cipher)) != nil
        else { throw FormatFlaw("the settings of file \(file.rawValue) are none that a tag can have") }
        memory[file].settings = report.settings
    }

    /// True the first time that a part is named.
    private mutating func settle(_ part: String) -> Bool { settled.insert(part).inserted }
}
