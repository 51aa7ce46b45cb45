import NTAG424
import NTAG424Profile
import NTAG424SQLite
import Testing

@testable import NTAG424Emulator
@testable import NTAG424Registry

/// Where a card is lifted: at the APDU of this index, before or after it takes effect.
struct Tear: CustomStringConvertible {
    let index: Int
    let takesEffect: Bool

    var description: String { "\(takesEffect ? "after" : "before") APDU \(index)" }

    static func all(upTo count: Int) -> [Tear] {
        (0..<count).flatMap { [Tear(index: $0, takesEffect: false), Tear(index: $0, takesEffect: true)] }
    }
}

/// Sits between host and tag: it logs, and can lift the card or alter replies.
final class Wire: TagTransport {
    struct Lifted: Error {}

    let tag: SoftwareTag
    var tear: Tear?
    var alter: (_ index: Int, _ reply: [UInt8]) -> [UInt8] = { $1 }
    var beforeEach: (CommandAPDU) throws -> Void = { _ in }
    private(set) var log: [(command: CommandAPDU, reply: [UInt8])] = []

    init(_ tag: SoftwareTag, tear: Tear? = nil) {
        self.tag = tag
        self.tear = tear
        tag.reset()
    }

    var host: DNATag { DNATag(transport: self, radioID: tag.radioID) }

    var failedAuthentications: Int {
        log.count { $0.command.instruction == .additionalFrame && $0.reply == [0x91, 0xAE] }
    }

    var refusedKeyChanges: Int { log.count { $0.command.instruction == .changeKey && $0.reply == [0x91, 0x1E] } }

    var writes: [CommandAPDU] { log.map(\.command).filter(\.isWrite) }

    func transmit(_ command: [UInt8]) throws -> [UInt8] {
        if let tear, log.count >= tear.index {
            if tear.takesEffect && log.count == tear.index {
                log.append((CommandAPDU(bytes: command)!, tag.transmit(command)))
            }
            throw Lifted()
        }
        try beforeEach(CommandAPDU(bytes: command)!)
        let reply = tag.transmit(command)
        log.append((CommandAPDU(bytes: command)!, reply))
        return alter(log.count - 1, reply)
    }
}

extension CommandAPDU {
    var isWrite: Bool {
        [.changeKey, .changeFileSettings, .writeData, .isoUpdateBinary, .setConfiguration].contains(instruction)
    }
}

/// A profile with a registry of its own.
struct Bench {
    static let base = "lnurlw://card.example.com/ln"
    static let master = try! MasterKey(hex: "00000000000000000000000000000001")

    let scratch = Scratch()
    var profile: Profile
    var registry: Registry
    /// The registry's.
    var address: String

    init(template: String? = nil, scheme: KeyScheme = .bolt) throws {
        profile = Profile(
            template: try template.map { try URLTemplate($0) } ?? URLTemplate(base: Self.base),
            keys: Keyring(try KeyDerivation(scheme, master: Self.master)))
        address = scratch["registry"]
        registry = try Registry.sqlite(at: address)
    }

    /// The same keys with an empty registry.
    func withRegistryLost() throws -> Bench {
        var bench = try Bench()
        bench.profile = profile
        return bench
    }

    /// The same registry, with a further key set as the current one.
    func adding(
        _ name: String, template: String? = nil, scheme: KeyScheme = .bolt,
        _ adjust: (inout Profile) throws -> Void = { _ in }
    ) throws -> Bench {
        var set = Profile(
            template: try template.map { try URLTemplate($0) } ?? profile.template,
            keys: Keyring(try KeyDerivation(scheme, master: .random())))
        set.keys.keyset = name
        try adjust(&set)
        var bench = self
        bench.profile = Profile(set.current, others: profile.sets)
        return bench
    }

    /// The same registry, as a verifier's directory sees it.
    func verifier() throws -> Bench {
        let directory = ProfileDirectory(path: scratch["verifier"])
        try saveVerifier(to: directory)
        var bench = self
        bench.profile = try directory.load()
        return bench
    }

    @discardableResult
    func reissue(_ wire: Wire) async throws -> CardOutcome { try await program(wire) { $0.reissues = true } }

