package import NTAG424IO

/// What the primitives and the key schemes make of a test vector's input, intermediate values included. It lives here so
/// that no other module can reach those values.
package enum KnownAnswers {
    /// `expected` is there only for the length of a list.
    package typealias Function = @Sendable (_ input: JSON, _ expected: JSON) throws -> JSON

    package static let byKind: [String: Function] = primitives.merging(leakageResilient) { $1 }.merging(keys) { $1 }

    private static let primitives: [String: Function] = [
        "aes_ecb": { input, _ in
            try bothWays(input) { direction, bytes in
                Block.map(bytes, AES(direction, key: try input.block("key")).process)
            }
        },
        "aes_cbc": { input, _ in
            try bothWays(input) { try AES($0, key: input.block("key")).cbc($1, iv: input.block("iv")) }
        },
        "aes_cmac": { input, _ in JSON(["mac": try CMAC(key: input.block("key")).mac(input.bytes("message"))]) },
        "cmac_subkeys": { input, _ in
            let subkeys = CMAC(key: try input.block("key")).subkeys
            let zero = AES(.encrypt, key: try input.block("key")).process(Block())
            return JSON(["l": zero, "k1": subkeys.whole, "k2": subkeys.padded])
        },
        "crc32": { input, _ in JSON(["crc": crc32(try input.bytes("data")).hex]) },
        "originality": { input, _ in
            let isGenuine = try Originality.isGenuine(
                input.uid("uid"), signature: input.bytes("signature"),
                publicKey: input.optional("public_key") { try input.bytes($0) })
            return JSON(["valid": isGenuine])
        },
    ]

    private static let leakageResilient: [String: Function] = [
        "lrp_precompute": { input, expected in
            let key = try input.block("key")
            let count = min(16, try expected.optional("updated_keys", expected.array)?.count ?? 0)
            return JSON([
                "plaintexts": LRP(key: key, updatedKey: 0).plaintexts,
                "updated_keys": (0..<count).map { LRP(key: key, updatedKey: $0).updatedKey },
            ])
        },
        "lrp_eval": { input, _ in
            let digits = try input.string("nibbles").utf8.compactMap(Hex.value(of:))
            return JSON(["result": try lrp(input).evaluate(digits: digits, finalize: input.bool("finalize"))])
        },
        "lricb": { input, _ in
            try bothWays(input, padding: input.bool("pad")) { direction, bytes in
                var counter = try input.bytes("counter")
                return try lrp(input).codebook(direction, bytes, counter: &counter)
            }
        },
        "lrp_cmac": { input, _ in
            let lrp = try lrp(input)
            let message = try input.bytes("message")
            let isWhole = !message.isEmpty && message.count.isMultiple(of: Block.size)
            return JSON(["subkey": isWhole ? lrp.subkeys.whole : lrp.subkeys.padded, "mac": lrp.mac(message)])
        },
    ]

    private static let keys: [String: Function] = [
        "an10922_aes128": { input, _ in
            JSON(["key": try CMAC(key: input.block("master")).diversify(input.bytes("diversification_input"))])
        },
        "bolt_keys": { input, _ in
            let derivation = try KeyDerivation(.bolt, master: MasterKey(input.key("issuer_key")))
            let uid = try input.uid("uid")
            let generation: UInt32 = try input.integer("version")
            let diversifier = Diversifier(derivation)
            return JSON([
                "card_key": diversifier.boltCardKey(uid: uid, generation: generation),
                "id": diversifier.boltID(uid: uid),
            ])
                + describe(derivation.keys(for: uid, generation: generation))
        },
        "card_keys": { input, _ in
            describe(try derivation(input).keys(for: input.uid("uid"), generation: input.integer("generation")))
        },
        "sdm_backend_keys": { input, _ in
            let derivation = try KeyDerivation(.sdmBackend, master: MasterKey(hex: input.string("master")))
            let key = try Diversifier(derivation).sdmBackendKey(number: input.integer("key_no"), uid: input.uid("uid"))
            return JSON(["meta": derivation.metaKey.exposedBlock, "key": key])
        },
        "session_keys": { input, _ in
            let rndA = try input.block("rnd_a")
            let rndB = try input.block("rnd_b")
            return try sessionKeys(
                SessionCipher(input.choice("mode"), key: input.key("key"), rndA: rndA, rndB: rndB), rndA, rndB)
        },
        "picc_data": { input, _ in
            guard let cryptogram = Array(try input.string("picc").utf8).withUnsafeBytes(PICCCryptogram.init(digits:))
            else { throw FormatFlaw("\"picc\" is neither 32 nor 48 hex digits") }
            let plaintext = PICCCipher(key: try input.key("key")).plaintext(of: cryptogram)
            let data = PICCData(plaintext: plaintext)
            let used = 1 + (data?.uid == nil ? 0 : 7) + (data?.counter == nil ? 0 : 3)
            return JSON([
                "plaintext": plaintext, "tag": [plaintext[0]].hex, "uid": data?.uid, "counter": data?.counter,
                "padding": plaintext.bytes.dropFirst(used).hex,
            ])
        },
        "sdm_session_keys": { input, _ in
            guard try input.choice("mode") == CipherMode.aes else { throw FormatFlaw("this kind of case is for AES") }
            let tap = try PICCData(
                uid: input.optional("uid", input.uid), counter: input.optional("counter") { try input.integer($0) })
            let sdm = SDMCipher(key: try input.block("key"))
            return JSON([
                "sv1": tap.sessionVector(.encryption), "sv2": tap.sessionVector(.mac),
                "enc_key": sdm.sessionKey(.encryption, for: tap), "mac_key": sdm.sessionKey(.mac, for: tap),
            ])
        },
    ]

    package static func sessionKeys(_ cipher: SessionCipher, _ rndA: Block, _ rndB: Block) -> JSON {
        let vectors = SessionVectors(rndA: rndA, rndB: rndB)
        switch cipher {
        case .aes(let encryptionKey, let macKey):
            return JSON([
                "sv1": vectors.encryption.hex, "sv2": vectors.mac.hex, "enc_key": encryptionKey.exposedBlock,
                "mac_key": macKey.exposedBlock,
            ])
        case .lrp(let master, _):
            return JSON([
                "sv": vectors.lrp.hex, "master_key": master.exposedBlock,
                "mac_key": LRP(key: master.exposedBlock, updatedKey: 0).updatedKey,
                "enc_key": LRP(key: master.exposedBlock, updatedKey: 1).updatedKey,
            ])
        }
    }

    /// Encrypts, and checks that decrypting undoes it.
    private static func bothWays(
        _ input: JSON, padding: Bool = false, cipher: (AES.Direction, [UInt8]) throws -> [UInt8]
    ) throws -> JSON {
        let plaintext = try input.bytes("plaintext")
        let ciphertext = try cipher(.encrypt, padding ? Padding.add(to: plaintext) : plaintext)
        let decrypted = try cipher(.decrypt, ciphertext)
        guard plaintext == (padding ? Padding.remove(from: decrypted) : decrypted) else {
            throw FormatFlaw("decrypting does not give the plaintext back")
        }
        return JSON(["ciphertext": ciphertext.hex])
    }

    private static func lrp(_ input: JSON) throws -> LRP {
        try LRP(key: input.block("key"), updatedKey: input.integer("updated_key", in: 0...15))
    }

    package static func derivation(_ keys: JSON) throws -> KeyDerivation {
        try KeyDerivation(
            KeyScheme(named: keys.string("scheme")), master: MasterKey(hex: keys.string("master")),
            suffix: keys.optional("suffix") { try keys.bytes($0) } ?? [])
    }

    private static func describe(_ keys: CardKeys) -> JSON {
        .object(KeySlot.allCases.map { JSON.Member($0.fieldName, keys[$0].exposedBlock.json) })
    }
}

extension JSON {
    package func block(_ name: String) throws(FormatFlaw) -> Block { Block(try bytes(name, count: Block.size)) }

    package func key(_ name: String) throws(FormatFlaw) -> AESKey { AESKey(try block(name)) }
}

extension Block: JSONConvertible {
    package var json: JSON { .string(bytes.hex) }
}
