import NTAG424
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct OtherToolsKeysTests {
    private static let keys = cardKeys(0xC0)
    private static let hex = KeySlot.allCases.map { keys[$0].exposedHex() }
    private static let uid = UID("04A1B2C3D4E580")!

    /// A card that another tool has programmed.
    private func card(_ keys: CardKeys = keys) throws -> SoftwareTag {
        let tag = SoftwareTag(uid: Self.uid)
        try tag.memory.set(CardLayout(programming: URLTemplate(base: Bench.base), cipher: .aes, roles: keys.roles))
        tag.memory.set(keys, version: 1)
        return tag
    }

    private static func table(_ slots: [Int], names: String? = nil, more: (String, String) = ("", "")) -> String {
        "uid,\(names ?? slots.map { "k\($0)" }.joined(separator: ","))\(more.0)\n"
            + "\(uid),\(slots.map { hex[$0] }.joined(separator: ","))\(more.1)\n"
    }

    private func known(in bench: Bench) throws -> KnownKeys {
        try bench.profile.presentKeys(of: bench.registry.knownCard(Self.uid))
    }

    @Test(arguments: [
        (table([0, 1, 2], more: (",k3,status", ",NULL,ok")), "key 3, key 4"), (table([0, 1, 2]), "key 3, key 4"),
        (table([1, 2]), "key 0, key 3, key 4"),
        (table([1, 2], names: "sdmMetaReadKey,sdmFileReadKey"), "key 0, key 3, key 4"),
        (table([2, 1, 0], names: "file_key,meta_key,AppMasterKey"), "key 3, key 4"), (table([0, 1, 2, 3]), "key 4"),
    ])
    func aCardWithSomeKeysVerifiesAndIsNeverChanged(text: String, lacking: String) async throws {
        let (bench, tag) = (try Bench(), try card())
        #expect(try bench.importWarnings(text).contains { $0.contains("only some of their keys") })
        #expect(try await bench.status(tag.tap()) == .valid)
        let jobs: [() async throws -> Any] = [
            { try await bench.wipe(Wire(tag)) }, { try await bench.program(Wire(tag)) },
            { try await bench.program(Wire(tag)) { $0.reissues = true } },
        ]
        for job in jobs {
            let error = await expectError(.unknownKeys, job)
            #expect(error?.message.contains("lacks \(lacking) of") == true, "\(error?.message ?? "")")
            #expect(tag.keys == Self.keys)
            #expect(try await bench.status(tag.tap()) == .valid)
        }
    }

    @Test func keysUnderUnknownNamesAreNotPassedOver() async {
        let error = await expectError(.badFile) { try Bench().importing(Self.table([1, 2], names: "enc_key,mac_key")) }
        #expect(error?.message.contains("\"enckey\" may hold a key") == true, "\(error?.message ?? "")")
    }

    @Test func aSealedExportAddsKeyZeroToTheTwoOfATap() throws {
        let bench = try Bench()
        try bench.importing(Self.table([0, 1, 2]))
        let other = try bench.withRegistryLost()
        try other.importing(Self.table([1, 2]))
        try other.importing(bench.export(.json, withKeys: false))
        #expect(try known(in: other).missing == [.key3, .key4])
    }

    @Test func aSlipInFewerKeysHidesNoneOnRecord() async throws {
        let bench = try Bench()
        try bench.importing(Self.table([0, 1, 2, 3, 4]))
        await expectError(.badFile) { try bench.importing(Self.table([3, 2], names: "k1,k2")) }
        #expect(try known(in: bench).whole == Self.keys)
    }

    @Test(arguments: [(Manifest.Format.json, false), (.json, true), (.csv, true)])
    func aMissingKeyStaysUnknownInAnExport(format: Manifest.Format, withKeys: Bool) async throws {
        let bench = try Bench()
        try bench.importing(Self.table([1, 2]))
        let text = try bench.export(format, withKeys: withKeys)
        #expect(!text.contains(AESKey.factory.exposedHex()))
        var other = try bench.withRegistryLost()
        if withKeys { other.profile.keys = Keyring(try KeyDerivation(master: .random())) }
        try other.importing(text)
        #expect(try known(in: other).missing == [.master, .key3, .key4])
        #expect(try await other.status(card().tap()) == .valid)

        try bench.importing(Self.table([0, 1, 2, 3, 4]))
        try other.importing(bench.export(format, withKeys: withKeys))
        try other.importing(text)
        #expect(try known(in: other).whole == Self.keys)
    }

    @Test(arguments: [Manifest.Format.boltWipe, .lnbits])
    func aFormatThatWouldMeanZerosLeavesTheCardOut(format: Manifest.Format) throws {
        let bench = try Bench()
        try bench.importing(Self.table([1, 2]))
        let export = try bench.manifest().export(format)
        #expect(export.count == 0)
        #expect(export.warnings.contains { $0.contains("\(Self.uid), are left out") })
    }

    @Test func laterImportsCompleteACardAndTakeNothingAway() async throws {
        let (bench, tag) = (try Bench(), try card())
        try bench.importing(Self.table([1, 2]))
        let spent = try await tag.tap()
        #expect(try bench.status(spent) == .valid)
        for slots in [[0, 1, 2], [1, 2, 3, 4], [1, 2]] {
            #expect(try bench.importing(Self.table(slots)).map(\.generation) == [0])
        }
        #expect(try bench.status(spent) == .replayed)
        #expect(try await bench.status(tag.tap()) == .valid)
        try await bench.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test func completingARevokedCardLeavesItRevoked() throws {
        let bench = try Bench()
        try bench.importing(Self.table([1, 2]))
        try bench.registry.revoke(Self.uid)
        #expect(try bench.importing(Self.table([0, 1, 2, 3, 4])).map(\.state) == [.revoked])
    }

    @Test func givenKeysWipeSuchACardWhereverItIsTorn() async throws {
        for index in 0... {
            let (bench, tag) = (try Bench(), try card())
            try bench.importing(Self.table([1, 2]))
            let wiper = try bench.profile.wiper(registry: bench.registry)
            let (torn, again) = (Wire(tag, tear: Tear(index: index, takesEffect: true)), Wire(tag))
            let isDone = (try? await wiper.wipe(torn.host, keys: Self.keys)) != nil
            if !isDone { _ = try await wiper.wipe(again.host, keys: Self.keys) }
            #expect(tag.isBlank)
            #expect(torn.failedAuthentications + again.failedAuthentications == 0)
            #expect(try bench.registry.card(Self.uid)?.state == .wiped)
            guard isDone else { continue }
            #expect(try await bench.program(Wire(tag)).generation == 1)
            return
        }
    }

    @Test(arguments: [false, true], [false, true])
    func spareKeysThatTheCardProvesAreNotNeeded(areFactory: Bool, reissues: Bool) async throws {
        var held = Self.keys
        (held[.key3], held[.key4]) = areFactory ? (.factory, .factory) : (held[.key1], held[.key2])
        let (bench, tag) = (try Bench(), try card(held))
        try bench.importing(Self.table([0, 1, 2]))
        if reissues {
            try await bench.program(Wire(tag)) { $0.reissues = true }
            try await bench.expectProgrammed(tag)
        } else {
            try await bench.wipe(Wire(tag))
            #expect(tag.isBlank)
        }
    }

    @Test func ownKeysAreRecognisedByTheirTapKeys() throws {
        let bench = try Bench()
        let keys = try bench.profile.keys.keys(for: Self.uid, generation: 3)
        try bench.importing("uid,k1,k2\n\(Self.uid),\(keys[.key1].exposedHex()),\(keys[.key2].exposedHex())")
        #expect(try known(in: bench).whole == keys)
    }

    @Test(arguments: [Manifest.Format.csv, .json, .boltWipe], [(2, 1), (4, 3)])
    func otherSlotsSurviveAnExport(format: Manifest.Format, slots: (UInt8, UInt8)) async throws {
        let roles = try KeyRoles(meta: KeySlot(rawValue: slots.0)!, file: KeySlot(rawValue: slots.1)!)
        let (bench, other, tag) = (try Bench(), try Bench(), try card(Self.keys.with(roles)))
        // The first import is a mistake, which the second mends.
        try bench.importing(Self.table([0, 1, 2, 3, 4]))
        try bench.importing(Self.table([0, 1, 2, 3, 4], more: (",meta_slot,file_slot", ",\(slots.0),\(slots.1)")))
        #expect(try await bench.status(tag.tap()) == .valid)
        try other.importing(bench.export(format, withKeys: true))
        #expect(try await other.status(tag.tap()) == .valid)
        #expect(try await other.program(Wire(tag)).status == .alreadyProgrammed)
        try await other.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test(arguments: [
        ("ctr", "7", 7), ("last_counter_value", "7", 7), ("SDMReadCtr", "0x000010", 16), ("ctr", "000007", 7),
        ("counter,previous_counter", "7,6", 7),
    ])
    func aCounterIsObeyedUnderItsUsualNames(name: String, value: String, counter: UInt32) throws {
        #expect(try Bench().importing(Self.table([1, 2], more: (",\(name)", ",\(value)"))).map(\.counter) == [counter])
    }

    @Test(arguments: [
        ("enable", "t", CardState.active), ("enable", "f", .revoked), ("lnurlw_enable", "N", .revoked),
        ("enabled,wiped", "t,t", .revoked), ("revoked", "f", .active),
    ])
    func aDisabledCardIsRevoked(name: String, value: String, state: CardState) throws {
        #expect(try Bench().importing(Self.table([1, 2], more: (",\(name)", ",\(value)"))).map(\.state) == [state])
    }

    @Test(arguments: [
        (table([1, 2], more: (",tap_count", ",7")), "may be the read counter"),
        (table([1, 2], more: (",ctr", ",000010")), "may be hex"),
        (table([1, 2], more: (",ctr,counter", ",7,8")), "twice"),
        (table([1, 2, 3], names: "k1,k2,file_key"), "k2 is given twice"), (table([0, 2]), "k1 is missing"),
        (table([0, 1]), "k2 is missing"), (table([1, 2], more: (",meta_slot", ",2")), "two different slots"),
        (table([1], more: (",k2", ",wsLCwsLCwsLCwsLCwsLCwg==")), "k2 is in base64"),
        (table([1, 2], more: (",external_id,url", ",abc,https://x.example")), "lacks its external_id"),
    ])
    func aDoubtfulFileIsRefused(text: String, cause: String) async {
        let error = await expectError(.badFile) { try Bench().importing(text) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
    }

    @Test(arguments: [("", " "), ("", ":"), ("", "-"), ("", "\u{A0}"), ("0x", ""), ("\\x", ""), ("0x", ", 0x")])
    func hexIsReadHoweverItIsSpaced(prefix: String, separator: String) throws {
        let spell = { (bytes: [UInt8]) in prefix + bytes.map { [$0].hex }.joined(separator: separator) }
        let key = spell(bytes(Self.hex[2]))
        #expect(try AESKey(hex: key) == Self.keys[.key2])
        #expect(UID(spell(Self.uid.bytes)) == Self.uid)
        let bench = try Bench()
        try bench.importing("uid;k1;k2\n\(spell(Self.uid.bytes));\(Self.hex[1]);\(key)\n")
        #expect(try known(in: bench).fileKey == Self.keys[.key2])
    }

    @Test(arguments: [
        ("AAAAAAAAAAAAAAAAAAAAAA==", "base64"), ("wsLCwsLCwsLCwsLCwsLC_g", "base64"),
        (hex[0] + "\n" + hex[1], "several lines"), (hex[0].dropLast() + "O", "no hex digits"),
        (String(repeating: "0xC, ", count: 32), "no hex digits"), ("C0 C0", "4 hex digits"),
    ])
    func anyOtherKeyIsNamedAndNotRepeated(text: String, cause: String) async {
        let error = await expectError(.badKey) { try MasterKey(hex: text) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
        #expect(error.map { $0.message + $0.hint }?.contains(text.prefix(5)) == false)
    }

    @Test func theCommandTakesColumnsSlotsAndASharedMetaKey() async throws {
        let (user, copy) = (try await User.initialized(), User())
        let tag = try card(Self.keys.with(KeyRoles(meta: .key3, file: .key1)))
        let file = try user.scratch.write("in", "cid,mac_key\n\(Self.uid),\(Self.hex[1])\n")
        let words = [
            "cards", "import", "--json", "--meta-slot=3", "--file-slot=1", "--column=uid=cid", "--column=k1=mac_key",
        ]
        try await user.start(words + [file]).wait().expectFailure("bad_file", exit: 2)
        #expect(try await user.start(words + [file, "--meta-key", Self.hex[3]]).wait()["imported"] == "1")
        try await user.json("cards", "keys", "\(Self.uid)", "--qr").expectFailure("usage", exit: 2)
        #expect(try await user.run("cards", "keys", "\(Self.uid)", "--qr").err.contains("lacks key 0, key 2, key 4"))

        try await user.json("backup", "create", user.scratch["some"])
        try await copy.json("backup", "restore", user.scratch["some"])
        #expect(try await copy.json("verify", tag.tap())["status"] == "valid")
        let keys = try await copy.json("cards", "keys", "\(Self.uid)")
        #expect(["k0", "k1", "k2", "k3", "meta_slot"].map { keys[$0] } == [nil, Self.hex[1], nil, Self.hex[3], "3"])
        #expect(try await copy.run("cards", "keys", "\(Self.uid)").out.hasPrefix("k0  unknown\n"))

        try await user.json("cards", "import", user.scratch.write("all", Self.table([0, 1, 2, 3, 4])))
        try await user.json("backup", "create", user.scratch["whole"])
        for name in ["whole", "some"] {
            #expect(try await copy.json("backup", "restore", user.scratch[name]).status == 0)
        }
        #expect(try await copy.json("cards", "keys", "\(Self.uid)")["k0"] == Self.hex[0])
        #expect(try await copy.json("verify", tag.tap())["status"] == "valid")
    }
}
