import Foundation
import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424PCSC
@testable import NTAG424TestSupport

private let boltlib = ProcessInfo.processInfo.environment["NTAG424_TEST_BOLTLIB"]

/// Through a real pcscd and its vpcd driver. No radio is involved.
@Suite(
    .serialized, .timeLimit(.minutes(30)),
    .enabled(if: VirtualReader.firstPort != nil, "there is no virtual reader; scripts/test starts one"))
struct ReaderTests {
    let reader = VirtualReader.first

    @Test func programReadVerifyWipeAndProgramAgain() async throws {
        let user = try await User.initialized()
        try await reader.emulating(user.scratch["card"]) {
            let programmed = try await user.json("program", reader.option)
            #expect(programmed["status"] == "programmed")
            #expect(programmed["reader"] == reader.name)
            let (spent, unspent) = (try await user.tap(reader.option), try await user.tap("--reader=00 00"))
            #expect(try await user.json("verify", spent)["status"] == "valid")
            #expect(try await user.json("verify", spent)["status"] == "replayed")
            #expect(try await user.json("wipe", reader.option)["status"] == "wiped")
            #expect(try await user.json("program", reader.option)["generation"] == "1")
            #expect(try await user.json("verify", spent, unspent).column("status") == ["invalid", "invalid"])
            #expect(try await user.json("verify", user.tap(reader.option))["status"] == "valid")
        }
    }

