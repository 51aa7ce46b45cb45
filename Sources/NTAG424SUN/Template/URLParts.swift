/// The fixed parts of cards' own URLs, by which a verifier can tell whose tap a URL is before it has any key.
package enum URLParts {
    /// An id is looked for in this many parts of a URL, which bounds what a forged URL can cost.
    private static let tokenLimit: Int = 32

    /// The template without the text before its first field, where no MAC covers that text.
    package static func shape(of template: String) -> String {
        let lead = template.utf8.prefix { $0 != UInt8(ascii: "{") }
        guard lead.contains(UInt8(ascii: "?")), !lead.contains(UInt8(ascii: "#")),
            let start = lead.lastIndex(where: { $0 == UInt8(ascii: "?") || $0 == UInt8(ascii: "&") })
        else { return template }
        return "?" + String(decoding: template.utf8[start...].dropFirst(), as: UTF8.self)
    }

    /// The parts of a template that are ids unless another card has them too: the last fixed segment of the path, and
    /// each fixed parameter. A part that a browser would percent-encode could not be matched, and is left out.
    package static func possibleIDs(inTemplate template: String) -> Set<[UInt8]> {
        let parts = fixedParts(of: template)
        let schemeAndHost = template.hasPrefix("/") ? 0 : 2
        let segments = parts.filter { $0.section == .path }.dropFirst(schemeAndHost)
        let ids = (segments.suffix(1) + parts.filter { $0.section != .path }).map(\.text)
        return Set(ids.filter { $0.allSatisfy { (0x21...0x7E).contains($0) && !"\"'<>\\^`|".utf8.contains($0) } })
    }

    /// The parts of a tapped URL that may be a card's id, in upper case. No id is longer than the file that holds it.
    package static func possibleIDs(inURL url: [UInt8]) -> [[UInt8]] {
        url.withUnsafeBytes { url in
            URLTokens(url).prefix(tokenLimit).filter { $0.range.count <= TagFile.ndef.size }
                .map { url[$0.range].map { $0.asciiUppercased } }
        }
    }

    /// Whether a template has this text, in upper case, as one of its parts.
    package static func template(_ template: String, has part: [UInt8]) -> Bool {
        fixedParts(of: template).contains { $0.text == part }
    }

    /// The parts that hold no field, in upper case.
    private static func fixedParts(of template: String) -> [(section: URLToken.Section, text: [UInt8])] {
        Array(template.utf8).withUnsafeBytes { text in
            URLTokens(text).filter { !text[$0.range].contains(UInt8(ascii: "{")) }
                .map { ($0.section, text[$0.range].map(\.asciiUppercased)) }
        }
    }
}

extension URLTemplate {
    /// The host of its URL, in lower case. Nil if it is only a path, or no URL.
    package var host: String? {
        let parts = description.prefix { $0 != "?" && $0 != "#" }.split(
            separator: "/", omittingEmptySubsequences: false)
        guard parts.count > 2, parts[0].hasSuffix(":"), parts[1].isEmpty,
            let authority = parts[2].split(separator: "@").last
        else { return nil }
        let host = authority.hasPrefix("[") ? authority.prefix { $0 != "]" } + "]" : authority.prefix { $0 != ":" }
        return host.lowercased()
    }
}
