internal import NTAG424
internal import NTAG424IO

/// For each kind of case but transcripts, what the library makes of its input.
enum Computations {
    static let byKind: [String: KnownAnswers.Function] = KnownAnswers.byKind.merging(tags) { $1 }

    private static let tags: [String: KnownAnswers.Function] = [
        "sun_url": { input, _ in
            let verifier = try TapVerifier(
                template: URLTemplate(input.string("template")), keys: keyring(input.member("keys")),
                cipher: input.choice("mode"), tamperOffset: input.optional("tamper_offset") { try input.integer($0) })
            let url = try input.string("url")
            let tap = try? verifier.verify(url)
            return JSON([
                "valid": tap != nil, "uid": tap?.uid, "counter": tap?.counter, "file_data": tap?.fileData?.hex,
                "tamper": tap?.tamper,
            ])
        },
        "ndef_layout": { input, _ in
            let layout = try CardLayout(URLTemplate(input.string("template")), cipher: input.choice("mode"))
            return describe(layout.settings) + JSON(["file": layout.file.hex])
        },
        "file_settings": { input, _ in
            let bytes = try input.bytes("response_data")
            guard let report = FileReport(bytes), report.bytes == bytes else {
                throw FormatFlaw("the settings do not decode and encode again")
            }
            return describe(report.settings) + JSON(["file_type": 0, "size": report.size])
        },
    ]

    private static func keyring(_ keys: JSON) throws -> Keyring {
        let meta = try keys.optional("meta", keys.key)
        guard keys["scheme"] != nil else { return Keyring(metaKey: meta, fileKey: try keys.key("file")) }
        return try Keyring(KnownAnswers.derivation(keys), metaKey: meta, fileKey: keys.optional("file", keys.key))
    }

    private static func describe(_ settings: FileSettings) -> JSON {
        let digit: (AccessCondition?) -> String? = { $0.map { String($0.nibble, radix: 16, uppercase: true) } }
        let mirroring = settings.mirroring
        let offset: (TapField) -> Int? = { field in mirroring?.areas(.aes).first { $0.field == field }?.offset }
        return JSON([
            "comm_mode": settings.mode.rawValue, "sdm": mirroring != nil, "read": digit(settings.access.read),
            "write": digit(settings.access.write), "read_write": digit(settings.access.readWrite),
            "change": digit(settings.access.change), "sdm_options": mirroring.map { [$0.options.rawValue].hex },
            "meta_read": digit(mirroring?.metaRead),
            "file_read": digit(mirroring.map { $0.mac.map { .key($0.key) } ?? .never }),
            "counter_read": digit(mirroring.map { $0.counter?.access ?? .never }), "picc_offset": offset(.picc),
            "uid_offset": offset(.uid), "counter_offset": offset(.counter), "enc_offset": offset(.fileData),
            "enc_length": mirroring?.mac?.encryptedData?.count, "mac_input_offset": mirroring?.mac?.inputOffset,
            "mac_offset": offset(.mac), "counter_limit": mirroring?.counter?.limit,
        ])
    }
}
