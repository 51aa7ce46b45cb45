/// Results as JUnit XML, which CI services read: a test suite for each file of vectors.
public struct JUnitReport: Sendable {
    /// The results of each file, by its name.
    public var suites: [(name: String, results: [VectorResult])] = []

    /// An empty report.
    public init() {}

    /// The whole document.
    public var xml: String {
        var lines = [
            #"<?xml version="1.0" encoding="UTF-8"?>"#,
            #"<testsuites name="ntag424 vectors" \#(Self.counts(suites.flatMap(\.results)))>"#,
        ]
        for (name, results) in suites {
            lines.append(#"  <testsuite name="\#(Self.escaped(name))" \#(Self.counts(results)) skipped="0">"#)
            lines += results.map { Self.testCase($0, in: name) }
            lines.append("  </testsuite>")
        }
        return (lines + ["</testsuites>", ""]).joined(separator: "\n")
    }

    private static func testCase(_ result: VectorResult, in suite: String) -> String {
        let start = #"    <testcase classname="\#(escaped(suite))" name="\#(escaped(result.id))""#
        guard let reason = result.failure.map(escaped) else { return start + "/>" }
        // Some services show the attribute, and others the text.
        return """
            \(start)>
                  <failure type="\(escaped(result.kind))" message="\(reason)">\(reason)</failure>
                </testcase>
            """
    }

    private static func counts(_ results: [VectorResult]) -> String {
        #"tests="\#(results.count)" failures="\#(results.count { $0.failure != nil })" errors="0""#
    }

    private static func escaped(_ text: String) -> String {
        text.unicodeScalars.map { (scalar: Unicode.Scalar) -> String in
            switch scalar {
            case "&", "<", ">", "\"", "'", "\t", "\n", "\r": "&#\(scalar.value);"
            // XML 1.0 forbids or discourages these even as references, so they are spelled out.
            case "\0"..."\u{1F}", "\u{7F}"..."\u{9F}", "\u{FFFE}", "\u{FFFF}":
                "\\u{\(String(scalar.value, radix: 16, uppercase: true))}"
            default: String(scalar)
            }
        }.joined()
    }
}
