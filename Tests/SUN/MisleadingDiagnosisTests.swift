import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// A diagnosis names the true cause, and no template that it prints hides what the chip may change.
@Suite(.timeLimit(.minutes(30))) struct MisleadingDiagnosisTests {
    private static let factoryKeys = Keyring(metaKey: .factory, fileKey: .factory)
    private static let uid = UID("04A1B2C3D4E580")!
    private static let blankURL =
        "example.com/t?picc_data=\(String(repeating: "0", count: 32))&cmac=\(String(repeating: "0", count: 16))"

    private func explain(_ url: String, keys: Keyring = factoryKeys) -> TapExplainer.Explanation {
        TapExplainer(template: nil, keys: keys).explain(url)
    }

    /// A tap whose MAC covers the text from `{mac_start}` on, with these letters for `{tt}`.
    private func tap(_ template: String, letters: String = "CC", fileData: String? = nil) async throws -> String {
        let options = CardLayout.Options(fileData: fileData.map { Array($0.utf8) })
        let layout = try CardLayout(URLTemplate(stored: template.replacing("{tt}", with: letters)), options: options)
        return try await SoftwareTag(uid: Self.uid).with { $0.set(layout) }.tap()
    }

    private func tag(file: [UInt8], settings: String? = nil) throws -> SoftwareTag {
        try SoftwareTag(uid: Self.uid).with { memory in
            memory[.ndef].contents.overwrite(at: 0, with: file)
            if let settings { memory[.ndef].settings = try FileSettings(decoding: bytes(settings)) }
        }
    }

    @Test(arguments: [
        "https://example.com/c?{mac_start}uid={uid}&ctr={ctr}&tt={tt}&cmac={mac}",
        "https://example.com/{mac_start}{picc}/{tt}/{mac}", "https://example.com/c?d={mac_start}{picc}{tt}{mac}",
        "https://example.com/c?d={mac_start}{uid}x{ctr}x{tt}x{mac}",
        "https://example.com/c?p={picc}&d={mac_start}{enc:48}&seal={tt}&c={mac}",
    ])
    func anOpenedSealShowsUnderThePrintedTemplate(template: String) async throws {
        let cure = try #require(explain(try await tap(template)).cure)
        #expect(cure.template.description == template)
        let opened = try await tap(template, letters: "OO")
        #expect(try TapVerifier(template: cure.template, keys: Self.factoryKeys).verify(opened).tamper == "OO")
    }

    @Test(arguments: [("{enc}", "CC", "0"), ("{enc:32}", "1234OC", "4"), ("{enc}", "FOOD", nil)])
    func fileDataBecomesAPlaceholder(field: String, plaintext: String, offset: String?) async throws {
        let template = "https://example.com/n?p={picc}&e={mac_start}\(field)&m={mac}"
        let cure = try #require(explain(try await tap(template, fileData: plaintext)).cure)
        #expect(cure.template.description == template)
        #expect(cure.options.drop { $0 != "--tamper-offset" }.dropFirst().first == offset)
    }

    @Test func lettersInDoubtGetNoCure() async throws {
        let explanation = explain(try await tap("https://example.com/{mac_start}CC/{picc}/{tt}/{mac}"))
        #expect(explanation.cure == nil)
        #expect(explanation.advice?.contains("several places that could be {tt}") == true)
    }

    @Test func lettersThatAValidTapLeavesUnreadAreNamed() async throws {
        let plain = explain(try await tap("https://example.com/t?p={picc}&c={mac}&tt={tt}", letters: "OO"))
        #expect(plain.advice?.contains("the verdict ignores them") == true)
        let template = "https://example.com/t?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}"
        #expect(explain(try await tap(template, fileData: "OO")).advice?.contains("tamper offset of 0") == true)
        #expect(explain(try await tap(template, fileData: "hello")).advice == nil)
    }

    @Test(arguments: ["*", "#", "_", "P", "p", "F", "1"])
    func anyRepeatedCharacterIsAPlaceholder(filler: String) throws {
        let run = { String(repeating: filler, count: $0) }
        for (url, template) in [
            ("https://a.co/t?p=\(run(32))&c=\(run(16))", "https://a.co/t?p={picc}&c={mac}"),
            ("https://a.co/\(run(14))?c=\(run(6))&mac=\(run(16))", "https://a.co/{uid}?c={ctr}&mac={mac}"),
        ] {
            #expect(try URLTemplate(base: url).description == template)
            #expect(explain(url).causes.map { $0.contains("mirror is off") } == [true])
        }
    }

    @Test(arguments: ["https://a.co/aaaaaaaaaaaaaaaa/111111", "https://a.co/------/t"])
    func aRepeatedCharacterInTextIsNone(base: String) throws {
        #expect(try URLTemplate(base: base).description == base + "?picc_data={picc}&cmac={mac}")
    }

    @Test(arguments: [
        ("https://a.co/?[[p={picc}&m={mac}", "{mac_start}"), ("https://a.co/t?u=^{uid}&n={ctr}&m={mac}", "{mac_start}"),
        ("https://lnurlw://a.co/ln?p={picc}&c={mac}", "one scheme"),
        ("https://a.co/?{mac_start}p={picc}&tt=CC&c={mac}", "tt={tt}"),
    ])
    func whatNobodyMeansIsRefusedUnlessItIsStored(text: String, cure: String) async throws {
        let error = await expectError(.badTemplate) { try URLTemplate(text) }
        #expect(error?.hint.contains(cure) == true)
        let verifier = try TapVerifier(template: URLTemplate(stored: text), keys: Self.factoryKeys)
        #expect(try await verifier.verify(tap(text)).uid == Self.uid)
    }

    @Test(arguments: [
        ("?nfc=04A1B2C3D4E580x000007", "has no MAC"), ("?uid=04A1B2C3D4E580&ctr=000007", "has no MAC"),
        ("?picc_data=5E5C236A25FA38D76D74724DC7C9893A", "has no MAC"),
        ("?uid=04A1B2C3D4E580x000004x0000000000000000", "placeholders for {mac}"),
        ("?picc_data=5E5C236A25FA38D76D74724DC7C9893A&cmac=****************", "placeholders for {mac}"),
    ])
    func aTagThatMirrorsNoMACIsNamed(query: String, cause: String) {
        #expect(explain("https://example.com/" + query).causes.map { $0.contains(cause) } == [true])
    }

    @Test(arguments: [0, 2, 6])
    func aMACThatStartsInTheHeaderIsNamed(offset: Int) async throws {
        let tag = try tag(
            file: bytes("0053D1014F5504") + Self.blankURL.utf8, settings: "40E0EEC1FF12 1F0000 0\(offset)0000 450000")
        let cause = "range starts at offset \(offset)"
        #expect(try await explain(tag.tap()).causes.map { $0.contains(cause) } == [true])
        #expect(try await tag.connect().info().warnings.contains { $0.contains(cause) })
    }

    @Test(arguments: ["0056 0353 D1014F5504", "0353 D1014F5504", "0103A00C34 0353 D1014F5504"])
    func aType2WrapperIsNamed(start: String) async throws {
        let tag = try tag(file: bytes(start) + Self.blankURL.utf8 + [0xFE])
        let error = await expectError(.badNDEF) { try await tag.connect().readNDEF() }
        #expect(error?.message.contains("Type 2") == true)
        #expect(try await tag.connect().info().warnings.contains { $0.contains("Type 2") })
    }

    @Test func aDoubledSchemeIsNamed() async throws {
        let tag = try tag(
            file: bytes("005CD101585504") + "lnurlw://\(Self.blankURL)".utf8, settings: "40E0EEC1FF122800004E00004E0000"
        )
        #expect(try await tag.connect().info().warnings.contains { $0.contains("scheme twice") })
        #expect(try await explain(tag.tap()).causes.map { $0.contains("scheme twice") } == [true])
    }

    @Test func aSmartPosterHasATemplate() async throws {
        let file = bytes("0063D1025E537091014F5504") + Self.blankURL.utf8 + bytes("5101075402656E53686F65")
        let info = try await tag(file: file, settings: "40E0EEC1FF122400004A00004A0000").connect().info()
        #expect(info.template?.description == "https://example.com/t?picc_data={picc}&cmac={mac}")
    }

    @Test(arguments: ["0273686F70", "73686F7002", "D27600008501010373686F70"])
    func aKeyNumberInTheInputOfAN10922IsFound(suffix: String) async throws {
        let keys = { Keyring(try KeyDerivation(.an10922, master: Bench.master, suffix: bytes($0)), metaKey: key(0xB1)) }
        let tag = try SoftwareTag(uid: Self.uid).with {
            $0.set(try CardLayout(URLTemplate(base: Bench.base)))
            $0.set(try keys(suffix).keys(for: Self.uid, generation: 0), version: 1)
        }
        let options = try await explain(tag.tap(), keys: keys("73686F70")).cure?.options
        #expect(options?.drop { $0 != "--suffix" }.dropFirst().first == suffix)
    }
}
