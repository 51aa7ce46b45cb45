internal import NTAG424IO
internal import NTAG424SQLite

/// A part of the self-test. It starts on a blank tag, and keeps a key's version at 00 exactly while it is the factory's.
struct Check: Sendable {
    let name: String
    let run: @Sendable (Trial) async throws -> Void

    static let all: [Check] = [
        Check(name: "identity", run: identity), Check(name: "authentication", run: authentication),
        Check(name: "ISO commands", run: isoCommands), Check(name: "files", run: files),
        Check(name: "refusals", run: refusals), Check(name: "keys", run: keys),
        Check(name: "mirroring", run: mirroring),
        Check(name: "read counter", run: readCounter), Check(name: "configuration", run: configuration),
        Check(name: "programming", run: programming),
    ]

    private static let bolt: String = "https://example.com/t?p={picc}&c={mac}"

    private static func pattern(_ count: Int) -> [UInt8] {
        (0..<count).map { UInt8(truncatingIfNeeded: 7 * $0 + count) }
    }

    private static func identity(_ trial: Trial) async throws {
        let info = try await trial.tag.info(probesCipher: true)
        try await trial.ask("mode, told without a key") { info.cipher?.rawValue ?? "unknown" }
        try await trial.ask("capability container") {
            info.container.map { "version \($0.version), files of \($0.files.map(\.size)) bytes" } ?? "unreadable"
        }
        try await trial.ask("GetVersion in a session") {
            _ = try await trial.open()
            return try await trial.tag.version() == info.version
        }
        try await trial.ask("Read_Sig in a session") { try await trial.tag.signature().count }
        try await trial.ask("GetCardUID") {
            var session = try await trial.open(.key3)
            return try await session.uid()
        }
        try await trial.ask("GetTTStatus") { try await trial.tag.tamperStatus() }
    }

    private static func authentication(_ trial: Trial) async throws {
        try await trial.attempt("a wrong key 4") {
            _ = try await trial.tag.authenticate(.key4, with: SelfTest.keys[.key4])
        }
        for slot in KeySlot.allCases {
            try await trial.attempt("first authentication with \(slot)") { _ = try await trial.open(slot) }
        }
        try await trial.ask("a command after a second authentication") {
            var session = try await trial.open()
            _ = try await trial.tag.keyVersion(.key1)
            try await session.reauthenticate(.key2, with: .factory)
            return try await session.uid()
        }
        try await trial.attempt(
            "a command without a MAC after a select",
            note: "No recording of a real card shows that a select ends a session, as this toolkit assumes"
        ) {
            try await trial.tag.closeSession()
            _ = try await trial.tag.keyVersion(.key1)
        }
    }

    private static func isoCommands(_ trial: Trial) async throws {
        try await trial.tag.select(.ndef)
        try await trial.tag.updateBinary(pattern(256))
        try await trial.ask("the whole NDEF file") { try await trial.tag.readBinary() == pattern(256) }
        try await trial.ask("a read across the end") { try await trial.tag.readBinary(at: 250, count: 16).hex }
        try await trial.ask("a read past the end") { try await trial.tag.readBinary(at: 256, count: 1).hex }
        try await trial.tag.select(.proprietary)
        try await trial.ask("a file that needs a key") { try await trial.tag.readBinary(count: 1).hex }
        try await trial.attempt("a file that is not there") { try await trial.tag.select(fileID: 0xE106) }
        let editor = try await CardEditor(trial.tag, keys: .card(.factory))
        try await editor.markContainer(readOnly: true)
        try await trial.ask("marked read-only") { try await editor.container().isReadOnly }
    }

    private static func files(_ trial: Trial) async throws {
        let key: AccessCondition = .key(.master)
        for file in TagFile.allCases {
            for mode in CommunicationMode.allCases {
                let settings = FileSettings(
                    mode: mode, access: AccessRights(read: key, write: key, readWrite: key, change: key))
                try await trial.ask("file \(file.rawValue) in mode \(mode.rawValue)") {
                    try await trial.set(file, settings)
                    var expected = pattern(file.size)
                    try await trial.tag.write(expected, to: file, settings: settings)
                    try await trial.tag.write(pattern(16), to: file, at: 13, settings: settings)
                    expected.overwrite(at: 13, with: pattern(16))
                    let whole = try await trial.tag.read(file, settings: settings)
                    let part = try await trial.tag.read(file, at: 15, count: 17, settings: settings)
                    return try await trial.tag.settings(of: file) == settings && whole == expected
                        && part[...] == expected[15..<32]
                }
            }
        }
    }

    private static func refusals(_ trial: Trial) async throws {
        let tag = trial.tag
        try await trial.ask("ReadData past the end") {
            try await tag.readFrame(.ndef, at: 250, count: 7, mode: .plain).hex
        }
        try await trial.ask("ReadData without its key") {
            try await tag.readFrame(.proprietary, at: 0, count: 1, mode: .plain).hex
        }
        try await trial.attempt("WriteData without its key") {
            try await tag.writeFrame([0], to: .capabilityContainer, at: 31, mode: .plain)
        }
        try await trial.attempt("GetFileSettings of file 4") {
            try await tag.send(.getFileSettings, header: [4], data: [], mode: .mac)
        }
        try await trial.attempt("GetKeyVersion of key 5") {
            try await tag.send(.getKeyVersion, header: [5], data: [], mode: .mac)
        }
        try await trial.attempt("ChangeFileSettings in a session, with a MAC but not encrypted") {
            _ = try await trial.open()
            try await tag.send(.changeFileSettings, header: [2], data: TagFile.ndef.factorySettings.encoded, mode: .mac)
        }
        try await trial.attempt("PICC data and MAC that overlap") {
            _ = try await trial.open()
            let offsets = [0x20, 0x30, 0x30].flatMap { $0.littleEndianBytes(3) }
            try await tag.send(
                .changeFileSettings, header: [2], data: [0x40, 0x00, 0xE0, 0xC1, 0xFF, 0x12] + offsets, mode: .full)
        }
    }

