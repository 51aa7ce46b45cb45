import NTAG424
import Testing

@testable import NTAG424Registry

/// Import, restore and `registry use` share one pure merge, so its cases are tables.
struct CardMergeTests {
    private static let sources: [MergeSource] = [.list, .export, .backup, .move]

    private static func card(
        _ state: CardState, generation: UInt32 = 0, key: Int64 = 7, _ events: [CardEvent.Kind] = [],
        origin: IssueOrigin = .workbench(keyVersion: 1)
    ) -> Card {
        var card = Card(
            CardRecord(uid: UID(number: 4), state: state, generation: generation, origin: origin, keyID: key))
        // The events do not depend on the card's present record, so that two copies can share the start of a history.
        card.events = events.enumerated().map {
            CardEvent($1, of: .blank, ChangeStamp(time: Int64($0), operatorName: "desk", reason: nil, reader: nil))
        }
        return card
    }

    @Test func stateAndGenerationFollowFromBothRecords() {
        let (active, revoked) = (Self.card(.active, [.programmed]), Self.card(.revoked, [.programmed, .revoked]))
        let restored = Self.card(.active, [.programmed, .revoked, .restored])
        let reissued = Self.card(.active, generation: 1, key: 8, [.programmed, .programmed])
        let torn = Self.card(.pending, generation: 1, key: 8, [.programmed])
        let sameKey = Self.card(.active, generation: 1)
        let table: [(own: Card, incoming: Card, [MergeSource], CardState, UInt32, CardMerge.Outcome)] = [
            (active, active, Self.sources, .active, 0, .merged),
            (active, revoked, Self.sources, .revoked, 0, .merged),
            (revoked, active, Self.sources, .revoked, 0, .merged),
            (restored, revoked, [.backup, .move], .active, 0, .merged),
            (Self.card(.wiped), active, Self.sources, .wiped, 0, .merged),
            (Self.card(.pending), active, [.list], .pending, 0, .merged),
            (Self.card(.pending, origin: .phone), active, [.list], .pending, 0, .merged),
            (Self.card(.pending, origin: .imported), active, [.list], .active, 0, .merged),
            (Self.card(.pending), active, [.export, .backup, .move], .active, 0, .merged),
            (active, reissued, Self.sources, .active, 1, .merged),
            (reissued, active, Self.sources, .active, 1, .outdated),
            (reissued, revoked, Self.sources, .revoked, 1, .keptRevoked),
            (revoked, reissued, [.export, .backup, .move], .revoked, 1, .keptRevoked),
            (revoked, reissued, [.list], .active, 1, .merged),
            (Self.card(.revoked), sameKey, Self.sources, .revoked, 1, .keptRevoked),
            (Self.card(.wiped), sameKey, [.list], .revoked, 1, .keptRevoked),
            (Self.card(.wiped), sameKey, [.export], .active, 1, .merged),
            (revoked, torn, [.export, .backup, .move], .revoked, 1, .keptRevoked),
            (torn, revoked, Self.sources, .revoked, 1, .keptRevoked),
            (
                Self.card(.pending, [.revoked, .restored]), Self.card(.revoked, [.revoked]), [.backup, .move], .pending,
                0, .merged
            ),
            (active, Self.card(.active, key: 8), [.backup, .move], .active, 0, .conflict),
        ]
        for (row, (own, incoming, sources, state, generation, outcome)) in table.enumerated() {
            for source in sources {
                let merge = CardMerge(incoming, into: own, from: source)
                let note: Comment = "row \(row), from \(source)"
                #expect(merge.card.record.state == state, note)
                #expect(merge.card.record.generation == generation, note)
                #expect(merge.outcome == outcome, note)
            }
        }
    }

    @Test func aTornCardThatEndsUpRevokedKeepsItsFormerKeys() {
        var torn = Self.card(.pending, generation: 1, key: 8, [.programmed])
        torn.record.isProved = false
        torn.sealedFormerKeys = [1]
        let card = CardMerge(torn, into: Self.card(.revoked, [.programmed, .revoked]), from: .move).card
        #expect(card.sealedFormerKeys == [1])
        #expect(card.wasRevokedHalfDone)
    }

    @Test func onlyAHistoryRemovesALabel() {
        var labelled = Self.card(.active, [.programmed])
        labelled.record.label = "Ann"
        #expect(
            CardMerge(Self.card(.active, [.programmed, .labelled]), into: labelled, from: .move).card.record.label
                == nil)
        #expect(CardMerge(Self.card(.active), into: labelled, from: .list).card.record.label == "Ann")
    }

    @Test func nothingThatIsSpentOrOpenedComesBack() {
        var (used, fresh) = (Self.card(.active), Self.card(.active, generation: 1, key: 8))
        used.addSpent([7: SpentCounters(upTo: 9)])
        used.record.openedAt = 5
        fresh.addSpent([7: SpentCounters(upTo: 3), 8: SpentCounters(upTo: 1)])
        for source in Self.sources {
            for (own, incoming) in [(used, fresh), (fresh, used)] {
                let card = CardMerge(incoming, into: own, from: source).card
                #expect(card.counters.mapValues(\.highest) == [7: 9, 8: 1])
                #expect(card.record.openedAt == 5)
                #expect(CardMerge(incoming, into: card, from: source).card == card)
            }
        }
    }
}
