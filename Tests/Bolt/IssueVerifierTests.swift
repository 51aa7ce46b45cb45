import NTAG424Bolt
import NTAG424Emulator
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424Registry
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct IssueVerifierTests {
    @Test(arguments: [
        IssueVerifier.registry, .service(link: nil), .service(link: [1, 2]), .lnbits(wallet: nil),
        .lnbits(wallet: "a1"),
    ])
    func itsTextReadsBack(verifier: IssueVerifier) { #expect(IssueVerifier(rawValue: verifier.rawValue) == verifier) }

    @Test(arguments: ["", "registry:a", "service:", "service:x", "lnbits:", "lnbits:a b", "other"])
    func otherTextIsRefused(text: String) { #expect(IssueVerifier(rawValue: text) == nil) }

    /// Cards of each origin, with the verifier that each must get where none was recorded.
    private func fill(_ bench: Bench) async throws -> [UID: IssueVerifier] {
        let lnbitsURL = try URLTemplate(base: "lnurlw://l.example/boltcards/api/v1/scan/abc")
        let orders: [(CardOrder, IssueVerifier)] = [
            (try BoltKeys(json: cardKeys(0x10).setupJSON.utf8).order(), .service(link: nil)),
            (CardOrder(template: lnbitsURL, keys: cardKeys(0x20)), .lnbits(wallet: nil)),
            (CardOrder(template: try URLTemplate(base: "https://a.co/own")), .registry),
        ]
        var expected: [UID: IssueVerifier] = [:]
        for (order, verifier) in orders {
            expected[try await bench.program(Wire(SoftwareTag()), order: order).uid] = verifier
        }

        // Another programmer has finished this card, so its record gets no key version.
        let finished = SoftwareTag()
        let order = try BoltKeys(json: cardKeys(0x30).setupJSON.utf8).order()
        try await Bench().program(Wire(finished), order: order)
        #expect(try await bench.program(Wire(finished), order: order).status == .alreadyProgrammed)
        expected[finished.uid] = .service(link: nil)

        let imported = SoftwareTag().uid
        try bench.importing(#"[{"uid":"\#(imported)","external_id":"xyz",\#(cardKeys(0x40).members(count: 3))}]"#)
        expected[imported] = .registry
        return expected
    }

    private func verifiers(in bench: Bench) throws -> [UID: IssueVerifier] {
        Dictionary(uniqueKeysWithValues: try bench.registry.allIssues().map { ($0.uid, $0.verifier) })
    }

    @Test(arguments: Store.allCases.filter { $0 == .sqlite || Cluster.folder != nil })
    func aMigrationGivesEachIssueTheSafeVerifier(store: Store) async throws {
        let bench = try Bench(store)
        let expected = try await fill(bench)
        try bench.registry.store.transaction(cards: [], locks: [.issues]) { () throws(NTAGError) in
            try bench.registry.store.sql.execute("UPDATE @issues SET verifier = 'registry'")
            try bench.registry.migrateVerifiers()
        }
        #expect(try verifiers(in: bench) == expected)
    }

    @Test func anExportCarriesTheVerifierAndAnOlderOneImpliesIt() async throws {
        let bench = try Bench()
        let expected = try await fill(bench)
        let export = try bench.export(.json)
        let (copy, older) = (try bench.withRegistryLost(), try bench.withRegistryLost())
        try copy.importing(export)
        #expect(try verifiers(in: copy) == verifiers(in: bench))
        try older.importing(export.replacing(/, ?"verifier": ?"[^"]*"/, with: ""))
        #expect(try verifiers(in: older) == expected)
        await expectError(.badFile) {
            try bench.withRegistryLost().importing(export.replacing(#""service""#, with: #""x""#))
        }
    }
}
