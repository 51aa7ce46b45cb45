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
    package mutating func lines(_ verdicts: [Verdict], numbers: [Int]) -> [UInt8] {
        // A line's fixed parts stay under 160 bytes. Escaping makes at most 12 bytes of one.
        var capacity: Int = 200 * verdicts.count
        for index: Int in verdicts.indices {
            if verdicts[index].status != .valid { capacity += 12 * (verdicts[index].reason?.utf8.count ?? 0) }
            capacity += 2 * (verdicts[index].tap?.fileData?.count ?? 0)
        }
        return [UInt8](unsafeUninitializedCapacity: capacity) { buffer, count in
            var out: Cursor = Cursor(buffer: buffer)
            for index: Int in verdicts.indices {
                if isJSON {
                    writeJSON(verdicts[index], numbers[index], &out)
                } else {
                    writeText(verdicts[index], numbers[index], &out)
                }
                out.put("\n")
            }
            count = out.count
        }
    }

    @inline(__always)
    private mutating func writeJSON(_ verdict: borrowing Verdict, _ line: Int, _ out: inout Cursor) {
        out.put("{\"line\":")
        out.put(number: line)
        out.put(",\"status\":\"")
        out.put(verdict.status)
        out.put("\"")
        if let tap: VerifiedTap = verdict.tap {
            out.put(tap.uid == nil ? ",\"uid\":null" : ",\"uid\":\"")
            if let uid: UID = tap.uid {
                out.put(uid)
                out.put("\"")
            }
            out.put(tap.counter == nil ? ",\"counter\":null" : ",\"counter\":")
            if let counter: UInt32 = tap.counter { out.put(number: Int(counter)) }
        }
        out.put(verdict.isReplayChecked ? ",\"replay_checked\":true" : ",\"replay_checked\":false")
        if let data: [UInt8] = verdict.tap?.fileData { out.put(bytes: Array(",\"file_data\":\"\(data.hex)\"".utf8)) }
        if let tamper: String = verdict.tap?.tamper { out.put(bytes: Array(",\"tamper\":\(tamper.json.text)".utf8)) }
        if verdict.status != .valid, let reason: String = verdict.reason { out.put(bytes: spell(reason)) }
        out.put("}")
    }

    private mutating func writeText(_ verdict: borrowing Verdict, _ line: Int, _ out: inout Cursor) {
        if line > 0 {
            out.put(number: line)
            out.put(": ")
        }
        out.put(verdict.status)
        if let uid: UID = verdict.tap?.uid {
            out.put("  ")
            out.put(uid)
        }
        if let counter: UInt32 = verdict.tap?.counter {
            out.put("  counter ")
            out.put(number: Int(counter))
        }
        if let data: [UInt8] = verdict.tap?.fileData { out.put(bytes: Array("  data \(data.hex)".utf8)) }
        if let tamper: String = verdict.tap?.tamper { out.put(bytes: Array("  tamper \(tamper.printable)".utf8)) }
        if let reason: String = verdict.reason {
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

/// Fills a buffer that was sized beforehand.
private struct Cursor {
    let buffer: UnsafeMutableBufferPointer<UInt8>
    var count: Int = 0

    @inline(__always)
    mutating func put(_ text: StaticString) {
        put(UnsafeBufferPointer(start: text.utf8Start, count: text.utf8CodeUnitCount))
    }

    mutating func put(bytes: [UInt8]) {
        bytes.withUnsafeBufferPointer { put($0) }
    }

    mutating func put(_ status: TapStatus) {
        guard status != .valid else { return put("valid") }
        var name: String = status.rawValue
        name.withUTF8 { put($0) }
    }

    mutating func put(_ uid: UID) {
        put(word: Self.digits(of: UInt32(truncatingIfNeeded: uid.number >> 24)), count: 8)
        put(word: Self.digits(of: UInt32(truncatingIfNeeded: uid.number << 8)), count: 6)
    }

    mutating func put(number: Int) {
        var (rest, word, digits): (UInt, UInt64, Int) = (number.magnitude, 0, 0)
        repeat {
            word = word >> 8 | UInt64(0x30 &+ rest % 10) << 56
            (rest, digits) = (rest / 10, digits &+ 1)
        } while rest > 0 && digits < 8
        if rest > 0 { put(number: Int(rest)) }
        put(word: word, count: digits)
    }

    /// Eight hex digits, the first in the top byte.
    private static func digits(of value: UInt32) -> UInt64 {
        let ones: UInt64 = 0x0101_0101_0101_0101
        var word: UInt64 = (UInt64(value) << 16 | UInt64(value)) & 0x0000_FFFF_0000_FFFF
        word = (word << 8 | word) & 0x00FF_00FF_00FF_00FF
        word = (word << 4 | word) & (0x0F &* ones)
        return word &+ 0x30 &* ones &+ 7 &* ((word &+ 6 &* ones) >> 4 & ones)
    }

    /// Stores all eight bytes, top first, and keeps `count` of them.
    private mutating func put(word: UInt64, count kept: Int) {
        UnsafeMutableRawBufferPointer(buffer).storeBytes(of: word.bigEndian, toByteOffset: count, as: UInt64.self)
        count &+= kept
    }

    @inline(__always)
    private mutating func put(_ bytes: UnsafeBufferPointer<UInt8>) {
        guard let target: UnsafeMutablePointer<UInt8> = buffer.baseAddress,
            let source: UnsafePointer<UInt8> = bytes.baseAddress
        else { return }
        (target + count).update(from: source, count: bytes.count)
        count += bytes.count
    }
}
