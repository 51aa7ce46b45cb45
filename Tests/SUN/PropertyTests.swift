import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// A random card design, and what its taps must then tell.
private struct Design {
    var template: URLTemplate
    let cipher: CipherMode
    var options = CardLayout.Options()
    var roles = KeyRoles.standard
    var reportsTamper = false

    init?(_ random: inout Seeded) throws {
        let word = { (random: inout Seeded) in
            String(
                (0..<Int.random(in: 1...5, using: &random)).map { _ in "abcXYZ09-._~é".randomElement(using: &random)! })
        }
        cipher = CipherMode.allCases.randomElement(using: &random)!
        let size = [nil, 16, 32].randomElement(using: &random)!
        var fields =
            (Bool.random(using: &random) ? ["{picc}"] : ["{uid}", "{ctr}"]) + (size.map { ["{enc:\($0)}"] } ?? [])
        let tamper = Int.random(in: 0..<3, using: &random)
        if tamper == 1 { fields.append("{tt}") }
        fields.shuffle(using: &random)
        // Only what is not under the MAC may follow it.
        let last = fields.firstIndex { $0.hasPrefix("{enc") }.map { $0 + 1 } ?? 0
        fields.insert("{mac}", at: .random(in: last...fields.count, using: &random))

        var pieces = [
            ["https://", "http://www.", "lnurlw://", "{text}", "urn:"].randomElement(using: &random)!, word(&random),
            "/",
        ]
        let pathCount = Int.random(in: 0...fields.count, using: &random)
        for (index, field) in fields.enumerated() {
            let lead =
                index < pathCount
                ? ["/", "x", ""].randomElement(using: &random)! : (index == pathCount ? "?" : "&") + "n\(index)="
            pieces += [lead + (Bool.random(using: &random) ? word(&random) : ""), field]
        }
        let bound = pieces.firstIndex { $0.hasPrefix("{enc") || $0 == "{mac}" }!
        if size != nil || Bool.random(using: &random) {
            let start = Int.random(in: (pieces[0] == "{text}" ? 1 : 0)...bound, using: &random)
            pieces.insert("{mac_start}", at: start)
            reportsTamper = pieces[start...].prefix { $0 != "{mac}" }.contains("{tt}")
        }
        template = try URLTemplate(pieces.joined())
        if let size {
            options.fileData = random.bytes(size)
            if tamper == 2 { (options.tamperOffset, reportsTamper) = (.random(in: 0...size - 2, using: &random), true) }
        }
        if Bool.random(using: &random) { options.readLimit = .random(in: 9...0xFF_FFFF, using: &random) }
        let slots = KeySlot.allCases.dropFirst().shuffled(using: &random)
        roles = try KeyRoles(meta: slots[0], file: slots[1])
        guard (try? CardLayout(template, cipher: cipher, options: options)) != nil else { return nil }
    }
}

