package import NTAG424IO

/// How a job writes its verdicts. A resumable job stores the raw value.
public enum VerdictFormat: UInt8, Sendable {
    /// A line for people.
    case text
    /// An object on each line.
    case json
    /// A header, and then a row for each.
    case csv
}

/// Writes verdicts as lines of text, JSON or CSV. It writes bytes directly, since building strings would cost a job many
/// times what the cryptography does.
package struct VerdictText: Sendable {

    private static let columns: [String] = ["line"] + Verdict.Field.allCases.map(\.rawValue)

    let format: VerdictFormat
    /// The input's columns that each verdict repeats.
    let keptNames: [String]
    /// The last reason and its spelling, since a job's refusals mostly repeat.
    private var lastReason: (reason: String, spelled: [UInt8]) = ("", [])

    package init(_ format: VerdictFormat, keeping keptNames: [String] = []) {
        self.format = format
        self.keptNames = keptNames
    }

    /// What goes before the first verdict. A kept column must not pass for one of the verdict's own.
    var header: [UInt8] {
        let kept = keptNames.map { Self.columns.map(\.foldedName).contains($0.foldedName) ? "input.\($0)" : $0 }
        return format == .csv ? Array("\(CSV.row(Self.columns + kept))\n".utf8) : []
    }

    /// - Parameters:
    ///   - verdicts: Each gets a line.
    ///   - numbers: The input line of each. Text leaves out a number of 0.
    ///   - kept: The kept cells of one verdict after another.
    package mutating func lines(_ verdicts: [Verdict], numbers: ArraySlice<Int>, kept: ArraySlice<JSON> = [])
        -> [UInt8]
    {
        verdicts.withUnsafeBufferPointer { lines($0, numbers: numbers, kept: kept) }
    }

    /// Writes into a buffer of an estimated size. If that proves too small, it writes again with the measured size.
    private mutating func lines(
        _ verdicts: UnsafeBufferPointer<Verdict>, numbers: ArraySlice<Int>, kept: ArraySlice<JSON>
    ) -> [UInt8] {
        var capacity = Self.estimatedSize(of: verdicts) + 128 * keptNames.count * verdicts.count
        while true {
            var needed = 0
            let text = [UInt8](unsafeUninitializedCapacity: capacity) { buffer, count in
                var out = Cursor(buffer: UnsafeMutableRawBufferPointer(buffer))
                for index in verdicts.indices {
                    let number = numbers[numbers.startIndex + index]
                    switch format {
                    case .text: writeText(verdicts[index], number, &out)
                    case .json: writeJSON(verdicts[index], number, &out)
                    case .csv: writeCSV(verdicts[index], number, &out)
                    }
                    if !keptNames.isEmpty { writeKept(kept.dropFirst(index * keptNames.count), &out) }
                    if format == .json { out.put("}") }
                    out.put("\n")
                }
                needed = out.neededCapacity
                count = needed <= capacity ? out.count : 0
            }
            if needed <= capacity { return text }
            capacity = needed
        }
    }

    /// Enough unless a text needs many escapes. Only speed depends on it.
    private static func estimatedSize(of verdicts: UnsafeBufferPointer<Verdict>) -> Int {
        var size = (verdicts.first?.isReplayChecked == true ? 240 : 200) * verdicts.count
        for index in verdicts.indices {
            if let label = verdicts[index].label { size += label.utf8.count }
            guard !verdicts[index].isPlainlyValid else { continue }
            if let reason = verdicts[index].reason { size += reason.utf8.count }
            if let data = verdicts[index].tap?.fileData { size += 2 * data.count }
        }
        return size
    }

    @inline(__always)
    private mutating func writeJSON(_ verdict: borrowing Verdict, _ line: Int, _ out: inout Cursor) {
        out.put("{\"line\":")
        out.put(number: line)
        out.put(",\"status\":\"")
        out.put(verdict.status)
        out.put("\"")
        let isPlain = verdict.isPlainlyValid
        if isPlain || verdict.tap != nil { writeIdentity(uid: verdict.uid, counter: verdict.counter, &out) }
        if verdict.isReplayChecked { out.put(",\"replay_checked\":true") } else { out.put(",\"replay_checked\":false") }
        if let generation = verdict.generation { writeCard(verdict, generation, &out) }
        if !isPlain { writeDetails(verdict, &out) }
    }

    @inline(__always)
    private func writeIdentity(uid: UID?, counter: UInt32?, _ out: inout Cursor) {
        if let uid {
            out.put(",\"uid\":\"")
            out.put(uid)
            out.put("\"")
        } else {
            out.put(",\"uid\":null")
        }
        out.put(",\"counter\":")
        if let counter { out.put(number: Int(counter)) } else { out.put("null") }
    }

    private func writeCard(_ verdict: borrowing Verdict, _ generation: UInt32, _ out: inout Cursor) {
        out.put(",\"keyset\":")
        out.put(json: verdict.keyset)
        out.put(",\"generation\":")
        out.put(number: Int(generation))
        out.put(",\"label\":")
        out.put(json: verdict.label)
        out.put(",\"previous_counter\":")
        if let previous = verdict.previousCounter { out.put(number: Int(previous)) } else { out.put("null") }
    }

    private mutating func writeDetails(_ verdict: borrowing Verdict, _ out: inout Cursor) {
        if let data = verdict.tap?.fileData { out.put(bytes: Array(",\"file_data\":\"\(data.hex)\"".utf8)) }
        if let tamper = verdict.tap?.tamper { out.put(bytes: Array(",\"tamper\":\(tamper.json.text)".utf8)) }
        if let reason = verdict.reason { out.put(bytes: spell(reason)) }
    }

    private mutating func writeText(_ verdict: borrowing Verdict, _ line: Int, _ out: inout Cursor) {
        if line > 0 {
            out.put(number: line)
            out.put(": ")
        }
        out.put(verdict.status)
        if let uid = verdict.tap?.uid {
            out.put("  ")
            out.put(uid)
        }
        if let counter = verdict.tap?.counter {
            out.put("  counter ")
            out.put(number: Int(counter))
        }
        if let keyset = verdict.keyset, keyset != Keyring.defaultKeyset {
            out.put(bytes: Array("  key set \(keyset.printable)".utf8))
        }
        if let data = verdict.tap?.fileData { out.put(bytes: Array("  data \(data.hex)".utf8)) }
        if let tamper = verdict.tap?.tamper { out.put(bytes: Array("  tamper \(tamper.printable)".utf8)) }
        if let reason = verdict.reason {
            out.put(bytes: spell(reason))
        } else if !verdict.isReplayChecked {
            out.put("  (replay not checked)")
        }
    }

    private mutating func writeCSV(_ verdict: borrowing Verdict, _ line: Int, _ out: inout Cursor) {
        let number = { (value: UInt32?, out: inout Cursor) in
            out.put(",")
            if let value { out.put(number: Int(value)) }
            out.put(",")
        }
        out.put(number: line)
        out.put(",")
        out.put(verdict.status)
        out.put(",")
        if let uid = verdict.uid { out.put(uid) }
        number(verdict.counter, &out)
        if verdict.isReplayChecked { out.put("true,") } else { out.put("false,") }
        out.put(cell: verdict.keyset)
        number(verdict.generation, &out)
        out.put(cell: verdict.label)
        number(verdict.previousCounter, &out)
        out.put(cell: verdict.tap?.fileData?.hex)
        out.put(",")
        out.put(cell: verdict.tap?.tamper)
        out.put(",")
        if let reason = verdict.reason { out.put(bytes: spell(reason)) }
    }

    private func writeKept(_ cells: ArraySlice<JSON>, _ out: inout Cursor) {
        for (index, (name, cell)) in zip(keptNames, cells).enumerated() {
            let text: String? = if case .string(let text) = cell { text } else { nil }
            let shown = text ?? (cell == .null ? "" : cell.text)
            switch format {
            case .text:
                out.put(bytes: Array("  \(name)=\(shown)".printable.utf8))
            case .json:
                if index == 0 { out.put(",\"input\":{") } else { out.put(",") }
                out.put(json: name)
                out.put(":")
                if let text { out.put(json: text) } else { out.put(bytes: Array(cell.text.utf8)) }
            case .csv:
                out.put(",")
                out.put(cell: shown)
            }
        }
        if format == .json { out.put("}") }
    }

    private mutating func spell(_ reason: String) -> [UInt8] {
        guard lastReason.reason != reason else { return lastReason.spelled }
        let spelled =
            switch format {
            case .text: "  (\(reason.printable))"
            case .json: ",\"reason\":\(reason.json.text)"
            case .csv: CSV.row([reason])
            }
        lastReason = (reason, Array(spelled.utf8))
        return lastReason.spelled
    }
}
