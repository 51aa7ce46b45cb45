import Foundation
import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct TapTests {
    private struct FactoryCard: SavedCard {
        let uid: UID
        let keys = CardKeys.factory
        let lastCounter: UInt32? = 100
    }

    /// AN12196's example.
    private static let picc = "EF963FF7828658A599F3041510671E88"
    private static let mac = "94EED9EE65337086"
    private static let cards = ["04DE5F1EACC041", "04DE5F1EACC040"].map { FactoryCard(uid: UID($0)!) }

    @Test func eachFormNamesTheCardOfItsUID() throws {
        let url = "https://ntag.nxp.com/424?e=\(Self.picc)&c=\(Self.mac)"
        let message = NDEFMessage([NDEFRecord(uri: url)])
        let taps = try [
            Tap(url: url), Tap(url: URL(string: url)!), Tap(message), Tap(ndef: Data(message.bytes)),
            Tap(ndef: message.file), Tap(picc: Data(bytes(Self.picc)), mac: Data(bytes("00" + Self.mac)).dropFirst()),
        ]
        for tap in taps {
            let found = try #require(tap.matchWithoutReplayCheck(Self.cards))
            #expect(found.card.uid == Self.cards[1].uid)
            #expect(found.counter == 61)
            #expect(tap.matchWithoutReplayCheck(Self.cards.prefix(1)) == nil)
        }
        #expect(taps.map(\.unverifiedPayee) == Array(repeating: .text("https://ntag.nxp.com/424"), count: 5) + [nil])
    }

    @Test(arguments: 0..<8)
    func aChangedMACMatchesNoCard(index: Int) throws {
        var mac = bytes(Self.mac)
        mac[index] ^= 1
        #expect(try Tap(picc: bytes(Self.picc), mac: mac).matchWithoutReplayCheck(Self.cards) == nil)
    }

    @Test func whatIsNoTapIsRefused() {
        let attempts: [() throws -> Tap] = [
            { try Tap(url: "https://a.co") }, { try Tap(url: "?uid=04DE5F1EACC040&cmac=\(Self.mac)") },
            { try Tap(picc: Array(Self.picc.utf8), mac: Array(Self.mac.utf8)) },
            { try Tap(picc: bytes(Self.picc), mac: []) }, { try Tap(ndef: [0xD1, 1, 9]) }, { try Tap(ndef: []) },
            { try Tap(NDEFMessage([])) },
        ]
        for attempt in attempts {
            #expect(#expect(throws: TapRejection.self) { try attempt() }?.kind == .malformed)
        }
    }

    private static let record = PaymentRecord(.offer([1, 2, 3]), chain: .testnet4, usesBolt11: true)

    @Test(
        arguments: [
            (try! URLTemplate(record), Tap.Payee.record(record)),
            (try! URLTemplate(text: "₿alice@a.co"), .text("₿alice@a.co")),
            (try! URLTemplate(base: "https://a.co/t?id=7#top"), .text("https://a.co/t?id=7#top")),
            (try! URLTemplate("https://a.co/t?u={uid}&n={ctr}&c={mac}&id=7"), .text("https://a.co/t?id=7")),
            (try! URLTemplate("https://a.co/{mac_start}alice/{picc}/{enc}/{mac}"), .text("https://a.co/alice")),
        ], CipherMode.allCases)
    func eachRecordTellsItsPayee(layout: (template: URLTemplate, payee: Tap.Payee), cipher: CipherMode) async throws {
        let tag = SoftwareTag()
        let card = AppCard(uid: tag.uid)
        var settings = ProgramSettings()
        settings.enablesLRP = cipher == .lrp
        _ = try await tag.connect().program(layout.template, among: [card], settings: settings) { _ in .factory }
        let tap = try await Tap(tag.connect().readNDEF(), template: layout.template)
        #expect(tap.unverifiedPayee == layout.payee)
        let found = tap.matchWithoutReplayCheck([AppCard(uid: tag.uid), card])
        #expect(found?.card.key0 == card.key0)
        #expect(found?.details.cipher == cipher)
    }

    @Test func keysAndUIDsGoThroughData() {
        let (key, master, uid) = (AESKey.random(), MasterKey.random(), Self.cards[0].uid)
        #expect(AESKey(bytes: key.exposedData()) == key)
        #expect(MasterKey(bytes: master.exposedData()) == master)
        #expect(MasterKey(bytes: Data(count: 15)) == nil)
        #expect(UID(bytes: uid.data) == uid)
        #expect(key.exposedData() == Data(bytes(key.exposedHex())))
    }

    @Test func anErrorsCodePrintsAsItsName() {
        #expect("\(NTAGError.Code.cardLost)" == "card_lost")
    }
}