@Suite(.timeLimit(.minutes(30))) struct PropertyTests {
    @Test(arguments: 1...40 as ClosedRange<UInt64>)
    func anyDesignGoesFromTemplateToCardToVerdict(seed: UInt64) async throws {
        var random = Seeded(state: seed)
        let design = try #require(try Design(&random) ?? Design(&random) ?? Design(&random))
        var bench = try Bench(
            template: design.template.description,
            scheme: [.bolt, .an10922, .sdmBackend].randomElement(using: &random)!)
        (bench.profile.cipher, bench.profile.tamperOffset, bench.profile.keys.roles) = (
            design.cipher, design.options.tamperOffset, design.roles
        )
        let (tag, note) = (SoftwareTag(chip: .tagTamper), Comment("\(design)"))
        try await bench.program(Wire(tag)) {
            ($0.options, $0.enablesLRP, $0.enablesTamperDetection) = (design.options, design.cipher == .lrp, true)
        }
        tag.isLoopOpen = true

        let url = try await tag.tap()
        let verdicts = try bench.profile.checker(registry: bench.registry).check([url, url])
        var data = design.options.fileData
        if let offset = design.options.tamperOffset { data?.overwrite(at: offset, with: Array("OO".utf8)) }
        let tap = try #require(verdicts[0].tap, note)
        #expect(verdicts.map(\.status) == [design.reportsTamper ? .tampered : .valid, .replayed], note)
        #expect(tap.uid == tag.uid, note)
        #expect(tap.counter == 2, note)
        #expect(tap.fileData == data, note)
        #expect(tap.tamper == (design.reportsTamper ? "OO" : nil), note)
        #expect(tap.cipher == design.cipher, note)
        let rebuilt = try #require(try await tag.connect().info(spendsLimitedTap: true).template, note)
        #expect(
            try CardLayout(rebuilt, cipher: design.cipher, roles: design.roles, options: design.options).settings
                == tag.memory[.ndef].settings, note)

        // The tap's text ends where the message does, which tells where each byte of it lies in the file.
        let mirroring = try #require(tag.memory[.ndef].settings.mirroring)
        let (text, mac) = (Array(url.utf8), try #require(mirroring.mac))
        let shift = 2 + Int(bigEndianBytes: tag.memory[.ndef].contents.prefix(2)) - text.count
        let guarded =
            Array(mac.inputOffset..<mac.offset)
            + mirroring.areas(design.cipher).filter { $0.field != .tamper }.flatMap { $0.offset..<$0.offset + $0.count }
        let checker = bench.profile.checker(registry: nil)
        for offset in design.cipher == .aes ? guarded : Array(guarded.shuffled(using: &random).prefix(12)) {
            var altered = text
            // Flipping the case of a hex digit or a tamper letter is the one change that is allowed.
            altered[offset - shift] ^= [0x01, 0x02, 0x04, 0x08, 0x10, 0x40].randomElement(using: &random)!
            #expect(
                try checker.check([String(decoding: altered, as: UTF8.self)])[0].tap == nil, "\(note), byte \(offset)")
        }
        try await bench.wipe(Wire(tag))
        #expect(tag.isBlank, note)
    }

    @Test func anySettingsSurviveTheirCodecAndTheTag() async throws {
        var (random, mirrored) = (Seeded(state: 7), 0)
        let conditions = KeySlot.allCases.map(AccessCondition.key) + [.free, .never]
        let tag = SoftwareTag(chip: .tagTamper)
        for _ in 0..<3000 {
            func who() -> AccessCondition { conditions.randomElement(using: &random)! }
            func slot() -> KeySlot { KeySlot.allCases.randomElement(using: &random)! }
            func offset() -> Int { .random(in: 0...250, using: &random) }
            func maybe<Value>(_ value: Value) -> Value? { Bool.random(using: &random) ? value : nil }
            let identities: [Mirroring.Identity] = [
                .hidden, .plain(uidOffset: maybe(offset()), counterOffset: maybe(offset())),
                .encrypted(key: slot(), offset: offset(), includesUID: maybe(()) != nil),
            ]
            let (start, data) = (offset() / 4, offset())
            let mirroring = try? Mirroring(
                identity: identities.randomElement(using: &random)!,
                counter: maybe(Mirroring.Counter(access: who(), limit: maybe(UInt32(offset() << 16)))),
                mac: maybe(
                    Mirroring.MAC(
                        key: slot(), inputOffset: start, offset: offset(), encryptedData: maybe(data..<data + 32))),
                tamperOffset: maybe(offset()))
            let settings = FileSettings(
                mode: CommunicationMode.allCases.randomElement(using: &random)!,
                access: AccessRights(read: who(), write: who(), readWrite: who(), change: .free), mirroring: mirroring)
            #expect(try FileSettings(decoding: settings.encoded) == settings)
            let host = tag.connect()
            try await host.selectApplication()
            tag.memory[.ndef].settings.access.change = .free
            try await host.changeSettings(of: .ndef, from: settings, to: settings)
            #expect(try await host.settings(of: .ndef) == settings)
            mirrored += mirroring == nil ? 0 : 1
        }
        #expect(mirrored > 1000)
    }

    @Test func anyMessageSurvivesItsCodecAndNoCutOneDoes() throws {
        var random = Seeded(state: 11)
        for _ in 0..<300 {
            let text = String(
                String.UnicodeScalarView(
                    (0..<20).compactMap { _ in Unicode.Scalar(UInt32.random(in: 0...0x1_1000, using: &random)) }))
            let payload = random.bytes([0, 1, 255, 256, 700].randomElement(using: &random)!)
            let uri = ["", "https://www.", "urn:epc:id:", "urn:nfc:", "tel:"].randomElement(using: &random)! + text
            let records = [
                NDEFRecord(uri: uri), try NDEFRecord(text: text, language: "pt-BR", isUTF16: .random(using: &random)),
                try NDEFRecord(
                    format: .media, type: [0x61] + random.bytes(254),
                    id: random.bytes(.random(in: 0...255, using: &random)), payload: payload),
                try NDEFRecord(format: .external, type: Array("a.co:b".utf8), payload: payload),
                try NDEFRecord(format: .unknown, type: [], payload: payload),
                try NDEFRecord(format: .empty, type: [], payload: []),
            ]
            #expect(records[0].uri == uri)
            #expect(records[1].text?.text == text)
            let message = NDEFMessage(
                Array(records.shuffled(using: &random).prefix(.random(in: 1...6, using: &random))))
            let encoded = message.bytes(chunkSize: [7, 255, 256, .max].randomElement(using: &random)!)
            #expect(try NDEFMessage(bytes: encoded) == message)
            #expect(throws: NTAGError.self) {
                try NDEFMessage(bytes: Array(encoded.prefix(.random(in: 1..<encoded.count, using: &random))))
            }
        }
    }

    enum Fault: CaseIterable {
        case altered, cut, repeated, missing
    }

    /// Before the first authentication no reply is protected, so a fault there may pass unseen. Then the job must still
    /// have been done right.
    @Test(arguments: Fault.allCases, CipherMode.allCases)
    func noFaultyReplyMakesAFalseSuccessOrStrandsACard(fault: Fault, cipher: CipherMode) async throws {
        var (random, refusals) = (Seeded(state: 3), 0)
        let bench = try Bench()
        for isWipe in [false, true] {
            for target in stride(from: 0, to: 100, by: cipher == .aes ? 1 : 3) {
                let tag = SoftwareTag().with { $0.cipher = cipher }
                if isWipe { try await bench.program(Wire(tag)) }
                let (wire, note) = (Wire(tag), Comment("\(isWipe ? "wipe" : "program"), APDU \(target)"))
                var (previous, isProtected) = ([UInt8](), false)
                wire.alter = { [unowned wire] index, reply in
                    defer { previous = reply }
                    guard index == target else { return reply }
                    var faulty = fault == .missing ? [] : fault == .repeated ? previous : reply
                    if fault == .cut { faulty.removeFirst(.random(in: 1...max(1, reply.count - 2), using: &random)) }
                    if fault == .altered {
                        let bit = UInt8(1) << Int.random(in: 0..<8, using: &random)
                        faulty[Int.random(in: 0..<max(1, reply.count - 2), using: &random)] ^= bit
                    }
                    isProtected =
                        tag.channel != nil && reply.count >= 10 && faulty != reply
                        && !Self.isUnprotected(wire.log[index].command)
                    return faulty
                }
                let outcome = try? await isWipe ? bench.wipe(wire) : bench.program(wire)
                guard wire.log.count > target else { break }
                #expect(outcome == nil || !isProtected, note)
                if outcome == nil {
                    refusals += 1
                    _ = try await isWipe ? bench.wipe(Wire(tag)) : bench.program(Wire(tag))
                }
                if isWipe { #expect(tag.isBlank, note) } else { try await bench.expectProgrammed(tag, note) }
            }
        }
        #expect(refusals > 10)
    }

    /// A freely readable file travels in plain even in a session.
    private static func isUnprotected(_ command: CommandAPDU) -> Bool {
        command.instruction == .readData && command.data.count == 7
    }
}
