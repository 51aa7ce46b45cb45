import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct SessionTests {
    private func selected(_ wire: Wire) async throws -> DNATag {
        let tag = wire.host
        try await tag.selectApplication()
        return tag
    }

    @Test(arguments: CipherMode.allCases, CommunicationMode.allCases)
    func wholeFilesTravelInTearProofFrames(cipher: CipherMode, mode: CommunicationMode) async throws {
        let settings = FileSettings(
            mode: mode,
            access: AccessRights(read: .key(.key3), write: .key(.key3), readWrite: .never, change: .key(.master)))
        let wire = Wire(SoftwareTag().with { $0.cipher = cipher })
        let tag = try await selected(wire)
        var session = try await tag.authenticate(.master, with: .factory)
        #expect(tag.cipherMode == cipher)
        try await tag.changeSettings(of: .ndef, from: TagFile.ndef.factorySettings, to: settings)
        try await session.reauthenticate(.key3, with: .factory)
        let data = (0...255).map { UInt8($0) }
        try await tag.write(data, to: .ndef, settings: settings)
        #expect(wire.tag.memory[.ndef].contents == data)
        #expect(try await tag.read(.ndef, settings: settings) == data)
        #expect(try await tag.read(.ndef, at: 250, count: 3, settings: settings) == [250, 251, 252])
        // 128 bytes of frame, less PCB, CID and CRC.
        #expect(wire.log.allSatisfy { $0.command.bytes.count <= 124 })
        #expect(wire.writes.count { $0.instruction == .writeData } == 3)
        #expect(wire.writes.contains { $0.data.hex.contains("0102030405") } == (mode != .full))
    }

    @Test func freeAccessIsPlainWhateverTheFilesMode() async throws {
        let wire = Wire(SoftwareTag().with { $0[.ndef].settings.mode = .full })
        let tag = try await selected(wire)
        var session = try await tag.authenticate(.master, with: .factory)
        try await tag.write([1, 2, 3], to: .ndef, settings: tag.settings(of: .ndef))
        #expect(wire.writes.map(\.data.hex) == ["02000000030000010203"])
        #expect(try await session.uid() == wire.tag.uid)
    }

    @Test func isoCommandsWriteAndReadTheNDEFFile() async throws {
        let wire = Wire(SoftwareTag())
        let tag = try await selected(wire)
        let message = NDEFMessage([NDEFRecord(uri: "https://example.com/" + String(repeating: "a", count: 220))])
        try await tag.select(.ndef)
        try await tag.updateBinary(message.file)
        #expect(wire.log.allSatisfy { $0.command.bytes.count <= 124 })
        #expect(try await tag.readNDEF() == message)
        await expectError(.usage) { try await tag.updateBinary([0], at: 256) }
    }

    @Test func keysChangeAndKeyZeroEndsTheSession() async throws {
        let wire = Wire(SoftwareTag())
        let tag = try await selected(wire)
        var session = try await tag.authenticate(.master, with: .factory)
        try await session.changeKey(.key2, from: .factory, to: key(2), version: 7)
        try await session.changeMasterKey(to: key(9), version: 8)
        #expect(tag.channel == nil)
        #expect(wire.tag.channel == nil)
        #expect(try await tag.keyVersions() == [8, 0, 7, 0, 0])
        let error = await expectError(.wrongKey) { try await tag.authenticate(.master, with: .factory).slot as Any }
        #expect(error?.statusWord == 0x91AE)
        #expect(error?.instruction == "AuthenticateEV2First")
        #expect(try await tag.authenticate(.key2, with: key(2)).slot == .key2)
    }

    @Test func anErrorEndsTheSessionAndNothingThenGoesOutInPlain() async throws {
        let wire = Wire(SoftwareTag())
        let tag = try await selected(wire)
        var session = try await tag.authenticate(.master, with: .factory)
        await expectError(.commandRefused) { try await session.changeKey(.key1, from: key(5), to: key(6), version: 1) }
        let sent = wire.log.count
        await expectError(.sessionClosed) { try await session.changeKey(.key1, from: .factory, to: key(6), version: 1) }
        await expectError(.accessDenied) {
            try await tag.write([1], to: .proprietary, settings: TagFile.proprietary.factorySettings)
        }
        #expect(wire.log.count == sent)
    }

    @Test func aNewerAuthenticationClosesTheOlderSession() async throws {
        let tag = try await selected(Wire(SoftwareTag()))
        var older = try await tag.authenticate(.master, with: .factory)
        _ = try await tag.authenticate(.key1, with: .factory)
        await expectError(.sessionClosed) { try await older.uid() }
    }

    @Test func theCommandCounterNeverWraps() async throws {
        let tag = try await selected(Wire(SoftwareTag()))
        var session = try await tag.authenticate(.master, with: .factory)
        var channel = try #require(tag.channel)
        channel.counter = .max
        tag.state = .authenticated(channel)
        await expectError(.sessionClosed) { try await session.uid() }
    }

    @Test func aDelayIsWaitedOutButNotForEver() async throws {
        let wire = Wire(SoftwareTag().with { $0[.master].failuresInARow = 54 })
        let tag = try await selected(wire)
        tag.authenticationDelayLimit = .seconds(3600)
        #expect(try await tag.authenticate(.master, with: .factory).slot == .master)
        #expect(wire.log.count { $0.reply == [0x91, 0xAD] } == 2)

        wire.alter = { _, _ in [0x91, 0xAD] }
        tag.authenticationDelayLimit = .milliseconds(20)
        await expectError(.authenticationDelay) { try await tag.authenticate(.master, with: .factory).slot as Any }
    }

    @Test func aLockedKeyIsNamedAsSuch() async throws {
        let tag = try await selected(Wire(SoftwareTag().with { $0[.master].failures = 1000 }))
        await expectError(.keyLocked) { try await tag.authenticate(.master, with: .factory).slot as Any }
    }

    @Test(arguments: CipherMode.allCases)
    func everyAlteredCutRepeatedOrMissingReplyInASessionIsAnError(cipher: CipherMode) async throws {
        func converse(_ wire: Wire) async throws {
            let tag = try await selected(wire)
            tag.cipherMode = cipher
            var session = try await tag.authenticate(.master, with: .factory)
            _ = try await (session.uid(), tag.keyVersion(.key1), tag.settings(of: .ndef), tag.signature())
            try await session.changeKey(.key1, from: .factory, to: key(1), version: 1)
            try await session.reauthenticate(.key3, with: .factory)
            try await tag.write([1, 2, 3], to: .proprietary, settings: TagFile.proprietary.factorySettings)
            _ = try await tag.read(.proprietary, count: 3, settings: TagFile.proprietary.factorySettings)
        }
        let clean = Wire(SoftwareTag().with { $0.cipher = cipher })
        try await converse(clean)
        for (target, entry) in clean.log.enumerated().dropFirst() {
            var changes: [([UInt8], Wire) -> [UInt8]] = [
                { reply, _ in reply.suffix(2) }, { _, _ in [] }, { reply, _ in Array(reply.dropFirst()) },
                { reply, _ in [0] + reply },
                { reply, _ in reply.dropLast(10) + reply.suffix(2) }, { _, wire in wire.log[target - 1].reply },
            ]
            for position in Set([0, entry.reply.count / 2, entry.reply.count - 3, entry.reply.count - 1]) {
                changes.append { reply, _ in reply.enumerated().map { $1 ^ ($0 == position ? 0x04 : 0) } }
            }
            for (number, change) in changes.enumerated() {
                let wire = Wire(SoftwareTag().with { $0.cipher = cipher })
                wire.alter = { [unowned wire] in $0 == target ? change($1, wire) : $1 }
                await #expect(throws: NTAGError.self, "reply \(target), change \(number)") { try await converse(wire) }
            }
        }
    }

    @Test func noReplyHoweverOddTraps() async throws {
        var random = Seeded(state: 1)
        let bench = try Bench()
        var failures = 0
        for _ in 0..<150 {
            let wire = Wire(SoftwareTag())
            let target = Int.random(in: 0..<12, using: &random)
            wire.alter = { index, reply in
                index < target ? reply : random.bytes(.random(in: 0...300, using: &random)) + reply.suffix(2)
            }
            _ = try? await wire.host.info()
            _ = try? await wire.host.readNDEF()
            if (try? await bench.program(wire)) == nil { failures += 1 }
        }
        #expect(failures == 150)
    }

    @Test func aTraceWithholdsCryptogramsAndTaps() async throws {
        var lines: [String] = []
        let wire = Wire(SoftwareTag())
        let bench = try Bench()
        let tag = DNATag(transport: TracingTransport(wire) { lines.append($0) })
        let url = try #require(try await bench.profile.programmer(registry: bench.registry).program(tag).url)
        let trace = lines.joined(separator: "\n")
        #expect(lines.count == 2 * wire.log.count)
        #expect(trace.contains("> ChangeKey 90C400002901["))
        #expect(!trace.contains(url.suffix(16)))
        #expect(!trace.contains(url.suffix(16).utf8.hex))
        for (command, reply) in wire.log where command.instruction == .changeKey || command.data.count == 32 {
            #expect(!trace.contains(command.data[1..<9].hex))
            #expect(reply.count < 16 || !trace.contains(reply[..<8].hex))
        }
    }
}
