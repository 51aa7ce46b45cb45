/// Finds a template's fields in a URL that may have been altered on the way.
///
/// Text outside the MAC's range is not authenticated, so it is not compared: scheme, host, parameter order, extra
/// parameters and letter case may all differ.
package final class URLMatcher: Sendable {
    let template: URLTemplate
    private let groups: [FieldGroup]
    private let countsFromEnd: Bool
    let macRange: MACRange?

    package init(_ template: URLTemplate) {
        self.template = template
        groups = Self.groups(of: template)
        countsFromEnd = groups.contains {
            if case .position(let section, _) = $0.anchor { section != .query } else { false }
        }
        macRange = MACRange(template)
    }

    /// A template can be ambiguous, for example when its own text repeats the name of a parameter.
    func checkReadsBack() throws(NTAGError) {
        guard !names.contains(where: { $0.contains(TemplatePiece.anyBlank) }) else {
            throw URLTemplate.flaw(
                "{any} lies in the name of a parameter that holds a field",
                hint: "write the name out, since the field is found by it")
        }
        let sample = Sample(template)
        let readsBack = sample.bytes.withUnsafeBytes { url in
            guard let found = try? match(url) else { return false }
            var covered: [UInt8] = []
            if template.hasAnyText, let macRange, (try? macRange.read(url, found, into: &covered)) == nil {
                return false
            }
            return TapField.allCases.allSatisfy { found[$0] == sample.ranges[$0] }
        }
        guard readsBack else {
            throw URLTemplate.flaw(
                "a verifier could not find the fields in a URL of this template",
                hint: "give each parameter that holds a placeholder a name that occurs only once")
        }
    }

    func match(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> FieldRanges {
        var ranges = FieldRanges()
        let totals = countsFromEnd ? URLTokens(url).exhausted : URLTokens(url)
        for token in URLTokens(url) {
            for index in groups.indices {
                guard let value = Self.value(of: token, for: groups[index].anchor, url, totals) else {
                    continue
                }
                guard ranges[groups[index].firstField] == nil else {
                    throw .malformed("\(groups[index].label) is repeated")
                }
                try groups[index].place(value, of: url, into: &ranges)
            }
        }
        for index in groups.indices where ranges[groups[index].firstField] == nil {
            throw .malformed("\(groups[index].label) is missing")
        }
        return ranges
    }

    /// The names of the parameters that hold fields.
    var names: [[UInt8]] { groups.compactMap { if case .name(let name) = $0.anchor { name } else { nil } } }

    private static func value(
        of token: URLToken, for anchor: FieldGroup.Anchor, _ url: UnsafeRawBufferPointer, _ totals: URLTokens
    ) -> Range<Int>? {
        switch anchor {
        case .name(let name):
            return token.value(named: name, in: url)
        case .position(let section, let position):
            return token.section == section && token.position(among: totals) == position ? token.range : nil
        }
    }

    private static func groups(of template: URLTemplate) -> [FieldGroup] {
        let sample = Sample(template)
        return sample.bytes.withUnsafeBytes { url in
            let totals = URLTokens(url).exhausted
            return URLTokens(url).compactMap { token in
                guard let equals = token.equals,
                    sample.pieces(in: token.range.lowerBound..<equals).allSatisfy({ $0.field == nil })
                else {
                    return token.position(among: totals).flatMap {
                        FieldGroup(
                            anchor: .position(token.section, $0), pieces: sample.pieces(in: token.range), name: nil)
                    }
                }
                let name = Array(url[token.range.lowerBound..<equals])
                return FieldGroup(
                    anchor: .name(name), pieces: sample.pieces(in: equals + 1..<token.range.upperBound),
                    name: String(decoding: name, as: UTF8.self))
            }
        }
    }
}

extension URLToken {
    fileprivate func position(among totals: URLTokens) -> Int? {
        section != .query ? totals.count(in: section) - index : equals == nil ? index : nil
    }
}

/// A template's blank URL, with the place of each piece in it.
private struct Sample {
    private(set) var bytes: [UInt8] = []
    private(set) var ranges: FieldRanges = FieldRanges()
    private var placed: [(piece: TemplatePiece, range: Range<Int>)] = []

    init(_ template: URLTemplate) {
        for piece in template.pieces {
            let start = bytes.count
            bytes += piece.blank(.aes)
            placed.append((piece, start..<bytes.count))
            if let field = piece.field { ranges[field] = start..<bytes.count }
        }
    }

    /// Text is trimmed to the range. A field holds no separator, so it is never cut.
    func pieces(in range: Range<Int>) -> [TemplatePiece] {
        placed.filter { $0.range.overlaps(range) }.map {
            if case .text = $0.piece { .text(Array(bytes[$0.range.clamped(to: range)])) } else { $0.piece }
        }
    }
}
