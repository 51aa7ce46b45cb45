extension URLTemplate {
    /// The template of a card, from its file and its offsets. Nil if none describes it, as when a field lies outside
    /// a URL, text or payment record, or there is no MAC.
    package init?(file: [UInt8], mirroring: Mirroring, cipher: CipherMode) {
        guard let mac = mirroring.mac, let message = try? NDEFMessage(file: file) else {
            return nil
        }
        var marks: [(range: Range<Int>, text: String)] = mirroring.areas(cipher).compactMap { field, offset, count in
            if field == .tamper && mirroring.tamperOffsetInData != nil { return nil }
            return (offset..<offset + count, field == .fileData ? "{enc:\(count / 2)}" : field.placeholder)
        }
        if mac.inputOffset < mac.offset { marks.append((mac.inputOffset..<mac.inputOffset, "{mac_start}")) }
        marks.sort { ($0.range.lowerBound, $0.range.count) < ($1.range.lowerBound, $1.range.count) }

        for record in message.allRecords {
            // The payload of a record that is not chunked stands in the file as it is.
            guard let start = file.indices.first(where: { file[$0...].starts(with: record.payload) }),
                let first = marks.first?.range.lowerBound, first >= start
            else { continue }
            let end = start + record.payload.count
            // A record that ends at the first mark lets `uri` and `text` decode the prefix code or the language.
            let front = NDEFRecord(
                unchecked: record.format, type: record.type, payload: Array(record.payload.prefix(first - start)))
            let binary = PaymentRecord(record).map { _ in "{binary:\(front.payload.hex)}" }
            let lead = front.uri ?? front.text.map(\.text)
            guard var text = binary ?? lead.map({ (front.uri == nil ? Self.textMark : "") + $0 }),
                lead?.contains("{") != true
            else { continue }
            var cursor = first
            for (range, mark) in marks + [(end..<end, "")] {
                guard cursor <= range.lowerBound, range.upperBound <= end else { break }
                text += String(decoding: file[cursor..<range.lowerBound], as: UTF8.self) + mark
                cursor = range.upperBound
            }
            guard cursor == end, let template = try? URLTemplate(stored: text), !template.hasAnyText,
                marks.allSatisfy({ text.contains($0.text) })
            else { continue }
            self = template
            return
        }
        return nil
    }

    /// The text with each mark in place of its range. The ranges do not overlap, and an empty one goes first.
    static func text(_ bytes: [UInt8], with marks: [(range: Range<Int>, text: String)]) -> String {
        var bytes = bytes
        for (range, text) in marks.sorted(by: {
            ($0.range.lowerBound, $0.range.count) > ($1.range.lowerBound, $1.range.count)
        }) {
            bytes.replaceSubrange(range, with: text.utf8)
        }
        return String(decoding: bytes, as: UTF8.self)
    }
}
