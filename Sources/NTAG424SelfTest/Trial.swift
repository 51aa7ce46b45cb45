internal import NTAG424

/// One check on one blank tag, with the answers that the tag gave.
final class Trial {
    typealias Answer = (question: String, text: String, isUnspecified: Bool, note: String?)

    let tag: DNATag
    let uid: UID
    private(set) var answers: [Answer] = []

    init(_ tag: DNATag, uid: UID) {
        self.tag = tag
        self.uid = uid
    }

    /// A refusal is an answer too. Only a lost card or reader is thrown.
    func ask(
        _ question: String, isUnspecified: Bool = false, note: String? = nil,
        _ body: () async throws -> any CustomStringConvertible
    )
        async throws
    {
        let text: String
        do {
            text = try await body().description
        } catch let error as NTAGError
            where error.statusWord != nil
            || error.code.category == .refused && ![.cardLost, .sessionCancelled].contains(error.code)
        {
            text =
                error.statusWord.map {
                    "\(error.instruction ?? "a command") is refused with \($0.bigEndianBytes(2).hex)"
                }
                ?? error.message
        } catch let rejection as TapRejection {
            text = rejection.reason
        }
        answers.append((question, text, isUnspecified, note))
    }

    /// Asks whether the tag takes a command.
    func attempt(_ question: String, note: String? = nil, _ body: () async throws -> Void) async throws {
        try await ask(question, note: note) {
            try await body()
            return "is taken"
        }
    }

    func open(_ slot: KeySlot = .master) async throws -> Session { try await tag.authenticate(slot, with: .factory) }

    /// Leaves a session with key 0.
    func set(_ file: TagFile, _ settings: FileSettings) async throws {
        _ = try await open()
        try await tag.changeSettings(of: file, from: file.factorySettings, to: settings)
    }

    /// Leaves no session.
    func install(_ layout: CardLayout) async throws {
        try await set(.ndef, TagFile.ndef.factorySettings)
        try await tag.write(layout.file, to: .ndef, settings: TagFile.ndef.factorySettings)
        try await tag.changeSettings(of: .ndef, from: TagFile.ndef.factorySettings, to: layout.settings)
        try await tag.selectApplication()
    }

    func layout(_ template: URLTemplate, _ options: CardLayout.Options = CardLayout.Options()) throws -> CardLayout {
        try CardLayout(template, cipher: tag.cipherMode ?? .aes, options: options)
    }

    /// Taps as a phone does, and verifies under the factory keys.
    func tap(_ template: URLTemplate) async throws -> VerifiedTap {
        let verifier = TapVerifier(
            template: template, keys: Keyring(metaKey: .factory, fileKey: .factory), cipher: tag.cipherMode ?? .aes)
        return try verifier.verify(await tag.readNDEF().tap ?? "")
    }
}
