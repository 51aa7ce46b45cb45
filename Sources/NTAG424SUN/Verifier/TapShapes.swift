/// The shapes that a profile's taps may have, for finding them among other text. It parses, and checks no MAC.
package struct TapShapes: Sendable {
    /// A shape whose fields all lie in named parameters, so that a URL can be put together from their values.
    package struct Form: Sendable {
        package let parameters: [String]
        /// What stands before each value, and after the last.
        private let texts: [[UInt8]]

        fileprivate init?(_ template: String) {
            let visible = template.utf8.dropFirst(
                template.hasPrefix(URLTemplate.textMark) ? URLTemplate.textMark.count : 0)
            let text = Array(visible).replacing(Array("{mac_start}".utf8), with: [])
            let brace = UInt8(ascii: "{")
            var parameters: [String] = []
            var texts: [[UInt8]] = []
            var end = 0
            for token in text.withUnsafeBytes({ Array(URLTokens($0)) }) where text[token.range].contains(brace) {
                guard let equals = token.equals, !text[token.range.lowerBound..<equals].contains(brace) else {
                    return nil
                }
                parameters.append(String(decoding: text[token.range.lowerBound..<equals], as: UTF8.self))
                texts.append(Array(text[end...equals]))
                end = token.range.upperBound
            }
            self.parameters = parameters
            self.texts = texts + [Array(text[end...])]
        }

        /// - Parameter values: One for each parameter.
        package func url(_ values: [[UInt8]]) -> [UInt8] {
            zip(values, texts.dropFirst()).reduce(into: texts[0]) { $0 += $1.0 + $1.1 }
        }
    }

    /// The templates' come first, and then the usual ones.
    package let forms: [Form]
    /// Nil stands for the usual shapes, which cards with keys of their own mostly have.
    private let matchers: [URLMatcher?]
    private let names: [[UInt8]]

    package init(templates: [URLTemplate]) {
        matchers = templates.map(URLMatcher.init) + [nil]
        forms = (templates.map(\.description) + Dialects.shapes).compactMap(Form.init)
        names = Set(forms.flatMap(\.parameters)).map { Array($0.utf8) }
    }

    /// Whether the text has a parameter that is named as one of a tap's, and starts with eight hex digits.
    package func areHinted(by text: ArraySlice<UInt8>) -> Bool {
        text.withUnsafeBytes { url in
            URLTokens(url).contains { token in
                guard let equals = token.equals, token.range.upperBound - equals > 8,
                    Hex.nonDigits(in: url.word(at: equals + 1)) == 0
                else { return false }
                return names.contains { token.value(named: $0, in: url) != nil }
            }
        }
    }

    package func fit(_ text: ArraySlice<UInt8>) -> Bool {
        text.withUnsafeBytes { url in matchers.contains { (try? TapVerifier.match(url, with: $0)) != nil } }
    }
}
