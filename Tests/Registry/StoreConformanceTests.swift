import NTAG424
import NTAG424Emulator
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424Jobs
@testable import NTAG424TestSupport

/// What every store must do.
struct Conformance {
    let store: Store
    let user = User()
    let address: String
    var bench: Bench

    init(_ store: Store) throws {
        self.store = store
        bench = try Bench()
        address = try store.newAddress(in: user.scratch)
        bench.registry = try store.open(address)
    }

    var options: [String] { ["--json", "--master-key", Bench.master.exposedHex(), "--db", address] }

    func cardsKeepTheirRecordsKeysAndCounters() async throws {
        let (derived, own, hidden) = (
            SoftwareTag(), SoftwareTag(), SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key3]) }
        )
        await expectError(.cardLost) {
            try await bench.program(Wire(derived, tear: Tear(index: 15, takesEffect: true)))
        }
        #expect(try bench.status(await derived.tap()) == .inactive)
        try await bench.program(Wire(derived))
        try await bench.program(Wire(own), order: CardOrder(keys: cardKeys(1), label: "é,\"{NULL}\\"))
        await expectError(.unknownKeys) { try await bench.program(Wire(hidden), order: CardOrder(keys: cardKeys(2))) }
        let old = try await own.tap()
        try await bench.wipe(Wire(own))
        try await bench.program(Wire(own), order: CardOrder(keys: cardKeys(1), label: "é,\"{NULL}\\"))
        #expect(try bench.status(old) == .replayed)
        #expect(try bench.registry.card(hidden.uid) == nil)
        for tag in [derived, own] {
            #expect(try await [bench.status(tag.tap()), bench.status(old)] == [.valid, .replayed])
        }
        try bench.registry.revoke(derived.uid)
        #expect(try bench.status(await derived.tap()) == .inactive)
        #expect(try bench.registry.card(own.uid)?.label == "é,\"{NULL}\\")

        // There and back again through an export.
        let (sqlite, text) = (try bench.withRegistryLost(), try bench.export(.json))
        try sqlite.importing(text)
        var back = try bench.withRegistryLost()
        back.registry = try store.open(store.newAddress(in: back.scratch))
        try back.importing(sqlite.export(.json))
        #expect(try back.exportWithoutImports() == text)
        #expect(try back.status(old) == .replayed)
    }

    func aWindowAdmitsOnlyWhatWasNeverSeen() throws {
        let taps = try Bench.taps(cards: 1, each: 80)
        func check(_ counters: [Int], window: Int) throws -> [Bool] {
            let checker = TapChecker(
                verifier: TapVerifier(template: nil, keys: bench.profile.keys), registry: bench.registry, enroll: true)
            checker.window = window
            return try checker.check(counters.map { taps[$0 - 1] }).map { $0.status == .valid }
        }
        #expect(try check([8, 10, 9, 10], window: 0) == [true, true, false, false])
        #expect(try check([8, 9, 9, 6, 7], window: 3) == [false, true, false, false, true])
        #expect(try check([70, 10, 6, 5, 7], window: 64) == [true, false, true, false, false])
        try bench.importing(bench.export(.json))
        #expect(try check([69, 72, 71], window: 64) == [false, true, true])
    }

    func aFailedTransactionLeavesNothing() throws {
        var profile = bench.profile
        profile.enrolls = true
        let checker = profile.checker(registry: bench.registry)
        let taps = try Bench.taps(cards: 1, each: 1)
        #expect(throws: NTAGError.self) {
            try checker.settle(checker.authenticate(taps)) { _ in
                var checkpoint = JobCheckpoint(name: "j", identity: [1])
                try bench.registry.save(&checkpoint)
                throw NTAGError(.usage, "x", hint: "y")
            }
        }
        #expect(try bench.registry.checkpoint(ofJob: "j") == nil)
        #expect(try checker.check(taps).map(\.status) == [.valid])
    }

    func fourRacingProcessesAcceptEachTapOnce() async throws {
        let taps = try Bench.taps(cards: 50, each: 20)
        let input = try user.scratch.write("in", taps.joined(separator: "\n"))
        // Through pipes, so that each process commits many small groups.
        let feed = #"file=$1; shift; while read -r line || [ -n "$line" ]; do echo "$line"; done <"$file" | "$@""#
        let words = ["sh", "-c", feed, "sh", input, User.binary, "verify", "--input", "-"] + options
        var accepted: [String?] = []
        for child in try (0..<4).map({ _ in try Child(words) }) {
            let result = await child.wait()
            #expect(result.lines.count == taps.count, "\(result.out.suffix(300))")
            #expect(result.status <= 1, "\(result.out.suffix(300))")
            accepted += result.lines.filter { $0.field("status") == "valid" }.map { $0.field("line") }
        }
        #expect(accepted.count == taps.count)
        #expect(Set(accepted).count == taps.count)
    }

    func aJobThatDiesLeavesTheOutputOfOneThatDidNot() async throws {
        let taps = try Bench.taps(cards: 10, each: 30)
        // Long lines, so that the input takes several groups.
        let padding = String(repeating: "x", count: 60_000)
        let input = try user.scratch.write(
            "in", (["url,note"] + (taps + taps.prefix(5) + ["junk"]).map { "\($0),\(padding)" }).joined(separator: "\n")
        )
        let whole = try await user.start(
            ["verify", "--input", input] + options.dropLast() + [user.newRegistry("other")]
        )
        .wait()
        let words = ["verify", "--input", input, "--output", user.scratch["out"], "--job", "j"] + options
        let first = try user.start(words)
        try await eventually { Files.size(of: user.scratch["out"]) ?? 0 > 0 }
        await first.stop(with: SIGKILL)
        try dieInTheLastWrite(input: input)
        for _ in 0..<2 {
            let result = try await user.start(words).wait()
            #expect(result.status == 1, "\(result.out)")
            #expect(result.err.contains("306 checked: 300 valid, 5 replayed, 1 malformed"), "\(result.out)")
            #expect(try user.scratch.text("out") == whole.out)
        }
        let elsewhere = words.map { $0 == user.scratch["out"] ? user.scratch["notes"] : $0 }
        try user.scratch.write("notes", whole.out + "mine")
        try await user.start(elsewhere).wait().expectFailure("job_mismatch", exit: 2)
        #expect(try user.scratch.text("notes").hasSuffix("mine"))
        for replaced in ["", whole.out + "mine", whole.out.replacing("replayed", with: "valid   ")] {
            try user.scratch.write("out", replaced)
            try await user.start(words).wait().expectFailure("job_mismatch", exit: 2)
            #expect(try user.scratch.text("out") == replaced)
        }
        try user.scratch.write("out", whole.out)
        #expect(try await user.start(words).wait().err.contains("had already finished"))
        try user.scratch.write("in", taps[0])
        try await user.start(words).wait().expectFailure("job_mismatch", exit: 2)
        #expect(try user.scratch.text("out") == whole.out)
    }

    private func journal(from input: Descriptor, into output: VerdictFile, sealer: Sealer) throws -> JobJournal {
        let job = try JobIdentity(name: "j", input: input, choices: [], output: output, format: .json)
        return try JobJournal(resuming: job, output: output, registry: bench.registry, sealer: sealer)
            ?? JobJournal(starting: job, header: [], output: output, registry: bench.registry, sealer: sealer)
    }

    private func job(_ file: Descriptor, _ output: Descriptor, journal: JobJournal) throws -> VerificationJob {
        let input = try TapInput(
            file, options: InputOptions(), batchSize: VerificationJob.firstBatchSize(hasRegistry: true),
            notices: .ignored)
        return VerificationJob(
            input: input, output: output, spelling: VerdictText(.json), groupSize: 80_000, journal: journal)
    }

    /// Takes the job up to its last commit, and cuts what it then wrote.
    private func dieInTheLastWrite(input path: String) throws {
        let input = try Descriptor(path: path, flags: O_RDONLY)
        let file = try VerdictFile(path: user.scratch["out"])
        let output = file.descriptor
        let journal = try journal(from: input, into: file, sealer: bench.profile.sealer)
        guard !journal.isFinished else { return }
        var enrolling = bench.profile
        (enrolling.template, enrolling.enrolls) = (nil, true)
        _ = try job(input, output, journal: journal).run(
            makeChecker: { [enrolling, store, address] in enrolling.checker(registry: try store.open(address)) },
            progress: { _ in })
        #expect(ftruncate(output.number, lseek(output.number, 0, SEEK_END) - 50) == 0)
    }

    func anUnfinishedJobKeepsItsVerdictsSealed() async throws {
        var bench = bench
        bench.profile.template = try URLTemplate("x:?p={picc}&e={mac_start}{enc}&c={mac}")
        let tag = SoftwareTag()
        try await bench.program(Wire(tag)) { $0.options.fileData = bytes("5EC2E7") }
        let input = try Descriptor(path: user.scratch.write("in", await tag.tap()), flags: O_RDONLY)
        let output = try VerdictFile(path: user.scratch.write("out", ""))
        let journal = { (keys: Keyring) in try self.journal(from: input, into: output, sealer: Sealer(keys)) }
        _ = try job(input, output.descriptor, journal: journal(bench.profile.keys))
            .run(
                makeChecker: { [profile = bench.profile, store, address] in
                    profile.checker(registry: try store.open(address))
                },
                progress: { _ in })
        let kept = try #require(try bench.registry.checkpoint(ofJob: "j")).verdicts
        #expect(!kept.isEmpty)
        #expect(!kept.contains(Array("5EC2E7".utf8)))

        try user.scratch.write("out", "")
        await expectError(.jobMismatch) { try journal(Keyring(metaKey: nil, fileKey: key(1))) }
        _ = try journal(bench.profile.keys)
        #expect(try user.scratch.text("out").contains(#""file_data":"5EC2E7"#))
    }

    enum Check: CaseIterable {
        case records, window, rollback, race, job, sealedJob
        case events, binding, earlierIssue, lookup, trials, loneCard, replacedKeys, keylessImport, rowGivenBack
        case otherID, oddIDs, keySets, retirement, resealing, verifier, keySetName
        case tapCounts, labels, bulkRevoking, numbers, copy, merging
        case largeGroup, firstTap, strayCounters, tapsBesideImport, overtakenImport, largeImport
    }

    func run(_ check: Check) async throws {
        switch check {
        case .records: try await cardsKeepTheirRecordsKeysAndCounters()
        case .window: try aWindowAdmitsOnlyWhatWasNeverSeen()
        case .rollback: try aFailedTransactionLeavesNothing()
        case .race: try await fourRacingProcessesAcceptEachTapOnce()
        case .sealedJob: try await anUnfinishedJobKeepsItsVerdictsSealed()
        case .job: try await aJobThatDiesLeavesTheOutputOfOneThatDidNot()
        case .events: try await everyChangeLeavesOneEvent()
        case .binding: try await aCardIsBoundToItsMACKey()
        case .earlierIssue: try await anEarlierIssuesURLIsInvalid()
        case .lookup: try aTapCostsTheSameAmongFewCardsAndMany()
        case .trials: try onlyCardsWithoutAnIDAreTried()
        case .otherID: try aTapPassesUnderNoOtherCardsID()
        case .oddIDs: try anIDThatABrowserEncodesOrAPathHoldsRefusesNoTap()
        case .loneCard: try aLoneCardVerifiesWithoutItsPath()
        case .replacedKeys: try newKeysTakeThePlaceOfTheOldAmongTheTrials()
        case .keylessImport: try cardsImportedWithoutTheMasterKeyAreIndexedByAVerifier()
        case .rowGivenBack: try await aRowGoesToTheNextCardIfOneOnlyLookedNew()
        case .keySets: try await setsShareARegistryAndAURL()
        case .retirement: try await retirementReachesAnOpenChecker()
        case .resealing: try await storedKeysMoveToTheCurrentSeal()
        case .verifier: try await aVerifierJudgesAsTheHomeDoes()
        case .keySetName: try await aNameStandsForOneMasterKey()
        case .tapCounts: try await tapsAreCountedAndLeaveNoEvent()
        case .labels: try await labelsFindCardsAndStayInTheHistory()
        case .bulkRevoking: try await manyCardsAreRevokedAllOrNone()
        case .numbers: try await eachReaderAndEachLiftedCardKeepsItsNumber()
        case .copy: try await aCopyHasEveryRow()
        case .merging: try await mergingRevivesNothingAndUndoesNoLaterChange()
        case .largeGroup: try aLargeGroupSeesWhatChangedAfterItsLookup()
        case .firstTap: try theTapThatEnrolledACardStaysSpentUnderItsOwnKey()
        case .strayCounters: try anImportKeepsTheCountersOfACardThatIsNotOnRecord()
        case .tapsBesideImport: try tapsGoOnDuringALargeImport()
        case .overtakenImport: try aLargeImportThatIsOvertakenLeavesNothing()
        case .largeImport: try aLargeImportGivesWhatItsPartsGive()
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct SQLiteTests {
    @Test(arguments: Conformance.Check.allCases)
    func itConforms(check: Conformance.Check) async throws { try await Conformance(.sqlite).run(check) }
}
