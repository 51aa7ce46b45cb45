internal import NTAG424IO

/// One case of a file, and how an answer to it is judged.
struct VectorCase {
    /// Fields whose values are no keys, however long they are.
    private static let publicFields: Set<String> = [
        "uid", "file_data", "file", "mac", "ciphertext", "plaintext", "padding", "sv", "sv1", "sv2",
    ]
    /// Any other value is shown only up to this length, which is too short for a key.
    private static let harmlessLength: Int = 12
    /// The longest value of the built-in cases, but for lists, is a whole NDEF file in hex.
    private static let shownLength: Int = 520

    let json: JSON
    let id: String
    let kind: String
    /// Whether right implementations may differ on it.
    let isOptional: Bool

    init(_ json: JSON, id: String) throws {
        self.json = json
        self.id = id
        kind = try json.string("kind")
        isOptional = try json.optional("optional", json.bool) ?? false
    }

    /// All that another implementation gets to see.
    func question() throws(FormatFlaw) -> JSON { JSON(["id": id, "kind": kind, "input": try json.member("input")]) }

    func expected() throws(FormatFlaw) -> JSON {
        let expected = try json.member("expected")
        guard !expected.members.isEmpty else { throw FormatFlaw("it expects nothing") }
        return expected
    }

    /// - Parameter showsKeys: Whether a mismatch shows even the values that may be keys.
    func judge(_ answer: JSON, showsKeys: Bool) throws(FormatFlaw) -> VectorResult.Outcome {
        let wrong = try expected().members(unlike: answer)
        guard !wrong.isEmpty else { return .passed }
        // Where the verdict differs, the other fields differ only because of it.
        let causes = wrong.first { $0.name == "valid" }.map { [$0] } ?? wrong
        let text = causes.map { Self.describe($0, got: answer[$0.name], showsKeys: showsKeys) }.joined(separator: "; ")
        return isOptional ? .differed(text) : .failed(text)
    }

    private static func describe(_ expected: JSON.Member, got: JSON?, showsKeys: Bool) -> String {
        func shown(_ value: JSON) -> String {
            let text = value.text
            guard showsKeys || publicFields.contains(expected.name) || text.count <= harmlessLength else {
                return "(withheld, as it may be a key)"
            }
            return text.count > shownLength ? text.prefix(shownLength) + "…" : text
        }
        return "\"\(expected.name)\": expected \(shown(expected.value)), got \(got.map(shown) ?? "nothing")"
    }
}
