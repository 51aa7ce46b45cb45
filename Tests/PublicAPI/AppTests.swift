import Foundation
import NTAG424Bolt
import NTAG424Emulator
import NTAG424Service
import Testing

private let setup = """
    {"protocol_name":"create_bolt_card_response","lnurlw_base":"lnurlw://s.example/ln",\
    \((0...4).map { "\"k\($0)\":\"\(String(repeating: "\($0 + 1)A", count: 16))\"" }.joined(separator: ","))}
    """

/// What an app or a backend in Swift uses.
@Suite(.timeLimit(.minutes(30))) struct AppTests {
    private actor Transport: LinkTransport {
        private var failures: [any Error]
        private(set) var requests: [LinkRequest] = []

        init(failures: [any Error] = []) { self.failures = failures }

        func send(_ request: LinkRequest) throws -> (status: Int, body: [UInt8]) {
            requests.append(request)
            guard failures.isEmpty else { throw failures.removeFirst() }
            return (200, Array(setup.utf8))
        }
    }

    private struct Dropped: Error {
        let url: String
    }

    @Test func aServiceVerifiesAReissuedCard() async throws {
        let issuer = try Issuer()
        let card = try await issuer.programmedCard()
        _ = try await Wiper(keys: issuer.keys, registry: issuer.registry).wipe(card.connect())
        _ = try await issuer.programmer().program(card.connect())
        var options = TapService.Options()
        options.deadline = .seconds(1800)
        let taps = TapService(
            template: issuer.template, keys: issuer.keys, registry: try .sqlite(at: issuer.scratch["registry.sqlite"]),
            options: options)
        let url = try await card.tap()
        #expect(try await taps.check(url).status == .valid)
        #expect(try await taps.check(url).status == .replayed)
        #expect(try JSONDecoder().decode([UID].self, from: JSONEncoder().encode([card.uid])) == [card.uid])
    }

    @Test func errorsAreLocalized() throws {
        let error = try #require(throws: NTAGError.self) { try Issuer().registry.revoke(SoftwareTag().uid) }
        #expect((error as any Error).localizedDescription == error.message)
        #expect(error.recoverySuggestion == error.hint)
        #expect(!error.hint.contains("--"))
        let rejection = try #require(throws: TapRejection.self) {
            try TapVerifier(template: nil, keys: Issuer().keys).verify("x")
        }
        #expect((rejection as any Error).localizedDescription == rejection.reason)
    }

    @Test func keysComeFromTheBytesOfAQRCode() async throws {
        let (issuer, card) = (try Issuer(), SoftwareTag())
        _ = try await issuer.programmer().program(card.connect(), order: BoltKeys(json: Data(setup.utf8)).order())
        #expect(try issuer.verdict(on: await card.tap()).status == .valid)
        for text in ["", "https://s.example/new?a=1", String(setup.dropLast(9)), "{}"] {
            let error = #expect(throws: NTAGError.self) { try BoltKeys(json: text.utf8) }
            #expect(error?.code == .badFile)
            #expect(error?.message.contains("1A1A") == false)
        }
    }

    @Test func aLinkGoesThroughTheAppsOwnClient() async throws {
        let (issuer, card, transport) = (try Issuer(), SoftwareTag(), Transport())
        let link = try BoltLink("boltcard://program?url=https%3A%2F%2Fs.example%2Fbatch%2Fsecret")
        let workbench = BoltWorkbench(programmer: try issuer.programmer(), transport: transport)
        #expect(try await workbench.program(card.connect(), link: link).status == .programmed)
        let request = try #require(await transport.requests.first)
        #expect(request.url == "https://s.example/batch/secret")
        #expect(request.method == "POST")
        #expect(request.headers["Content-Type"] == "application/json")
        #expect(request.body == Array(#"{"UID":"\#(card.uid)"}"#.utf8))
        #expect(!"\(request)".contains("secret"))
    }

    @Test func aRequestThatMayHaveLeftIsNotRepeated() async throws {
        let (issuer, card, link) = (try Issuer(), SoftwareTag(), try BoltLink("https://s.example/new?a=secret"))
        let transport = Transport(failures: [
            NTAGError(.serviceUnreachable, "offline", hint: ""), Dropped(url: "secret"),
        ])
        let workbench = BoltWorkbench(programmer: try issuer.programmer(), transport: transport)
        for code in [NTAGError.Code.serviceUnreachable, .requestUnanswered, .requestUnanswered] {
            let error = await #expect(throws: NTAGError.self) {
                try await workbench.program(card.connect(), link: link)
            }
            #expect(error?.code == code)
            #expect(error?.message.contains("secret") == false)
        }
        #expect(await transport.requests.count == 2)
    }
}
