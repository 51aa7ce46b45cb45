import Foundation
import NTAG424IO
import Testing

@testable import NTAG424CLI
@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// An option is obeyed or refused, and what cannot be done is said.
@Suite(.timeLimit(.minutes(30))) struct OptionTests {
    private let nodes = CommandNode.all(from: Command.root).filter(\.command.subcommands.isEmpty)

    @Test func everyOptionMeansTheSameInEveryPlace() throws {
        let options = Dictionary(nodes.flatMap(\.command.acceptedOptions).map { ($0.name, $0) }) { $1 }.values
        let general = ["json", "help", "version", "dir", "db", "reader", "timeout", "trace", "yes"]
        #expect(options.count > 70)
        for node in nodes {
            let path = Array(node.path.dropFirst())
            for option in options {
                let isOwn = (node.command.options.map(\.name) + general).contains(option.name)
                for place in 0...path.count {
                    let words =
                        path[..<place] + ["--\(option.name)"] + (option.value == nil ? [] : ["x"]) + path[place...]
                    let parsed = try? Arguments(Array(words), root: Command.root)
                    #expect(parsed?.has(option) == (isOwn ? true : nil), "\(words)")
                    #expect(parsed?.path == (isOwn ? node.path : nil), "\(words)")
                    #expect(parsed?.operands ?? [] == [], "\(words)")
                }
            }
        }
    }

    @Test func anotherCommandsOptionChangesNothing() async throws {
        let user = try await User.initialized()
        let uid = try #require(try await user.json("program", user.card())["uid"])
        try await user.json("--dry-run", "config", "--random-id", "--yes", user.card()).expectFailure("usage", exit: 2)
        try await user.json("--dry-run", "cards", "revoke", uid).expectFailure("usage", exit: 2)
        try await user.json("--url", "https://b.co", "program", user.card("new")).expectFailure("usage", exit: 2)
        #expect(try await !user.memory().hasRandomID)
        #expect(try await user.json("cards", "list").column("state") == ["active"])
    }

    @Test func aDirectoryThatIsNamedIsUsedBesideKeys() async throws {
        let (user, other) = (try await User.initialized(), try await User.initialized())
        let uid = try #require(try await user.json("program", user.card())["uid"])
        try await other.run("program", other.card())
        try await user.run("cards", "revoke", uid)
        let (revoked, stranger) = (try await user.tap(), try await other.tap())
        try FileManager.default.removeItem(atPath: user.scratch["dir/master.key"])
        let (dir, key) = ("--dir=\(user.scratch["dir"])", "--master-key=\(User.master)")
        for command in ["verify", "explain"] {
            #expect(try await user.json(command, dir, key, revoked)["status"] == "inactive")
            #expect(try await user.json(command, dir, key, "--scheme", "bolt", stranger)["status"] == "unknown_card")
        }
        #if Server
        let server = try await Served(user, [dir, key])
        #expect(try [revoked, stranger].map { try server.ask("GET", $0).status } == [403, 403])
        await server.child.stop()
        #endif

        let wrong = String(repeating: "1", count: 32)
        for command in [["verify", revoked], ["explain", revoked], ["serve"]] {
            let refusals = [
                ([dir, "--master-key", wrong], "wrong_master_key"),
                ([dir, key, "--meta-key", wrong], "wrong_master_key"),
                ([dir, key, "--file-key", wrong], "wrong_master_key"), ([dir, key, "--scheme", "an10922"], "usage"),
                ([dir, key, "--suffix", "01"], "usage"), ([dir + "-slip", key], "no_profile"),
            ]
            for (options, code) in refusals {
                try await user.start(command + options + ["--json"]).wait().expectFailure(code, exit: 2)
            }
        }
    }

    @Test func aMasterKeyWithoutItsProfileIsNotDropped() async throws {
        let user = User()
        let keys = try user.scratch.write("keys", cardKeys(1).setupJSON)
        for words in [["wipe", "--keys", keys, user.card()], ["cards", "export", "--db", user.scratch["db"]]] {
            try await user.start(words + ["--master-key", User.master, "--json"]).wait().expectFailure(
                "no_profile", exit: 2)
        }
        let unused = try await user.run("wipe", "--keys", keys, user.card(), "--dir", user.scratch["slip"])
        #expect(unused.err.contains("there is no profile in"))
    }

    @Test func initSaysWhatBecomesOfCardsInUse() async throws {
        let user = try await User.initialized()
        func again(_ options: String...) async throws -> String {
            try FileManager.default.removeItem(atPath: user.scratch["dir/profile.json"])
            return try await user.start(["init"] + options).wait().err
        }
        #expect(try await !again("--url", "https://first.example").contains("in use"))
        let uid = try #require(try await user.json("program", user.card())["uid"])
        #expect(try await !again("--url", "https://first.example").contains("in use"))
        #expect(try await again("--url", "https://first.example", "--scheme", "an10922").contains("\(uid), with keys"))
        #expect(
            try await again("--url", Bench.base).contains(
                "\(uid), from an earlier profile with the template https://first.example?"))
    }

    @Test(arguments: [["--meta-key", String(repeating: "1", count: 32)], ["--meta-slot", "3"], ["--lrp"]])
    func initNoticesOtherChoicesThatCardsDependOn(options: [String]) async throws {
        let template = "x:?u={uid}&n={ctr}&c={mac}"
        let user = try await User.initialized("--template", template)
        try await user.run("program", user.card())
        try FileManager.default.removeItem(atPath: user.scratch["dir/profile.json"])
        let result = try await user.start(["init", "--template", template] + options).wait()
        #expect(result.err.contains("from an earlier profile with another template, meta key, slot or mode"))
    }

    @Test(arguments: [
        #"init --dir $'d\xff'"#, #"NTAG424_DIR=$'d\xff' ntag424 init"#, #"NTAG424_DB=$'d\xff' ntag424 init"#,
    ])
    func bytesThatAreNotUTF8AreRefused(line: String) async throws {
        let user = User()
        let result = try await user.capped(line.hasPrefix("init") ? "ntag424 \(line)" : line)
        result.expectFailure("usage", exit: 2)
        #expect(result["message"]?.hasSuffix("is not UTF-8") == true)
        #expect(try FileManager.default.contentsOfDirectory(atPath: user.scratch.path) == [])
    }

    @Test func aFailedOutputCountsTheTapsThatItCost() async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 5000, each: 1))
        let options = ["--master-key", Bench.master.exposedHex(), "--db", try user.newRegistry()]
        let direct = try await user.start(["verify", taps[0], taps[0], taps[1]] + options, output: "/dev/full").wait()
        #expect(direct.status == 3)
        #expect(direct.err.contains("2 valid taps were spent with no verdict"))
        #expect(direct.err.contains("give --input and --output a file each"))

        // The output may grow by 1000 bytes more, so it ends in the middle of a line.
        try user.scratch.write("in", taps.dropFirst(2).joined(separator: "\n") + "\n")
        try user.scratch.write("out", [UInt8](repeating: 0x20, count: (4 << 20) - 1000))
        let cut = try await user.capped(
            "ulimit -f 4096; ntag424 verify --input in \(options.joined(separator: " ")) >>out")
        let delivered = try user.scratch.read("out").count { $0 == 0x0A }
        #expect(delivered > 5)
        #expect(cut.err.contains("; \(4998 - delivered) valid taps were spent with no verdict"))
    }

    @Test func aServicesCardIsSaidToStayEnabledThere() async throws {
        let user = try await User.initialized()
        let keys = try user.scratch.write("keys", cardKeys(1).setupJSON)
        for (options, isTheirs) in [([], false), (["--keys", keys], true)] {
            let uid = try #require(try await user.start(["program", "--json", user.card()] + options).wait()["uid"])
            #expect(try await user.run("cards", "revoke", uid).err.contains("still enabled there") == isTheirs)
            #expect(try await user.run("wipe", user.card()).err.contains("still enabled there") == isTheirs)
            #expect(try await !user.run("wipe", user.card()).err.contains("still enabled there"))
        }
        try await user.run("program", user.card(), "--keys", keys)
        #expect(try await User().run("wipe", user.card(), "--keys", keys).err.contains("still enabled there"))
    }
}
