import NTAG424
import NTAG424IO
import NTAG424Service
import Testing

@testable import NTAG424Registry

extension Bench {
    init(_ store: Store, template: String? = nil) throws {
        try self.init(template: template)
        address = try store.newAddress(in: scratch)
        registry = try store.open(address)
    }

    func numbering(_ wire: Wire, on reader: String? = nil) async throws -> String {
        var programmer = try profile.programmer(registry: registry)
        programmer.numbering = try NumberPattern("No. {n:3}")
        let tag = wire.host
        tag.readerName = reader
        return try #require(try await programmer.program(tag).label)
    }

    /// Writes a verifier's directory, and gives its warnings.
    @discardableResult
    func saveVerifier(to directory: ProfileDirectory) throws -> [String] {
        try Deployment(directory: nil, registry: address).saveVerifier(of: profile, to: directory).warnings
    }
}

extension Registry {
    /// Every row of every table that a backup must bring back, as text that is alike in both stores.
    func dump() throws -> [String] {
        var rows: [String] = []
        try forEachPage(.whole) { page in
            rows += page.map { card in
                var rest = card
                rest.counters = [:]
                return "\(rest) \(card.counters.sorted { $0.key < $1.key })"
            }
        }
        let queries = [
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

    func allIssues() throws -> [CardIssue] { try sql.select(from: IssueRow.table).map(\.issue) }

    func highestSpent(_ id: CounterID) throws -> UInt32? { try issuingRules(for: id.uid).highestSpent[id.keyID] }
}

extension SQLRow {
    func blob(_ column: Int32) -> [UInt8]? { [UInt8](fieldValue: value(column, .blob)) }
    func integer(_ column: Int32) -> Int64? { Int64(fieldValue: value(column, .integer)) }
    func text(_ column: Int32) -> String? { String(fieldValue: value(column, .text)) }
}
