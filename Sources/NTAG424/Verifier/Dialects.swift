/// The URL shapes in common use, for a verifier that was given no template.
enum Dialects {
    typealias Match = (matcher: URLMatcher, ranges: FieldRanges)

    /// Each family shares the parameter names of its first shape. Longer lists of names come first where names overlap.
    private static let families: [[String]] = [
        ["?p={picc}&c={mac}", "http://{mac_start}www.nxp.com/index.html?p={uid}x{ctr}&c={enc}&m={mac}"],
        ["?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}"],
        ["?picc_data={picc}&cmac={mac}"],
        ["?e={picc}&c={mac}"],
        ["?uid={uid}&ctr={ctr}&cmac={mac}"],
        ["?uid={uid}&ctr={ctr}&c={mac}"],
        ["?uid={uid}&ctr={ctr}&mac={mac}"],
        ["?uid={uid}&cmac={mac}"],
        ["?ctr={ctr}&cmac={mac}"],
        ["?e={picc}{mac_start}{enc}{mac}", "?e={picc}{mac}"],
        ["?uid={uid}x{ctr}x{mac}"],
    ]

    static let matchers: [[URLMatcher]] = families.map { $0.compactMap { try? URLMatcher(URLTemplate($0)) } }

    /// The names pick the family and the lengths pick the shape. The MAC plays no part: nothing is searched for.
    static func match(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> Match {
        // The first shape outranks all others, so a URL that fits it needs no look at its names.
        if let first = matchers.first?.first, let ranges = try? first.match(url) {
            return (first, ranges)
        }
        for family in matchers {
            guard let first = family.first, first.recognises(url) else { continue }
            do {
                return (first, try first.match(url))
            } catch {
                for other in family.dropFirst() {
                    if let ranges = try? other.match(url) {
                        return (other, ranges)
                    }
                }
                throw error
            }
        }
        throw .malformed(
            "no usual set of SUN parameters is complete (p and c, picc_data and cmac, or uid, ctr and cmac)")
    }
}
