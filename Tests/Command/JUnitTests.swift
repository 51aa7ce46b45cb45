import Foundation
import FoundationXML
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// Reports are read back by a real XML parser.
@Suite(.timeLimit(.minutes(30))) struct JUnitTests {
    private let user = User()

    private func report() throws -> XMLDocument { try XMLDocument(data: Data(user.scratch.read("report.xml"))) }

    @Test func aReportHasEveryPublishedCase() async throws {
        try user.scratch.write("report.xml", String(repeating: "an older and longer report", count: 10_000))
        let result = try await user.json("vectors", "--junit", user.scratch["report.xml"])
        let report = try report()
        #expect(result.status == 0)
        #expect(try report.values("//testcase/@name") == result.column("id").compactMap { $0 })
        #expect(try report.values("/testsuites/@tests") == [result["passed"]])
        #expect(try report.values("//testsuite[@name='an12196.json']/@tests") == ["23"])
        #expect(try report.values("//failure").isEmpty)
    }

    @Test func failuresAreReportedWithEverythingEscaped() async throws {
        let text = #"{"cases":[{"id":"<a>&\"'\n\t\u0000\u001B\uFFFFé😀","kind":"]]></x>\u0001"}]}"#
        let path = try user.scratch.write("a&<\".json", text)
        let result = try await user.json(
            "vectors", path, "\(repository)/Fixtures/an10922.json", "--junit", user.scratch["report.xml"])
        let report = try report()
        let reason = #""]]></x>\u{1}" is no known kind of case"#
        #expect(result.status == 1)
        #expect(try report.values("//@tests") == ["4", "1", "3"])
        #expect(try report.values("//@failures") == ["1", "1", "0"])
        #expect(try report.values("//testcase[failure]/@name") == ["<a>&\"'\n\t\\u{0}\\u{1B}\\u{FFFF}é😀"])
        #expect(try report.values("//testcase[failure]/@classname") == [path])
        #expect(try report.values("//failure") == [reason])
        #expect(try report.values("//failure/@message") == [reason])
    }

    @Test func aReportReplacesNoInputKeyOrProfile() async throws {
        let user = try await User.initialized()
        let input = try user.scratch.write("v", #"{"cases":[{}]}"#)
        try FileManager.default.createSymbolicLink(atPath: user.scratch["link"], withDestinationPath: input)
        for name in ["v", "link", "dir/master.key", "dir/profile.json", "dir/registry.sqlite"] {
            let before = try user.scratch.read(name)
            try await user.json("vectors", input, "--junit", user.scratch[name]).expectFailure("usage", exit: 2)
            #expect(try user.scratch.read(name) == before)
        }
        try await user.json("vectors", "--junit", "-").expectFailure("usage", exit: 2)
    }

    @Test func aReportThatCannotBeWrittenIsAFailure() async throws {
        try await user.json("vectors", "--junit", "/dev/full").expectFailure("output_failed", exit: 3)
        for path in [user.scratch["missing/report.xml"], user.scratch.path] {
            try await user.json("vectors", "--junit", path).expectFailure("bad_file", exit: 2)
        }
    }
}

extension XMLDocument {
    fileprivate func values(_ path: String) throws -> [String?] { try nodes(forXPath: path).map(\.stringValue) }
}
