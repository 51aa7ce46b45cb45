/// The URL shapes in common use, for a verifier that was given no template.
enum Dialects {
    typealias Match = (matcher: URLMatcher, ranges: FieldRanges)

    /// Shapes that share the parameter names of the first one.
    private struct Family {
        let shapes: [String]
        /// Whether a URL with these names is of this family even if it does not fit. Otherwise later ones are tried.
        let isBinding: Bool

        init(_ shapes: String..., isBinding: Bool = true) {
            self.shapes = shapes
            self.isBinding = isBinding
        }
    }

    /// A family's matchers, which take milliseconds to make.
    private struct Parser {
        let matchers: [URLMatcher]
        /// The family's names, as bits in the order of `Dialects.names`.
        let names: Int
        let isBinding: Bool

        init(_ family: Family) {
            matchers = family.shapes.compactMap { try? URLMatcher(URLTemplate($0)) }
            names = (matchers.first?.names ?? []).compactMap(Dialects.names.firstIndex).reduce(0) { $0 | 1 << $1 }
            isBinding = family.isBinding
        }
    }

    private static let piccNames: [String] = ["picc_data", "picc", "piccdata", "e", "p"]
    private static let macNames: [String] = ["cmac", "mac", "c", "m"]
    private static let names: [[UInt8]] = (piccNames + macNames + ["uid", "ctr", "counter", "enc"]).map {
        Array($0.utf8)
    }

    private static let boltShape: String = "?p={picc}&c={mac}"
    private static let bolt: URLMatcher? = try? URLMatcher(URLTemplate(boltShape))

    /// Longer lists of names come first where names overlap.
    private static let families: [Family] =
        [
            Family(boltShape, "http://{mac_start}www.nxp.com/index.html?p={uid}x{ctr}&c={enc}&m={mac}"),
            Family("?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}"),
            Family("?picc_data={picc}&cmac={mac}"),
            Family("?e={picc}&c={mac}"),
            Family("?uid={uid}&ctr={ctr}&cmac={mac}"),
            Family("?uid={uid}&ctr={ctr}&c={mac}"),
            Family("?uid={uid}&ctr={ctr}&mac={mac}"),
        ] + otherPairs + [
            Family("?uid={uid}&ctr={ctr}&m={mac}", isBinding: false),
            Family("?uid={uid}&counter={ctr}&cmac={mac}", isBinding: false),
            Family("?uid={uid}&cmac={mac}", "?uid={uid}x{ctr}&cmac={mac}"),
            Family("?ctr={ctr}&cmac={mac}"),
            Family("?e={picc}{mac_start}{enc}{mac}", "?e={picc}{mac}", isBinding: false),
            Family("?uid={uid}x{ctr}x{mac}", isBinding: false),
            Family("?m={uid}x{ctr}x{mac}", "?m={uid}{ctr}{mac}", "?m={picc}x{mac}", "?m={picc}{mac}"),
        ]

    private static let parsers: [Parser] = families.map(Parser.init)

    static var shapes: [String] { families.flatMap(\.shapes) }

    /// Each name of the PICC data with each name of the MAC. Such names may also be a page's own parameters.
    private static var otherPairs: [Family] {
        piccNames.flatMap { picc in
            let middles = picc.hasPrefix("picc") ? ["&enc={mac_start}{enc}", ""] : [""]
            return middles.flatMap { middle in
                macNames.map { Family("?\(picc)={picc}\(middle)&\($0)={mac}", isBinding: false) }
            }
        }
    }

    /// The names pick the family and the lengths pick the shape. The MAC plays no part: nothing is searched for.
    static func match(_ url: UnsafeRawBufferPointer) throws(TapRejection) -> Match {
        // The first shape outranks all others, so a URL that fits it needs no look at its names.
        if let bolt, let ranges = try? bolt.match(url) {
            return (bolt, ranges)
        }
        var present = 0
        for token in URLTokens(url) {
            if let index = names.firstIndex(where: { token.value(named: $0, in: url) != nil }) { present |= 1 << index }
        }
        var firstFlaw: TapRejection?
        for family in parsers where family.names & ~present == 0 {
            for matcher in family.matchers {
                do {
                    return (matcher, try matcher.match(url))
                } catch {
                    firstFlaw = firstFlaw ?? error
                }
            }
            if family.isBinding { break }
        }
        throw firstFlaw
            ?? .malformed(
                "no usual set of SUN parameters is complete (p and c, picc_data and cmac, or uid, ctr and cmac)")
    }
}
