/// The first tap of a card that has just been written. It shows that a verifier will accept the card.
struct ProvingTap {
    let connection: CardConnection
    let template: URLTemplate
    let layout: CardLayout
    let target: ProgramTarget

    /// Verifies one tap whose counter is above all spent ones, and then key 0.
    func take(above highestSpent: UInt32?, catchUp: CatchUp) async throws(NTAGError) -> (
        url: String, reading: CounterReading
    ) {
        var tap = try await read(from: 0)
        if let highestSpent, tap.counter <= highestSpent {
            try await catchUp.run(on: connection, uid: target.card.uid, from: tap.counter, past: highestSpent)
            tap = try await read(from: highestSpent + 1)
        }
        _ = try await connection.session()
        try await clearTail(of: tap.file)
        return (tap.url, CounterReading(target.counterID, counter: tap.counter))
    }

    private func read(from lowest: UInt32) async throws(NTAGError) -> (file: [UInt8], url: String, counter: UInt32) {
        let keys = Keyring(metaKey: target.keys.metaKey, fileKey: target.keys.fileKey)
        let verifier = TapVerifier(template: template, keys: keys, cipher: connection.tag.cipherMode ?? .aes)
        let file = try await connection.tag.read(.ndef, settings: layout.settings)
        guard layout.isShown(by: file), let url = try NDEFMessage(file: file).tap, let tap = try? verifier.verify(url),
            tap.uid == target.card.uid, layout.holds(fileData: tap.fileData), let counter = tap.counter,
            counter >= lowest
        else {
            throw NTAGError(
                .proofFailed, "the card's first tap does not verify under its new keys",
                hint: "run the command again; if this repeats, the card is faulty")
        }
        return (file, url, counter)
    }

    /// An older, longer message may have left bytes behind ours.
    private func clearTail(of file: [UInt8]) async throws(NTAGError) {
        guard let end = file.lastIndex(where: { $0 != 0 }), end >= layout.file.count else { return }
        try await connection.write(
            .zeros(end + 1 - layout.file.count), to: .ndef, at: layout.file.count, settings: layout.settings)
    }
}
