/// What a template can say and nobody means. A card that has been written so still verifies, so a stored template is not
/// held to these.
extension URLTemplate {
    /// Says so if a URL has a second scheme where its host belongs, as when a record's prefix code is set before a whole URL.
    package static func doubledScheme(in url: String) -> String? {
        let parts = url.split(separator: "/", maxSplits: 4, omittingEmptySubsequences: false)
        let isDoubled = parts.count == 5 && [0, 2].allSatisfy { parts[$0].hasSuffix(":") && parts[$0 + 1].isEmpty }
        return isDoubled ? "the URL has a scheme twice, so a phone takes the second for its host" : nil
    }

    func checkForMistakes() throws(NTAGError) {
        if let flaw = Self.doubledScheme(in: description) { throw Self.flaw(flaw, hint: "keep only one scheme") }
        for case .text(let text) in pieces {
            if let mark = ["^", "[["].first(where: { text.contains($0.utf8) }) {
                throw Self.flaw(
                    "the template has \(mark), with which other libraries mark where the MAC's range starts",
                    hint:
                        "write {mac_start} in its place, in a template; the characters ^ and [ are %5E and %5B in a URL"
                )
            }
            if TamperStatus.letters.contains(where: { text.contains("tt=".utf8 + $0) }) {
                throw Self.flaw(
                    "the template has a seal's letters as fixed text, so an opened seal would pass",
                    hint: "write tt={tt} in a template, after {mac_start}")
            }
        }
    }
}

extension TamperStatus {
    /// The pairs that a TagTamper can show. Its loop cannot be open without having been opened.
    static let letters: [[UInt8]] = ["CC", "OC", "OO", "II"].map { Array($0.utf8) }
}
