import NTAG424
import Testing

/// What may happen to a card is one pure function, so its cases are tables.
struct CardChangeTests {
    private static let uid = UID(number: 0x04_1122_3344_5566)
    private static let stamp = ChangeStamp(time: 1000, operatorName: "desk", reason: nil, reader: nil)

    private static func card(
        _ state: CardState, _ origin: IssueOrigin = .workbench(keyVersion: 1), at verifier: IssueVerifier = .registry,
        isProved: Bool = true
    ) -> Card {
        var card = Card(CardRecord(uid: uid, state: state, generation: 0, origin: origin, keyID: 7))
        card.record.isProved = isProved && !(state == .pending && origin.isWorkbench)
        var issue = card.issue
        issue.verifier = verifier
        if verifier != .registry { card.set(issue) }
        return card
    }

    @Test func eachChangeGivesItsStateAndItsEvent() {
        let service = IssueVerifier.service(link: nil)
        // A nil state stands for a refusal.
        let table: [(Card, CardChange, CardState?, CardEvent.Kind?)] = [
            (Self.card(.pending), .finish(cause: nil), .active, .programmed),
            (Self.card(.active), .revoke, .revoked, .revoked),
            (Self.card(.revoked), .revoke, .revoked, nil),
            (Self.card(.pending), .revoke, nil, nil),
            (Self.card(.pending, .phone), .revoke, .revoked, .revoked),
            (Self.card(.pending, .imported), .revoke, .revoked, .revoked),
            (Self.card(.pending, at: service), .revoke, .revoked, .revoked),
            (Self.card(.wiping), .revoke, nil, nil),
            (Self.card(.wiping, at: service), .revoke, .wiping, nil),
            (Self.card(.wiped), .revoke, nil, nil),
            (Self.card(.revoked), .restore, .active, .restored),
            (Self.card(.revoked, isProved: false), .restore, .pending, .restored),
            (Self.card(.active), .restore, .active, nil),
            (Self.card(.pending), .restore, nil, nil),
            (Self.card(.wiped), .restore, nil, nil),
            (Self.card(.active), .beginWipe(Self.card(.active).record), .wiping, nil),
            (Self.card(.wiping), .finishWipe(cause: nil), .wiped, .wiped),
            (Self.card(.wiped), .label("Ann"), .wiped, .labelled),
            (Self.card(.active), .label(nil), .active, nil),
            (Self.card(.revoked), .handOver, .revoked, .replaced),
            (Self.card(.wiped), .handOver, .wiped, .replaced),
            (Self.card(.pending), .handOver, .revoked, .replaced),
            (Self.card(.active), .noteOpenedSeal, .active, nil),
            (Self.card(.revoked), .logKeyRelease(cause: "export"), .revoked, .keysReleased),
        ]
        for (row, (card, change, state, event)) in table.enumerated() {
            let changed = try? change.apply(to: card, Self.uid, Self.stamp)
            #expect(changed?.record.state == state, "row \(row)")
            #expect(changed?.events.last?.kind == event, "row \(row)")
        }
    }

    @Test func aRefusedTapDoesNotProveAServicesCard() throws {
        var card = Self.card(.revoked, at: .lnbits(wallet: "a"), isProved: false)
        card.addSpent([7: SpentCounters(upTo: 1)])
        #expect(try CardChange.restore.apply(to: card, Self.uid, Self.stamp).record.state == .pending)
    }

    @Test func aNewIssueKeepsTheCountersAndTheOpenedSeal() throws {
        var old = try CardChange.noteOpenedSeal.apply(to: Self.card(.wiped), Self.uid, Self.stamp)
        old.addSpent([7: SpentCounters(upTo: 9)])
        for (keyID, counter) in [(Int64(7), UInt32?(9)), (8, nil)] {
            let next = Card(CardRecord(uid: Self.uid, state: .pending, generation: 1, keyID: keyID))
            let begun = try CardChange.begin(next).apply(to: old, Self.uid, Self.stamp)
            #expect(begun.record.openedAt == 1000)
            #expect(begun.record.counter == counter)
            #expect(begun.counters == old.counters)
        }
    }

    @Test func anIssueOnRecordIsNeverReplaced() {
        let known = Self.card(.pending, at: .lnbits(wallet: "a"))
        let other = Self.card(.pending, at: .lnbits(wallet: "b"))
        #expect(throws: NTAGError.self) { try CardChange.begin(other).apply(to: known, Self.uid, Self.stamp) }
        #expect((try? CardChange.begin(known).apply(to: known, Self.uid, Self.stamp)) == known)
    }

    @Test func aCardThatIsNotOnRecordNeedsAChangeThatBringsOne() {
        for change in [CardChange.revoke, .restore, .label("Ann"), .finish(cause: nil), .noteOpenedSeal] {
            #expect(throws: NTAGError.self) { try change.apply(to: nil, Self.uid, Self.stamp) }
        }
    }
}
