import NTAG424
import Testing

@testable import NTAG424TestSupport

/// What a file says of a card is obeyed, or the file is refused.
@Suite(.timeLimit(.minutes(30))) struct ObeyedRowTests {
    private static let row = "04A39493CC8680,0"

    @Test(arguments: [
        ("status", "blocked"), ("is_blocked", "1"), ("deleted_at", "2026-01-02 10:00:00"), ("Card State", "lost"),
        ("Lost?", "x"), ("is_enabled", "0"), ("suspended", "yes"), ("valid_until", "2020-01-01"), ("state", "gone"),
    ])
    func aStateThatIsNotReadIsRefused(column: String, value: String) async throws {
        let bench = try Bench()
        await expectError(.badFile) { try bench.importing("uid,generation,\(column)\n\(Self.row),\(value)\n") }
        await expectError(.badFile) {
            try bench.importing(#"{"uid":"04A39493CC8680","generation":0,"\#(column)":"\#(value)"}"#)
        }
        #expect(try bench.registry.cardCount() == 0)
    }

    @Test(arguments: [
        ("state", "Disabled", CardState.revoked), ("state", "blocked", .revoked), ("state", "lost", .revoked),
        ("revoked", "2026-01-02 10:00:00", .revoked), ("revoked", "NULL", .active), ("deleted_at", "NULL", .active),
        ("pin_enable,one_time_code_expiry,created_at", "N,2026-01-02,2026-01-02", .active), ("status", "OK", .active),
    ])
    func aStateIsRead(columns: String, values: String, state: CardState) throws {
        #expect(try Bench().importing("uid,generation,\(columns)\n\(Self.row),\(values)\n").map(\.state) == [state])
    }

    /// Each file has the number of cards that it revokes, or nil if it is refused.
    @Test(
        arguments: [
            ("Total 001\nSum\nAnn\n", 3), ("label\nSum\n", 1), ("uid,label\n,Sum\n,Ann\n", 2), ("# lost\nAnn\n", 1),
            ("Name\nTotal 001\nSum\nAnn\n", nil), ("Ann\nName\nSum\n", nil), ("Ann\n\nlabel\nSum\n", nil),
            ("Ann\n# 1 fan\n", nil), ("Ann\n---\n", nil), ("Ann\nTotal 002\n", nil),
            ("label,note\nAnn,\"big\nSum,5\"\n", nil),
        ] as [(String, Int?)])
    func everyLabelIsRevokedOrNone(text: String, count: Int?) async throws {
        let user = try await User.initialized()
        let labels = ["Name", "Total 001", "Sum", "Ann", "# 1 fan", "---"]
        let rows = labels.enumerated().map { "0400000000000\($0),0,\($1)\n" }
        let sheet = try user.scratch.write("sheet", "uid,generation,label\n" + rows.joined())
        try #require(try await user.json("cards", "import", sheet)["imported"] == "6")
        let result = try await user.json("cards", "revoke", "--input", user.scratch.write("names", text))
        #expect((result.status == 0) == (count != nil), "\(result.out)")
        #expect(try await user.json("cards", "list", "--state", "revoked").lines.count == count ?? 0)
    }
}