    @Test(.enabled(if: boltlib != nil, "PyPI's boltlib is not installed; scripts/test installs it"))
    func boltlibReadsAProgrammedCardAndCannotOverwriteIt() async throws {
        let user = try await User.initialized()
        let uid = try await user.json("program", user.card())["uid"]
        try await reader.emulating(user.scratch["card"]) {
            let overwritten = try await Child([boltlib!, "-s", "write", "lnurlw://other.example/ln"]).wait()
            #expect(overwritten.status != 0)
            #expect(overwritten.err.contains("6982"))
            let read = try await Child([boltlib!, "-s", "read"]).wait()
            let verdict = try await user.json("verify", #require(read["uri"], "\(read.err)"))
            #expect(read["uid"] == uid)
            #expect(verdict["status"] == "valid")
            #expect(verdict["uid"] == uid)
        }
    }

    @Test func aMissingReaderOrCardIsNamed() async throws {
        let user = try await User.initialized()
        try await user.json("program", "--reader", "ACR122").expectFailure("no_reader", exit: 3)
        try await user.json("program").expectFailure("ambiguous_reader", exit: 2)
        try await user.json("program", reader.option, "--timeout", "0.2").expectFailure("no_card", exit: 3)
        #expect(try await user.json("cards", "list").out == "")
    }

    @Test func itWaitsForTheCardAndHoldsItExclusively() async throws {
        let user = User()
        let waiting = try user.start(["info", reader.option, "--json", "--timeout", "300"])
        let wire = Wire(.genuine())
        try await reader.laying(wire) {
            #expect(await waiting.wait()["genuine"] == "true")
            try await Reader.open(reader.name).withTagUnhurried { tag in
                try await user.json("info", reader.option, "--timeout", "0.2").expectFailure("reader_busy", exit: 3)
                try await tag.selectApplication()
                _ = try await tag.authenticate(.master, with: .factory)
            }
            #expect(wire.tag.channel == nil)
        }
    }

    @Test(arguments: [("program", 10, true), ("program", 14, false), ("program", 16, true), ("wipe", 24, true)])
    func aLiftedCardEndsTheRunAndTheNextFinishesIt(command: String, index: Int, takesEffect: Bool) async throws {
        let (user, tag) = (try await User.initialized(), SoftwareTag())
        if command == "wipe" {
            try await reader.laying(Wire(tag)) { _ = try await user.json("program", reader.option) }
        }
        let torn = try await reader.laying(Wire(tag, tear: Tear(index: index, takesEffect: takesEffect))) {
            try await user.json(command, reader.option)
        }
        torn.expectFailure("card_lost", exit: 1)
        #expect(torn["uid"] == tag.uid.description)
        #expect(torn["hint"]?.contains("half") == true)
        let wire = Wire(tag)
        let finished = try await reader.laying(wire) { try await user.json(command, reader.option) }
        #expect(finished["status"] == (command == "wipe" ? "wiped" : "programmed"))
        #expect(wire.failedAuthentications == 0)
        if command == "wipe" {
            #expect(tag.isBlank)
        } else {
            #expect(try await user.json("verify", tag.tap())["status"] == "valid")
        }
    }

    @Test func aBatchTakesCardAfterCardOnEveryReader() async throws {
        let (user, tags) = (try await User.initialized(), (0..<3).map { _ in SoftwareTag() })
        let run = try user.start(["program", "--json", "--all-readers", "--count", "3", "--timeout", "600"])
        let stays: [(VirtualReader, Int, Tear?)] = [
            (.first, 0, nil), (.first, 1, Tear(index: 15, takesEffect: true)), (.second, 0, nil), (.first, 2, nil),
            (.second, 1, nil),
        ]
        for (number, (reader, card, tear)) in stays.enumerated() {
            try await reader.laying(Wire(tags[card], tear: tear)) {
                try await eventually { run.outputSoFar.split(separator: "\n").count > number }
            }
        }
        let result = await run.wait()
        #expect(result.column("status") == ["programmed", "error", "already_programmed", "programmed", "programmed"])
        #expect(result.status == 1)
        #expect(result.err.contains("Finished: 3 of 3 done, 0 failed, 1 shown again"))
        #expect(result.column("reader") == stays.map(\.0.name))
        #expect(try await user.json("cards", "list").column("state") == ["active", "active", "active"])
    }

    @Test func onATerminalEachReaderShowsTheLabelThatItsNextCardGets() async throws {
        let (user, torn, untouched) = (try await User.initialized(), SoftwareTag(), SoftwareTag())
        let list = try user.scratch.write("list", "label\nAnn\nBob\nCy\nDee\nEd\n")
        let run = try Child(
            [
                "script", "-qefc", "'\(User.binary)' program --all-readers --count 2 --timeout 600 --list \(list)",
                "/dev/null",
            ],
            environment: ["NTAG424_DIR": user.scratch["dir"]])
        let stays: [(reader: VirtualReader, shown: String, wire: Wire, line: String)] = [
            (.second, "Bob", Wire(SoftwareTag()), "generation 0  Bob"),
            (.first, "Ann", Wire(torn, tear: Tear(index: 15, takesEffect: true)), "\(torn.uid), Ann)"),
            (.second, "Cy", Wire(untouched, tear: Tear(index: 5, takesEffect: true)), "(card \(untouched.uid))"),
            (.first, "Dee", Wire(SoftwareTag()), "generation 0  Dee"),
        ]
        for (number, stay) in stays.enumerated() {
            try await eventually { run.outputSoFar.contains("\(stay.reader.name)  next: \(stay.shown)") }
            if number == 1 { try await eventually { run.outputSoFar.contains("00 01  next: Cy") } }
            try await stay.reader.laying(stay.wire) { try await eventually { run.outputSoFar.contains(stay.line) } }
        }
        let screen = await run.wait().out
        #expect(screen.contains("[Virtual PCD 00 01] programmed"))
        #expect(screen.contains("Finished: 2 of 5 rows, 2 of 2 done, 2 failed"))
        #expect(screen.contains("Lifted too early, lay it again: \(untouched.uid)"))
        #expect(screen.contains("Half done, lay it again: \(torn.uid)  Ann"))
        #expect(screen.contains("3 rows left over: Ann (begun on card \(torn.uid)), Cy, Ed"))
        #expect(try await user.json("program", user.card(), "--list", list)["label"] == "Cy")
    }

    @Test func aBatchReissuesCardAfterCard() async throws {
        let (user, tags) = (try await User.initialized(), [SoftwareTag(), SoftwareTag()])
        for (tag, label) in zip(tags, ["Tea", "Cake"]) {
            _ = try await reader.laying(Wire(tag)) { try await user.run("program", reader.option, "--label", label) }
        }
        try await user.run("keysets", "add", "b", "--url", "https://b.example/t")
        let run = try user.start([
            "program", "--reissue", "--keyset", "b", "--json", reader.option, "--count", "2", "--timeout", "600",
        ])
        let wires = [Wire(tags[0]), Wire(tags[1]), Wire(tags[0])]
        wires[0].beforeEach = { [unowned wire = wires[0]] _ in if wire.writes.count == 4 { throw Wire.Lifted() } }
        for (number, wire) in wires.enumerated() {
            try await reader.laying(wire) {
                try await eventually { run.outputSoFar.split(separator: "\n").count > number }
            }
        }
        #expect(await run.wait().column("status") == ["error", "programmed", "programmed"])
        #expect(wires.map(\.failedAuthentications) == [0, 0, 0])
        let verdicts = try await user.json("verify", tags[0].tap(), tags[1].tap())
        #expect(verdicts.column("keyset") == ["b", "b"])
        #expect(verdicts.column("label") == ["Tea", "Cake"])
    }

    /// The card's side of the wire knows every secret of the run, session keys included.
    @Test func noSecretOfAFullRunReachesOutputTracesOrFiles() async throws {
        let (user, tag, second) = (try await User.initialized(), SoftwareTag(), MasterKey.random().exposedHex())
        var secrets: Set<[UInt8]> = [bytes(User.master), bytes(second)]
        let wire = Wire(tag)
        wire.beforeEach = { _ in
            var keys = tag.memory.keys.map(\.value)
            if case .aes(let encryption, let mac) = tag.channel?.cipher { keys += [encryption, mac] }
            if case .lrp(let key, _) = tag.channel?.cipher { keys.append(key) }
            secrets.formUnion(keys.filter { $0 != .factory }.map(\.exposedBlock.bytes))
        }
        let setup = try user.scratch.write("setup", CardKeys { _ in .random() }.setupJSON)
        let runs = [
            ["program", "--keyset", "b"], ["program", "--reissue"], ["info"], ["file", "write", "3", "00"],
            ["file", "counter"], ["wipe"],
            ["program", "--keys", setup],
            ["config", "--capabilities", "0102"], ["program", "--enable-lrp", "--yes"], ["file", "read", "3"],
            ["file", "read", "3", "--key", User.master], ["wipe"],
        ]
        var texts: [[UInt8]] = []
        func run(_ commands: [String]...) async throws {
            for words in commands {
                let result = try await user.start(words).wait()
                #expect(result.status <= 1, "\(words)")
                texts.append(Array((result.out + result.err).utf8))
            }
        }
        let host = ["--dir", user.scratch["host"], "--db", user.scratch["dir/registry.sqlite"]]
        try await run(
            ["keysets", "add", "b", "--master-key-command", "cat '\(user.scratch.write("vault", second))'"],
            ["keysets", "verifier", user.scratch["host"]], ["keysets", "list"])
        try await reader.laying(wire) {
            for (index, words) in runs.enumerated() {
                let result = try await user.start(
                    words + [reader.option, "--trace", "--record", user.scratch["log\(index)"]]
                        + (index % 2 == 0 ? ["--json"] : [])
                ).wait()
                #expect(result.status == (words.contains("counter") || words.contains("--key") ? 1 : 0), "\(words)")
                texts += [Array((result.out + result.err).utf8), try user.scratch.read("log\(index)")]
                guard words[0] == "program" else { continue }
                let url = try await user.tap(reader.option)
                try await run(["explain", url], ["explain", url] + host, ["verify", url] + host, ["verify", url])
                try await run(
                    ["cards", "list"], ["cards", "export", "--json"], ["cards", "export"] + host, ["cards", "history"])
            }
        }
        try await run(["keysets", "use", "b"], ["keysets", "retire", "default", "--json"])
        // A verifier needs the key that reveals the UID, and a key of its own that is none of a card's.
        let hostFiles = try FileManager.default.contentsOfDirectory(atPath: user.scratch["host"]).sorted()
        #expect(hostFiles == ["b.meta.key", "b.tap.key", "meta.key", "profile.json", "tap.key"])
        for name in hostFiles {
            let text = try user.scratch.text("host/\(name)")
            if name.hasSuffix(".key") {
                #expect(secrets.insert(bytes(text.trimmed)).inserted == name.hasSuffix("tap.key"))
            }
            if name == "profile.json" { texts.append(Array(text.utf8)) }
        }
        let files = try FileManager.default.contentsOfDirectory(atPath: user.scratch["dir"]).filter {
            $0 != "master.key"
        }
        texts += try files.map { try user.scratch.read("dir/\($0)") }
        let keyCount = secrets.count
        var leading: Instruction?
        for (command, reply) in wire.log {
            if command.instruction != .additionalFrame { leading = command.instruction }
            guard [.authenticateEV2First, .authenticateEV2NonFirst, .changeKey].contains(leading) else { continue }
            secrets.formUnion(
                [Array(command.data.dropFirst()), Array(reply.dropLast(2).dropFirst())].filter { $0.count >= 15 })
        }
        #expect(keyCount > 30)
        #expect(secrets.count > keyCount + 60)
        #expect(files.contains("registry.sqlite"))
        // Any eight bytes of a secret count, raw or in hex of either case.
        let needles = Set(
            secrets.flatMap { secret in
                stride(from: 0, through: secret.count - 8, by: 7).map { secret[$0..<$0 + 8].hex }
            })
        for text in texts {
            for haystack in [text.hexDigits, text.map(\.asciiUppercased)] {
                #expect(
                    !(0..<max(0, haystack.count - 15)).contains {
                        needles.contains(String(utf8: haystack[$0..<$0 + 16]))
                    })
            }
        }
    }

