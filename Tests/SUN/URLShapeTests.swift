import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

private let factoryKeys = Keyring(metaKey: .factory, fileKey: .factory)
private let (picc, mac) = ("5E5C236A25FA38D76D74724DC7C9893A", "B76B3E5157143117")

private func tap(_ template: String, cipher: CipherMode = .aes) async throws -> String {
    try await SoftwareTag(uid: UID("04DE5F1EACC040")).with {
        $0.cipher = cipher
        $0.set(try CardLayout(URLTemplate(template), cipher: cipher))
    }.tap()
}

extension TapVerifier {
    fileprivate convenience init(_ template: String?, cipher: CipherMode = .aes) throws {
        self.init(template: try template.map { try URLTemplate($0) }, keys: factoryKeys, cipher: cipher)
    }

    fileprivate func outcome(_ url: String) -> String {
        do {
            return "counter \(try verify(url).counter ?? 0)"
        } catch {
            return error.kind == .invalid ? "invalid" : error.reason
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct UsualNameTests {
    @Test(arguments: ["picc", "piccdata", "PiccData", "picc_data", "e", "p"], ["cmac", "CMAC", "mac", "c", "m"])
    func eachNameOfThePICCDataGoesWithEachOfTheMAC(first: String, second: String) throws {
        #expect(try TapVerifier(nil).outcome("https://a.co/t?\(first)=\(picc)&\(second)=\(mac)") == "counter 1")
    }

    @Test(
        arguments: [
            "picc={picc}&enc={mac_start}{enc:32}&cmac={mac}", "piccdata={picc}&enc={mac_start}{enc}&mac={mac}",
            "e={picc}&m={mac}", "m={uid}x{ctr}x{mac}", "m={uid}{ctr}{mac}", "m={picc}{mac}", "m={picc}x{mac}",
            "uid={uid}&ctr={ctr}&m={mac}", "uid={uid}&counter={ctr}&cmac={mac}", "uid={uid}x{ctr}&cmac={mac}",
            "uid=04A1B2C3D4E580&picc={picc}&cmac={mac}",
            // Parameters of the page that have the name of a field.
            "e={picc}{mac}&m=1", "uid={uid}x{ctr}x{mac}&m=1&p=2", "uid={uid}&cmac={mac}&p=2&ctr={ctr}",
        ], CipherMode.allCases)
    func theseNeedNoTemplate(query: String, cipher: CipherMode) async throws {
        let url = try await tap("https://a.co/?" + query, cipher: cipher)
        #expect(try TapVerifier(nil, cipher: cipher).outcome(url) == "counter 1")
    }

    @Test func aFlawIsNamedAndNoRangeIsSearchedFor() async throws {
        let verifier = try TapVerifier(nil)
        #expect(verifier.outcome("?e=\(picc.dropLast(2))&m=\(mac)") == "e has 30 digits, not 32")
        #expect(verifier.outcome("?picc=\(picc)&cmac=\(mac)&cmac=\(mac)") == "cmac is repeated")
        #expect(verifier.outcome(try await tap("https://a.co/?{mac_start}picc={picc}&cmac={mac}")) == "invalid")
    }
}

@Suite(.timeLimit(.minutes(30))) struct AnyTextTests {
    @Test(
        arguments: [
            "https://a.co/?{mac_start}serial={any}&uid={uid}&ctr={ctr}&mac={mac}",
            "https://a.co/?serial={mac_start}{any}&uid={uid}&ctr={ctr}&mac={mac}",
            "https://a.co/?p={mac_start}{picc}&serial={any}&c={mac}",
            "https://a.co/?p={picc}&serial=No{mac_start}{any}&c={mac}",
            "https://{mac_start}a.co/01/{any}/21/{any}?p={picc}&c={mac}",
            "{mac_start}https://{any}.a.co/{picc}/{mac}", "https://a.co/t/{mac_start}{any}/{picc}/{mac}/{any}",
            "https://a.co{mac_start}/{any}?p={picc}&c={mac}", "https://a.co/{any}?p={picc}&c={mac}&n={any}",
            "https://a.co/?m={uid}x{ctr}x{mac}x{any}", "https://a.co/?m={any}x{uid}x{ctr}x{mac}{any}",
            "https://a.co/?m={uid}x{ctr}x{mac_start}{any}x{mac}", "https://a.co/{picc}-{any}-{mac}",
            "https://a.co/?d={mac_start}{any}-{picc}{enc}-{any}-{mac}", "{text}No. {mac_start}{any}, {uid}{ctr}{mac}",
        ], CipherMode.allCases)
    func oneTemplateVerifiesEveryTag(text: String, cipher: CipherMode) async throws {
        let verifier = try TapVerifier(text, cipher: cipher)
        for serial in ["7", "548721", "548722", "AX_00F", "0461205ABD2390"] {
            let url = try await tap(URLTemplate(text).filling(any: serial).description, cipher: cipher)
            #expect(verifier.outcome(url) == "counter 1", "\(url)")
        }
    }

    @Test func textUnderTheMACCannotBeChangedOrShadowed() async throws {
        let verifier = try TapVerifier("https://a.co/?{mac_start}serial={any}&p={picc}&c={mac}")
        let url = try await tap("https://a.co/?{mac_start}serial=548721&p={picc}&c={mac}")
        #expect(verifier.outcome(url.replacing("?", with: "?utm=1&")) == "counter 1")
        for forged in [
            "serial=548722", "serial=1548721", "xserial=548721", "serial=9&serial=548721", "a=/serial=548721",
        ] {
            #expect(verifier.outcome(url) == "counter 1")
            #expect(verifier.outcome(url.replacing("serial=548721", with: forged)) == "invalid", "\(forged)")
        }
        #expect(verifier.outcome(url + "&SERIAL=9") == "invalid")
    }

    @Test func aPathIsEnoughAndMayHaveSlashesInIt() async throws {
        let verifier = try TapVerifier("https://{mac_start}a.co/t/{any}?p={picc}&c={mac}")
        let url = try await tap("https://{mac_start}a.co/t/01/77?p={picc}&c={mac}")
        #expect(verifier.outcome(url) == "counter 1")
        #expect(verifier.outcome(url.replacing("https://a.co", with: "")) == "counter 1")
        #expect(verifier.outcome(url.replacing("a.co", with: "aa.co")) == "invalid")
    }

    @Test func rememberingChangesNoVerdict() async throws {
        let text = "https://a.co/{mac_start}{any}/?m={any}x{uid}x{ctr}x{mac}x{any}"
        let url = Array(try await tap(URLTemplate(text).filling(any: "1A2").description).utf8)
        let primed = try TapVerifier(text)
        for index in url.indices {
            for byte in "/x&0F".utf8 {
                var altered = url
                altered[index] = byte
                #expect(primed.outcome(String(decoding: url, as: UTF8.self)) == "counter 1")
                let line = String(decoding: altered, as: UTF8.self)
                #expect(try primed.outcome(line) == TapVerifier(text).outcome(line), "\(line)")
            }
        }
    }

    @Test func itHasALimit() throws {
        let verifier = try TapVerifier("?p={picc}&c={mac}-{any}")
        let url = "?p=\(picc)&c=\(mac)-" + String(repeating: "z", count: 256)
        #expect(verifier.outcome(url) == "counter 1")
        #expect(verifier.outcome(url + "z") == "{any} in c is longer than 256 bytes")
    }

    @Test(arguments: [
        "?m={any}{uid}{ctr}{mac}", "?m={any}{mac_start}{uid}{ctr}{mac}", "?p={picc}&c={mac}&n={any}{any}",
        "?p={picc}{any}&c={mac}", "?p={picc}{mac}0{any}", "?{any}={picc}&c={mac}",
        "?n=1&{mac_start}n={any}&p={picc}&c={mac}", String(repeating: "/{any}", count: 9) + "?p={picc}&c={mac}",
    ])
    func anAmbiguousTemplateIsRefused(text: String) async {
        await expectError(.badTemplate) { try URLTemplate(text) }
    }

    @Test func madeUpTextAvoidsWhatEndsIt() throws {
        let filled = try URLTemplate("?m={any}C{picc}-{any}Z{mac}").filling(any: "0CcZ")
        #expect(filled.description == "?m=0YcYC{picc}-0YcYZ{mac}")
    }
}

@Suite(.timeLimit(.minutes(30))) struct WrappingTests {
    private static let url = "https://example.com/t?picc_data=\(picc)&cmac=\(mac)"
    private static let encoded = "https%3A%2F%2Fexample.com%2Ft%3Fpicc_data%3D\(picc)%26cmac%3D\(mac)"
    private static let lnurl =
        "LNURL1DP68GURN8GHJ7ETCV9KHQMR99E3K7MF0D3HR7UPAX4ZN2SEJXVMYZV34GEQNXWZYXUMYGDE5XUERG3ZRXAPNJWPEXDQJVCEAGGMNVS3NG56NZ"
        + "DFHXY6RXVF3XUTHANX7"
    private static let cases: [(String, String)] = [
        (url.replacing("&", with: "&amp;"), "HTML-escaped"), (url.replacing("&", with: "&#38;"), "HTML-escaped"),
        (url.replacing("&", with: "&amp;amp;"), "HTML-escaped twice"),
        (url.replacing("&", with: "\\u0026").replacing("/", with: "\\/"), "JSON-escaped"),
        (encoded, "percent-encoded"), (encoded.replacing("%", with: "%25"), "percent-encoded twice"),
        (url.replacing("&", with: "%26"), "percent-encoded"),
        (
            "https://eur01.safelinks.protection.outlook.com/?url=\(encoded)&data=05%7C02&reserved=0",
            "inside another URL"
        ),
        (
            "https://www.google.com/url?q=https://example.com/t?picc_data%3D\(picc)%26cmac%3D\(mac)&sa=D",
            "inside another"
        ),
        ("/go?url=\(encoded.lowercased())", "inside another URL"),
        ("lightning:" + lnurl, "bech32"), (lnurl.lowercased(), "bech32"),
        ("https://a.co/?lightning=" + lnurl, "bech32"),
    ]

    @Test(arguments: cases, [nil, "https://example.com/t?picc_data={picc}&cmac={mac}"])
    func eachIsNamed(sample: (text: String, name: String), template: String?) throws {
        let checker = TapChecker(verifier: try TapVerifier(template), registry: nil)
        let reason = try #require(try checker.check([sample.text])[0].reason)
        #expect(reason.contains(sample.name), "\(reason)")
        #expect(!reason.contains(mac))
        let explanation = TapExplainer(template: try template.map { try URLTemplate($0) }, keys: factoryKeys)
            .explain(sample.text)
        #expect(explanation.status == .malformed)
        #expect(explanation.causes.map { $0.contains(sample.name) } == [true])
        let inner = try #require(explanation.advice?.split(separator: "'").last)
        #expect(try TapVerifier(nil).outcome(String(inner)) == "counter 1")
    }

    @Test func otherParametersMayBeEncoded() throws {
        let extra = "&from=https%3A%2F%2Fb.co%2F"
        #expect(try TapVerifier(nil).outcome(Self.url + extra + "&amp;x") == "counter 1")
        #expect(try TapVerifier(nil).outcome(Self.url.dropLast() + extra) == "cmac has 15 digits, not 16")
    }
}

@Suite(.timeLimit(.minutes(30))) struct TamperLetterTests {
    @Test(arguments: [("CC", true), ("OC", true), ("II", true), ("00", false), ("NT", false), ("C1", false)])
    func onlyAStatusIsReported(letters: String, isStatus: Bool) async throws {
        let expected = isStatus ? letters : nil
        let plain = try await tap("x:?{mac_start}t=\(letters)&p={picc}&c={mac}")
        #expect(try TapVerifier("x:?{mac_start}t={tt}&p={picc}&c={mac}").verify(plain).tamper == expected)

        let template = try URLTemplate("x:?p={picc}&e={mac_start}{enc}&c={mac}")
        let layout = try CardLayout(template, options: CardLayout.Options(fileData: Array(letters.utf8)))
        let encrypted = try await SoftwareTag().with { $0.set(layout) }.tap()
        #expect(
            try TapVerifier(template: template, keys: factoryKeys, tamperOffset: 0).verify(encrypted).tamper == expected
        )
    }
}

@Suite(.timeLimit(.minutes(30))) struct PlaceholderTests {
    /// `0*6` stands for six zeros.
    private func url(_ text: String) -> String {
        "https://a.co/" + text.replacing(/(.)\*(\d+)/) { String(repeating: String($0.1), count: Int($0.2)!) }
    }

    @Test(arguments: [
        ("t?picc_data=0*32&cmac=0*16", "t?picc_data={picc}&cmac={mac}"), ("t?c=X*16&e=X*48", "t?c={mac}&e={picc}"),
        ("t?uid=0*14x0*6x0*16", "t?uid={uid}x{ctr}x{mac}"), ("t?m=X*14xX*6xX*16", "t?m={uid}x{ctr}x{mac}"),
        ("t?m=x*38", "t?m={uid}x{ctr}x{mac}"), ("t?uid=x*14&ctr=x*6&cmac=x*16", "t?uid={uid}&ctr={ctr}&cmac={mac}"),
        ("0*20/0*16#top", "{uid}{ctr}/{mac}#top"), ("0*32/0*16", "{picc}/{mac}"), ("t?e=0*48", "t?e={picc}{mac}"),
        ("t?e=0*80", "t?e={picc}{mac_start}{enc}{mac}"),
        ("t?picc_data=0*32&enc=xxxxxxxxxxxxxxxx0*16&cmac=0*16", "t?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}"),
        ("t?p=0*32&enc=0*64&c=0*16", "t?p={picc}&enc={mac_start}{enc:32}&c={mac}"),
        ("t?p=0*14x0*6&c=0*32&m=0*16", "t?p={uid}x{ctr}&c={mac_start}{enc}&m={mac}"),
        ("000123?v=0&tt=00&p=0*32&c=0*16", "000123?v=0&tt={tt}&p={picc}&c={mac}"),
        // These are ids.
        ("s/0*16", "s/0000000000000000?picc_data={picc}&cmac={mac}"),
        ("t?counter=000", "t?counter=000&picc_data={picc}&cmac={mac}"),
        ("t?id=0*6", "t?id=000000&picc_data={picc}&cmac={mac}"),
        ("0000000000000001", "0000000000000001?picc_data={picc}&cmac={mac}"),
    ])
    func theyGiveTheTemplateThatWasMeant(given: String, meant: String) throws {
        #expect(try URLTemplate(base: url(given)).description == "https://a.co/" + meant)
    }

    @Test(arguments: [
        ("t?cmac=0*16&picc_data=0*30", "has 30 characters", "t?cmac={mac}&picc_data={picc}"),
        ("t?uid=0*16x0*6x0*22", "has 16 characters", "t?uid={uid}x{ctr}x{mac}"),
        ("t?uid=XXX&ctr=XXX&cmac=XXX", "has 3 characters", "t?uid={uid}&ctr={ctr}&cmac={mac}"),
        ("t?picc_data=0*32", "none is the MAC's", "t?picc_data={picc}&cmac={mac}"),
        ("0*14?p=0*32&c=0*16", "encrypted or in plain", "00000000000000?p={picc}&c={mac}"),
        ("0*16?p=0*32&c=0*16", "two runs", "0000000000000000?p={picc}&c={mac}"),
        ("0*32/0*32/0*16", "several long runs", "{picc}/{mac_start}{enc}/{mac}"),
    ])
    func aDoubtIsRefusedWithTheLikeliestTemplate(given: String, cause: String, offer: String) async {
        let error = await expectError(.badTemplate) { try URLTemplate(base: url(given)) }
        #expect(error?.message.contains(cause) == true, "\(error as Any)")
        #expect(error?.hint.contains("'https://a.co/\(offer)'") == true, "\(error as Any)")
    }

    @Test(arguments: [
        ("t?p=0*32&amp;c=0*16", "HTML-escaped"), ("t?e=\(picc)&c=\(mac)", "is a tap"),
        ("t?p=0*32&#38;c=0*16", "HTML-escaped"), ("t?p=0*32&#x26;c=0*16", "HTML-escaped"),
        ("t?picc_data=&cmac=", "already has the parameter picc_data"),
    ])
    func whatIsNoBaseIsNamed(given: String, cause: String) async {
        let error = await expectError(.badTemplate) { try URLTemplate(base: url(given)) }
        #expect(error?.message.contains(cause) == true, "\(error as Any)")
    }

    @Test(arguments: ["t?p=0*32&c=0*16", "t?p={picc}&c=0*16"])
    func aTemplateWithThemIsRefusedWithTheRightOne(given: String) async {
        let error = await expectError(.badTemplate) { try URLTemplate(url(given)) }
        #expect(error?.hint.contains("'https://a.co/t?p={picc}&c={mac}'") == true)
    }
}
