import NTAG424IO
import Testing

@testable import NTAG424Postgres
@testable import NTAG424Registry
@testable import NTAG424RegistryTests
@testable import NTAG424TestSupport

/// What every store must do for the command, beside what Tests/Registry asks of it.
extension Conformance {
    enum CommandCheck: CaseIterable {
        case openedSeal, sealThroughFiles, refusedTaps, nightlyJob, deadJob, backup
        #if Server
        case idempotency
        #endif
    }

    func run(_ check: CommandCheck) async throws {
        switch check {
        case .openedSeal: try await aCardOnceOpenedStaysTampered()
        case .sealThroughFiles: try await aSealSurvivesEveryExportAndImport()
        case .refusedTaps: try await aTapRefusedAsInactiveNeverPasses()
        case .nightlyJob: try await noNightLosesItsVerdicts()
        case .deadJob: try await aDeadJobsVerdictsReachTheOutputAfterItsInputIsGone()
        #if Server
        case .idempotency: try await aLostAnswerIsGivenAgainByAnyServer()
        #endif
        case .backup: try await aBackupIsOfOneMomentWhileAServerRuns()
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct SQLiteCommandTests {
    @Test(arguments: Conformance.CommandCheck.allCases)
    func itConforms(check: Conformance.CommandCheck) async throws { try await Conformance(.sqlite).run(check) }
}

#if Postgres && Server
/// Every test on the one cluster is in this suite, which runs them in turn because some restart the server.
@Suite(
    .serialized, .timeLimit(.minutes(30)),
    .enabled(if: Cluster.folder != nil, "there is no PostgreSQL cluster; scripts/test starts one"))
struct PostgresTests {
    @Test(arguments: Conformance.Check.allCases)
    func itConforms(check: Conformance.Check) async throws { try await Conformance(.postgres).run(check) }

    @Test(arguments: Conformance.CommandCheck.allCases)
    func itConformsUnderTheCommand(check: Conformance.CommandCheck) async throws {
        try await Conformance(.postgres).run(check)
    }

    @Test func aDraftHidesItsTablesWhateverTheSearchPath() throws {
        var scene = try Conformance(.postgres)
        scene.bench.registry = try Registry.postgres(at: scene.address + ",pg_temp")
        try scene.tapsGoOnDuringALargeImport()
    }

    @Test func whatTheReleaseLeftUnfinishedIsFinished() async throws {
        try await UnfinishedWork().finish { try await Cluster.migrated(Cluster.restore("\($0)/postgres.sql")) }
    }

    /// A lock holds the migration at the notes, after it has changed the other tables.
    @Test func aMigrationThatIsKilledLeavesTheReleasedRegistry() async throws {
        var address = ""
        try await UnfinishedWork().finish { folder in
            address = try await Cluster.restore("\(folder)/postgres.sql")
            let holder = try PostgresConnection(address: address)
            try holder.execute(script: "BEGIN; LOCK TABLE ntag424_notes IN ACCESS SHARE MODE")
            let child = try User().start(["registry", "migrate", "--db", address])
            try await eventually {
                try !holder.rows("SELECT FROM pg_locks WHERE NOT granted AND relation = 'ntag424_notes'::regclass", [])
                { _ in () }
                .isEmpty
            }
            #expect(await child.stop(with: SIGKILL).status == 128 + SIGKILL)
            try holder.execute(script: "ROLLBACK")
            for statement in ReleasedStatements.all(prefix: "ntag424_") { try holder.execute(statement) }
            #expect(try holder.number("SELECT version FROM ntag424_schema") == 1)
            return try await Cluster.migrated(address)
        }
        for statement in ReleasedStatements.all(prefix: "ntag424_") {
            await expectError(.registryUnavailable) { try Cluster.execute(statement, at: address) }
        }
    }

    @Test func aRestartGivesErrorsAndThenRecovers() async throws {
        let (scene, taps) = (try Conformance(.postgres), try Bench.taps(cards: 1, each: 3))
        let server = try await Served(scene.user, Array(scene.options.dropFirst()))
        #expect(try server.ask("GET", taps[0]).status == 200)
        try await Cluster.set(running: false)
        let during = try [taps[0], taps[1], "/junk", "/healthz", "/metrics"].map { try server.ask("GET", $0).status }
        let verdict = try await scene.user.start(["verify", taps[1]] + scene.options).wait()
        try await Cluster.set(running: true)
        #expect(during == [503, 503, 503, 503, 200])
        verdict.expectFailure("registry_unavailable", exit: 3)
        #expect(
            try ["/healthz", taps[0], taps[1], taps[1]].map { try server.ask("GET", $0).status } == [
                200, 409, 200, 409,
            ])
        #expect(await server.child.stop().status == 0)
    }

    @Test func aFrozenServerIsA503AndSpendsNothing() async throws {
        let (outage, relay) = (Outage(), try Relay())
        try await outage.isA503AndSpendsNothing(outage.serve(Cluster.newAddress(through: relay)), hold: relay.set)
    }

    @Test func silenceAndLocksEndAfterThePatience() async throws {
        let relay = try Relay()
        let address = try Cluster.newAddress(through: relay)
        let (holder, registry) = (
            try Registry.postgres(at: address), try Registry.postgres(at: address, patience: .seconds(1))
        )
        let uid = UID(number: 1)
        let locked = try holder.store.transaction(cards: [uid], locks: []) { Result { try registry.revoke(uid) } }
        #expect(await expectError(.registryUnavailable) { try locked.get() }?.message.contains("lock timeout") == true)
        #expect(try registry.card(uid) == nil)
        relay.set(frozen: true)
        let silent = await expectError(.registryUnavailable) { try registry.card(uid) as Any }
        #expect(silent?.message.contains("has not answered") == true)
        relay.set(frozen: false)
        #expect(try registry.card(uid) == nil)
    }

    @Test func aRestartDoesNotLeaveTheServerOnAStandby() async throws {
        let (outage, address) = (Outage(), try Cluster.newAddress())
        let both = address + "&host=\(Cluster.folder!),\(Cluster.folder!)&port=5432,5433"
        let servers = [
            try await outage.serve(both),
            try await Served(
                outage.user, ["--master-key", Bench.master.exposedHex(), "--db", both + "&target_session_attrs=any"]),
        ]
        try await Cluster.startStandby(of: address)
        try await Cluster.set(running: false)
        let during = try servers.map { try $0.ask("GET", outage.taps[1]).status }
        try await Cluster.set(running: true)
        #expect(during == [503, 503])
        #expect(try servers.map { try $0.ask("GET", outage.taps[1]).status } == [200, 409])
        for server in servers { await server.child.stop() }

        let reversed = both.replacing("5432,5433", with: "5433,5432")
        let options = ["--json", "--master-key", Bench.master.exposedHex(), "--db", reversed]
        #expect(try await outage.user.start(["verify", outage.taps[2]] + options).wait()["status"] == "valid")
    }

    @Test func aCommitWhoseOutcomeIsUnknownIsAnError() async throws {
        var scene = try Conformance(.postgres)
        scene.bench.profile.enrolls = true
        try Cluster.execute(
            """
            CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER die AFTER INSERT ON ntag424_cards INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION die()
            """, at: scene.address)
        let error = await expectError(.registryUnavailable) {
            try scene.bench.status(Bench.taps(cards: 1, each: 1)[0]) as Any
        }
        #expect(error?.message.contains("did not confirm") == true)
    }

    @Test func aNewerSchemaIsRefusedAndNoPasswordIsShown() async throws {
        let scene = try Conformance(.postgres)
        try Cluster.execute("UPDATE ntag424_schema SET version = 99", at: scene.address)
        await expectError(.registryTooNew) { try Store.postgres.open(scene.address) }
        for address in ["postgres://u:SECRET@/db?host=\(scene.user.scratch.path)", "postgres://u:SECRET@[x"] {
            let result = try await scene.user.run("cards", "list", "--db", address)
            #expect(result.status >= 2)
            #expect(!result.err.contains("SECRET"))
        }
    }
}
#endif
