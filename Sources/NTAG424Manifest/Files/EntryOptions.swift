internal import NTAG424IO

/// A card's file data and read limit as a file has them: in the clear, or sealed as in an export without keys.
struct EntryOptions: Sendable {
    let clear: CardLayout.Options
    let sealed: [UInt8]?
    /// The issue that they are sealed for.
    private let card: CardRecord?

    init(_ entry: Entry, uid: UID?) throws(FormatFlaw) {
        clear = try CardLayout.Options(
            fileData: entry.bytes("filedata"), readLimit: entry.number("readlimit", upTo: DNATag.lastCounter))
        guard clear.readLimit != 0 else { throw entry.flaw("a read limit of 0 allows no tap; leave the cell empty") }
        sealed = try entry.bytes("sealedoptions")
        let generation: UInt32 = sealed == nil ? 0 : try entry.number("generation") ?? 0
        card = uid.map { CardRecord(uid: $0, state: .active, generation: generation) }
    }

    var isEmpty: Bool { sealed == nil && clear == CardLayout.Options() }

    /// Nil if only the sealed ones hold the file data, and they do not open.
    ///
    /// - Parameter template: Without `{enc}`, it needs no file data.
    func opened(with keys: IssuedKeys, for template: URLTemplate?) -> CardLayout.Options? {
        guard let sealed, clear.fileData == nil, template?.has(.fileData) != false else { return clear }
        return card.flatMap { keys.open(options: sealed, of: $0) }.map {
            CardLayout.Options(fileData: $0.fileData, readLimit: clear.readLimit ?? $0.readLimit)
        }
    }
}
