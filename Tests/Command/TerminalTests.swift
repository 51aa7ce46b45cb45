import Foundation
import NTAG424IO
import Testing

@testable import NTAG424CLI
@testable import NTAG424TestSupport

/// A batch on a terminal of 80 by 24.
@Suite(.timeLimit(.minutes(30))) struct TerminalTests {
    private static let name = "Maximiliane von Hohenberg-Okonkwo de la Cruz"

    @Test(arguments: [false, true]) func aBatchHasColourAndWholeNames(isPlain: Bool) async throws {
        let user = try await User.initialized()
        let list = try user.scratch.write("list", "label\n\(Self.name) I\n\(Self.name) II\n")
        let line = "stty cols 80 rows 24; \(User.binary) program --batch --timeout 1 --list \(list) \(user.card())"
        let environment = ["NTAG424_DIR": user.scratch["dir"], "TERM": "xterm", "NO_COLOR": isPlain ? "1" : ""]
        let screen = try await Child(["script", "-qc", line, "/dev/null"], environment: environment).wait().out
        #expect(screen.contains("\u{1B}[32m") == !isPlain && screen.contains(/\[3[0-9]m/) == !isPlain)
        let lines = screen.replacing(/\u{1B}\[[?0-9]*[A-Za-z]|\u{7}/, with: "").split(whereSeparator: \.isNewline)
        #expect(lines.allSatisfy { $0.count < 80 }, "\(lines)")
        let named = lines.filter { $0.contains("Maximiliane") }
        #expect(named.count > 3 && named.allSatisfy { $0.contains(Self.name) }, "\(lines)")
    }

    @Test func aLineBreaksBetweenCellsAndThenBetweenWords() {
        let terminal = Terminal(width: 20, hasColour: false)
        #expect(terminal.lines(of: "done  0412  Ann van Lee") == ["done  0412", "  Ann van Lee"])
        #expect(terminal.lines(of: "  one two three four five six") == ["  one two three", "  four five six"])
        #expect(terminal.lines(of: "done  山田太郎山田太郎") == ["done", "  山田太郎山田太郎"])
    }

    @Test func aListOfNamesBreaksBetweenThemAndKeepsItsSingleSpaces() {
        let terminal = Terminal(width: 20, hasColour: false)
        #expect(
            terminal.lines(of: ["Left:", "Cy,", "Ann van Lee,", "Ed"], gap: " ") == ["Left: Cy,", "  Ann van Lee, Ed"])
    }

    @Test func noHintAboutACardSaysToRunTheCommandAgain() throws {
        let folders = ["Chip", "Programming", "PCSC", "Records"].map { "\(repository)/Sources/NTAG424\($0)" }
        let files = folders.flatMap { folder in
            (FileManager.default.subpaths(atPath: folder) ?? []).filter { $0.hasSuffix(".swift") }.map {
                "\(folder)/\($0)"
            }
        }
        let lines = try files.flatMap { try String(contentsOfFile: $0, encoding: .utf8).split(separator: "\n") }
        let advice = lines.map(String.init).filter {
            !$0.contains("//") && $0.contains(/(run|repeat) the (same|command)/)
        }
        #expect(advice.count > 5)
        #expect(advice.map(\.inBatchTerms).filter { $0.contains(/(run|repeat) the (same|command)/) } == [])
    }
}
