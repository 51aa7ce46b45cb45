package import NTAG424IO
internal import NTAG424Tables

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
        var out = Cursor(capacity: 200 * verdicts.count)
        for index in verdicts.indices {
            let number = numbers[numbers.startIndex + index]
            switch format {
            case .text: writeText(verdicts[index], number, &out)
            case .json: writeFields(verdicts[index], number, isJSON: true, &out)
            case .csv: writeFields(verdicts[index], number, isJSON: false, &out)
            }
            if !keptNames.isEmpty { writeKept(kept.dropFirst(index * keptNames.count), &out) }
            if format == .json { out.put("}\n") } else { out.put("\n") }
        }
        return out.bytes
    }

    /// CSV has a cell for every field. JSON leaves out those that the verdict cannot have.
    @inline(__always)
    private mutating func writeFields(_ verdict: borrowing Verdict, _ line: Int, isJSON: Bool, _ out: inout Cursor) {
        @inline(__always) func put(_ json: StaticString, or csv: StaticString = ",") { out.put(isJSON ? json : csv) }
        @inline(__always) func put(_ name: StaticString, _ number: UInt32?) {
            put(name)
            if let number { out.put(number: Int(number)) } else { put("null", or: "") }
        }
        func put(_ name: StaticString, _ text: String?) {
            put(name)
            if isJSON { out.put(json: text) } else { out.put(cell: text) }
        }

        put(#"{"line":"#, or: "")
        out.put(number: line)
        put(#","status":""#)
        out.put(verdict.status)
        put("\"", or: "")
        let isPlain = verdict.status == .valid && verdict.tap?.fileData == nil && verdict.tap?.tamper == nil
        if !isJSON || isPlain || verdict.tap != nil {
            put(#","uid":"#)
            if let uid = verdict.uid {
                put("\"", or: "")
                out.put(uid)
                put("\"", or: "")
            } else {
                put("null", or: "")
            }
            put(#","counter":"#, verdict.counter)
        }
        put(#","replay_checked":"#)
        if verdict.isReplayChecked { out.put("true") } else { out.put("false") }
        if !isJSON || verdict.generation != nil {
            put(#","keyset":"#, verdict.keyset)
            put(#","generation":"#, verdict.generation)
            put(#","label":"#, verdict.label)
            put(#","previous_counter":"#, verdict.previousCounter)
        }
        guard !isPlain else { return put("", or: ",,,") }
        if !isJSON || verdict.fileData != nil { put(#","file_data":"#, verdict.fileData?.hex) }
        if !isJSON || verdict.tamper != nil { put(#","tamper":"#, verdict.tamper) }
        if !isJSON || verdict.reason != nil { put(#","reason":"#) }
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
            case .json: reason.json.text
            case .csv: CSV.row([reason])
            }
        lastReason = (reason, Array(spelled.utf8))
        return lastReason.spelled
    }
}
