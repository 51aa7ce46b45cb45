import NTAG424IO
import NTAG424Tables
import Testing

@testable import NTAG424Jobs
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct FileSettingsTests {
    @Test(arguments: [
        "00 E0EE", "03 3023", "40 E0EE 01 FFFF", "40 00E0 C1 FF12 260000 490000 490000", "40 00E0 41 FEEF FFFFFF",
        "41 00E0 F1 F1E2 100000 1E0000 080000 300000 400000 800000 E80300",
        "40 00E0 C9 FF12 100000 300000 100000 400000",
    ])
    func settingsDecodeAndEncodeAgain(hex: String) throws {
        #expect(try FileSettings(decoding: bytes(hex)).encoded == bytes(hex))
    }

    /// One for each refusal of table 71, then the ranges of table 69.
    @Test(arguments: [
        "00 E05E", "40 00E0 01 FF1F 100000", "40 00E0 81 FFFF", "40 00E0 81 F1EF 100000",
        "40 00E0 81 FFE2 100000 000000 1D0000", "40 00E0 41 FFE2 100000 000000 010000",
        "40 00E0 C1 FF12 100000 000000 2F0000",
        "40 00E0 D1 FFE2 200000 000000 000000 130000 200000 800000",
        "40 00E0 D1 FFE2 000000 3F0000 000000 200000 200000 800000",
        "40 00E0 D1 FF12 000000 000000 1F0000 200000 800000", "40 00E0 C1 FFEF 100000 1D0000", "40 00E0 D1 FF1F 000000",
        "40 00E0 91 FF12 000000 000000 200000 200000 800000", "40 00E0 A1 FF1F 000000 010000",
        "40 00E0 C1 FF1F E10000", "40 00E0 C1 FF12 000000 410000 400000", "40 00E0 C1 FF12 000000 000000 F10000",
        "40 00E0 D1 FF12 000000 210000 200000 200000 800000", "40 00E0 D1 FF12 000000 000000 200000 100000 800000",
        "40 00E0 C1 FF1E 000000", "40 00E0 C1 FF12 260000 490000", "00 E0EE 00",
    ])
    func whatTheTagRefusesCannotBeHeld(hex: String) {
        #expect(throws: FileSettings.DecodingFlaw.self) { try FileSettings(decoding: bytes(hex)) }
    }

    @Test func theInitializerNamesTheFlaw() async {
        let mac = Mirroring.MAC(key: .key2, inputOffset: 0, offset: 40)
        let identity = Mirroring.Identity.encrypted(key: .key1, offset: 0, includesUID: true)
        #expect(throws: Never.self) { try Mirroring(identity: identity, counter: .init(), mac: mac) }
        let error = await expectError(.badSettings) {
            try Mirroring(identity: identity, counter: .init(), mac: mac, cipher: .lrp)
        }
        #expect(error?.message.hasSuffix("{picc} at PICCDataOffset 0 overlaps {mac} at SDMMACOffset 40") == true)
        await expectError(.badSettings) {
            try Mirroring(identity: .plain(uidOffset: .max, counterOffset: nil), counter: nil, mac: nil)
        }
        await expectError(.badSettings) {
            try Mirroring(identity: .plain(uidOffset: nil, counterOffset: 0), counter: nil, mac: nil)
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct NDEFTests {
    @Test func recordsHaveTheirWireForm() throws {
        #expect(NDEFMessage([NDEFRecord(uri: "https://www.a.co")]).bytes == bytes("D1 01 05 55 02 612E636F"))
        #expect(NDEFMessage([try NDEFRecord(text: "é")]).bytes == bytes("D1 01 05 54 02 656E C3A9"))
    }

    @Test func severalRecordsShortAndLongComeBack() throws {
        let message = NDEFMessage([
            try NDEFRecord(text: "héllo", language: "fr"), NDEFRecord(uri: "tel:123"),
            try NDEFRecord(format: .media, type: Array("a/b".utf8), id: [7], payload: .zeros(300)),
        ])
        let parsed = try NDEFMessage(bytes: message.bytes)
        #expect(parsed == message)
        #expect(parsed.url == "tel:123")
        #expect(parsed.records[0].text ?? ("", "") == ("héllo", "fr"))
    }

    @Test(arguments: [
        "D1 01 07 54 82656E 0068 00E9", "D1 01 09 54 82656E FFFE 6800 E900", "B1 01 04 54 02656E68 56 00 02 C3A9",
    ])
    func textComesInUTF16AndInChunks(hex: String) throws {
        #expect(try NDEFMessage(bytes: bytes(hex)).records.map(\.text?.text) == ["hé"])
    }

    @Test func bytesBehindTheLengthAreIgnored() throws {
        #expect(try NDEFMessage(file: bytes("0000 D1010255 0061")).records.isEmpty)
    }

    @Test(arguments: [
        "D1", "D1 01 05 55 00", "91 01 01 55 00", "51 01 01 55 00", "C1 01 FFFFFFFF 55", "D6 00 00",
        "D0 00 00 D0 00 00",
    ])
    func aBrokenMessageIsAnError(hex: String) async {
        await expectError(.badNDEF) { try NDEFMessage(bytes: bytes(hex)) }
    }
}

@Suite(.timeLimit(.minutes(30))) struct TemplateTests {
    @Test(arguments: [
        ("lnurlw://a.co/ln", "lnurlw://a.co/ln?p={picc}&c={mac}"),
        ("LNURLW://a.co?x=1", "LNURLW://a.co?x=1&p={picc}&c={mac}"),
        ("https://a.co/t?", "https://a.co/t?picc_data={picc}&cmac={mac}"),
        ("https://a.co/#top", "https://a.co/?picc_data={picc}&cmac={mac}#top"),
    ])
    func aBaseGetsTheUsualParameters(base: String, template: String) throws {
        #expect(try URLTemplate(base: base).description == template)
    }

    @Test func aBoltCardGetsTheBoltSettings() throws {
        let layout = try CardLayout(URLTemplate(base: "lnurlw://card.example.com/ln"))
        #expect(layout.settings.encoded == bytes("40 00E0 C1 FF12 260000 490000 490000"))
        #expect(layout.file.starts(with: bytes("0057 D10153 5500")))
    }

    @Test func aPrefixUnderTheMACIsNotAbbreviated() throws {
        for (template, code) in [
            ("{mac_start}https://www.a.co/", 0), ("https://{mac_start}www.a.co/", 4),
            ("https://www.{mac_start}a.co/", 2),
        ] {
            let layout = try CardLayout(URLTemplate(template + "?p={picc}&c={mac}"))
            #expect(layout.file[6] == code)
            #expect(layout.settings.mirroring?.mac?.inputOffset == 7)
        }
    }

    @Test(arguments: [
        "https://a.co/?p={picc}", "https://a.co/?p={picc}&c={cmac}", "https://a.co/?p={picc&c={mac}",
        "https://a.co/}{mac}",
        "https://a.co/?p={picc}&q={picc}&c={mac}", "https://a.co/?p={picc}&u={uid}&c={mac}",
        "https://a.co/?c={mac}&p={mac_start}{picc}",
        "https://a.co/?p={picc}&e={enc}&c={mac}", "https://a.co/?u={uid}&e={mac_start}{enc}&c={mac}",
        "https://a.co/?p={picc}&e={mac_start}{enc:17}&c={mac}", "https://a.co/?p=1&p={picc}&c={mac}",
        "https://a.co/\n?p={picc}&c={mac}",
    ])
    func aTemplateThatCannotWorkIsRefused(text: String) async {
        await expectError(.badTemplate) { try URLTemplate(text) }
    }

    @Test func theLongestURLFitsAndOneMoreCharacterIsRefused() async throws {
        let template = { (count: Int) in
            try URLTemplate("https://\(String(repeating: "a", count: count))?p={picc}&c={mac}")
        }
        #expect(try CardLayout(template(195)).file.count == 256)
        let error = await expectError(.badTemplate) { try CardLayout(template(196)) }
        #expect(error?.hint == "take at least 1 of its characters away")
        await expectError(.badTemplate) { try CardLayout(template(195), cipher: .lrp) }
        await expectError(.badTemplate) { try CardLayout(template(100_000)) }
    }
}

@Suite(.timeLimit(.minutes(30))) struct InputTests {
    private func lines(_ contents: [UInt8]) throws -> [String] {
        let scratch = Scratch()
        var reader = try RecordReader(Descriptor(path: scratch.write("in", contents)), about: InputOptions())
        var lines: [String] = []
        while let record = try reader.next() {
            lines.append("\(record.number):" + (record.flaw == nil ? String(utf8: record[0]) : "long"))
        }
        return lines
    }

    @Test func linesComeOutTheSameHoweverTheyWereSaved() throws {
        let text = "ab\r\n\r\n  é😀 \r\nc"
        let (big, little) = (
            text.utf16.flatMap { $0.bigEndianBytes(2) }, text.utf16.flatMap { $0.littleEndianBytes(2) }
        )
        let forms = [
            Array(text.utf8), bytes("EFBBBF") + text.utf8, bytes("FEFF") + big, bytes("FFFE") + little,
            text.utf8.filter { $0 != 10 },
        ]
        for form in forms { #expect(try lines(form) == ["1:ab", "3:é😀", "4:c"]) }

    }

    @Test func anEndlessLineIsOneLine() throws {
        #expect(try lines([UInt8](repeating: 65, count: 2_500_000) + Array("\nb\n".utf8)) == ["1:long", "2:b"])
    }

    @Test(arguments: [
        #"{"a":01}"#, #"{"a":1.2.3}"#, #"{"a":tru}"#, #"{"a" 1}"#, #"{"a":"\q"}"#, "[1,,2]", "[1] 2", #"["a"#,
        "{\"a\":\"\n\"}",
        "[1}", "-", #"{a:1}"#,
    ])
    func invalidJSONIsRefused(text: String) {
        #expect(throws: FormatFlaw.self) { try JSON(parsing: Array(text.utf8)) }
    }

    @Test func eachKindOfJSONValueIsRead() throws {
        let text = #" { "b" : [-1, 2.5, 1e2, true, null, {}], "a\u00E9":"\/\ud83d\ude00\\" } "#
        #expect(try JSON(parsing: Array(text.utf8)).text == #"{"aé":"/😀\\","b":[-1,2.5,100,true,null,{}]}"#)
    }

    @Test func deepJSONIsRefused() throws {
        let nested = { (depth: Int) in [UInt8](repeating: 0x5B, count: depth) + [UInt8](repeating: 0x5D, count: depth) }
        #expect(throws: Never.self) { try JSON(parsing: nested(32)) }
        #expect(throws: FormatFlaw.self) { try JSON(parsing: nested(33)) }
    }

    @Test func textCannotSteerATerminalOrBreakJSON() throws {
        let text = "a\"\\\u{1B}[2J\u{9B}\u{202E}\n"
        #expect(text.printable == #"a"\\u{1B}[2J\u{9B}\u{202E}\u{A}"#)
        #expect(text.json.text.utf8.allSatisfy { (0x20..<0x7F).contains($0) })
        #expect(try JSON(parsing: Array(text.json.text.utf8)) == text.json)
    }
}
