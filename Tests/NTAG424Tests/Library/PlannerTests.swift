import NTAG424Emulator
import Testing

@testable import NTAG424

/// The planner needs no tag and no registry, so its cases are tables.
@Suite(.timeLimit(.minutes(30))) struct PlannerTests {
    private static let uid = UID(number: 0x04_1122_3344_5566)
    private static let keys = cardKeys(0x10)
    private static let template = try! URLTemplate(base: Bench.base)
    private static let layout = try! CardLayout(programming: template, cipher: .aes)

    private static let writing = ["write the NDEF message", "switch mirroring on and lock writing"]
    private static let proving = ["change key 0", "verify one tap, and prove key 0", "record the card as active"]
    private static let beginning = ["record the card as pending", "authenticate with key 0"]
    private static let files = [2, 1, 3].map { "restore the settings and contents of file \($0)" }

    private static func changing(_ slots: Int...) -> [String] { slots.map { "change key \($0)" } }
    private static func resetting(_ slots: Int...) -> [String] { slots.map { "reset key \($0)" } }

    private static func record(_ state: CardState, generation: UInt32 = 0) -> CardRecord {
        CardRecord(uid: uid, state: state, generation: generation, keyVersion: 1, keyID: keys.keyID)
    }

    /// A card that has its URL, and its keys in these slots.
    private static func card(_ slots: [KeySlot] = KeySlot.allCases, counter: UInt32 = 5, keys: CardKeys = keys)
        -> CardSnapshot
    {
        var card = CardSnapshot(uid: uid, settings: layout.settings)
        for slot in slots { (card.keys[slot], card.versions[slot.index]) = (keys[slot], 1) }
        card.owner = Candidate(keys: keys, origin: .recorded(version: 1), generation: 0)
        card.tap.sample = MirrorSample(
            file: layout.file + .zeros(TagFile.ndef.size - layout.file.count), settings: layout.settings)
        card.tap.reading = CounterReading(CounterID(uid: uid, macKey: keys.fileKey), counter: counter)
        return card
    }

    private static func with(_ card: CardSnapshot, _ change: (inout CardSnapshot) -> Void) -> CardSnapshot {
        var card = card
        change(&card)
        return card
    }

    private static func program(
        _ card: CardSnapshot, _ record: CardRecord?, switches: [TagConfiguration] = [], highestSpent: UInt32? = nil,
        template: URLTemplate? = template, readLimit: UInt32? = nil
    ) throws -> Plan {
        var target = try ProgramTarget(
            record: record ?? CardRecord(uid: uid, state: .pending, generation: 0), keys: keys, template: template,
            options: CardLayout.Options(readLimit: readLimit), switches: switches,
            cipher: switches.contains(.lrp) ? .lrp : .aes)
        target.highestSpent = highestSpent
        return try Planner(card: card, record: record).program(target)
    }

    @Test func theActionFollowsFromTheRecordAndTheOwner() {
        let owner = { (origin: Candidate.Origin, generation: UInt32?) in
            Candidate(keys: Self.keys, origin: origin, generation: generation)
        }
        let recorded = owner(.recorded(version: 1), 0)
        let table: [(Candidate?, CardRecord?, Planner.Action)] = [
            (nil, nil, .newIssue),
            (nil, Self.record(.wiped), .newIssue),
            (nil, Self.record(.active), .newIssue),
            (nil, Self.record(.pending), .resume(Self.record(.pending))),
            (recorded, Self.record(.pending), .resume(Self.record(.pending))),
            (recorded, Self.record(.revoked), .resume(Self.record(.revoked))),
            (recorded, Self.record(.wiping), .wipeFirst),
            (owner(.given, nil), nil, .newIssue),
            (owner(.guessed, 3), nil, .adopt(generation: 3)),
            (owner(.guessed, 3), Self.record(.wiped, generation: 2), .adopt(generation: 3)),
            (owner(.guessed, 3), Self.record(.wiped, generation: 3), .wipeFirst),
        ]
        for (row, (owner, record, action)) in table.enumerated() {
            #expect(
                Planner(card: CardSnapshot(uid: Self.uid, owner: owner), record: record).action == action, "row \(row)")
        }
    }

    @Test func programmingPlansOnlyWhatIsLeft() throws {
        let (blank, finished) = (CardSnapshot(uid: Self.uid), Self.card())
        let (pending, active) = (Self.record(.pending), Self.record(.active))
        let whole = Self.beginning + Self.writing + Self.changing(1, 2, 3, 4) + Self.proving
        let table: [(String, Plan, [String])] = try [
            ("blank", Self.program(blank, nil), whole),
            (
                "assumed new", Self.program(Self.with(blank) { $0.isAssumedNew = true }, nil),
                ["read the bytes that the NDEF message will replace"] + whole
            ),
            (
                "torn after key 2", Self.program(Self.card([.key1, .key2]), pending),
                Self.beginning + Self.changing(3, 4) + Self.proving
            ),
            ("torn before its proof", Self.program(finished, pending), Self.beginning + Self.proving),
            ("finished", Self.program(finished, active, highestSpent: 4), []),
            ("counter behind", Self.program(finished, active, highestSpent: 5), Self.beginning + Self.proving),
            ("lost from the registry", Self.program(finished, nil), ["record the card as active"]),
            (
                "broken container", Self.program(Self.with(finished) { $0.isContainerBroken = true }, active),
                ["restore the capability container"]
            ),
            (
                "not writable", Self.program(Self.with(blank) { $0.settings.access = Self.sealedAccess }, nil),
                Self.beginning + ["unlock the NDEF file"] + Self.writing + Self.changing(1, 2, 3, 4) + Self.proving
            ),
            (
                "Random ID", Self.program(finished, active, switches: [.randomID]),
                Self.beginning + ["switch Random ID on, for good"] + Self.proving
            ),
            (
                "LRP under Random ID",
                Self.program(Self.with(finished) { $0.hasRandomID = true }, active, switches: [.lrp, .randomID]),
                Self.beginning + Self.resetting(4) + ["switch to LRP, for good"] + Self.writing + Self.changing(4)
                    + Self.proving
            ),
        ]
        for (name, plan, steps) in table {
            #expect(plan.steps.map(\.description) == steps, "\(name)")
            #expect(plan.rollback.isEmpty == (name != "assumed new"), "\(name)")
        }
    }

    private static let sealedAccess = AccessRights(read: .free, write: .never, readWrite: .never, change: .key(.master))

    @Test func whatCannotWorkIsRefusedBeforeAnyStep() async {
        let blank = CardSnapshot(uid: Self.uid)
        await expectError(.usage) { try Self.program(blank, nil, template: nil) }
        await expectError(.accessDenied) {
            try Self.program(Self.with(blank) { $0.settings.access.change = .never }, nil)
        }
        await expectError(.wrongState) { try Self.program(blank, nil, highestSpent: 5001) }
        await expectError(.wrongState) { try Self.program(blank, nil, highestSpent: 10, readLimit: 10) }
    }

    @Test func wipingResetsTheMACKeyLateAndKeyZeroLast() throws {
        var keyring = Keyring(try KeyDerivation(master: Bench.master))
        keyring.roles = try KeyRoles(meta: .key3, file: .key4)
        let moved = try keyring.keys(for: Self.uid, generation: 0)
        let (begin, end) = (["record the card as wiping"], ["record the card as wiped"])
        let master = ["reset key 0", "authenticate with key 0"]
        let table: [(String, CardSnapshot, CardRecord?, [String])] = [
            (
                "finished", Self.card(), Self.record(.active),
                begin + Self.resetting(4, 3, 1) + Self.files + Self.resetting(2) + master + end
            ),
            (
                "other slots", Self.card(keys: moved), Self.record(.active),
                begin + Self.resetting(3, 2, 1) + Self.files + Self.resetting(4) + master + end
            ),
            (
                "half wiped", Self.card([.master, .key2]), Self.record(.wiping),
                begin + Self.files + Self.resetting(2) + master + end
            ),
            ("blank", CardSnapshot(uid: Self.uid), Self.record(.wiped), Self.files),
        ]
        for (name, card, record, steps) in table {
            #expect(try Planner(card: card, record: record).wipe().steps.map(\.description) == steps, "\(name)")
        }
    }

    @Test func aCardThatProvesNothingIsWipedOnlyOnRequestAndKeepsItsRecord() async throws {
        var card = CardSnapshot(uid: Self.uid)
        card.unprovedCard = CardInUse(
            record: Self.record(.active), keys: Self.keys, sharedMACKey: nil, trustedKeysets: [])
        let planner = Planner(card: card, record: Self.record(.active))
        await expectError(.unknownKeys) { try planner.wipe() }
        #expect(try planner.wipe(hasGivenKeys: true).finalRecord == nil)
        card.isProvedBlank = true
        #expect(try Planner(card: card, record: Self.record(.active)).wipe().finalRecord?.state == .wiped)
    }

    @Test(arguments: [false, true], [[], [TagConfiguration.randomID], [.lrp]])
    func aDryRunShowsTheStepsThatACardThenTakes(hasOwnKeys: Bool, switches: [TagConfiguration]) async throws {
        var bench = try Bench()
        bench.profile.keys.roles = try KeyRoles(meta: .key4, file: .key3)
        let (tag, keys, taken) = (SoftwareTag(), hasOwnKeys ? Self.keys : nil, Lines())
        try await bench.program(Wire(tag), order: CardOrder(keys: keys), randomID: switches == [.randomID]) {
            $0.enablesLRP = switches == [.lrp]
            $0.progress = { step, _, _ in taken.add(step) }
        }
        let programming = try Rehearsal(
            programming: Self.template, keys: keys, keyring: bench.profile.keys, options: CardLayout.Options(),
            switches: switches, cipher: switches == [.lrp] ? .lrp : .aes)
        #expect(taken.all == programming.steps)
        #expect(tag.memory[.ndef].settings == programming.layout?.settings)

        var wiper = try bench.profile.wiper(registry: bench.registry)
        wiper.progress = { step, _, _ in taken.add(step) }
        _ = try await wiper.wipe(Wire(tag).host)
        #expect(try taken.all == programming.steps + Rehearsal(wiping: keys, keyring: bench.profile.keys).steps)
    }
}
