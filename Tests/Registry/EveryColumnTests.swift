import NTAG424
import NTAG424Emulator
import NTAG424Manifest
import NTAG424Service
import Testing

@testable import NTAG424Registry
@testable import NTAG424TestSupport

/// Fails if a backup, or an export and its import, drops a column or a table.
///
/// The columns come from the database itself. A new one first fails `theSampleFillsEveryColumn`, until `fill` gives it a
/// value. From then on it has to come back, or be listed here with the reason why it need not.
@Suite(.timeLimit(.minutes(30))) struct EveryColumnTests {
    /// A table, or TABLE.COLUMN.
    private static let notInBackup: Set = [
        // Each database counts these for itself.
        "sqlite_sequence", "card_revision", "write_checks", "events.id", "trial_keys.id",
        // Quicker homes of counters, which a copy has in the table `counters`. `expectSameCounters` covers them.
        "counter_log", "cards.first_counter", "cards.first_tap_at", "cards.first_mac_key_id",
        // A reservation belongs to a running process, and these two to a move.
        "claims.station", "claims.reserved_until", "registry_state.is_closed", "registry_state.mark",
        // After a restore, LNbits has to be asked about each wallet again.
        "wallets.is_checked",
    ]
    private static let notInExport = notInBackup.union([
        // An export is about cards, and not about the work on them or about the registry.
        "claims", "service_replies", "sealed_claims", "jobs", "kept_answers", "profiles", "owners", "registry_state",
        "key_holders", "guests", "wallets.kept_at",
        // It has each card's highest counters and its totals, which `expectSameCounters` covers.
        "counters.seen", "counters.taps", "counters.replays", "counters.last_tap_at",
        // The importing profile seals these anew, each with a nonce of its own. The test opens them, or taps need them.
        "issues.sealed_keys", "cards.sealed_tap_keys", "trial_keys.sealed_key", "keysets.sealed_fingerprint_key",
        "card_options.sealed_options",
    ])

    private var bench: Bench
    private var taps: [String] = []

    init() async throws {
        bench = try Bench(template: "https://a.example/t?p={picc}&e={mac_start}{enc}&c={mac}")
        try await fill()
    }

    private mutating func fill() async throws {
        let registry = bench.registry
        registry.reason = "a sample"
        try registry.admit(RegistryOwner(bench.profile), records: true)
        _ = try registry.adopt(bench.profile)

        let halfMoved = SoftwareTag()
        try await bench.program(Wire(halfMoved), order: CardOrder(keys: cardKeys(1), label: "Ann")) {
            $0.options.fileData = [7]
        }
        for _ in 0..<2 { taps.append(try await halfMoved.tap()) }
        #expect(try [taps[1], taps[1]].map(bench.status) == [.valid, .replayed])
        try registry.store.transaction(cards: [halfMoved.uid]) { () throws(NTAGError) in
            _ = try registry.apply(.noteOpenedSeal, to: [halfMoved.uid])
        }
        bench = try bench.adding("gifts")
        try registry.setRetired(true, keyset: "default")
        await expectError(.cardLost) {
            try await bench.reissue(Wire(halfMoved, tear: Tear(index: 24, takesEffect: true)))
        }

        var order = CardOrder(template: try URLTemplate(base: "lnurlw://s.example/own"), keys: cardKeys(9))
        order.source = [5]
        order.service = .lnbits(wallet: "w1")
        order.replaces = try await bench.program(Wire(SoftwareTag())).uid
        try await bench.program(Wire(SoftwareTag()), order: order)
        var guest = Guest(source: [5], content: [6])
        (guest.id, guest.name, guest.numberedForm, guest.addedTo) = ("7", "Bob", "1 {label}", "list.csv")
        try registry.updateGuests { _ in [guest] }
        try registry.keep(
            KeptWallet(id: "w1", server: "https://s.example", apiKey: "k"), for: guest, under: bench.profile)
        try registry.recordBackup(at: 1)
        _ = try await bench.numbering(Wire(SoftwareTag()), on: "left")
        for fleet in [Fleet(.withID, 0..<2), Fleet(.withoutID, 2..<4)] { try bench.importing(fleet.csv) }
        try registry.recordLoss()

        try registry.updateClaim(on: [2]) { $0.holder = halfMoved.uid }
        try registry.addReply([1], about: halfMoved.uid, to: [2], under: bench.profile)
        try registry.addReply([2], about: halfMoved.uid, to: [2], under: bench.profile)
        _ = try registry.beginRequest(for: [2], repeatsUnanswered: false)
        var job = JobCheckpoint(name: "monday", identity: [3])
        (job.line, job.outputSize, job.outputDigest, job.verdicts) = (1, 2, [3], [4])
        try registry.commit(&job)
        _ = try registry.keep(sealedAnswer: [1], named: [2])
        try registry.sql.insert([SealedClaim(source: [6], sealed: [7])], into: SealedClaim.table)
        try registry.store.flushCounters()
    }

    private func columns(except exempt: Set<String>) throws -> [(table: String, columns: [String])] {
        let sql = bench.registry.sql
        let tables: [String] = try sql.column("SELECT name FROM sqlite_master WHERE type = 'table'")
        return try tables.filter { !exempt.contains($0) }.map { table in
            let names: [String] = try sql.column("SELECT name FROM pragma_table_info($1)", table)
            return (table, names.filter { !exempt.contains("\(table).\($0)") })
        }
    }

    private func expectEveryRow(in copy: Registry, except exempt: Set<String>) throws {
        try copy.store.flushCounters()
        for (table, columns) in try columns(except: exempt) {
            let cells = columns.map { "'\($0)=' || quote(\"\($0)\")" }.joined(separator: " || ' ' || ")
            let rows: [[String]] = try [bench.registry, copy].map { try $0.sql.column("SELECT \(cells) FROM \(table)") }
            #expect(Set(rows[0]).subtracting(rows[1]) == [], "\(table) has only \(rows[1])")
        }
    }

    private func expectSameCounters(in copy: Registry) throws {
        let uids = try bench.registry.allUIDs()
        #expect(try copy.cards(uids) == bench.registry.cards(uids))
        let urls = [Fleet(.withID, 0..<2).tap(1), Fleet(.withoutID, 2..<4).tap(3)]
        #expect(try bench.profile.checker(registry: copy).check(urls).map(\.status) == [.valid, .valid])
    }

    @Test func theSampleFillsEveryColumn() throws {
        for (table, columns) in try columns(except: Self.notInBackup) {
            for column in columns {
                let usual =
                    "(SELECT coalesce(dflt_value, 'NULL') FROM pragma_table_info('\(table)') WHERE name = '\(column)')"
                let count = try bench.registry.sql.number(
                    "SELECT count(*) FROM \(table) WHERE quote(\"\(column)\") NOT IN ('NULL', \(usual))")
                #expect(count != 0, "\(table).\(column)")
            }
        }
    }

    @Test func aBackupDropsNothing() throws {
        let directory = ProfileDirectory(path: bench.scratch["home"])
        try directory.create(bench.profile)
        _ = try Deployment(directory: directory, registry: bench.address).backUp(to: bench.scratch["backup"])
        let restored = Deployment(directory: ProfileDirectory(path: bench.scratch["restored"]))
        _ = try restored.restore(from: bench.scratch["backup"])
        // A restored registry takes another lane on purpose.
        try expectEveryRow(in: restored.open(), except: Self.notInBackup.union(["registry_state"]))
        try expectSameCounters(in: restored.open())

        let copy = try Registry.sqlite(at: bench.scratch["copy"])
        _ = try copy.merge(from: bench.registry)
        try expectEveryRow(in: copy, except: Self.notInBackup)
    }

    @Test func anExportAndItsImportDropNothing() throws {
        let copy = try bench.withRegistryLost()
        try copy.importing(bench.export(.json))
        try expectEveryRow(in: copy.registry, except: Self.notInExport)
        try expectSameCounters(in: copy.registry)
        let (profile, sealer) = (bench.profile, bench.profile.sealer)
        for card in try bench.registry.load(try bench.registry.allUIDs(), .whole).values {
            let copied = try copy.registry.knownCard(card.uid)
            #expect(profile.options(of: copied)?.fileData == profile.options(of: card)?.fileData)
            #expect(
                copied.issues.map { $0.storedKeys(under: sealer) } == card.issues.map { $0.storedKeys(under: sealer) })
        }
    }

    @Test func aBackupKeepsTheSpentTapsOfACardThatIsNotOnRecord() throws {
        let id = CounterID(uid: UID(number: 99), keyID: 7)
        try bench.registry.spendTaps(upTo: CounterReading(id, counter: 5))
        let copy = try Registry.sqlite(at: bench.scratch["copy"])
        _ = try copy.merge(from: bench.registry)
        #expect(try copy.highestSpent(id) == 5)
    }
}
