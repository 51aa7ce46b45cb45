import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct DiagnosisTests {
    private static let factoryKeys = Keyring(metaKey: .factory, fileKey: .factory)
    private static let templates = [
        "https://example.com/tag?picc_data={picc}&c={mac}", "https://example.com/tag?uid={uid}x{ctr}x{mac}",
        "https://example.com/scan?uid={uid}&ctr={ctr}&cmac={mac}", "https://example.com/tag/{picc}/{mac}",
        "https://example.com/tag?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}",
    ]

    /// A tag with the template's file, whose offsets are moved, and the right offset of each field.
    private func tag(
        _ template: String, filler: Unicode.Scalar = "0", keys: CardKeys = .factory, moving shift: (TapField) -> Int
    ) throws -> (tag: SoftwareTag, right: [(name: String, offset: Int)]) {
        let layout = try CardLayout(URLTemplate(template))
        let mirroring = try #require(layout.settings.mirroring)
        let mac = try #require(mirroring.mac)
        let identity: Mirroring.Identity =
            switch mirroring.identity {
            case .encrypted(let key, let offset, _):
                .encrypted(key: key, offset: offset + shift(.picc), includesUID: true)
            case .plain(let uid, let counter):
                .plain(uidOffset: uid.map { $0 + shift(.uid) }, counterOffset: counter.map { $0 + shift(.counter) })
            case .hidden: .hidden
            }
        let moved = Mirroring.MAC(
            key: mac.key, inputOffset: mac.inputOffset + shift(.mac), offset: mac.offset + shift(.mac),
            encryptedData: mac.encryptedData.map { $0.lowerBound + shift(.fileData)..<$0.upperBound + shift(.fileData) }
        )
        let tag = try SoftwareTag(uid: UID("04DE5F1EACC041")).with { memory in
            memory.set(layout)
            memory.set(keys, version: 1)
            for (_, offset, count) in mirroring.areas(.aes) {
                memory[.ndef].contents.overwrite(at: offset, with: Array(repeating: UInt8(ascii: filler), count: count))
            }
            memory[.ndef].settings = FileSettings(
                mode: .plain, access: .readOnly,
                mirroring: try Mirroring(identity: identity, counter: mirroring.counter, mac: moved))
        }
        tag.random = { [UInt8](repeating: 0x5A, count: $0) }
        return (tag, mirroring.areas(.aes).filter { shift($0.field) != 0 }.map { ($0.field.offsetName, $0.offset) })
    }

    private func explain(_ url: String, keys: Keyring = factoryKeys) -> TapExplainer.Explanation {
        TapExplainer(template: nil, keys: keys).explain(url)
    }

    private func warning(_ tag: SoftwareTag) async throws -> String? {
        try await tag.connect().info().warnings.first { $0.contains("placeholders") }
    }

    @Test(arguments: templates, ["0", "x", "X"] as [Unicode.Scalar])
    func infoGivesTheRightOffsets(template: String, filler: Unicode.Scalar) async throws {
        #expect(try await warning(tag(template, filler: filler) { _ in 0 }.tag) == nil)
        // Among x's, the x between two fields does not show where either ends.
        guard filler != "x" || !template.contains("}x{") else { return }
        for shift in [-20, -7, -5, -2, -1, 1, 2, 7, 8, 12, 40, 90] {
            let (tag, right) = try tag(template, filler: filler) { _ in shift }
            let warning = try await warning(tag) ?? ""
            for (name, offset) in right {
                #expect(
                    warning.contains("\(name) is \(offset + shift) and should be \(offset)"), "\(shift): \(warning)")
            }
        }
    }

    @Test(arguments: [-2, 3])
    func oneOffsetAloneMayBeWrong(shift: Int) async throws {
        let tag = try tag(Self.templates[0]) { $0 == .mac ? shift : 0 }.tag
        let expected =
            "placeholders: SDMMACInputOffset is \(68 + shift) and should be 68, SDMMACOffset is \(68 + shift) and should be 68"
        #expect(try await warning(tag)?.hasSuffix(expected) == true)
        #expect(explain(try await tag.tap()).causes.first?.contains(expected) == true)
    }

    @Test(arguments: templates, [-7, -2, -1, 1, 2, 7, 8])
    func explainGivesTheRightOffsets(template: String, shift: Int) async throws {
        let (tag, right) = try tag(template) { _ in shift }
        let url = try await tag.tap()
        let cause = explain(url).causes.first ?? ""
        for (name, offset) in right {
            #expect(cause.contains("\(name) is \(offset + shift) and should be \(offset)"), "\(url): \(cause)")
        }
    }

    @Test(arguments: templates, [-15, 14, 20])
    func explainNamesOffsetsThatAreFarOff(template: String, shift: Int) async throws {
        let url = try await tag(template) { _ in shift }.tag.tap()
        let causes = explain(url).causes
        #expect(causes.first?.contains("offsets miss") == true, "\(url): \(causes)")
    }

    @Test func explainNeedsNoKeyForFillerBesideAField() async throws {
        let url = try await tag(Self.templates[0], keys: cardKeys(0x70)) { _ in -2 }.tag.tap()
        #expect(explain(url).causes.first?.contains("PICCDataOffset is 31 and should be 33") == true, "\(url)")
    }

    @Test(arguments: ["https://a.co/?id=000000&uid={uid}&ctr={ctr}&c={mac}", "https://a.co/?m={uid}x{ctr}x{mac}0000"])
    func otherZerosAreNoMissedPlaceholder(template: String) async throws {
        #expect(try await warning(tag(template) { _ in 0 }.tag) == nil)
    }

    @Test(arguments: templates, ["0", "X"] as [Unicode.Scalar])
    func aMirrorThatIsOffIsNamed(template: String, filler: Unicode.Scalar) async throws {
        let (tag, right) = try tag(template, filler: filler) { _ in 1 }
        _ = tag.with { $0[.ndef].settings = TagFile.ndef.factorySettings }
        let (warning, explanation) = (try await warning(tag), explain(try await tag.tap()))
        #expect(warning?.contains("mirror is off") == true)
        #expect(explanation.causes.map { $0.contains("mirror is off") } == [true])
        for (name, offset) in right {
            #expect(warning?.contains("\(name) \(offset)") == true)
            #expect(explanation.advice?.contains("\(name) \(offset)") == true)
        }
    }

    @Test(arguments: [
        "t/0461205ABD2390?a={picc}&b={mac}", "01/09506000134352/21/123456/{uid}/{ctr}/{mac}", "{uid}{ctr}/{mac}",
        "01/09506000134352?d={uid}{ctr}{mac}&n=123456", "t?d={picc}{mac_start}{enc}{mac}", "t?d=ABC123{picc}{mac}",
        "{mac_start}01/09506000134352/{ctr}-{uid}?s={mac}", "t?d={mac}{picc}", "t?d={uid}{ctr}{mac}1111",
        "0123456789ABCDEF0123456789ABCDEF/{picc}/{mac}/0123456789ABCDEF", "t?uid=04A1B2C3D4E580&d={picc}&cmac={mac}",
    ])
    func explainFindsTheLayoutAmongOtherHex(path: String) async throws {
        let template = "https://example.com/" + path
        let explanation = explain(try await tag(template) { _ in 0 }.tag.tap())
        #expect(explanation.cure?.template.description == template)
        #expect(explanation.causes == explanation.cure?.causes)
    }

    @Test func aURLFullOfHexEndsWithoutACure() {
        var random = Seeded(state: 5)
        let runs = (0..<40).map { "04" + random.bytes([2, 6, 7, 15, 23][$0 % 5]).hex }
        #expect(explain("https://a.co/" + runs.joined(separator: "/")).cure == nil)
    }

    @Test(arguments: [KeyScheme.bolt, .sdmBackend], [KeySlot.master, .key1, .key3, .key4])
    func explainFindsTheSlotOfTheMAC(scheme: KeyScheme, slot: KeySlot) async throws {
        let derivation = try KeyDerivation(scheme, master: Bench.master)
        var keys = derivation.keys(for: try #require(UID("04DE5F1EACC041")), generation: 0)
        keys[.key2] = keys[slot]
        let explanation = explain(
            try await tag(Self.templates[0], keys: keys) { _ in 0 }.tag.tap(), keys: Keyring(derivation))
        #expect(explanation.causes == ["the MAC is made with \(slot) of the scheme, not with key 2"])
        #expect(explanation.cure == nil)
        #expect(explanation.advice?.contains("SDMFileRead") == true)
    }
}
