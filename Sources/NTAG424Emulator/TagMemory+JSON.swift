internal import NTAG424IO

/// A software tag's file. docs/reference/software-tag.md describes it.
extension TagMemory {
    private static let format: Int = 1

    var fileText: [UInt8] {
        let storedKeys = keys.map {
            JSON([
                "key": $0.value.exposedHex(), "version": Int($0.version), "failures": Int($0.failures),
                "failures_in_a_row": Int($0.failuresInARow),
            ])
        }
        let storedTamper = tamper.map {
            JSON(["enabled": $0.isEnabled, "loop_open": $0.isLoopOpen, "access": Int($0.access.nibble)])
        }
        return JSON([
            "format": Self.format, "uid": uid, "version": version.hex, "signature": signature.hex, "keys": storedKeys,
            "files": files.map { JSON(["settings": $0.settings.encoded.hex, "contents": $0.contents.hex]) },
            "read_counter": readCounter, "random_id": hasRandomID, "chained_writes": allowsChainedWrites,
            "capabilities": capabilities.hex, "failure_limit": failureLimit.map(Int.init),
            "failure_decrement": Int(failureDecrement), "tamper_status": tamper?.status.hex, "tamper": storedTamper,
        ]).fileText
    }

    init(fileText: [UInt8]) throws(FormatFlaw) {
        let json = try JSON(parsing: fileText)
        try json.format(upTo: Self.format)
        self.init(uid: try json.uid("uid"))
        version = try json.bytes("version", count: version.count)
        signature = try json.bytes("signature", count: signature.count)
        readCounter = try json.integer("read_counter", in: 0...DNATag.lastCounter)
        hasRandomID = try json.bool("random_id")
        allowsChainedWrites = try json.bool("chained_writes")
        capabilities = try json.bytes("capabilities", count: capabilities.count)
        failureLimit = json["failure_limit"] == nil ? nil : try json.integer("failure_limit") as UInt16
        failureDecrement = try json.integer("failure_decrement")
        if json["tamper_status"] != nil { tamper = Tamper(showing: try json.bytes("tamper_status", count: 2)) }
        // Without this member, a TagTamper's state follows from its status.
        if let details = json["tamper"] { try restoreTamper(from: details) }

        let storedKeys = try json.array("keys")
        let storedFiles = try json.array("files")
        guard storedKeys.count == keys.count, storedFiles.count == files.count else {
            throw FormatFlaw("it does not hold five keys and three files")
        }
        for (slot, entry) in zip(KeySlot.allCases, storedKeys) {
            self[slot] = try Key(
                value: AESKey(Block(entry.bytes("key", count: Block.size))), version: entry.integer("version"),
                failures: entry.integer("failures"), failuresInARow: entry.integer("failures_in_a_row"))
        }
        for (file, entry) in zip(TagFile.allCases, storedFiles) {
            guard let settings = try? FileSettings(decoding: entry.bytes("settings"), cipher: cipher),
                settings.mirroring == nil || file == .ndef
            else { throw FormatFlaw("the settings of file \(file.rawValue) are none that a tag can have") }
            self[file] = File(settings: settings, contents: try entry.bytes("contents", count: file.size))
        }
    }

    private mutating func restoreTamper(from details: JSON) throws(FormatFlaw) {
        guard let access = AccessCondition(nibble: try details.integer("access")) else {
            throw FormatFlaw("\"access\" is no access condition")
        }
        guard tamper != nil else { return }
        tamper?.isEnabled = try details.bool("enabled")
        tamper?.isLoopOpen = try details.bool("loop_open")
        tamper?.access = access
    }
}