    private static func keys(_ trial: Trial) async throws {
        let keys = SelfTest.keys
        try await trial.attempt("ChangeKey with a wrong old key") {
            var session = try await trial.open()
            // Even a card that took this would end up with one of the test's keys.
            try await session.changeKey(.key4, from: keys[.key4], to: .factory, version: 1)
        }
        var session = try await trial.open()
        for slot in ApplicationKeySlot.allCases {
            try await session.changeKey(slot, from: .factory, to: keys[slot.slot], version: 1 + slot.rawValue)
        }
        try await session.changeMasterKey(to: keys[.master], version: 1)
        try await trial.ask("key versions") { try await trial.tag.keyVersions().hex }
        for slot in KeySlot.allCases {
            try await trial.attempt("the new \(slot)") { _ = try await trial.tag.authenticate(slot, with: keys[slot]) }
        }
    }

    private static func mirroring(_ trial: Trial) async throws {
        let templates =
            try [
                bolt, "https://example.com/t?uid={uid}&ctr={ctr}&cmac={mac}",
                "https://{mac_start}example.com/t?p={picc}&e={enc:32}&c={mac}",
                "https://example.com/t?u={uid}x{ctr}&e={mac_start}{enc}&c={mac}",
            ].map { try URLTemplate($0) } + [
                URLTemplate(text: "test"), URLTemplate(PaymentRecord(.address("a@example.com"))),
            ]
        for template in templates {
            try await trial.ask("a tap of \(template)") {
                try await trial.install(
                    trial.layout(template, CardLayout.Options(fileData: template.has(.fileData) ? pattern(16) : nil)))
                let tap = try await trial.tap(template)
                return
                    "UID \(tap.uid?.description ?? "none"), counter \(tap.counter ?? 0), data \(tap.fileData?.hex ?? "none")"
            }
        }
    }

    private static func readCounter(_ trial: Trial) async throws {
        let template = try URLTemplate(bolt)
        let count: () async throws -> UInt32 = { try await trial.tap(template).counter ?? 0 }
        let layout = try trial.layout(template, CardLayout.Options(readLimit: 3))
        try await trial.install(layout)
        for number in 1...4 { try await trial.ask("tap \(number) under a limit of 3", count) }

        var settings = try trial.layout(template).settings
        settings.mirroring = try settings.mirroring?.with(Mirroring.Counter(access: .key(.key3)))
        try await trial.set(.ndef, settings)
        try await trial.ask("the next tap after new settings", isUnspecified: true, count)
        try await trial.ask("a read in a session is no tap") {
            _ = try await trial.open(.key3)
            let before = try await trial.tag.readCounter(settings: settings)
            let stored = try await trial.tag.read(.ndef, count: layout.file.count, settings: settings)
            return try await trial.tag.readCounter(settings: settings) == before && stored == layout.file
        }
    }

    /// The failure counter cannot be read, so it is left as at delivery. The modulation is set to what it is, since a
    /// weaker one could put the card out of the reader's reach.
    private static func configuration(_ trial: Trial) async throws {
        var session = try await trial.open()
        let before = Array((session.capabilities ?? .zeros(6)).suffix(2))
        try await trial.ask("capabilities") {
            try await session.configure(.capabilities(~before[0], ~before[1]))
            session = try await trial.open()
            let told = session.capabilities
            try await session.configure(.capabilities(before[0], before[1]))
            return told?.hex ?? "none"
        }
        let changes: KeyValuePairs<String, TagConfiguration> = [
            "failure counter off": .noFailureCounter, "failure counter on": .failureCounter(limit: 1000, decrement: 10),
            "back modulation": .backModulation(isStrong: try await trial.tag.version().hasStrongModulation),
        ]
        for (name, change) in changes {
            try await trial.attempt(name) {
                session = try await trial.open()
                try await session.configure(change)
            }
        }
    }

    private static func programming(_ trial: Trial) async throws {
        let path = try Files.makeTemporaryDirectory()
        defer { Files.removeDirectory(path) }
        let template = try URLTemplate(bolt)
        let keys = Keyring(
            try KeyDerivation(master: .random())
        )
        let registry = try Registry.sqlite(at: "\(path)/registry.sqlite")
        let programmer = try Programmer(template: template, keys: keys, registry: registry)
        for question in ["programming", "programming again"] {
            try await trial.ask(question) {
                try await programmer.program(trial.tag, order: CardOrder(keys: SelfTest.keys)).status.rawValue
            }
        }
        try await trial.ask("a tap, and the same again") {
            let url = try await trial.tag.readNDEF().url ?? ""
            let checker = TapChecker(
                verifier: TapVerifier(template: template, keys: keys), registry: registry)
            return try checker.check([url, url]).map(\.status.rawValue).joined(separator: ", ")
        }
    }
}