    @Test func theSelfTestPassesThroughTheDaemon() async throws {
        let tag = SoftwareTag.genuine()
        let result = try await reader.laying(Wire(tag)) {
            try await User().json("selftest", reader.option, "--uid", tag.uid.description)
        }
        #expect(result.status == 0)
        #expect(result["differed"] == "0")
        #expect(result.lines.count > 65)
        #expect(tag.isBlank)
    }

    @Test func watchingPrintsALineForEachStayAndOutlastsABadCard() async throws {
        let (user, tag) = (try await User.initialized(), SoftwareTag())
        try await reader.laying(Wire(tag)) { _ = try await user.json("program", reader.option) }
        let watch = try user.start(["read", "--watch", reader.option])
        for (lines, tear) in [(1, nil), (1, Tear(index: 2, takesEffect: false)), (2, nil)] {
            try await reader.laying(Wire(tag, tear: tear)) {
                try await eventually {
                    tear == nil ? watch.outputSoFar.count { $0 == "\n" } == lines : watch.errorsSoFar.contains("left")
                }
                try await Task.sleep(for: .milliseconds(500))
            }
        }
        let result = await watch.stop(with: SIGINT)
        #expect(result.status == 1)
        #expect(tag.memory.readCounter == 3)
        #expect(
            try await user.json("verify", "--input", user.scratch.write("in", result.out)).column("status") == [
                "valid", "valid",
            ])
    }

    @Test func aCardThatNeverAnswersEndsTheCommand() async throws {
        let (wire, gate) = (Wire(SoftwareTag()), DispatchSemaphore(value: 0))
        let block = { gate.wait() }
        wire.beforeEach = { [unowned wire] _ in if wire.log.isEmpty { block() } }
        try await reader.laying(wire) {
            let stuck = try await User().json("info", reader.option, "--command-timeout", "1")
            gate.signal()
            stuck.expectFailure("command_timeout", exit: 3)
            try await eventually { try await User().run("info", reader.option).status == 0 }
        }
    }

    @Test func readersShowsCardsAndWhoIsBusy() async throws {
        try await reader.laying(Wire(SoftwareTag())) {
            try await Reader.open(reader.name).withTagUnhurried { _ in
                let listing = try await User().json("readers")
                #expect(listing.column("reader") == [reader.name, VirtualReader.second.name])
                #expect(listing.column("card") == ["true", "false"])
                #expect(listing.column("busy") == ["true", "false"])
            }
        }
    }

    /// APDU 7 leaves an authentication unfinished, and APDU 12 a session alive.
    @Test(arguments: [7, 12])
    func aKilledProgramLeavesACardThatTheNextRunFinishes(index: Int) async throws {
        let (user, wire) = (try await User.initialized(), Wire(SoftwareTag()))
        let victim = try user.start(["program", reader.option])
        wire.beforeEach = { [unowned wire] _ in if wire.log.count == index { victim.send(SIGKILL) } }
        try await reader.laying(wire) {
            #expect(await victim.wait().status == 128 + SIGKILL)
            let finished = try await user.json("program", reader.option)
            #expect(finished["status"] == "programmed")
        }
        #expect(try await user.json("verify", wire.tag.tap())["status"] == "valid")
        #expect(wire.failedAuthentications == 0)
    }
}

@Suite(.timeLimit(.minutes(30))) struct ReaderChoiceTests {
    private let dual = ["PICC] 00 00", "SAM] 01 00"].map {
        ReaderSlot(name: "ACS ACR1252 [Dual Reader \($0)", hasCard: true, isBusy: false)
    }

    @Test func aSAMSlotIsPassedOver() throws {
        #expect(try Reader.choose(nil, among: dual.reversed()) == dual[0].name)
        #expect(try Reader.choose("acr1252", among: dual) == dual[0].name)
    }

    @Test func eachReasonForNoReaderHasItsOwnCure() {
        let errors =
            [PCSCStatus.noService.error, PCSCStatus.securityViolation.error, PCSCStatus.sharingViolation.error]
            + [true, false].map(Reader.noReaders(isKernelDriverLoaded:))
        for (error, cure) in zip(
            errors, ["start pcscd", "polkit rule", "close it", "blacklist pn533_usb", "plug one in"])
        {
            #expect(error.hint.contains(cure))
            #expect(error.code.category == .unreachable)
        }
    }
}
