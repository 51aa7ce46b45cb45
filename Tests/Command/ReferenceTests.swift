import Foundation
import Testing

@testable import NTAG424CLI
@testable import NTAG424TestSupport

/// Completions, the man page and the manual's page of commands. scripts/check-install uses real shells and mandoc.
@Suite(.timeLimit(.minutes(30))) struct ReferenceTests {
    private let awkward = Command(
        name: "tool", summary: "Do things", example: "tool go",
        action: .choose([
            Command(
                name: "go", summary: "It's [on]: a\\b", discussion: ".so /etc/passwd\n'é\n\nNext",
                options: [Option("speed", "S", choices: ["fast", "slow"], help: "It's [on]: a\\b")],
                example: "tool go --speed \"$x\"", action: .run { _ in })
        ]))

    @Test(arguments: [
        ["completions", "bash"], ["completions", "zsh"], ["completions", "fish"], ["manual"], ["manual", "--markdown"],
    ])
    func everyCommandAndOptionIsThere(words: [String]) async throws {
        let result = try await User().start(words).wait()
        let text = result.out.replacing("\\-", with: "-").replacing("-l ", with: "--")
        let nodes = CommandNode.all(from: Command.root)
        #expect(result.status == 0)
        #expect(nodes.contains { $0.title == "ntag424 cards export" })
        for node in nodes {
            #expect(text.contains(node.title) || text.contains(node.path.joined(separator: "_")), "\(node.title)")
            for option in node.shown { #expect(text.contains("--\(option.name)")) }
        }
        #expect(try await User().start(words + ["--json"]).wait()["text"].map { $0 + "\n" } == result.out)
    }

    @Test func placeholdersTellWhatToOffer() {
        let expected: [String: Candidates] = [
            "[FILE…]": .files, "PATH": .files, "DIR": .directories, "PROFILE": .nothing, "HOST:PORT": .nothing,
            "": .nothing, "on|off": .words(["on", "off"]), "[on|off]": .words(["on", "off"]), "N|all": .nothing,
        ]
        for (placeholder, candidates) in expected { #expect(Candidates(placeholder: placeholder) == candidates) }
    }

    @Test func choicesAreOfferedAndHelpIsQuoted() {
        let (bash, zsh, fish) = (
            BashCompletion.lines(for: awkward), ZshCompletion.lines(for: awkward), FishCompletion.lines(for: awkward)
        )
        #expect(bash.contains("    'tool go --speed') offer='fast slow' ;;"))
        #expect(zsh.contains(#"        '--speed=[It'\''s \[on\]\: a\\b]:S:(fast slow)' \"#))
        #expect(fish.contains { $0.hasSuffix(#"-l speed -r -f -a 'fast slow' -d 'It\'s [on]: a\\b'"#) })
    }

    @Test func noTextBecomesARoffRequest() {
        let page = ManPage.lines(for: awkward, version: "1", date: "2001-02-03").joined(separator: "\n")
        #expect(page.contains(".PP\n\\&.so /etc/passwd\n\\(aq\\[u00E9]\n.PP\nNext\n"))
        #expect(page.contains(#"It\(aqs [on]: a\eb"#))
        #expect(page.contains(#"tool go \-\-speed \(dq$x\(dq"#))
    }

    @Test func noTextBecomesMarkup() {
        let page = MarkdownPage.lines(for: awkward)
        #expect(page.contains(#"| `--speed S` | It's \[on]: a\\b |"#))
    }

    @Test func theManualHasTodaysCommands() async throws {
        let kept = try String(contentsOfFile: "\(repository)/docs/reference/commands.md", encoding: .utf8)
        let isCurrent = try await User().run("manual", "--markdown").out == kept
        #expect(isCurrent, "run `scripts/run manual --markdown >docs/reference/commands.md`")
        #expect(!kept.contains(#"\u{"#), "a line with a line break in it is printed escaped")
    }

    @Test func theDateCanBeFixedAndBadInputIsRefused() async throws {
        let user = User()
        #expect(try await user.run("manual", environment: ["SOURCE_DATE_EPOCH": "86400"]).out.contains(" 1970-01-02 "))
        try await user.run("manual", "--json", environment: ["SOURCE_DATE_EPOCH": "soon"])
            .expectFailure("usage", exit: 2)
        try await user.json("completions", "csh").expectFailure("usage", exit: 2)
    }
}
