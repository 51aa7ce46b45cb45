/// The ways in which the runs of hex digits in a URL could be a tap's fields, whatever their names.
///
/// A run is other text, a field, or several fields joined. In each layout, one run may also have other digits before or
/// after its fields.
enum HexLayouts {
    /// Fields that lie in one run.
    private struct Reading {
        let fields: [PlacedField]
        /// Whether they leave digits of the run over.
        let isPartial: Bool
    }

    private static let runLimit: Int = 16
    private static let layoutLimit: Int = 512

    /// The orders in which fields are joined. A run holds any stretch of one.
    private static let orders: [[TapField]] = [
        [.picc, .mac], [.uid, .counter, .mac], [.picc, .fileData, .mac], [.uid, .counter, .fileData, .mac],
        [.counter, .uid, .mac], [.mac, .picc], [.mac, .uid, .counter], [.picc, .tamper, .mac],
        [.uid, .counter, .tamper, .mac],
    ]
    private static let joins: [[TapField]] = orders.reduce(into: []) { joins, order in
        for start in order.indices {
            for end in start..<order.count
            where !joins.contains(Array(order[start...end])) && order[start...end] != [.tamper] {
                joins.append(Array(order[start...end]))
            }
        }
    }

    /// The likeliest first.
    static func all(in url: [UInt8]) -> [FieldRanges] {
        let runs = url.split { Hex.value(of: $0) == nil }.map(\.indices).filter { $0.count >= 6 }
        let choices = runs.sorted { $0.count > $1.count }.prefix(runLimit).map { readings(of: $0, in: url) }
        var layouts: [FieldRanges] = []
        for isPartial in [false, true] {
            var found: [FieldRanges] = []
            combine(choices[...], FieldRanges(), needsPartial: isPartial, into: &found)
            // A few digits of a longer run could be anything, so they count only as part of a whole identity.
            layouts += found.filter { !isPartial || $0.hasWholeIdentity }.map { ($0, oddity(of: $0, in: url)) }
                .sorted { $0.1 < $1.1 }.map(\.0)
        }
        return Array(layouts.prefix(layoutLimit))
    }

    private static func readings(of run: Range<Int>, in url: [UInt8]) -> [Reading] {
        var readings: [Reading] = []
        for join in joins {
            for picc in join.contains(.picc) ? CipherMode.allCases.map(\.piccDigits) : [0] {
                let fixed = join.reduce(picc) { $0 + ($1.fixedLength ?? 0) }
                // File data takes all the blocks that there is room for.
                let data = join.contains(.fileData) ? max(32, (run.count - fixed) / 32 * 32) : 0
                let surplus = run.count - fixed - data
                guard surplus >= 0 else { continue }
                for start in surplus == 0 ? [run.lowerBound] : [run.lowerBound + surplus, run.lowerBound] {
                    var cursor = start
                    let fields: [PlacedField] = join.map { field in
                        let length = field.fixedLength ?? (field == .picc ? picc : data)
                        cursor += length
                        return (field, cursor - length..<cursor)
                    }
                    let isPlausible = fields.allSatisfy {
                        $0.field != .uid || url.startsLikeUID(at: $0.range.lowerBound)
                    }
                    // Of the tamper letters, only those of a closed seal are hex digits.
                    guard fields.allSatisfy({ $0.field != .tamper || url[$0.range].elementsEqual("CC".utf8) }) else {
                        continue
                    }
                    if surplus == 0 || isPlausible { readings.append(Reading(fields: fields, isPartial: surplus > 0)) }
                }
            }
        }
        return readings
    }

    private static func combine(
        _ runs: ArraySlice<[Reading]>, _ ranges: FieldRanges, needsPartial: Bool, into found: inout [FieldRanges]
    ) {
        if !needsPartial && isLayout(ranges) { found.append(ranges) }
        for index in runs.indices {
            for reading in runs[index] where needsPartial || !reading.isPartial {
                guard found.count < 8 * layoutLimit else { return }
                guard reading.fields.allSatisfy({ ranges[$0.field] == nil }) else { continue }
                var next = ranges
                for (field, range) in reading.fields { next[field] = range }
                guard next[.picc] == nil || (next[.uid] == nil && next[.counter] == nil) else { continue }
                combine(runs[(index + 1)...], next, needsPartial: needsPartial && !reading.isPartial, into: &found)
            }
        }
    }

    private static func isLayout(_ ranges: FieldRanges) -> Bool {
        guard let mac = ranges[.mac] else { return false }
        return ranges[.fileData].map { ranges.hasWholeIdentity && $0.upperBound <= mac.lowerBound } ?? true
    }

    /// Tags mostly mirror UID and counter, with the MAC last. Unexplained digits count against a layout too.
    private static func oddity(of ranges: FieldRanges, in url: [UInt8]) -> Int {
        let placed = ranges.placed
        let flaws = [
            !ranges.hasWholeIdentity, placed.last?.field != .mac,
            ranges[.uid].map { url.startsLikeUID(at: $0.lowerBound) } == false,
        ]
        return flaws.count { $0 } * url.count - placed.reduce(0) { $0 + $1.range.count }
    }
}

extension [UInt8] {
    /// The UID of each of NXP's chips starts with its manufacturer code, 04.
    func startsLikeUID(at index: Int) -> Bool { self[index...].starts(with: "04".utf8) }
}
