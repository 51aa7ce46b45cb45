import NTAG424
import NTAG424IO

/// How the library's results are shown. The JSON fields are a contract.
extension Console {
    func emit(_ outcome: CardOutcome, reader: String) throws(NTAGError) {
        for warning: String in outcome.warnings { warn(warning) }
        if !outcome.isGenuine && outcome.status == .programmed {
            warn("card \(outcome.uid) lacks NXP's originality signature: it is a software tag or a clone")
        }
        let json: JSON = JSON([
            "status": outcome.status.rawValue, "uid": outcome.uid, "generation": outcome.generation.orNull,
            "reader": reader, "genuine": outcome.isGenuine, "url": outcome.url, "label": outcome.label,
            "warnings": outcome.warnings.isEmpty ? nil : outcome.warnings,
        ])
        let words: [String?] = [
            outcome.status.rawValue.split(separator: "_").joined(separator: " "), outcome.uid.description,
            outcome.generation.map { "generation \($0)" }, outcome.label,
        ]
        try emit(json, [words.compactMap { $0 }.joined(separator: "  ")] + (outcome.url.map { ["  \($0)"] } ?? []))
    }
}

extension NDEFRecord {
    var json: JSON {
        if let uri { return JSON(["type": "uri", "uri": uri]) }
        if let text { return JSON(["type": "text", "text": text.text, "language": text.language]) }
        return JSON([
            "type": "other", "tnf": Int(format.rawValue), "type_name": String(utf8: type), "payload": payload.hex,
        ])
    }

    var summary: String {
        uri ?? text?.text ?? "record of format \(format.rawValue), type \"\(String(utf8: type))\": \(payload.hex)"
    }
}

extension FileSettings {
    func json(of file: TagFile) -> JSON {
        JSON([
            "file": Int(file.rawValue), "size": file.size, "mode": mode.rawValue, "read": access.read.description,
            "write": access.write.description, "read_write": access.readWrite.description,
            "change": access.change.description, "mirroring": mirroring?.summary, "settings": encoded.hex,
        ])
    }

    var summary: String {
        let who: ([AccessCondition]) -> String = { conditions in
            if conditions.contains(.free) { return AccessCondition.free.description }
            let keys: [String] = Set(conditions.compactMap(\.slot?.description)).sorted()
            return keys.isEmpty ? AccessCondition.never.description : keys.joined(separator: " or ")
        }
        return "read by \(who(readConditions(authenticated: false))), written by \(who(writeConditions)), "
            + "changed by \(access.change), mode \(mode.rawValue)"
    }
}

extension Mirroring {
    var summary: String {
        let parts: [String] = areas(.aes).sorted { $0.offset < $1.offset }.map { field, offset, _ in
            let key: KeySlot? = field == .picc ? metaRead.slot : field == .mac ? mac?.key : nil
            return "\(field.placeholder) at \(offset)\(key.map { " under \($0)" } ?? "")"
        }
        let input: String? = mac.flatMap { $0.inputOffset < $0.offset ? "{mac_start} at \($0.inputOffset)" : nil }
        let all: [String] = parts + [input, counter?.limit.map { "at most \($0) taps" }].compactMap { $0 }
        return all.isEmpty ? "on, with nothing to mirror" : all.joined(separator: ", ")
    }
}
