import Foundation
import Testing

@testable import NTAG424CLI
@testable import NTAG424TestSupport

struct PhrasebookTests {
    /// The code of the libraries without its comments, and with each text that is split over lines joined.
    private static let library = FileManager.default.subpaths(atPath: "\(repository)/Sources")!
        .filter { $0.hasSuffix(".swift") && !$0.hasPrefix("NTAG424CLI/") }
        .map { try! String(contentsOfFile: "\(repository)/Sources/\($0)", encoding: .utf8) }
        .flatMap { $0.split(separator: "\n") }.map { $0.drop { $0 == " " } }.filter { !$0.hasPrefix("//") }
        .joined(separator: "\n").replacingOccurrences(of: "\"\n+ \"", with: "")

    @Test func everyPhraseIsTheLibrarys() {
        let text = Data(Self.library.utf8)
        #expect(Phrasebook.phrases.map(\.key).filter { text.range(of: Data($0.utf8)) == nil } == [])
    }

    /// In the library's messages, backticks hold a command, a word in lower case, or a name of its API.
    @Test func theCommandNamesNothingOfTheAPI() {
        let messages = Self.library.split(separator: "\n").filter { $0.contains("`") }.map { String($0).inCommandTerms }
        #expect(!messages.isEmpty)
        // The command never nests `withTag`, so it cannot get the one error that names it.
        #expect(messages.filter { $0.contains(/\s`[a-z.]*[A-Z][A-Za-z.(:)]*`/) && !$0.contains("`withTag`") } == [])
    }
}
