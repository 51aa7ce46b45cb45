import NTAG424IO
import Testing

@testable import NTAG424Crypto
@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct SimulatorTests {
    private static let templates = [
        "lnurlw://card.example.com/ln?p={picc}&c={mac}", "https://www.example.com/t?uid={uid}&ctr={ctr}&cmac={mac}",
        "https://{mac_start}example.com/{uid}x{ctr}?t={tt}&m={mac}#end",
        "https://example.com/t?p={picc}&e={mac_start}{enc:32}&c={mac}", "{text}Café, \"{picc}\" {mac}",
        "{binary:E180016140622E636F}{picc}{mac}",
    ]

    @Test(arguments: templates, [CipherMode.aes, .lrp])
    func itGivesWhatAProgrammedSoftwareTagGives(text: String, cipher: CipherMode) async throws {
        let template = try URLTemplate(text)
        for scheme in KeyScheme.all {
            let keys = Keyring(try KeyDerivation(scheme, master: MasterKey(hex: User.master)))
            var options = TapSimulator.Options(seed: 7)
            let tag = SoftwareTag(chip: .tagTamper)
            (options.uid, options.generation, options.cipher) = (tag.uid, 3, cipher)
            if template.has(.fileData) { (options.fileData, options.tamperOffset) = ([1, 2, 3], 20) }
            let simulator = try TapSimulator(template: template, keys: keys, options: options)
            let layout = try CardLayout(
                template, cipher: cipher, options: .init(fileData: options.fileData, tamperOffset: options.tamperOffset)
            )
            _ = try tag.with {
                $0.set(layout)
                $0.set(try keys.keys(for: $0.uid, generation: 3), version: 1)
                $0.cipher = cipher
                $0.tamper?.isEnabled = true
            }
            var random = Seeded(state: 7)
            _ = random.next()
            tag.random = { random.bytes($0) }
            for counter: UInt32 in 1...2 {
                let tap = try simulator.next()
                let verified = try TapVerifier(template: template, keys: keys, cipher: cipher)
                    .verify(tap.url, generation: 3)
                #expect(try await tag.tap() == tap.url, "\(scheme)")
                #expect(verified.uid == tag.uid)
                #expect(verified.counter == counter)
            }
        }
    }

    @Test(arguments: [0, 0x100_0000, UInt32.max])
    func aFirstCounterThatNoTapHasIsRefused(counter: UInt32) {
        var options = TapSimulator.Options()
        options.firstCounter = counter
        let error = #expect(throws: NTAGError.self) {
            try TapSimulator(template: nil, keys: Keyring(metaKey: .factory, fileKey: .factory), options: options)
        }
        #expect(error?.code == .usage)
    }

    /// Given the padding that NXP's tag drew, it prints NXP's URL.
    @Test(arguments: ["EF963FF7828658A599F3041510671E88", "FDE4AFA99B5C820A", "FD91EC264309878B"])
    func itReproducesTheURLsOfAN12196(picc: String) throws {
        let cases = try JSON(parsing: Files.readText("\(repository)/Fixtures/an12196.json")).array("cases")
        let vector = try #require(cases.first { $0["input"]?.field("url")?.contains(picc) == true })
        let (input, expected) = try (vector.member("input"), vector.member("expected"))
        let url = try input.string("url")
        let digits = try #require(url.firstMatch(of: /=([0-9A-F]{32})&/)).1
        let plaintext = AES(.decrypt, key: Block()).process(Block(bytes(String(digits))))
        var options = TapSimulator.Options()
        (options.uid, options.fileData) = (try expected.uid("uid"), expected.field("file_data").map(bytes))
        let simulator = try TapSimulator(
            template: URLTemplate(input.string("template")), keys: Keyring(metaKey: .factory, fileKey: .factory),
            options: options)
        simulator.random = { _ in plaintext.bytes }
        let taps = try (0..<expected.integer("counter") as Range<Int>).map { _ in try simulator.next() }
        #expect(taps.last?.url == url)
    }

    @Test func manyCardsHaveDistinctUIDsAndTapInTurn() throws {
        let keys = Keyring(metaKey: nil, fileKey: key(1))
        let simulator = try TapSimulator(template: nil, keys: keys, options: .init(cards: 3000))
        let taps = try (0..<6000).map { _ in try simulator.next() }
        #expect(Set(taps.map(\.uid)).count == 3000)
        #expect(taps.allSatisfy { $0.uid.bytes[0] == 0x04 })
        #expect(taps.prefix(3000).map(\.uid) == taps.suffix(3000).map(\.uid))
        #expect(taps.map(\.counter) == (0..<6000).map { $0 / 3000 + 1 })
    }

    @Test func whatNoVerifierWouldAcceptIsRefused() async throws {
        let derived = Keyring(try KeyDerivation(.bolt, master: MasterKey(hex: User.master)))
        await expectError(.badTemplate) {
            try TapSimulator(template: URLTemplate("https://a.example/?n={ctr}&c={mac}"), keys: derived)
        }
        await expectError(.usage) {
            try TapSimulator(template: URLTemplate(Self.templates[0]), keys: Keyring(metaKey: nil, fileKey: key(1)))
        }
        await expectError(.usage) { try TapSimulator(template: nil, keys: derived, options: .init(cards: 0)) }
        await expectError(.verifyOnly) { try TapSimulator(template: nil, keys: derived.forVerifying) }
    }
}
