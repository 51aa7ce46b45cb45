import NTAG424Emulator
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424

extension Bench {
    init(_ store: Store, template: String? = nil) throws {
        try self.init(template: template)
        registry = try store.open(store.newAddress(in: scratch))
    }

    func numbering(_ wire: Wire, on reader: String? = nil) async throws -> String {
        var programmer = try profile.programmer(registry: registry)
        programmer.numbers = RowQueue(try NumberPattern("No. {n:3}"), registry: registry)
        let tag = wire.host
        tag.readerName = reader
        return try #require(try await programmer.program(tag).label)
    }
}

extension Registry {
    /// Every row of every table that a backup must bring back, as text.
    func dump() throws -> [String] {
        var rows: [String] = []
        try forEachFullPage(of: CardFilter()) { page in
            rows += page.map { card in
                var rest = card
                rest.counters = [:]
                return "\(rest) \(card.counters.sorted { $0.key < $1.key })"
            }
        }
        let queries: [StaticString] = [
            "SELECT id, uid FROM @url_ids", "SELECT name, 0 FROM @trial_keys",
            "SELECT fingerprint, uid FROM @key_holders",
            "SELECT source, uid FROM @claims", "SELECT sealed_body, uid FROM @service_replies",
            "SELECT stamp, line FROM @jobs",
            "SELECT settings, number FROM @profiles",
        ]
        for query in queries {
            rows += try store.sql.rows(query, []) { "\(query) \($0.blob(0)?.hex ?? "") \($0.integer(1) ?? -1)" }
                .sorted()
        }
        return try rows + keysets().map { "\($0)" }
    }
}
