import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424

@Suite struct StoredCardTests {
    private let bench: Bench

    init() throws { bench = try Bench() }

    private func issue(_ template: String, _ keys: CardKeys?) async throws -> SoftwareTag {
        let tag = SoftwareTag()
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
                #expect(
                    verdicts.map(\.status) == [.invalid, .valid, .replayed] && verdicts[1].tap?.uid == tag.uid,
                    "\(template)")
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
        for index in 0..<4 {
            tags.append(try await issue("lnurlw://a.co/ln?p={picc}&c={mac}", cardKeys(UInt8(8 * index + 1))))
        }
        tags.append(try await issue("lnurlw://a.co/ln?id=7&p={picc}&c={mac}", cardKeys(0x80)))
        let checker = bench.profile.checker(registry: bench.registry)
        checker.trialLimit = 1
        var statuses: [TapStatus] = []
        for tag in tags { statuses += try checker.check([await tag.tap()]).map(\.status) }
        #expect(statuses.dropLast().count { $0 == .valid } <= 1 && statuses.last == .valid)
    }

    @Test func theKeyCacheIsBoundedAndNeverGivesAnotherCardsKey() {
        let (cache, count) = (FileKeyCache(), UInt64(200_000))
        for number in 0..<count {
            cache.insert(Block(number.littleEndianBytes(4)), of: UID(number: number), generation: 1)
        }
        let hits = stride(from: 0, to: count, by: 100).compactMap { number in
            cache.key(of: UID(number: number), generation: 1).map { (number, $0) }
        }
        #expect(
            (1000...1500).contains(hits.count) && hits.allSatisfy { $1.bytes == Block($0.littleEndianBytes(4)).bytes })
        #expect(cache.key(of: UID(number: count - 1), generation: 2) == nil)
    }

    @Test func theQuickPathsAgreeWithTheSlowOnEveryByte() throws {
        let url = Array(try Bench.taps(cards: 1, each: 1)[0].utf8)
        let keys = Keyring(try KeyDerivation(master: Bench.master))
        let warm = TapVerifier(template: nil, keys: keys)
        for byte in UInt8.min...UInt8.max {
            for index in [0, 28, 29, 31, 38, 62, 63, 66, url.count - 1] {
                var altered = url
                altered[index] = byte
                _ = try url.withUnsafeBytes { try warm.locate($0) }
                altered.withUnsafeBytes {
                    #expect((try? warm.locate($0))?.ranges[.mac] == (try? Dialects.match($0))?.ranges[.mac])
                }
            }
            for index in 0..<8 {
                var digits = Array("00000000".utf8)
                digits[index] = byte
                #expect(
                    digits.withUnsafeBytes(Hex.number) == Hex.value(of: byte).map { UInt64($0) << (28 - 4 * index) })
            }
        }
    }
}
