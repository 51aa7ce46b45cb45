import NTAG424
import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// The tags and tables that other tools and services have left.
@Suite(.timeLimit(.minutes(30))) struct RealTableTests {
    private static let uid = UID("04A1B2C3D4E580")!
    private static let plainTemplate = "https://example.com/t?uid={uid}&ctr={ctr}&cmac={mac}"

    private func hex(_ byte: UInt8) -> String { key(byte).exposedHex() }

    private func card(_ template: String? = nil, keys: CardKeys = cardKeys(0xC0), slots: (UInt8, UInt8) = (1, 2)) throws
        -> SoftwareTag
    {
        let roles = KeyRoles(ofExistingCard: (KeySlot(rawValue: slots.0)!, KeySlot(rawValue: slots.1)!))
        return try SoftwareTag(uid: Self.uid).with {
            $0.set(try CardLayout(template.map { try URLTemplate($0) } ?? URLTemplate(base: Bench.base), roles: roles))
            $0.set(keys, version: 1)
        }
    }

    @Test(arguments: [
        plainTemplate, "https://example.com/t/{uid}/{ctr}/{mac}",
        "https://example.com/t?uid={mac_start}{uid}&ctr={ctr}&cmac={mac}",
    ])
    func aTagWithOnlyAFileKeyVerifies(template: String) async throws {
        var bench = try Bench()
        bench.profile.template = try URLTemplate(template)
        let tag = try card(template)
        try bench.importing("uid,sdm_file_read_key,last_counter\n\(Self.uid),\(hex(0xC2)),1\n")
        #expect(try await bench.status(tag.tap()) == .replayed)
        #expect(try await bench.status(tag.tap()) == .valid)
        #expect(try await bench.verifier().status(tag.tap()) == .valid)
        let other = try bench.withRegistryLost()
        try other.importing(bench.export(.json))
        #expect(try await other.status(tag.tap()) == .valid)
    }

    @Test func oneColumnMayHoldBothKeys() async throws {
        let user = try await User.initialized()
        let file = try user.scratch.write("in", "uid,aes_key\n\(Self.uid),\(hex(0xC2))\n")
        try await user.json("cards", "import", file, "--column=meta_key=aes_key", "--column=file_key=aes_key")
        #expect(try await user.json("verify", card(slots: (2, 2)).tap())["status"] == "valid")
    }

    @Test(arguments: [(0, 0), (1, 0), (0, 2), (3, 3)] as [(UInt8, UInt8)])
    func aTapKeyMayBeInAnySlotAndTheCardIsWipedWhereverItIsTorn(meta: UInt8, file: UInt8) async throws {
        let row = "uid,k0,k1,k2,k3,k4,meta_slot,file_slot\n\(Self.uid),\(cardKeys(0xC0).cells),\(meta),\(file)\n"
        for index in 0... {
            let (bench, tag) = (try Bench(), try card(slots: (meta, file)))
            try bench.importing(row)
            #expect(try await bench.status(tag.tap()) == .valid)
            let isDone = (try? await bench.wipe(Wire(tag, tear: Tear(index: index, takesEffect: true)))) != nil
            if !isDone { try await bench.wipe(Wire(tag)) }
            #expect(tag.isBlank)
            if isDone { break }
        }
        let list = "url," + row.replacing("\n04", with: "\nhttps://a.co,04")
        let scratch = Scratch()
        await expectError(.badFile) { try CardList(path: scratch.write("list", list)) }
    }

    /// Each row is a UID, the byte of its MAC key, its counter and whether it is wiped.
    private func table(_ rows: [(String, UInt8, Int, String)]) -> String {
        "uid,k1,k2,counter,wiped\n" + rows.map { "\($0),\(hex(0xC1)),\(hex($1)),\($2),\($3)\n" }.joined()
    }

    @Test(arguments: [[0, 1], [1, 0], [1, 2, 0], [3, 0, 4, 5]])
    func theRowThatIsInUseCounts(order: [Int]) async throws {
        let rows: [(String, UInt8, Int, String)] = [
            ("\(Self.uid)", 0xC2, 0, "N"), ("\(Self.uid)", 0x11, 40, "Y"), ("\(Self.uid)", 0x12, 9, "Y"),
            ("", 0x13, 0, "N"), ("NULL", 0x14, 7, "Y"), ("00000000000000", 0x15, 0, "N"),
        ]
        let (bench, tag, text) = (try Bench(), try card(), table(order.map { rows[$0] }))
        #expect(try bench.importWarnings(text).contains { $0.contains("is left out") })
        #expect(try bench.importing(text).map(\.generation) == [0])
        #expect(try await bench.status(tag.tap()) == .valid)
    }

    @Test func rowsThatContradictEachOtherOrLoseACounterAreRefused() async {
        let uid = "\(Self.uid)"
        for (rows, cause) in [
            ([(uid, 0xC2, 0, "Y"), (uid, 0xC2, 0, "N")], "already has a row"),
            ([(uid, 0xC2, 0, "N"), (uid, 0xC3, 0, "N")], "already has a row"),
            ([(uid, 0xC2, 0, "N"), ("", 0xC3, 7, "N")], "line 3: it has no uid"), ([("", 0xC2, 0, "N")], "has no uid"),
            ([("80E5D4C3B2A104", 0xC2, 0, "N")], "reverse order"),
        ] as [([(String, UInt8, Int, String)], String)] {
            let error = await expectError(.badFile) { try Bench().importing(table(rows)) }
            #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
        }
    }

    /// `@` stands for a card's members, `U` for its UID alone and `K` for its keys alone.
    private func json(_ form: String) -> String {
        form.replacing("@", with: "U,K").replacing("U", with: #""uid":"\#(Self.uid)""#)
            .replacing("K", with: #""k1":"\#(hex(0xC1))","k2":"\#(hex(0xC2))""#)
    }

    @Test(arguments: [
        #"{"source":"bench","tags":[{@}]}"#, #"{"data":{"cards":[{@}]},"errors":[]}"#, #"{"card":{@}}"#,
        #"{U,"secrets":{K}}"#, #"[{U,"keys":{K},"owner":{"name":"x"}}]"#,
        #"{"cards":[{@}],"url":"https://a.co","revoked":0,"batch":"00112233445566778899aabbccddeeff"}"#,
    ])
    func cardsMayLieUnderAnOuterMember(form: String) async throws {
        let bench = try Bench()
        #expect(try bench.importing(json(form)).map(\.label) == [nil])
        #expect(try await bench.status(card().tap()) == .valid)
    }

    @Test(arguments: [
        (#"{"new":[{@}],"old":[{@}]}"#, #""new" and "old""#), (#"{U,"a":{K},"b":{K}}"#, #""a" and "b""#),
        (#"{U,"previous":{K}}"#, #""previous""#), (#"{"state":"revoked","tags":[{@}]}"#, "state beside its list"),
        (#"{"tags":[{"id":1}]}"#, #""tags""#),
    ])
    func anOuterMemberInDoubtIsNamed(form: String, cause: String) async {
        let error = await expectError(.badFile) { try Bench().importing(json(form)) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
    }

    @Test func aListUnderAnOuterMemberStreams() throws {
        let rows = (0..<4000).map { #"{"uid":"04\#(($0 + 1).bigEndianBytes(6).hex)","generation":0}"# }
        #expect(try Bench().importing(#"{"rows":[\#(rows.joined(separator: ","))],"count":4000}"#).count == 4000)
    }

    @Test(arguments: [Manifest.Format.csv, .json])
    func everyLabelComesBackFromAnExport(format: Manifest.Format) throws {
        let labels = [
            "#N/A", "\"", ",", ",,", "''", "Zoë", "a\n\(Self.uid),x", "=1", "'=1", "# x", "Total: 3", "a\u{FEFF}b",
            "a\r\nb", "ditto", "=\"x\"", "uid", "---", "\",\n\"", String(repeating: "é", count: 1000),
        ]
        let rows = labels.enumerated().map {
            JSON(["uid": UID(number: 4 << 48 + UInt64($0)), "generation": 0, "label": $1])
        }
        let bench = try Bench()
        try bench.importing(rows.json.text)
        #expect(try bench.withRegistryLost().importing(bench.export(format)).map(\.label) == labels)
    }

    @Test func aLabelHasOneLimitInEveryFormat() async throws {
        let label = String(repeating: "x", count: 1001)
        for text in [
            "uid,generation,label\n\(Self.uid),0,\(label)",
            #"{"uid":"\#(Self.uid)","generation":0,"label":"\#(label)"}"#,
        ] {
            let error = await expectError(.badFile) { try Bench().importing(text) }
            #expect(error?.message.contains("over 1000 characters") == true)
        }
        // An earlier release has stored and exported such labels.
        let exported = "uid,generation,label,key_id\n\(Self.uid),0,\(label),"
        #expect(try Bench().importing(exported).map(\.label) == [label])
    }

    @Test func aFileForASpreadsheetNamesItsEncoding() async throws {
        let user = try await User.initialized()
        try await user.json("cards", "import", user.scratch.write("in", "uid,generation,label\n\(Self.uid),0,Zoë"))
        try await user.json("cards", "export", user.scratch["cards.csv"])
        try await user.run("verify", "junk", "--format", "csv", "--output", user.scratch["verdicts.csv"])
        #expect(try user.scratch.read("cards.csv").starts(with: "\u{FEFF}uid,".utf8))
        #expect(try user.scratch.read("verdicts.csv").starts(with: "\u{FEFF}line,".utf8))
        #expect(try await user.run("cards", "export").out.utf8.starts(with: "uid,".utf8))
    }

    @Test func keysUnderAnotherUIDAreFound() async throws {
        let bench = try Bench()
        try bench.importing("uid,k1,k2\n04A1B2C3D4E508,\(hex(0xC1)),\(hex(0xC2))\n")
        let explanation = try await bench.profile.checker(registry: bench.registry).explain(card().tap())
        #expect(
            explanation.causes == [
                "the tap is from card \(Self.uid), and its keys are on record under the UID 04A1B2C3D4E508"
            ])
    }

    @Test func anotherToolsKeyZeroIsNotJustCalledAnImpostor() async throws {
        let bench = try Bench()
        var keys = try bench.profile.keys.keys(for: Self.uid, generation: 0)
        keys[.master] = key(0xA0)
        try bench.importing("uid,generation\n\(Self.uid),0")
        let error = await expectError(.unknownKeys) { try await bench.wipe(Wire(card(keys: keys))) }
        #expect(error?.message.contains("its key 0 is not the one") == true)
    }

    @Test(arguments: [
        ("pending", "is pending"), ("revoked", "is revoked"), ("wiping", "is being wiped"), ("wiped", "is wiped"),
    ])
    func anInactiveVerdictNamesTheState(state: String, reason: String) async throws {
        let bench = try Bench()
        try bench.importing("uid,k1,k2,state\n\(Self.uid),\(hex(0xC1)),\(hex(0xC2)),\(state)\n")
        let verdict = try await bench.verdict(card().tap())
        #expect(verdict.status == .inactive)
        #expect(verdict.reason?.hasPrefix("the card \(reason)") == true)
    }
}
