import Testing

@testable import NTAG424Bolt
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct LinkParsingTests {
    /// Stored data holds a fingerprint of the address, so none of these may be tidied.
    @Test(arguments: [
        ("HTTPS://A.co:443/x|y?a={b}&c=%zz#d", "HTTPS://A.co:443/x|y?a={b}&c=%zz#d"),
        ("boltcard://program?url=https%3A%2F%2Fa.co%2Fx+y%2520", "https://a.co/x+y%20"),
        ("boltcard://program?name=my card&URL=https%3a%2f%2fa.co%2Fx|y%zz#z&n=1", "https://a.co/x|y%zz#z"),
        ("boltcard://program?url=https://a.co/%2F?a=1&b=2", "https://a.co/%2F?a=1&b=2"),
    ])
    func theAddressIsKeptByteForByte(link: String, address: String) throws {
        #expect(try BoltLink(link).address == address)
    }

    @Test(arguments: [
        "https://@a.co/hunter2", "https://:hunter2@a.co", "https://%FF@a.co/hunter2", "https://a%2Eco/hunter2",
        "https://a|b/hunter2", "https:///hunter2", "https://a.co:hunter2", "https://a.co/hunter2 x",
        "https://ä.co/hunter2", "http://[::1]a.co/hunter2", "boltcard://program?url=https%3A%2F%2Fa.co%2Fhunter2%FF",
        "boltcard://program?url=https%3A%2F%2Fa.co%2Fhunter2%EF%BB%BF",
    ])
    func anOddLinkIsRefusedAndNotRepeated(link: String) async throws {
        let error = try #require(await expectError(.usage) { try BoltLink(link) })
        #expect(!error.message.contains("hunter2"))
    }
}