    func verdict(_ url: String) throws -> Verdict {
        try #require(try profile.checker(registry: registry).check([url]).first)
    }

    @discardableResult
    func program(
        _ wire: Wire, order: CardOrder = CardOrder(), randomID: Bool = false, at service: (any CardService)? = nil,
        _ adjust: (inout Programmer) -> Void = { _ in }
    ) async throws -> CardOutcome {
        var programmer = try profile.programmer(registry: registry)
        programmer.enablesRandomID = randomID
        adjust(&programmer)
        guard let service else { return try await programmer.program(wire.host, order: order) }
        return try await programmer.bench.program(
            wire.host, programmer.settings, from: order, numbers: programmer.numbers, service: service)
    }

    @discardableResult
    func wipe(_ wire: Wire, keys: CardKeys? = nil) async throws -> CardOutcome {
        try await profile.wiper(registry: registry).wipe(wire.host, keys: keys)
    }

    func status(_ url: String) throws -> TapStatus? {
        try profile.checker(registry: registry).check([url]).first?.status
    }

    func keys(of tag: SoftwareTag) throws -> CardKeys {
        try profile.presentKeys(of: registry.knownCard(tag.uid)).all(of: tag.uid)
    }

    /// The card holds its recorded keys at non-zero versions, is locked, and gives a tap that passes exactly once.
    func expectProgrammed(_ tag: SoftwareTag, _ note: Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation)
        async throws
    {
        let keys = try keys(of: tag)
        #expect(tag.keys == keys, note, sourceLocation: sourceLocation)
        #expect(!tag.memory.keys.contains { $0.version == 0 }, note, sourceLocation: sourceLocation)
        #expect(tag.memory[.ndef].settings.access == .readOnly, note, sourceLocation: sourceLocation)
        let verifier = TapVerifier(template: nil, keys: Keyring(metaKey: keys.metaKey, fileKey: keys.fileKey))
        let own = profile.checker(registry: registry)
        let generation = try #require(try registry.card(tag.uid)).generation
        let isDerived = try profile.sets.contains { try keys == $0.keys.keys(for: tag.uid, generation: generation) }
        let url = try await tag.tap()
        let verdicts = try (isDerived ? own : TapChecker(verifier: verifier, registry: registry)).check([url, url])
        #expect(verdicts.map(\.status) == [.valid, .replayed], note, sourceLocation: sourceLocation)
    }
}

extension SoftwareTag {
    var keys: CardKeys { CardKeys { memory[$0].value } }

    var isBlank: Bool {
        let factory = TagMemory(uid: uid)
        return keys == .factory && memory.keys.allSatisfy { $0.version == 0 } && memory.files == factory.files
    }

    /// Keys, versions, settings and contents: all but the counters.
    var snapshot: [String] {
        memory.keys.map { $0.value.exposedHex() + String($0.version) }
            + memory.files.map { $0.settings.encoded.hex + $0.contents.hex }
    }

    func tap() async throws -> String { try #require(try await connect().readNDEF().tap) }

    func with(_ change: (inout TagMemory) throws -> Void) rethrows -> SoftwareTag {
        try change(&memory)
        reset()
        return self
    }

    /// A tag with the UID and the signature of AN12196's table 30.
    static func genuine() -> SoftwareTag {
        SoftwareTag(uid: UID("04518DFAA96180")).with {
            $0.signature = bytes(
                "D1940D17CFEDA4BFF80359AB975F9F6514313E8F90C1D3CAAF5941AD"
                    + "744A1CDF9A83F883CAFE0FE95D1939B1B7E47113993324473B785D21")
        }
    }
}

extension TagMemory {
    mutating func set(_ keys: CardKeys, version: UInt8, slots: [KeySlot] = KeySlot.allCases) {
        for slot in slots { (self[slot].value, self[slot].version) = (keys[slot], version) }
    }

    mutating func set(_ layout: CardLayout) {
        self[.ndef].contents.overwrite(at: 0, with: layout.file)
        self[.ndef].settings = layout.settings
    }
}

extension Registry {
    func knownCard(_ uid: UID) throws -> Card { try #require(try wholeCard(uid)) }

    func allUIDs() throws -> [UID] { try sql.column("SELECT uid FROM @cards ORDER BY uid") }
}
