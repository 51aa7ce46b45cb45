@_exported public import NTAG424
internal import NTAG424IO

/// Writes verdicts as lines of JSON or text. It writes bytes directly, since building strings would cost a job many
/// times what the cryptography does.
package struct VerdictText {
    private let isJSON: Bool
    /// The last reason and its spelling, since a job's refusals mostly repeat.
    private var lastReason: (reason: String, spelled: [UInt8]) = ("", [])

    package init(isJSON: Bool) {
        self.isJSON = isJSON
    }

    /// - Parameter numbers: The input line of each verdict. Text leaves out a number of 0.
    package mutating func lines(_ verdicts: [Verdict], numbers: ArraySlice<Int>) -> [UInt8] {
        verdicts.withUnsafeBufferPointer { lines($0, numbers: numbers) }
    }

    /// Writes into a buffer of an estimated size. If that proves too small, it writes again with the measured size.
    private mutating func lines(_ verdicts: UnsafeBufferPointer<Verdict>, numbers: ArraySlice<Int>) -> [UInt8] {
        var capacity = Self.estimatedSize(of: verdicts)
        while true {
            var needed = 0
            let text = [UInt8](unsafeUninitializedCapacity: capacity) { buffer, count in
                var out = Cursor(buffer: UnsafeMutableRawBufferPointer(buffer))
                for index in verdicts.indices {
                    if isJSON {
                        writeJSON(verdicts[index], numbers[numbers.startIndex + index], &out)
                    } else {
                        writeText(verdicts[index], numbers[numbers.startIndex + index], &out)
                    }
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
        if verdict.isReplayChecked, let generation = verdict.generation { writeCard(verdict, generation, &out) }
        if !isPlain { writeDetails(verdict, &out) }
        out.put("}")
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

    private mutating func spell(_ reason: String) -> [UInt8] {
        if lastReason.reason != reason {
            lastReason = (reason, Array((isJSON ? ",\"reason\":\(reason.json.text)" : "  (\(reason.printable))").utf8))
        }
        return lastReason.spelled
    }
}

/// Appends to a buffer of a fixed size. A piece that does not fit is counted but not written.
private struct Cursor {
    private static let wordSize: Int = 8

    let buffer: UnsafeMutableRawBufferPointer
    var count: Int = 0

    /// A buffer of this size has taken every piece. The spare bytes are for `put(word:count:)`.
    var neededCapacity: Int { count + Self.wordSize }

    @inline(__always)
    mutating func put(_ text: StaticString) {
        put(UnsafeBufferPointer(start: text.utf8Start, count: text.utf8CodeUnitCount))
    }

    mutating func put(bytes: [UInt8]) {
        bytes.withUnsafeBufferPointer { put($0) }
    }

    /// Most text needs no escapes, and is copied as it is.
    mutating func put(json text: String?) {
        guard var text else { return put("null") }
        let isCopied = text.withUTF8 { bytes in
            let needsNoEscape: (UInt8) -> Bool = { (0x20..<0x7F).contains($0) && $0 != 0x22 && $0 != 0x5C }
            guard bytes.allSatisfy(needsNoEscape) else { return false }
            put("\"")
            put(bytes)
            put("\"")
            return true
        }
        if !isCopied { put(bytes: Array(text.json.text.utf8)) }
    }

    mutating func put(_ status: TapStatus) {
        guard status != .valid else { return put("valid") }
        var name = status.rawValue
        name.withUTF8 { put($0) }
    }

    mutating func put(_ uid: UID) {
        put(word: Self.digits(of: UInt32(truncatingIfNeeded: uid.number >> 24)), count: 8)
        put(word: Self.digits(of: UInt32(truncatingIfNeeded: uid.number << 8)), count: 6)
    }

    mutating func put(number: Int) {
        let (high, low) = (number / 100_000_000, UInt64(number.magnitude % 100_000_000))
        if high > 0 { put(number: high) }
        // Converts eight digits at once: two groups of four, then four pairs, then one digit in each byte of the word.
        // Each multiplication and shift divides all groups together, first by 100 and then by 10.
        var word = (low / 10_000) << 32 | low % 10_000
        let hundreds = (word &* 10_486) >> 20 & 0x7F_0000_007F
        word = hundreds << 16 | (word &- 100 &* hundreds)
        let tens = (word &* 103) >> 10 & 0x000F_000F_000F_000F
        word = tens << 8 | (word &- 10 &* tens)
        let zeros = high > 0 ? 0 : (word | 1).leadingZeroBitCount / 8
        put(word: (word | 0x3030_3030_3030_3030) &<< UInt64(8 &* zeros), count: 8 &- zeros)
    }

    /// Eight hex digits, the first in the top byte.
    private static func digits(of value: UInt32) -> UInt64 {
        let ones: UInt64 = 0x0101_0101_0101_0101
        var word = (UInt64(value) << 16 | UInt64(value)) & 0x0000_FFFF_0000_FFFF
        word = (word << 8 | word) & 0x00FF_00FF_00FF_00FF
        word = (word << 4 | word) & (0x0F &* ones)
        return word &+ 0x30 &* ones &+ 7 &* ((word &+ 6 &* ones) >> 4 & ones)
    }

    /// Stores all eight bytes, top first, and keeps `count` of them.
    private mutating func put(word: UInt64, count kept: Int) {
        if Self.wordSize <= buffer.count &- count {
            buffer.storeBytes(of: word.bigEndian, toByteOffset: count, as: UInt64.self)
        }
        count &+= kept
    }

    @inline(__always)
    private mutating func put(_ bytes: UnsafeBufferPointer<UInt8>) {
        if bytes.count <= buffer.count &- count, let target = buffer.baseAddress, let source = bytes.baseAddress {
            (target + count).copyMemory(from: source, byteCount: bytes.count)
        }
        count += bytes.count
    }
}
