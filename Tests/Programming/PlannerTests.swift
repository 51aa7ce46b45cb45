import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424Programming
@testable import NTAG424TestSupport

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
        CardRecord(uid: uid, state: state, generation: generation, origin: .workbench(keyVersion: 1), keyID: keys.keyID)
    }

    /// A card that has its URL, and its keys in these slots.
    private static func card(_ slots: [KeySlot] = KeySlot.allCases, counter: UInt32 = 5, keys: CardKeys = keys)
        -> CardSnapshot
    {
        var card = CardSnapshot(uid: uid, settings: layout.settings)
        for slot in slots { (card.keys[slot], card.versions[slot.index]) = (keys[slot], 1) }
        card.owner = Candidate(keys: keys, origin: .recorded(record(.active)))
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
        var settings = ProgramSettings()
        settings.enablesLRP = switches.contains(.lrp)
        settings.enablesRandomID = switches.contains(.randomID)
        var rules = IssuingRules()
        rules.highestSpent[keys.keyID] = highestSpent
        let planner = planner(card, record, rules, settings)
        return try planner.plan(
            planner.target(
                Card(record ?? CardRecord(uid: uid, state: .pending, generation: 0)), keys: keys, template: template,
                options: CardLayout.Options(readLimit: readLimit)))
    }

    private static func planner(
        _ card: CardSnapshot, _ record: CardRecord?, _ rules: IssuingRules = IssuingRules(),
        _ settings: ProgramSettings = ProgramSettings()
    ) -> Planner {
        let profile = Profile(template: template, keys: Keyring(try! KeyDerivation(master: Bench.master)))
        return Planner(
            card: card, known: record.map(Card.init), rules: rules, profile: profile, settings: settings,
            hasService: false)
    }

    @Test func theHeldIssueFollowsFromTheRecordAndTheOwner() {
        let guessed = Candidate.Origin.guessed(generation: 3, keyset: nil)
        let (pending, revoked, wiping) = (Self.record(.pending), Self.record(.revoked), Self.record(.wiping))
        let table: [(Candidate.Origin?, CardRecord?, String)] = [
            (nil, nil, "none"),
            (nil, Self.record(.wiped), "none"),
            (nil, Self.record(.active), "none"),
            (nil, pending, "recorded as pending"),
            (.recorded(pending), pending, "recorded as pending"),
            (.recorded(revoked), revoked, "recorded as revoked"),
            (.recorded(wiping), wiping, "obsolete"),
            (.given, nil, "none"),
            (guessed, nil, "forgotten generation 3"),
            (guessed, Self.record(.wiped, generation: 2), "forgotten generation 3"),
            (guessed, Self.record(.wiped, generation: 3), "obsolete"),
        ]
        for (row, (origin, record, expected)) in table.enumerated() {
            let card = CardSnapshot(uid: Self.uid, owner: origin.map { Candidate(keys: Self.keys, origin: $0) })
            let held =
                switch Self.planner(card, record).heldIssue {
                case .none: "none"
                case .recorded(let card): "recorded as \(card.record.state)"
                case .forgotten(let card): "forgotten generation \(card.record.generation)"
                case .obsolete: "obsolete"
                }
            #expect(held == expected, "row \(row)")
        }
    }

    @Test func aRevokedCardThatHoldsAForgottenGenerationStaysRevoked() async {
        var card = Self.card()
        card.owner = Candidate(keys: Self.keys, origin: .guessed(generation: 1, keyset: nil))
        await expectError(.wrongState) {
            try Self.planner(card, Self.record(.revoked)).action(singleOrder: CardOrder())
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
            #expect(try WipePlanner(card: card, record: record).plan().steps.map(\.description) == steps, "\(name)")
        }
    }

    @Test func aCardThatProvesNothingIsWipedOnlyOnRequestAndKeepsItsRecord() async throws {
        var card = CardSnapshot(uid: Self.uid)
        card.unprovedCard = CardInUse(
            record: Self.record(.active), keys: Self.keys, sharedMACKey: nil, trustedKeysets: [])
        let planner = WipePlanner(card: card, record: Self.record(.active))
        await expectError(.unknownKeys) { try planner.plan() }
        #expect(try planner.plan(hasGivenKeys: true).steps.map(\.description) == Self.files)
        card.isProvedBlank = true
        #expect(
            try WipePlanner(card: card, record: Self.record(.active)).plan().steps.last?.description
                == "record the card as wiped")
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
        var settings = ProgramSettings()
        settings.enablesLRP = switches == [.lrp]
        settings.enablesRandomID = switches == [.randomID]
        let programming = try Rehearsal(programming: CardOrder(keys: keys), under: bench.profile, settings)
        #expect(taken.all == programming.steps)
        #expect(tag.memory[.ndef].settings == programming.layout?.settings)

        var wiper = try bench.profile.wiper(registry: bench.registry)
        wiper.progress = { step, _, _ in taken.add(step) }
        _ = try await wiper.wipe(Wire(tag).host)
        #expect(try taken.all == programming.steps + Rehearsal(wiping: keys, under: bench.profile).steps)
    }
}
