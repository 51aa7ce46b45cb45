import NTAG424IO
import NTAG424Manifest

extension Manifest {
    func export(_ format: Format, withKeys: Bool = false) throws -> (text: [UInt8], count: Int, warnings: [String]) {
        var text: [UInt8] = []
        let (count, warnings) = try export(format, withKeys: withKeys) { text += $0 }
        return (text, count, warnings)
    }
}

extension Bench {
    func manifest() throws -> Manifest { try Manifest(registry: registry, profile: profile) }

    func export(_ format: Manifest.Format, withKeys: Bool = false) throws -> String {
        String(utf8: try manifest().export(format, withKeys: withKeys).text)
    }

    /// The JSON export without the events that importing it adds.
    func exportWithoutImports() throws -> String {
        try export(.json).replacing(/,\{"time":"[^"]*","event":"imported"("(\\.|[^"\\])*"|[^"}])*\}/, with: "")
    }

    func importWarnings(_ text: String, uid: UID? = nil) throws -> [String] { try runImport(text, uid: uid).warnings }

    @discardableResult
    func importing(_ text: String, uid: UID? = nil) throws -> [CardRecord] { try runImport(text, uid: uid).cards }

    private func runImport(_ text: String, uid: UID?) throws -> (cards: [CardRecord], warnings: [String]) {
        var options = ImportOptions()
        options.uid = uid
        var cards: [CardRecord] = []
        let warnings = try manifest().importCards(path: scratch.write("import", text), options) { cards += $0 }
        return (cards, warnings)
    }
}
