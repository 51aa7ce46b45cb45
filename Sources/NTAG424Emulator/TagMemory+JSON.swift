internal import NTAG424IO

/// The file of a software tag. docs/software-tag.md describes it.
extension TagMemory {
    private static let format: Int = 1

    var fileText: [UInt8] {
        let keys = keys.map {
            JSON([
                "key": $0.value.exposedHex(), "version": Int($0.version), "failures": Int($0.failures),
                "failures_in_a_row": Int($0.failuresInARow),
            ])
        }
        let files = files.map { JSON(["settings": $0.settings.encoded.hex, "contents": $0.contents.hex]) }
        return JSON([
            "format": Self.format, "uid": uid, "version": version.hex, "signature": signature.hex, "keys": keys,
            "files": files, "read_counter": readCounter, "random_id": hasRandomID,
            "chained_writes": allowsChainedWrites,
            "capabilities": capabilities.hex, "failure_limit": failureLimit.map(Int.init).orNull,
            "failure_decrement": Int(failureDecrement), "tamper_status": (tamper?.status.hex).orNull,
            "tamper": tamper.map {
                JSON(["enabled": $0.isEnabled, "loop_open": $0.isLoopOpen, "access": Int($0.access.nibble)])
            },
        ]).fileText
    }

    init(fileText: [UInt8]) throws(FormatFlaw) {
        let json = try JSON(parsing: fileText)
        try json.checkFormat(upTo: Self.format)
        self.init(uid: try json.uid("uid"))
        version = try json.bytes("version", count: version.count)
        signature = try json.bytes("signature", count: signature.count)
        readCounter = try json.integer("read_counter", in: 0...DNATag.lastCounter)
        hasRandomID = try json.bool("random_id")
        allowsChainedWrites = try json.bool("chained_writes")
        capabilities = try json.bytes("capabilities", count: capabilities.count)
        failureLimit = json["failure_limit"] == nil ? nil : try json.integer("failure_limit") as UInt16
        failureDecrement = try json.integer("failure_decrement")
        tamper = json["tamper_status"] == nil ? nil : Tamper(showing: try json.bytes("tamper_status", count: 2))
        if let details = json["tamper"] {
            guard let access = AccessCondition(nibble: try details.integer("access")) else {
                throw FormatFlaw("\"access\" is no access condition")
            }
            tamper?.isEnabled = try details.bool("enabled")
            tamper?.isLoopOpen = try details.bool("loop_open")
            tamper?.access = access
        }

        let (keyList, fileList) = (try json.array("keys"), try json.array("files"))
        guard keyList.count == keys.count, fileList.count == files.count else {
            throw FormatFlaw("it does not hold five keys and three files")
        }
        for (slot, key) in zip(KeySlot.allCases, keyList) {
            self[slot] = Key(
                value: AESKey(Block(try key.bytes("key", count: Block.size))), version: try key.integer("version"),
                failures: try key.integer("failures"), failuresInARow: try key.integer("failures_in_a_row"))
        }
        for (file, entry) in zip(TagFile.allCases, fileList) {
            guard let settings = try? FileSettings(decoding: entry.bytes("settings"), cipher: cipher),
                settings.mirroring == nil || file == .ndef
            else { throw FormatFlaw("the settings of file \(file.rawValue) are none that a tag can have") }
            self[file] = File(settings: settings, contents: try entry.bytes("contents", count: file.size))
        }
    }
}
