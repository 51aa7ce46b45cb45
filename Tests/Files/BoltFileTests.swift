import NTAG424
import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424Bolt
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct BoltFileTests {
    private static let keys = cardKeys(0xA0)
    private let scratch = Scratch()

    @Test(arguments: [
        (keys.setupJSON, "lnurlw://s.example/ln?p={picc}&c={mac}", false),
        (
            #"{"LNURLW":"LNURLW://s.example/ln?id=1","version":3,\#(keys.members("K"))}"#,
            "LNURLW://s.example/ln?id=1&p={picc}&c={mac}", false
        ),
        (
            #"{"lnurlw_base":"https://s.example","protocol_version":"1",\#(keys.members())}"#,
            "https://s.example?p={picc}&c={mac}", false
        ),
        (#"{"action":"wipe","id":7,"status":"OK",\#(keys.members()),"uid":"","version":1}"#, nil, true),
        (#"{\#(keys.members("key"))}"#, nil, true),
    ])
    func everySpellingOfTheKeyJSONIsRead(text: String, template: String?, isForWiping: Bool) throws {
        let read = try #require(try BoltKeys.read(path: scratch.write("k", text)).first)
        #expect(read.keys == Self.keys)
        #expect(read.template?.description == template)
        #expect(read.isForWiping == isForWiping)
    }

    @Test(arguments: [
        (#"{\#(keys.members(count: 4))}"#, "k4 is missing"), (#"{\#(keys.members()),"K0":"00"}"#, "given twice"),
        (#"{"k0":"A0A0A0A0A0A0A0A0A0A0A0A0A0A0A0A"}"#, "k0 is not 32 hex digits"),
        (#"{"k0":"A0A0A0A0A0A0A0A0"#, "not valid JSON"),
        (#"{"protocol_name":"x",\#(keys.members())}"#, "lnurlw_base is missing"),
        ("https://s.example/new?a=1", "it starts with a link; put a line"),
        (#"{"status":"ERROR","reason":"x"}"#, "k0 to k4 are missing"), ("", "empty"), ("[1]", "neither a JSON object"),
        (#"["a"]"#, "no JSON object"),
    ])
    func aBadKeyFileNamesItsCauseAndNoKey(text: String, cause: String) async {
        let error = await expectError(.badFile) { try BoltKeys.read(path: scratch.write("k", text)) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
        #expect(error?.message.contains("A0A0") == false, "\(error?.message ?? "")")
    }

    private static let clean =
        "uid,url,label\n04A1B2C3D4E5F6,https://a.co/1,\"Tea, \"\"hot\"\"\"\n,https://a.co/2,Café\n"

    private static let savedForms: [[UInt8]] = {
        let texts: [String] = [
            "\u{FEFF}" + clean.replacing("\n", with: "\r\n"),
            "sep=;\nUID;URL;Label\n04:a1:b2:c3:d4:e5:f6;https://a.co/1;\"Tea, \"\"hot\"\"\"\n;;\n;https://a.co/2;Café\n;;",
            "[1] Cards, spring\n\n Label \turl\tUid\t\nTea, \"hot\"\thttps://a.co/1\u{A0}\t04 A1 B2 C3 D4 E5 F6\t\nCafé\thttps://a.co/2",
            clean.replacing("04A1B2C3D4E5F6", with: "=\"04A1B2C3D4E5F6\""),
            #"[{"UID":"04a1b2c3d4e5f6","url":"https://a.co/1","label":"Tea, \"hot\""},{"uid":null,"url":"https://a.co/2","label":"Café"}]"#,
            #"{"uid":"04a1b2c3d4e5f6","url":"https://a.co/1","label":"Tea, \"hot\""}\#n{"url":"https://a.co/2","label":"Café"}"#,
        ]
        let utf16: [UInt8] = ("\u{FEFF}" + clean).utf16.flatMap { $0.littleEndianBytes(2) }
        return texts.map { Array($0.utf8) } + [utf16]
    }()

    @Test(arguments: savedForms)
    func aListIsTheSameHoweverItWasSaved(contents: [UInt8]) throws {
        let (list, clean) = (
            try CardList(path: scratch.write("l", contents)), try CardList(path: scratch.write("c", Self.clean))
        )
        #expect(list.rows.map(\.order.label) == ["Tea, \"hot\"", "Café"])
        #expect(list.warnings.isEmpty)
        #expect(list.rows.map(\.identity) == clean.rows.map(\.identity))
    }

    @Test(arguments: [
        ("uid,url\n4.12346E+12,https://a.co", "turned into a number"),
        ("uid,url\n4123456789012,https://a.co", "turned into a number"),
        ("uid,url\n41234567890000,https://a.co", "turned into a number"),
        (#"[{"uid":4123456789012,"url":"https://a.co"}]"#, "turned into a number"),
        ("uid,url\n08A1B2C3,https://a.co", "Random ID"),
        (
            "uid,url\n04123456789012,https://a.co\n04123456789012,https://b.co",
            "line 3: card 04123456789012 already has line 2"
        ),
        ("url,label\nhttps://a.co,x\n,y", "line 3: it has neither"), ("url,label\nhttps://a.co,a,b", "more cells"),
        ("url,URL\na:b,a:b", "twice"),
        ("url,k0\nhttps://a.co,\(key(1).exposedHex())", "k1 is missing"),
        ("url\nhttps://a.co/\(String(repeating: "x", count: 200))", "too long"),
        ("url,label\nhttps://a.co,\"open", "never closed"), ("url\n", "no card"), ("guest,amount\na,1", "header"),
        ("url\na.co", "no scheme"),
        ("link\nhttp://a.co/new?a=1", "plain http"), ("url,k0 hex\nhttps://a.co,00", "is unknown"),
        ("url\nboltcard://program?url=x", "deep link"), ("link,url\nhttps://a.co/new,https://a.co", "as well as"),
        ("Card name,Counter,Wallet,Max tx,Daily tx limit\na,1,w,1,1", "LNbits"),
    ])
    func aBadListNamesItsCause(text: String, cause: String) async {
        let error = await expectError(.badFile) { try CardList(path: scratch.write("l", text)) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
    }

    @Test func rowsGoToTheirCardsAndTheRestInOrderAcrossRestarts() async throws {
        let (bench, tags) = (try Bench(), (0..<4).map { _ in SoftwareTag() })
        let text =
            "uid,url,label,k0,k1,k2,k3,k4\n,https://a.co/1,one\n\(tags[1].uid),lnurlw://a.co/2,two,\(Self.keys.cells)\n,https://a.co/1,one\n"
        let workbench = BoltWorkbench(programmer: try bench.profile.programmer(registry: bench.registry))
        func lay(_ tag: SoftwareTag, tear: Tear? = nil) async throws -> CardOutcome {
            try await workbench.program(
                Wire(tag, tear: tear).host, from: workbench.progress(of: CardList(path: scratch.write("l", text))))
        }
        await expectError(.cardLost) { try await lay(tags[0], tear: Tear(index: 14, takesEffect: true)) }
        #expect(try await lay(tags[1]).status == .programmed)
        #expect(try await tags[1].tap().hasPrefix("lnurlw://a.co/2?p="))
        #expect(tags[1].keys == Self.keys)
        #expect(try await lay(tags[1]).status == .alreadyProgrammed)
        #expect(try await lay(tags[2]).label == "one")
        #expect(try !workbench.progress(of: CardList(path: scratch["l"])).isComplete())
        #expect(try await lay(tags[0]).url?.hasPrefix("https://a.co/1?picc_data=") == true)
        #expect(try workbench.progress(of: CardList(path: scratch["l"])).isComplete())
        await expectError(.noRow) { try await lay(tags[3]) }
        #expect(tags[3].isBlank)

        try await bench.wipe(Wire(tags[1]))
        #expect(try await lay(tags[1]).generation == 1)
        try await bench.expectProgrammed(tags[1])
    }

    @Test(arguments: [
        ("https://a.co/new?a=1", "a.co"), ("http://127.0.0.1:80/x", "127.0.0.1"), ("http://[::1]:80/x", "[::1]"),
        ("HTTP://LOCALHOST", "localhost"),
        ("http://abc.onion/x", "abc.onion"), ("boltcard://program?url=https%3A%2F%2Fa.co%2Fx", "a.co"),
        ("http://a.co/x", nil),
        ("http://127.0.0.1.a.co/", nil), ("http://127.0.0.08/", nil), ("http://127.0.0.1@a.co/", nil),
        ("http://a.co\\.onion/", nil),
        ("http://a.co?.onion", nil),
        ("boltcard://program?url=http%3A%2F%2Fa.co", nil), ("boltcard://program?url=file%3A%2F%2F%2Fetc", nil),
        ("boltcard://pay?url=https://a.co", nil),
        ("lnurlw://a.co/ln", nil), ("{}", nil),
    ])
    func plainHTTPIsOnlyForLoopbackAndOnions(text: String, host: String?) {
        #expect((try? BoltLink(text))?.description == host)
    }

    @Test func aDeepLinkKeepsItsQuery() throws {
        for text in [
            "boltcard://reset?url=https%3A%2F%2Fa.co%2F%3Fa%3D1%26wipe%3Dtrue",
            "boltcard://reset?url=https://a.co/?a=1&wipe=true",
        ] {
            #expect(try BoltLink(text).address == "https://a.co/?a=1&wipe=true")
        }
    }

    #if QR
    @Test func theWipeCodeIsDrawnModuleForModule() throws {
        let code = try QRCode(BoltKeys.wipeJSON(Self.keys, uid: UID("04A1B2C3D4E5F6")!))
        let drawn = code.lines.flatMap { line in [line.map { " ▄".contains($0) }, line.map { " ▀".contains($0) }] }
        #expect(Array(drawn.dropLast()) == code.modules)
        // Version 10 is the smallest that holds 260 bytes; then the quiet zone and a finder pattern's top row.
        try #require(code.modules.count == 57 + 8)
        #expect(code.modules[4].prefix(12).map { $0 ? "1" : "0" }.joined() == "000011111110")
    }
    #endif
}
