import NTAG424
import NTAG424Emulator
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct KeyTests {
    let secret = "A1B2C3D4E5F60718293A4B5C6D7E8F90"

    @Test func keysShowNothingWhenPrintedOrReflected() throws {
        let master = try MasterKey(hex: secret)
        let key = try AESKey(hex: secret)
        let keyring = Keyring(try KeyDerivation(master: master), metaKey: key)
        // A keyring that has been used keeps its ciphers for the next card.
        _ = try keyring.keys(for: SoftwareTag().uid, generation: 0)
        let holders: [Any] = [key, master, CardKeys { _ in key }, keyring]
        for holder in holders {
            var text = "\(holder) \(String(reflecting: holder))"
            dump(holder, to: &text)
            #expect(!text.uppercased().contains("A1B2"), "\(type(of: holder))")
            #expect(!text.contains("161"), "\(type(of: holder))")
            #expect(!text.contains("Pointer"), "\(type(of: holder))")
            #expect(!text.contains("0x"), "\(type(of: holder))")
        }
        #expect(key.exposedHex() == secret)
    }

    @Test(arguments: [
        "", "A1B2C3D4E5F60718293A4B5C6D7E8F9", "A1B2C3D4E5F60718293A4B5C6D7E8F9G", "0yA1B2C3D4E5F60718293A4B5C6D7E8F90",
    ])
    func aBadKeyIsRefusedWithoutBeingRepeated(text: String) async {
        let error = await expectError(.badKey) { try AESKey(hex: text) }
        #expect(error?.message.contains("A1B2") == false)
    }

    @Test func keysCompareByValue() throws {
        #expect(try AESKey(hex: secret) == AESKey(hex: secret.lowercased()))
        #expect(try AESKey(hex: secret) != AESKey(hex: secret.dropLast() + "1"))
        #expect(AESKey.random() != AESKey.random())
        #expect(AESKey(bytes: [1, 2, 3]) == nil)
    }

    /// A derivation never changes under its name. These values were computed from docs/reference/keys.md with Python's hashlib and
    /// OpenSSL's command line, not with this package.
    @Test(arguments: [
        ("bolt", "", "6BA6C6E2B644 EE952DF8A1C4 59974A68A082 A9B9D1EF2B93 A029FA5EE84D"),
        ("bolt", "707031", "FEBEC98A4AB8 EE952DF8A1C4 4050E88F70FB CD11327C4A5B 627C978156B0"),
        ("an10922", "3042F5", "A283F4D79159 7E3A133FCCD1 BA9227D0E36D 18BF571BEE80 8F6B73B7449C"),
        ("an10922-unpadded", "3042F5", "A283F4D79159 7E3A133FCCD1 A973755E655D 18BF571BEE80 8F6B73B7449C"),
        ("sdm-backend", "", "34D6911237E3 1D53F33EF078 1AE70593A20A C97CCF0FC95C D7DC159833FE"),
        ("sdm-backend-legacy", "", "17BE5C8A8BFB 45E0353004B8 29C82A512CAC D318189C4A29 A957830842CF"),
        ("dnacommunicator", "", "A1B2C3D4E5F6 E0698DD049C3 12201E21D8DE B745DEDD16E1 26B24401E1C8"),
    ])
    func derivationsAreFrozen(scheme: String, suffix: String, expected: String) throws {
        let derivation = try KeyDerivation(
            KeyScheme(named: scheme), master: MasterKey(hex: secret), suffix: bytes(suffix))
        let keys = derivation.keys(for: UID("04112233445566")!, generation: 258)
        #expect(KeySlot.allCases.map { keys[$0].exposedHex().prefix(12) }.joined(separator: " ") == expected)
    }

    @Test func schemesRefuseWhatTheyWouldIgnore() async throws {
        let long = try MasterKey(hex: secret + secret)
        await expectError(.badKey) { try KeyDerivation(.bolt, master: long) }
        await expectError(.usage) { try KeyDerivation(.sdmBackend, master: long, suffix: [1]) }
        await expectError(.usage) { try KeyScheme(named: "blot") }
    }

    @Test func sealedKeysOpenOnlyForTheirCardGenerationAndMaster() throws {
        let sealer = Sealer(try MasterKey(hex: secret))
        let (uid, keys) = (UID("04112233445566")!, cardKeys(0x11))
        let sealed = sealer.seal(KnownKeys(keys), uid: uid, generation: 3)
        #expect(sealer.open(sealed, uid: uid, generation: 3)?.whole == keys)
        #expect(!sealed.hex.contains("11111111"))
        #expect(sealed != sealer.seal(KnownKeys(keys), uid: uid, generation: 3))
        #expect(sealer.open(sealed, uid: uid, generation: 4) == nil)
        #expect(sealer.open(sealed, uid: UID("04112233445567")!, generation: 3) == nil)
        #expect(Sealer(MasterKey.random()).open(sealed, uid: uid, generation: 3) == nil)
        for index in sealed.indices {
            var altered = sealed
            altered[index] ^= 1
            #expect(sealer.open(altered, uid: uid, generation: 3) == nil)
            #expect(sealer.open(Array(sealed.prefix(index)), uid: uid, generation: 3) == nil)
        }
    }
}
