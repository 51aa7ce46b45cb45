import NTAG424
import NTAG424IO

/// How the library's results are shown. The JSON fields are a contract.
extension Console {
    /// - Parameter namesReader: Whether the line for people starts with the reader too.
    func emit(_ outcome: CardOutcome, reader: String, namesReader: Bool = false) throws(NTAGError) {
        for warning in outcome.warnings { warn(warning) }
        if Originality.isAvailable && !outcome.isGenuine && outcome.status == .programmed {
            warn("card \(outcome.uid) lacks NXP's originality signature: it is a software tag or a clone")
        }
        let json = JSON([
            "status": outcome.status.rawValue, "uid": outcome.uid, "generation": outcome.generation.orNull,
            "reader": reader, "genuine": outcome.isGenuine, "url": outcome.url, "label": outcome.label,
            "keyset": outcome.keyset, "balance": outcome.balance,
            "warnings": outcome.warnings.isEmpty ? nil : outcome.warnings.map(\.inCommandTerms),
        ])
        let words: [String?] = [
            outcome.status.rawValue.split(separator: "_").joined(separator: " "), outcome.uid.description,
            outcome.generation.map { "generation \($0)" },
            outcome.keyset.flatMap { $0 == Keyring.defaultKeyset ? nil : "key set \($0)" }, outcome.label,
            outcome.balance.map { "balance \($0.counted("sat"))" },
        ]
        let line = words.compactMap { $0 }.joined(separator: "  ")
        let isNew = outcome.status == .programmed || outcome.status == .wiped
        try emit(
            json, line: namesReader ? "[\(reader)] \(line)" : line, isNew ? .success : .warning,
            below: namesReader ? [] : outcome.url.map { ["  \($0)"] } ?? [])
    }
}

extension NDEFRecord {
    var json: JSON {
        var fields = JSON([
            "type": kind, "tnf": Int(format.rawValue), "type_name": String(utf8: type), "payload": payload.hex,
        ])
        if let uri, format == .wellKnown {
            fields = JSON(["type": "uri", "uri": uri])
        } else if let text {
            fields = JSON(["type": "text", "text": text.text, "language": text.language])
        }
        return fields + JSON(["id": id.isEmpty ? nil : id.hex, "payment": PaymentRecord(self)?.json])
    }

    var summary: String {
        NDEFMessage([self]).tap ?? "\(kind) record\(type.isEmpty ? "" : " \"\(String(utf8: type))\""): \(payload.hex)"
    }

    private var kind: String {
        switch format {
        case .empty: "empty"
        case .wellKnown: "well_known"
        case .media: "mime"
        case .absoluteURI: "absolute_uri"
        case .external: "external"
        case .unknown: "unknown"
        }
    }
}

extension PaymentRecord {
    fileprivate var json: JSON {
        let whom =
            switch payee {
            case .offer(let bytes): JSON(["offer": bytes.hex])
            case .address(let text): JSON(["address": text])
            }
        return whom + JSON(["chain": chain.description, "bolt11": usesBolt11])
    }
}

extension CapabilityContainer {
    var json: JSON {
        let entries = files.map {
            JSON([
                "type": $0.isNDEF ? "ndef" : "proprietary", "id": $0.id.bigEndianBytes(2).hex, "size": $0.size,
                "read_access": [$0.readAccess].hex, "write_access": [$0.writeAccess].hex,
            ])
        }
        return JSON([
            "version": version, "max_read": readLimit, "max_write": writeLimit, "read_only": isReadOnly,
            "files": entries,
        ])
    }

    var summary: String {
        "mapping \(version), NDEF file \(ndefFile.id.bigEndianBytes(2).hex) of \(ndefFile.size) bytes, \(isReadOnly ? "" : "not ")marked read-only"
    }
}

extension FileSettings {
    func json(of file: TagFile) -> JSON {
        JSON([
            "file": Int(file.rawValue), "size": file.size, "mode": mode.rawValue, "read": access.read.description,
            "write": access.write.description, "read_write": access.readWrite.description,
            "change": access.change.description, "mirroring": mirroring?.summary,
            "read_limit": mirroring?.counter?.limit, "settings": encoded.hex,
        ])
    }

    func rows(of file: TagFile) -> [(String, String?)] {
        [("File \(file.rawValue)", summary), ("  mirrors", mirroring?.summary)]
    }

    var summary: String {
        let who: ([AccessCondition]) -> String = { conditions in
            if conditions.contains(.free) { return AccessCondition.free.description }
            let keys = Set(conditions.compactMap(\.slot?.description)).sorted()
            return keys.isEmpty ? AccessCondition.never.description : keys.joined(separator: " or ")
        }
        return "read by \(who(readConditions(authenticated: false))), written by \(who(writeConditions)), "
            + "changed by \(access.change), mode \(mode.rawValue)"
    }
}

extension Mirroring {
    var summary: String {
        let parts = areas(.aes).sorted { $0.offset < $1.offset }.map { field, offset, _ in
            let key = field == .picc ? metaRead.slot : field == .mac ? mac?.key : nil
            return "\(field.placeholder) at \(offset)\(key.map { " under \($0)" } ?? "")"
        }
        let input = mac.flatMap { $0.inputOffset < $0.offset ? "{mac_start} at \($0.inputOffset)" : nil }
        let access = counter.flatMap { $0.access == .never ? nil : "counter told to \($0.access)" }
        let all = parts + [input, access, counter?.limit.map { "at most \($0) taps" }].compactMap { $0 }
        return all.isEmpty ? "on, with nothing to mirror" : all.joined(separator: ", ")
    }
}
