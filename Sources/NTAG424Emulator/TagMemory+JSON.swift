internal import NTAG424IO

/// The fields of a software tag's file. docs/software-tag.md describes it.
private struct StoredMemory: Codable {
    struct Key: Codable {
        enum CodingKeys: String, CodingKey {
            case key
            case version
            case failures
            case failuresInARow = "failures_in_a_row"
        }

        let key: HexString
        let version: WholeNumber
        let failures: WholeNumber
        let failuresInARow: WholeNumber
    }

    struct File: Codable {
        let settings: HexString
        let contents: HexString
    }

    struct Tamper: Codable {
        enum CodingKeys: String, CodingKey {
            case enabled
            case loopOpen = "loop_open"
            case access
        }

        // A standard chip ignores these two, so only a TagTamper needs them.
        let enabled: Bool?
        let loopOpen: Bool?
        let access: WholeNumber
    }

    enum CodingKeys: String, CodingKey {
        case format
        case uid
        case version
        case signature
        case keys
        case files
        case readCounter = "read_counter"
        case randomID = "random_id"
        case chainedWrites = "chained_writes"
        case capabilities
        case failureLimit = "failure_limit"
        case failureDecrement = "failure_decrement"
        case tamperStatus = "tamper_status"
        case tamper
    }

    let format: Int
    let uid: String
    let version: HexString
    let signature: HexString
    let keys: [Key]
    let files: [File]
    let readCounter: WholeNumber
    let randomID: Bool
    let chainedWrites: Bool
    let capabilities: HexString
    let failureLimit: WholeNumber?
    let failureDecrement: WholeNumber
    /// Nil for the standard chip.
    let tamperStatus: HexString?
    /// If a TagTamper lacks this, its state follows from `tamperStatus`.
    let tamper: Tamper?
}

private struct StoredUID: Decodable {
    let uid: String
}

extension TagMemory {
    private static let format: Int = 1

    /// Reads only the UID of a tag's file.
    static func uid(inFileText text: [UInt8]) throws(FormatFlaw) -> UID {
        guard let uid = UID(try JSONFile.decode(StoredUID.self, from: text).uid) else { throw .noUID("uid") }
        return uid
    }

    func fileText() throws -> [UInt8] {
        let storedKeys = keys.map {
            StoredMemory.Key(
                key: HexString(digits: $0.value.exposedHex()), version: WholeNumber($0.version),
                failures: WholeNumber($0.failures), failuresInARow: WholeNumber($0.failuresInARow))
        }
        let storedFiles = files.map {
            StoredMemory.File(settings: HexString($0.settings.encoded), contents: HexString($0.contents))
        }
        let storedTamper = tamper.map {
            StoredMemory.Tamper(enabled: $0.isEnabled, loopOpen: $0.isLoopOpen, access: WholeNumber($0.access.nibble))
        }
        return try JSONFile.encode(
            StoredMemory(
                format: Self.format, uid: uid.description, version: HexString(version),
                signature: HexString(signature), keys: storedKeys, files: storedFiles,
                readCounter: WholeNumber(readCounter), randomID: hasRandomID, chainedWrites: allowsChainedWrites,
                capabilities: HexString(capabilities), failureLimit: failureLimit.map { WholeNumber($0) },
                failureDecrement: WholeNumber(failureDecrement), tamperStatus: tamper.map { HexString($0.status) },
                tamper: storedTamper))
    }

    init(fileText: [UInt8]) throws(FormatFlaw) {
        try JSONFile.checkFormat(of: fileText, upTo: Self.format)
        let stored = try JSONFile.decode(StoredMemory.self, from: fileText)
        guard let uid = UID(stored.uid) else { throw .noUID("uid") }
        self.init(uid: uid)
        version = try stored.version.bytes(count: version.count)
        signature = try stored.signature.bytes(count: signature.count)
        readCounter = try stored.readCounter.value(in: 0...DNATag.lastCounter)
        hasRandomID = stored.randomID
        allowsChainedWrites = stored.chainedWrites
        capabilities = try stored.capabilities.bytes(count: capabilities.count)
        failureLimit = try stored.failureLimit?.value(in: 0...UInt16.max)
        failureDecrement = try stored.failureDecrement.value()
        if let status = stored.tamperStatus { tamper = Tamper(showing: try status.bytes(count: 2)) }
        if let details = stored.tamper { try restoreTamper(from: details) }

        guard stored.keys.count == keys.count, stored.files.count == files.count else {
            throw FormatFlaw("it does not hold five keys and three files")
        }
        for (slot, entry) in zip(KeySlot.allCases, stored.keys) {
            self[slot] = Key(
                value: AESKey(Block(try entry.key.bytes(count: Block.size))), version: try entry.version.value(),
                failures: try entry.failures.value(), failuresInARow: try entry.failuresInARow.value())
        }
        for (file, entry) in zip(TagFile.allCases, stored.files) {
            guard let settings = try? FileSettings(decoding: entry.settings.bytes(), cipher: cipher),
                settings.mirroring == nil || file == .ndef
            else { throw FormatFlaw("the settings of file \(file.rawValue) are none that a tag can have") }
            self[file] = File(settings: settings, contents: try entry.contents.bytes(count: file.size))
        }
    }

    private mutating func restoreTamper(from details: StoredMemory.Tamper) throws(FormatFlaw) {
        guard let access = AccessCondition(nibble: try details.access.value()) else {
            throw FormatFlaw("\"access\" is no access condition")
        }
        guard tamper != nil else { return }
        guard let isEnabled = details.enabled else { throw .missing("enabled") }
        guard let isLoopOpen = details.loopOpen else { throw .missing("loop_open") }
        tamper?.isEnabled = isEnabled
        tamper?.isLoopOpen = isLoopOpen
        tamper?.access = access
    }
}
