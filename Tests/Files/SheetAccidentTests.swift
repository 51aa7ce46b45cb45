import NTAG424Manifest
import Testing

@testable import NTAG424Bolt
@testable import NTAG424TestSupport

/// No row and no column of a list, an import or a file of names goes astray in silence.
@Suite(.timeLimit(.minutes(30))) struct SheetAccidentTests {
    private static let (a, b) = ("049DC02223DA42", "04BB82030DBC2B")
    private static let guests = (1...60).map { "Guest \($0)" }
    private let scratch = Scratch()

    private func list(_ text: String) throws -> CardList { try CardList(path: scratch.write("list", text)) }

    @Test(arguments: [
        "# printed by \"Ann\", with label, url and uid\nlabel\nAnn\nBob\n",
        "# uid,label,url,k0\nuid,label\n\(a),Ann\n\(b),Bob\n", "# uid,label\n\(a),Ann\n\(b),Bob\n",
        "\u{FEFF}label,url\r\nAnn,https://a.co\r\n\u{FEFF}\"Label\",URL\r\nBob,https://b.co\r\n",
        "label,url\nAnn,https://a.co\nurl,label\nhttps://b.co,Bob\n", "name\t\nAnn\t\nname\t\nBob\t\n",
        "Guest list,\nlabel,url\nAnn,https://a.co\nBob,https://b.co\n",
        "Printed,04-01-2026 10:30:00,\nuid,label,url\n\(a),Ann,https://a.co\n\(b),Bob,https://b.co\n",
        "```csv\nlabel\nAnn\nBob\n```\n",
        "| uid | label |\n|---|---|\n| 0x\(a) | Ann |\n| '\(b) | Bob |\n",
    ])
    func whatIsPlainlyNoCardNeedsNoWarning(text: String) throws {
        let list = try list(text)
        #expect(list.rows.map(\.order.label) == ["Ann", "Bob"])
        #expect(list.warnings == [])
    }

    @Test(arguments: [
        ("url,label\nhttps://a.co,Ann\nhttps://b.co,Bob\nTotal: 2,\n", "line 4: it is taken for a total"),
        ("label,url\nAnn,https://a.co\nBob,https://b.co\nTotal,2\n", "line 4: it is taken for a total"),
        (" uid | label \n-----+----\n \(a) | Ann\n \(b) | Bob\n(2 rows)\n", "line 5: it is taken for a total"),
        ("uid,label\n\(a),Ann\n\(b),Bob\nTotal number of guests: 2\n", "line 4: it is taken for a total"),
        ("uid,label\n\(a),Ann\n\(b),Bob\n2 cards in total\n", "line 4: it is taken for a total"),
        ("label\nAnn\n# second batch\nBob\n", "line 3: it is taken for a comment"),
        ("# 04AA0000000001,Old\nuid,label\n\(a),Ann\n\(b),Bob\n", "line 1: it is taken for a comment"),
        (#"// cards\#n[{"label":"Ann"},{"label":"Bob"}]"#, "line 1: it is taken for a comment"),
        ("Zoe\n\nlabel\nAnn\nBob\n", "line 1: it stands above the header"),
        ("\(a),Ann\nuid,label\n\(b),Bob\n", "line 2: the rows above this header are read"),
        ("label,name\nAnn,A\nBob,B\n", "line 2 and 1 more: the column name is ignored"),
        ("uid,label,Tag\n\(a),Ann,\(b)\n\(b),Bob,\(b)\n", "line 2: the column \"tag\" holds another UID"),
        ("label,x\nAnn,\"big\nZoe,5\"\nBob,\n", "line 2: a quoted cell goes on"),
    ])
    func whatMayHaveBeenMeantDrawsAWarning(text: String, warning: String) throws {
        let list = try list(text)
        #expect(list.rows.map(\.order.label) == ["Ann", "Bob"])
        #expect(
            list.warnings.filter { !$0.hasPrefix("these columns are ignored") }.map { $0.hasPrefix(warning) } == [true],
            "\(list.warnings)")
    }

    @Test(arguments: ["#5", "# 5", "Total Wine", "Count Dracula", "Card 001", "5\" nail", "-"])
    func aLabelIsNoCommentOrTotal(label: String) throws {
        #expect(try list("label\n\(label)\n").rows.map(\.order.label) == [label])
        #expect(try list("n,label\n1,\(label)\n").rows.map(\.order.label) == [label])
    }

    @Test(arguments: [
        (
            "label,url\nLobby,https://a.co/a\n\",https://a.co/b\n\",https://a.co/c\nRoof,https://a.co/d\n",
            "line 3 has a lone quote"
        ),
        ("url,label\nhttps://a.co/a,Lobby\nhttps://a.co/b,\"\nhttps://a.co/c,\"\n", "line 3 has a lone quote"),
        ("label,x\nLobby,a\n\",b\n\"Doe, Jane\",c\n", "line 3 has a lone quote"),
        ("label\nAnn\nTotal 001\nBob\n", "line 3 may be a total or a card"),
        ("uid,label\n\(a),Ann\n,Sum\n", "line 3 may be a total or a card"),
        ("label\nAnn\nBob\n2 cards in total\n", "line 4 may be a total or a card"),
        ("name\nAnn\nName\nBob\n", "line 3 may be the header again or a card"),
        ("label,url\nAnn,https://a.co\n# 1 fan,https://b.co\n", "line 3 may be a comment or a card"),
        ("uid,x\n\(a),\"big\n\(b),5\"\n", "over another card's row"),
        ("label,x,y\nA,a,a\nB,\",\"\n", "line 3 has a lone quote"), ("label\nLobby\n\"\n", "quote"),
        ("label\nLobby\n\"\"\"\"\n", "ditto"), ("label\nLobby\n''\n", "ditto"), ("label\nLobby\n〃\n", "ditto"),
        ("label,url\nA,https://a.co\nB,”\n", "ditto"), ("label\nAnn\n#N/A\n", "#N/A"),
        ("ID,label\n\(a),Ann\n", "column \"id\" holds a UID"),
        ("label,Serial\nAnn,04:9D:C0:22:23:DA:42\n", "column \"serial\" holds a UID"),
        (",label\n\(a),Ann\n", "column \"(unnamed)\" holds a UID"),
        (#"[{"tag":"\#(a)","label":"Ann"}]"#, "column \"tag\" holds a UID"),
        ("url,lnurlw_base\nhttps://a.co,lnurlw://b.co\n", "url and lnurlwbase"),
        ("lnurlw,lnurlw_base\nlnurlw://a.co,lnurlw://b.co\n", "two different URLs"),
        ("url\nhttps://a.co\nPrinted by: Ann\n", "line 3: its url is text"),
        ("Ann,https://a.co\nlabel,url\nZoe,https://b.co\n", "line 1 may be a card"),
        ("url\nhttps://a.co\nTotaal:1\n", "line 3: its url is text"),
        ("my cards\n[\n{\"uid\": null}\n]", "above its JSON"),
        ("Ann,\nlabel,uid\nZoe,\n", "line 1 may be a card"),
        (guests.map { "\($0),https://a.co\n" }.joined() + "label,url\n", "header in line 61"),
        (guests.map { "\($0)\n" }.joined() + "Name\nZoe\n", "header in line 61"),
        ("label,url\nAnn,https://a.co\nuid,label\n\(b),Bob\n", "line 3 is another header"),
        ("label\nAnn\u{FEFF}label\nBob\n", "the start of another file"), ("\(a),Ann\n", "no header"),
    ])
    func whatCannotBeToldIsRefused(text: String, cause: String) async {
        let error = await expectError(.badFile) { try list(text) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
    }

    @Test func anIDNamesAGuestExceptBesideAServicesKeys() throws {
        #expect(try list("id,label\n1,Ann\n").rows.map(\.id) == ["1"])
        let replies = try list(
            [1, 9].map {
                #"{"id":"1","# + cardKeys($0).setupJSON.dropFirst().replacing("Tea", with: "Tea \($0)") + "\n"
            }.joined())
        #expect(replies.rows.map(\.id) == [nil, nil])
        #expect(replies.warnings == [])
    }

    @Test(arguments: [(3, 3), (3, 1), (200, 200), (200, 120)])
    func aSortedSheetIsImportedWhole(count: Int, headerAfter: Int) throws {
        var lines = (0..<count).map { "\(Fleet(.withID, 0..<0).uid($0)),\($0 == 1 ? "revoked" : "active"),0,50" }
        lines.insert("uid,state,generation,counter", at: headerAfter)
        let cards = try Bench().importing(lines.joined(separator: "\n"))
        #expect(cards.map(\.state) == (0..<count).map { $0 == 1 ? .revoked : .active })
        #expect(cards.allSatisfy { $0.counter == 50 })
    }

    @Test func namesToRevokeFollowTheSameRules() async throws {
        let read = { (text: String) in try CardNames.read(path: scratch.write("names", text), columns: []) }
        let input = try read("# lost on Monday\n\(Self.a)\nDoe, Jane\nTotal: 2\n")
        #expect(input.names == [Self.a, "Doe, Jane", "Total: 2"])
        #expect(input.warnings.count == 1)
        for text in ["ID,label\n\(Self.a),Ann\n", "Ann\n\"\nBob\n\"\n", "Ann\nuid\n\(Self.a)\n"] {
            await expectError(.badFile) { try read(text) }
        }
    }

    @Test(arguments: ["uid,generation\n", "[]", "uid,generation\n(0 rows)\n"])
    func anImportOfNoCardDrawsAWarning(text: String) async throws {
        let user = try await User.initialized()
        let result = try await user.json("cards", "import", user.scratch.write("in", text))
        #expect(result["imported"] == "0")
        #expect(result.err.contains("holds no card"))
    }
}
