package import NTAG424IO

/// A card's file data and read limit as a file has them: in the clear, or sealed as in an export without keys.
package struct EntryOptions: Sendable {
    package let clear: CardLayout.Options
    let sealed: [UInt8]?
    /// Where the card has its tamper letters in the plaintext of `{enc}`. A key set has one place for all its cards.
    private let tamperOffset: Int?
    /// The issue that they are sealed for.
    private let card: Card?

    /// For a card that no file describes.
    package init() {
        clear = CardLayout.Options()
        sealed = nil
        tamperOffset = nil
        card = nil
    }

    package init(_ entry: Entry, uid: UID?) throws(FormatFlaw) {
        clear = try CardLayout.Options(
            fileData: entry.bytes("filedata"), readLimit: entry.number("readlimit", upTo: DNATag.lastCounter))
        guard clear.readLimit != 0 else { throw entry.flaw("a read limit of 0 allows no tap; leave the cell empty") }
        tamperOffset = try entry.number("tamperoffset", upTo: TagFile.ndef.size)
        sealed = try entry.bytes("sealedoptions")
        let generation: UInt32 = sealed == nil ? 0 : try entry.number("generation") ?? 0
        card = uid.map { [sealed] uid in
            var card = Card(CardRecord(uid: uid, state: .active, generation: generation))
            card.sealedOptions = sealed
            return card
        }
    }

    var isEmpty: Bool { sealed == nil && clear == CardLayout.Options() }

    /// Refuses a card whose opened seal would go unnoticed.
    ///
    /// - Parameters:
    ///   - honoured: Where this profile would look for the card's tamper letters.
    ///   - place: That of the card in its file.
    package func checkTamperOffset(is honoured: Int?, at place: String) throws(NTAGError) {
        guard let tamperOffset, tamperOffset != honoured else { return }
        throw NTAGError(
            .badFile,
            "\(place) has its tamper letters at byte \(tamperOffset) of {enc}, and "
                + (honoured.map { "this profile reads them at byte \($0)" } ?? "nothing here would read them")
                + ", so an opened seal would pass",
            hint: "nothing was changed; use a profile or a key set "
                + "whose tamper offset is \(tamperOffset)")
    }

    /// Nil if only the sealed ones hold the file data, and they do not open.
    ///
    /// - Parameter template: Without `{enc}`, it needs no file data.
    package func opened(under profile: Profile, for template: URLTemplate?) -> CardLayout.Options? {
        guard sealed != nil, clear.fileData == nil, template?.has(.fileData) != false else { return clear }
        return card.flatMap(profile.options).map {
            CardLayout.Options(fileData: $0.fileData, readLimit: clear.readLimit ?? $0.readLimit)
        }
    }
}
