import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424SUN
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct StoredCardTests {
    private let bench: Bench

    init() throws { bench = try Bench() }

    private func issue(_ template: String, _ keys: CardKeys?, uid: UID? = nil) async throws -> SoftwareTag {
        let tag = SoftwareTag(uid: uid)
        try await bench.program(Wire(tag), order: CardOrder(template: URLTemplate(template), keys: keys))
        return tag
    }

    @Test func cardsWithKeysOrURLsOfTheirOwnVerifyBesideTheProfiles() async throws {
        let checker = bench.profile.checker(registry: bench.registry)
        let templates = [
            "lnurlw://a.co/ln?p={picc}&c={mac}", "https://{mac_start}a.co/{picc}/{mac}",
            "https://a.co/?u={uid}&n={ctr}&m={mac}",
        ]
        for (index, template) in (templates + templates).enumerated() {
            // The same checker goes on, so it must notice each new card.
            for keys in [cardKeys(UInt8(8 * index + 1)), nil] {
                let tag = try await issue(template, keys)
                let url = try await tag.tap()
                let verdicts = try checker.check([url.dropLast(16) + "0000000000000000", url, url])
                try #require(verdicts.map(\.status) == [.invalid, .valid, .replayed], "\(template)")
                #expect(verdicts[1].tap?.uid == tag.uid, "\(template)")
            }
        }
    }

    @Test(arguments: [true, false])
    func anIDOnlySelectsKeys(sharesMetaKey: Bool) async throws {
        var second = cardKeys(0x20)
        if sharesMetaKey { second[.key1] = cardKeys(0x10)[.key1] }
        _ = try await issue("lnurlw://a.co/scan/first?p={picc}&c={mac}", cardKeys(0x10))
        let url = try await issue("lnurlw://a.co/scan/second?p={picc}&c={mac}", second).tap()
        #expect(try bench.status(url.replacing("second", with: "first")) == .invalid)
        #expect(try bench.status(url.uppercased()) == .valid)
    }

    @Test func trialDecryptionCanBeBoundedAndAnIDNeedsNone() async throws {
        var tags: [SoftwareTag] = []
        // Cards are tried in the order of their issue, so the card with an id comes last.
        for index in 0..<5 {
            let template = "lnurlw://a.co/ln?\(index == 4 ? "id=7&" : "")p={picc}&c={mac}"
            tags.append(
                try await issue(template, cardKeys(UInt8(8 * index + 1)), uid: UID("0400000000000\(9 - index)")))
        }
        let checker = bench.profile.checker(registry: bench.registry)
        checker.trialLimit = 2
        var statuses: [TapStatus] = []
        for tag in tags { statuses += try checker.check([await tag.tap()]).map(\.status) }
        #expect(statuses.dropLast().count { $0 == .valid } == 2)
        #expect(statuses.last == .valid)
        checker.trialLimit = tags.count
        for tag in tags { #expect(try await checker.check([tag.tap()]).map(\.status) == [.valid]) }
    }

    @Test func theKeyCacheIsBoundedAndNeverGivesAnotherCardsKey() {
        let (cache, count) = (FileKeyCache(), UInt64(200_000))
        for number in 0..<count {
            cache.insert(Block(number.littleEndianBytes(4)), of: UID(number: number), generation: 1)
        }
        let hits = stride(from: 0, to: count, by: 100).compactMap { number in
            cache.key(of: UID(number: number), generation: 1).map { (number, $0) }
        }
        #expect((1000...1500).contains(hits.count))
        #expect(hits.allSatisfy { $1.bytes == Block($0.littleEndianBytes(4)).bytes })
        #expect(cache.key(of: UID(number: count - 1), generation: 2) == nil)
    }

    @Test func theQuickPathsAgreeWithTheSlowOnEveryByte() throws {
        let url = Array(try Bench.taps(cards: 1, each: 1)[0].utf8)
        let keys = Keyring(try KeyDerivation(master: Bench.master))
        var memo = LayoutMemo()
        try url.withUnsafeBytes { memo.remember(try TapVerifier(template: nil, keys: keys).locate($0), of: $0) }
        for byte in UInt8.min...UInt8.max {
            for index in [0, 28, 29, 31, 38, 62, 63, 66, url.count - 1] {
                var altered = url
                altered[index] = byte
                let isDigit = (31..<63).contains(index) || index >= 66
                altered.withUnsafeBytes {
                    let quick = memo.fields(of: $0)
                    #expect((quick != nil) == (isDigit ? Hex.value(of: byte) != nil : byte == url[index]))
                    if let quick { #expect(quick.ranges[.mac] == (try? Dialects.match($0))?.ranges[.mac]) }
                }
            }
            for index in 0..<16 {
                var digits = Array("0123456789abCDEF".utf8)
                digits[index] = byte
                let expected = UInt64("0" + String(utf8: digits), radix: 16)
                #expect(digits.withUnsafeBytes { Hex.eightBytes($0, at: 0) } == expected)
                #expect(digits.withUnsafeBytes(Hex.number) == expected)
            }
        }
    }
}
