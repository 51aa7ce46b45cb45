import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// Verifies a file in which `<@1>` is a tap, `</1>` its path, `<?1>` its query, and `<P1>` and `<C1>` its fields.
private func verify(_ form: String, _ options: String..., named name: String = "in") async throws -> Child.Result {
    var text = form
    for (index, tap) in try Bench.taps(cards: 4, each: 1).enumerated() {
        let query = String(tap.drop { $0 != "?" }.dropFirst())
        let parts = [
            "@": tap, "/": "/ln?\(query)", "?": query, "P": String(query.dropFirst(2).prefix(32)),
            "C": String(query.suffix(16)),
        ]
        for (mark, part) in parts { text = text.replacing("<\(mark)\(index + 1)>", with: part) }
    }
    let user = User()
    let words = [
        "verify", "--no-replay-check", "--master-key", Bench.master.exposedHex(), "--input",
        try user.scratch.write(name, text),
    ]
    return try await user.start(words + options + (options.contains("--format") ? [] : ["--json"])).wait()
}

private let uids = (0..<4).map { "0400000000000\($0)" }

@Suite(.timeLimit(.minutes(30))) struct JobFormTests {
    @Test(arguments: [
        // Access logs, in which a referrer repeats a tap.
        """
        203.0.113.9 - - [12/Mar/2025:10:01:02 +0000] "GET </1> HTTP/1.1" 200 12 "-" "Mozilla/5.0 (KHTML, like Gecko)"
        203.0.113.9 - - [12/Mar/2025:10:01:03 +0000] "GET /favicon.ico HTTP/1.1" 404 0 "<@3>&a=1" "Mozilla/5.0"
        ::1 - frank [12/Mar/2025:10:01:04 +0000] "GET </2> HTTP/2.0" 200 12 "<@4>" "curl/8"
        """,
        "INFO:     Started server process [7]\nINFO:     127.0.0.1:5 - \"GET </1> HTTP/1.1\" 200 OK\n"
            + "INFO:     127.0.0.1:5 - \"GET </2> HTTP/1.1\" 200 OK\nINFO:     Shutting down",
        """
        {"level":"info","msg":"serving"}
        {"request":{"method":"GET","uri":"</1>","headers":{"Referer":["<@3>"]}},"trace":"Root=1-bd862e3fe1be46a994272793"}
        {"request":{"method":"GET","uri":"/favicon.ico","headers":{"Referer":["<@4>"]}}}
        {"request":{"method":"GET","uri":"</2>"}}
        """,
        """
        {"url":"/ln","args":"<?1>","request":"GET </1> HTTP/1.1","http_referer":"<@3>"}
        {"url":"/","args":"","request":"GET / HTTP/1.1","http_referer":""}
        {"url":"/ln","args":"<?2>","request":"GET </2> HTTP/1.1","http_referer":""}
        """,
        "when,asked\n1,\"GET </1> HTTP/1.1\"\n2,\"GET / HTTP/1.1\"\n3,\"GET </2> HTTP/1.1\"",
        "web-1  | Starting up\nweb-1  | a \"GET </1> HTTP/1.1\" 200\nweb-1  | a \"GET </2> HTTP/1.1\" 200",
        "loaded /etc/0123456789abcdef\na \"GET </1> HTTP/1.1\"\na \"GET /main.3f2a9c1b7d4e5f60.js HTTP/1.1\"\n"
            + "a \"GET /?gclid=1234567890123456789 HTTP/1.1\"\na \"GET </2> HTTP/1.1\"",
        "#Version: 1.0\n#Fields: cs-method cs(Referer) cs-uri-query\nGET\t<@3>\t-\nGET\t-\t<?1>\nGET\t-\t<?2>",
        "url,place\n<@1>,\"\n<@2>,\"\n",
        "id,url\n1,<@1>\n\u{FEFF}\n2,<@2>", "id,note,url\n7,\"order 1234567890123456\nthanks\",<@1>\n8,,<@2>",
        "p,c,place\n<P1>,<C1>,\"\n<P2>,<C2>,\"", #"{"urls":["a"],"url":"<@1>"}\#n{"urls":["a"],"url":"<@2>"}"#,
        // JSON documents.
        #"["<@1>", "<@2>"]"#, "[\n  {\n    \"landing\": \"<@1>\"\n  },\n  {\"landing\": \"<@2>\"}\n]\n",
        #"{"note":"a [list]","urls":["<@1>","<@2>"],"more":[1]}"#, "{\n \"urls\": [\n  \"<@1>\",\n  \"<@2>\"\n ]\n}",
        "{\n  \"url\": \"<@1>\"\n}\n{\n  \"url\": \"<@2>\"\n}", #"["x:\/\/e?p=<P1>\u0026c=<C1>","<@2>"]"#,
        #"{"url":"<@1>","urls":["<@3>"],"tap":null}\#n{"url":null,"tap":"<@2>"}"#,
        #"{"scans":["<@1>","<@2>"]}"#, #"{"data":{"rows":[{"at":"<@1>"},{"at":"<@2>"}]}}"#,
        #"{"urls":["<@1>"]}{"urls":["<@2>"]}"#, "```json\n[\"<@1>\",\"<@2>\"]\n```",
        // Lines that are no rows, as in a file of cards.
        #"// exported today\#n{"urls": ["<@1>", "<@2>"]}"#, "# Monday\n<@1>\n---\n<@2>\nTotal: 2",
        "url\n<@1>\n<@2>\n(2 rows)",
        // Columns of any name.
        "landing,kind\n<@1>,url\n<@2>,link", "\"landing\";\"note\"\n\"<@1>\";\"a, b\"\n\"<@2>\";\"\"",
        "Scans, by door\n\nwhen;landing;note\n1;<@1>;x\n2;<@2>;", ",time,landing\n0,1,</1>\n1,2,</2>",
        "url,landing\nhttps://shop.example/a,<@1>\nhttps://shop.example/b,<@2>", "Scanned URL\n<@1>\nScanned URL\n<@2>",
        "image_url,scanned_url\nhttps://e.example/0123456789abcdef.png,<@1>\n,<@2>",
        // Columns that are named as the parameters.
        "uid,cmac,PICC Data\nx,<C1>,<P1>\ny,<C2>,<P2>", "<C1>,<P1>\nc,p\n<C2>,<P2>",
        #"{"query":{"p":"<P1>","c":"<C1>"}}\#n{"query":{"p":"<P2>","c":"<C2>"}}"#,
        "picc_data,enc,cmac\n<P1>,,<C1>\n<P2>,,<C2>",
        // What copying, sorting and joining leave behind.
        "\u{A0}<@1>\u{A0}\n\u{A0}\n\u{FEFF}<@2>\u{200B}", "n,url\n1,<@1>\u{A0}\n\u{FEFF}\"url\",n\n<@2>,2",
        "1,<@1>\n2,<@2>\nn,url", "<@1>\nurl\n<@2>", "place,url,note\n\",<@1>,\"\n\",<@2>,x",
    ])
    func eachFormGivesItsTwoTaps(form: String) async throws {
        let result = try await verify(form)
        #expect(result.column("uid") == [uids[0], uids[1]], "\(result.out)\(result.err)")
        #expect(result.status == 0)
    }

    /// `%` stands for a method, and `@` for a path.
    @Test(arguments: [
        " % @ 200 in 5ms", "\u{1B}[0m% @ \u{1B}[32m200\u{1B}[0m", #"Started % "@" for ::1"#,
        #"[GIN] 10:00:00 | 200 | 1.2ms | ::1 | %      "@""#, #"at=info method=% path="@" referer=<@4> status=200"#,
        "10:00 | 200 | % | @ | -", "%,@,200", "info: Request starting HTTP/1.1 % http://e.example@ - -",
        "level=INFO method=% url=https://e.example@, took 5",
    ])
    func aTapIsAWordOfALogWhateverWroteIt(line: String) async throws {
        let requests = [("GET", "/favicon.ico"), ("GET", "</1>"), ("HEAD", "</3>"), ("GET", "</2>"), ("GET", "/")]
        let lines = requests.map { line.replacing("%", with: $0).replacing(/@(?!4)/, with: $1) }
        let result = try await verify((["Server started"] + lines + ["Bye"]).joined(separator: "\n"))
        #expect(result.column("uid") == [uids[0], uids[1]], "\(result.out)\(result.err)")
    }

    @Test func aLineWithTwoTapsSpendsNeither() async throws {
        #expect(try await verify("got <@1> and <@2>\ngot <@3>").column("status") == ["malformed", "valid"])
    }

    @Test(
        arguments: [
            "#Fields: date cs-method cs-uri-stem cs-uri-query\n1 GET /a -\n#Date: 2\n#Fields: cs-uri-query cs-uri-stem\n<Q> <P>",
            "#Version: 1.0\n#Fields: cs-uri-stem sc-status cs-uri-query\n/\t200\t-\n<P>\t200\t<Q>",
            "cs-method,cs-uri-stem,cs-uri-query\nGET,/,-\nGET,<P>,<Q>", #"{"method":"GET","uri":"<P>","args":"<Q>"}"#,
            "10:00:00 ::1 GET /a - 443\n10:00:01 ::1 GET <P> <Q> 443",
        ], ["https://e.example/{mac_start}t?p={picc}&c={mac}", "https://e.example/{uid}?n={ctr}&m={mac}"])
    func aURLThatALogHasSplitIsPutTogether(form: String, template: String) async throws {
        let url = try await User().run("simulate", "--template", template, "--master-key", Bench.master.exposedHex())
            .out
        let parts = url.trimmed.dropFirst("https://e.example".count).split(separator: "?")
        let log = form.replacing("<P>", with: parts[0]).replacing("<Q>", with: parts[1])
        let result = try await verify(log, "--template", template)
        #expect(result.column("status") == ["valid"], "\(result.out)\(result.err)")
    }

    @Test func aLogsOtherLinesAreCountedAndItsBrokenTapsRefused() async throws {
        let result = try await verify(
            "a \"GET / HTTP/1.1\" 200\na \"GET /ln?p=<P1> HTTP/1.1\" 200\nerror at ln?<?2>\na \"GET </3> HTTP/1.1\" 200"
        )
        #expect(result.column("line") == ["2", "3", "4"])
        #expect(result.column("status") == ["malformed", "malformed", "valid"])
        #expect(result.err.contains("hold no tap: 1."))
    }

    @Test func aCardWithoutUsualParametersIsFoundInALog() async throws {
        let log = "a \"GET /3f2a9c1b7d4e5f60.js HTTP/1.1\" 1\na \"GET /<P1>/<C1> HTTP/1.1\" 2"
        let result = try await verify(log, "--template", "https://e.example/{picc}/{mac}", "--keep", "text")
        #expect(result.column("line") == ["2"])
        #expect(result["status"] == "valid")
        #expect(result["input"]?.hasSuffix(" 2\"}") == true)
        #expect(result.err.contains("hold no tap: 1."))
    }

    @Test(arguments: [#"{"dry_run":true,"urls":["<@1>"]}"#, #"{"urls":["<@1>"],"dry_run":true}"#])
    func aBodyThatAsksForADryRunGetsOneOrNone(form: String) async throws {
        #expect(try await verify(form).column("code") == ["bad_file"])
        #expect(try await verify(form, "--dry-run").column("status") == ["valid"])
        #expect(try await verify(form.replacing("dry_run", with: "more")).err.contains(#""more" beside the list"#))
    }

    @Test(arguments: [#""dryRun":true"#, #""DRY-RUN":true"#, #""dry_run":1"#, #""dry_run":"yes""#])
    func aDryRunInAnotherSpellingSpendsNoTap(member: String) async throws {
        #expect(try await verify(#"{"urls":["<@1>"],\#(member)}"#).column("code") == ["bad_file"])
        #expect(try await verify(#"{"urls":["<@1>"],"dryRun":false}"#).column("status") == ["valid"])
    }

    @Test(arguments: [
        "https://e.example/t?p=84971F\nbad URL\n<@1>",
        "method,url\nGET,/t?p=84971FD3B\nGET,/?p=2\nPOST,/t?c=F40E7E51\nGET,<@1>",
    ])
    func aCutTapIsNeitherTitleNorOtherRequest(form: String) async throws {
        #expect(try await verify(form).column("status") == ["malformed", "malformed", "valid"])
    }

    @Test func longNamesAndLongNumbersAreBounded() async throws {
        let (name, items) = (
            String(repeating: "n", count: 200), Array(repeating: "1", count: 1000).joined(separator: ",")
        )
        let form = #"{"id":12345678901234567890123,"url":"<@1>","\#(name)":[\#(items)]}"#
        #expect(try await verify(form, "--keep", "id").err.contains("too long to keep exactly"))
        #expect(try await verify(form, "--keep", "\(name).0").column("code") == ["bad_file"])
    }

    @Test func aLoneWordIsAHeaderOnlyInATable() async throws {
        #expect(try await verify("landing\n<@1>", named: "in.CSV").column("status") == ["valid"])
        #expect(try await verify("landing\n<@1>", "--column", "url=landing").column("status") == ["valid"])
        #expect(try await verify("landing\n<@1>").column("status") == ["malformed", "valid"])
        #expect(try await verify("not a url\n<@1>").column("status") == ["malformed", "valid"])
    }

    @Test(arguments: [
        ("previous_url,scanned_url\n,<@1>\n<@1>,<@2>", #""previous_url" and "scanned_url""#),
        ("url,URL\n<@1>,<@2>", #""url" and "URL""#), ("<@1>,<@2>", #""1" and "2""#),
        (#"{"scans":["<@1>"],"more":["<@2>"]}"#, "jq"), (#"{"a":"<@1>","b":{"c":"<@2>"}}"#, #""a" and "b.c""#),
    ])
    func twoColumnsOfTapsAreRefused(form: String, names: String) async throws {
        let result = try await verify(form)
        result.expectFailure("bad_file", exit: 2)
        #expect(result.lines.count == 1)
        #expect(result["message"]?.contains(names) == true, "\(result.out)")
    }

    @Test func theChosenColumnIsNeverSwappedForAnother() async throws {
        let form = "previous,url\n<@1>,\n<@3>,<@2>"
        let result = try await verify(form)
        #expect(result.column("uid") == [nil, uids[1]])
        #expect(result.err.contains(#"warning: the column "previous" holds taps too"#))
        let named = try await verify(form, "--column", "url=Previous")
        #expect(named.column("uid") == [uids[0], uids[2]])
        #expect(!named.err.contains("warning"))
        #expect(try await verify("<@1>,<@2>", "--column", "url=2").column("uid") == [uids[1]])
        #expect(try await verify("a,b\n<C1>,<P1>", "--column", "p=b", "--column", "c=a").column("uid") == [uids[0]])
    }

    @Test(arguments: ["--keep=place", "--column=url=place"], ["n,url\n1,<@1>", #"{"url":"<@1>"}"#, "<@1>"])
    func aNameThatNoColumnHasIsRefused(option: String, form: String) async throws {
        let result = try await verify(form, option)
        result.expectFailure("bad_file", exit: 2)
        #expect(result.lines.count == 1)
    }

    @Test(arguments: [#"["<@1>","#, #"["<@1>"] x"#, #"{"urls":["<@1>"]"#, #"["<@1>",junk]"#])
    func aBrokenListFailsAfterItsVerdicts(form: String) async throws {
        let result = try await verify(form)
        #expect(result.column("status") == ["valid", "error"])
        #expect(result.status == 2)
    }

    @Test(arguments: [("1F8B0800", "gzip"), ("504B0304", "workbook"), ("D0CF11E0", "workbook"), ("28B52FFD", "zstd")])
    func whatIsNoTextIsNamedAndTheOutputKept(start: String, word: String) async throws {
        let user = try await User.initialized()
        let (input, output) = try (user.scratch.write("in", bytes(start + "0A41")), user.scratch.write("out", "mine"))
        let result = try await user.json("verify", "--input", input, "--output", output)
        result.expectFailure("bad_file", exit: 2)
        #expect(result["message"]?.contains(word) == true)
        #expect(try user.scratch.text("out") == "mine")
    }

    @Test func anotherEncodingCostsNoTapAndIsNamedWhereItShows() async throws {
        let (user, tap) = (User(), try Bench.taps(cards: 1, each: 1)[0])
        let input = try user.scratch.write("in", #"{"place":"Caf"#.utf8 + [0xE9] + #"","url":"\#(tap)"}"#.utf8)
        let result = try await user.json(
            "verify", "--master-key", Bench.master.exposedHex(), "--no-replay-check", "--input", input, "--keep",
            "place")
        #expect(result["status"] == "valid")
        #expect(result.err.contains("warning: line 1 is not UTF-8"))
    }

    @Test func keptCellsComeBackInEachFormat() async throws {
        let form = "id,status,url\n=1+1,\"a,\"\"b\"\"\nc\",<@1>\n7,,junk"
        let json = try await verify(form, "--keep", "status,ID")
        #expect(json.column("input") == [#"{"ID":"=1+1","status":"a,\"b\"\u000Ac"}"#, #"{"ID":"7","status":""}"#])
        let csv = try await verify(form, "--keep", "status", "--keep", "id", "--format", "csv")
        let expected = """
            line,status,uid,counter,replay_checked,keyset,generation,label,previous_counter,file_data,tamper,reason,input.status,id
            2,valid,\(uids[0]),1,false,,,,,,,,"a,""b""
            c",'=1+1
            4,malformed,,,false,,,,,,,"no usual
            """
        #expect(csv.out.hasPrefix(expected), "\(csv.out)")
        #expect(csv.out.hasSuffix("\",,7\n"))
        let text = try await verify(form, "--keep", "status", "--format", "text")
        #expect(text.out.contains(#"(replay not checked)  status=a,"b"\u{A}c"#))
        let typed = try await verify(
            #"{"n":7,"at":{"door":true},"url":"<@1>"}\#n{"url":"<@2>"}"#, "--keep", "n,at.door")
        #expect(typed.column("input") == [#"{"at.door":true,"n":7}"#, #"{"at.door":null,"n":null}"#])
        let log = try await verify("me \"GET </1> HTTP/1.1\" 200", "--keep", "text")
        #expect(log.lines.first?["input"]?.field("text")?.hasSuffix("HTTP/1.1\" 200") == true)
    }
}
