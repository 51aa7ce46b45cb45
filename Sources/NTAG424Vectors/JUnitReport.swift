/// Results as JUnit XML, which CI services read: a test suite for each file of vectors.
public struct JUnitReport: Sendable {
    /// The results of each file, by its name.
    public var suites: [(name: String, results: [VectorResult])] = []

    /// What the flags of failed cases mean.
    public var flags: [VectorFlag] = []

    /// An empty report.
    public init() {}

    /// The whole document.
    public var xml: String {
        var lines = [
            #"<?xml version="1.0" encoding="UTF-8"?>"#,
            #"<testsuites name="ntag424 vectors" \#(Self.counts(suites.flatMap(\.results)))>"#,
        ]
        for (name, results) in suites {
            let skipped = results.count { $0.outcome == .skipped }
            lines.append(#"  <testsuite name="\#(Self.escaped(name))" \#(Self.counts(results)) skipped="\#(skipped)">"#)
            lines += results.map { testCase($0, in: name) }
            lines.append("  </testsuite>")
        }
        return (lines + ["</testsuites>", ""]).joined(separator: "\n")
    }

    private func testCase(_ result: VectorResult, in suite: String) -> String {
        let start = #"    <testcase classname="\#(Self.escaped(suite))" name="\#(Self.escaped(result.id))""#
        guard let inner = element(for: result) else { return start + "/>" }
        return "\(start)>\n      \(inner)\n    </testcase>"
    }

    private func element(for result: VectorResult) -> String? {
        switch result.outcome {
        case .passed: return nil
        case .skipped: return "<skipped/>"
        case .differed(let difference): return "<system-out>\(Self.escaped("optional: \(difference)"))</system-out>"
        case .failed, .unanswered:
            let flag = result.outcome == .unanswered ? nil : flags.first { $0.name == result.flag }
            let reason = [result.subject, result.failure].compactMap { $0 }.joined(separator: ": ")
            let text = [reason, flag?.bug, flag?.effect].compactMap { $0 }.joined(separator: "\n")
            // Some services show the attribute, and others the text.
            return #"<failure type="\#(Self.escaped(flag?.name ?? result.kind))" message="\#(Self.escaped(reason))">"#
                + "\(Self.escaped(text))</failure>"
        }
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
