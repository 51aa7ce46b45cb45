import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct VerifierTests {
    /// AN12196, table 5.
    private static let picc = "EF963FF7828658A599F3041510671E88"
    private static let mac = "94EED9EE65337086"
    private static let zeroKeys = Keyring(metaKey: .factory, fileKey: .factory)

    private func outcome(_ url: String, template: String? = "https://a.co/t?p={picc}&c={mac}") throws -> String {
        let verifier = TapVerifier(template: try template.map { try URLTemplate($0) }, keys: Self.zeroKeys)
        do {
            return "counter \(try verifier.verify(url).counter ?? 0)"
        } catch {
            return error.kind == .invalid ? "invalid" : error.reason
        }
    }

    private func tap(_ template: String, cipher: CipherMode = .aes) async throws -> String {
        try await SoftwareTag().with {
            $0.cipher = cipher
            $0.tamper = TagMemory.Tamper(showing: Array("OC".utf8))
            $0.set(try CardLayout(URLTemplate(template), cipher: cipher))
        }.tap()
    }

    @Test(arguments: [
        "https://a.co/t?p=\(picc)&c=\(mac)", "LNURLW://b.org/x/y?c=\(mac)&p=\(picc)",
        "/t?shop=1&p=\(picc)&x&c=\(mac)&utm=a/b#top",
        "https://a.co/t?P=\(picc.lowercased())&C=\(mac.lowercased())", "p=\(picc)&c=\(mac)",
    ])
    func whatTheMACDoesNotCoverMayChange(url: String) throws {
        #expect(try outcome(url) == "counter 61")
        #expect(try outcome(url, template: nil) == "counter 61")
    }

    @Test(arguments: [
        ("?p=\(picc.dropLast(2))&c=\(mac)", "p has 30 digits, not 32"),
        ("?p=\(picc)&c=\(mac)00", "c has 18 digits, not 16"),
        ("?p=\(picc)", "c is missing"), ("", "p is missing"), ("?p=\(picc)&c=\(mac)&c=\(mac)", "c is repeated"),
        ("?p=\(picc)&c=\(mac)&P=1", "p is repeated"),
        ("?p=G\(picc.dropFirst())&c=\(mac)", "p holds a character that is no hex digit"),
        ("?p=\(picc)&c=0\(mac.dropFirst())", "invalid"), ("?p=0\(picc.dropFirst())&c=\(mac)", "invalid"),
    ])
    func aRefusalNamesItsField(url: String, reason: String) throws {
        #expect(try outcome(url) == reason)
    }

    @Test(arguments: [
        "https://a.co/?picc_data={picc}&cmac={mac}",
        "https://a.co/?picc_data={picc}&enc={mac_start}{enc:32}&cmac={mac}",
        "https://a.co/?e={picc}&c={mac}", "https://a.co/?e={picc}{mac}", "https://a.co/?e={picc}{mac_start}{enc}{mac}",
        "https://a.co/?uid={uid}&ctr={ctr}&cmac={mac}", "https://a.co/?uid={uid}&ctr={ctr}&c={mac}",
        "https://a.co/?uid={uid}x{ctr}x{mac}",
        "http://{mac_start}www.nxp.com/index.html?p={uid}x{ctr}&c={enc}&m={mac}",
    ])
    func theUsualShapesNeedNoTemplate(template: String) async throws {
        #expect(try outcome(await tap(template), template: nil) == "counter 1")
    }

    @Test(
        arguments: [
            "https://{mac_start}a.co/x?p={picc}&id=7&c={mac}&after=1",
            "https://a.co/t/{mac_start}{picc}/{enc:32}/{mac}/",
            "{mac_start}app://uid={uid}&ctr={ctr}&tt={tt}&mac={mac}", "https://a.co/#/{mac_start}tap/{uid}-{ctr}/{mac}",
            "https://a.co/?{mac_start}{picc}{enc}{mac}",
        ], CipherMode.allCases)
    func everyByteUnderTheMACCounts(template: String, cipher: CipherMode) async throws {
        let url = Array(try await tap(template, cipher: cipher).utf8)
        let verifier = TapVerifier(template: try URLTemplate(template), keys: Self.zeroKeys, cipher: cipher)
        #expect(try verifier.verify(String(decoding: url, as: UTF8.self)).cipher == cipher)
        let start = template.firstRange(of: "{mac_start}")!.lowerBound.utf16Offset(in: template)
        let end = url.count - template[template.firstRange(of: "{mac}")!.upperBound...].count
        for index in start..<end {
            var altered = url
            altered[index] = altered[index] == 0x31 ? 0x32 : 0x31
            #expect(throws: TapRejection.self, "byte \(index)") {
                try verifier.verify(String(decoding: altered, as: UTF8.self))
            }
        }
    }

    @Test func theTemplateSuppliesTheHostOfAPath() async throws {
        let template = "https://{mac_start}a.co/t?u={uid}&n={ctr}&c={mac}"
        let path = String(try await tap(template).dropFirst("https://a.co".count))
        #expect(try outcome(path, template: template) == "counter 1")
        #expect(try outcome("lnurlw://a.co" + path.lowercased(), template: template) == "counter 1")
        for prefix in ["https://b.co", "https://aa.co", "co", "/x"] {
            #expect(try outcome(prefix + path, template: template) == "invalid")
        }
    }

    @Test func aPathCountsFromItsEnd() async throws {
        let template = "https://a.co/t/{picc}/{mac}"
        let tail = try await tap(template).dropFirst("https://a.co/t".count)
        #expect(try outcome("/proxy/\(Self.picc)\(tail)/?x=1", template: template) == "counter 1")
    }

    @Test func tamperLettersAreReportedOnlyUnderTheMAC() async throws {
        for (template, letters) in [
            ("x:?{mac_start}t={tt}&p={picc}&c={mac}", "OC"), ("x:?t={tt}&p={picc}&c={mac}", nil),
        ] {
            let url = try await tap(template)
            #expect(try TapVerifier(template: URLTemplate(template), keys: Self.zeroKeys).verify(url).tamper == letters)
        }
    }

    @Test func noURLHoweverOddTraps() throws {
        var random = Seeded(state: 3)
        let parts = [
            "?", "&", "/", "#", "=", "p=", "c=", "e=", "uid=", "x", "é", Self.picc, Self.mac, "000000",
            "04DE5F1EACC040",
        ]
        let templates = [
            nil, "https://{mac_start}a.co/{picc}/?c={mac}", "?e={picc}{mac_start}{enc}{mac}",
            "{mac_start}x{uid}/{ctr}#{mac}",
        ]
        for template in templates {
            let verifier = TapVerifier(
                template: try template.map { try URLTemplate($0) }, keys: Keyring(metaKey: .factory, fileKey: key(1)))
            for _ in 0..<3000 {
                let url = (0..<Int.random(in: 0...9, using: &random)).map { _ in parts.randomElement(using: &random)! }
                    .joined()
                #expect((try? verifier.verify(url)) == nil)
            }
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct LayoutMemoTests {
    /// A verifier that has seen the good URL must judge each altered one as a new verifier does.
    @Test(arguments: [
        "https://a.co/t?p={picc}&c={mac}", "/{uid}x{ctr}x{mac}", "x:{mac_start}a?u={uid}&c={mac}&n={ctr}",
    ])
    func rememberingChangesNoVerdict(text: String) async throws {
        let template = try URLTemplate(text)
        let url = Array(try await SoftwareTag().with { $0.set(try CardLayout(template)) }.tap().utf8)
        let make = { TapVerifier(template: template, keys: Keyring(metaKey: .factory, fileKey: .factory)) }
        let primed = make()
        for index in url.indices {
            for byte in Array("/:@G`g&0F".utf8) + [0x10, 0xB0, 0xFF] {
                var altered = url
                altered[index] = byte
                _ = try primed.verify(String(decoding: url, as: UTF8.self))
                let answers = [primed, make()].map { verifier in
                    Result { try verifier.verify(String(decoding: altered, as: UTF8.self)).counter }
                }
                #expect("\(answers[0])" == "\(answers[1])", "byte \(index)")
            }
        }
    }
}
