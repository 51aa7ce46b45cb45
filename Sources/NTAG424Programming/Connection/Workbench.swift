@_exported public import NTAG424Records

/// A profile and the archive in which its cards are kept: what programming and wiping need beside the card.
///
/// Each job looks at the card, plans what is left to do and does that. So after a tear the whole cure is to do the job again.
package struct Workbench {
    package let profile: Profile
    let archive: any CardArchive

    package init(profile: Profile, archive: any CardArchive) {
        self.profile = profile
        self.archive = archive
    }

    /// The key sets from which a card's keys may come. An app that brings each card's keys has none.
    var derivingSets: [KeySet] { profile.sets.filter { $0.keys.derivation != nil } }

    /// Programs one card, or finishes it.
    ///
    /// - Parameters:
    ///   - source: Gives what differs from card to card.
    ///   - numbers: Hands out the labels of the settings' `numbering`.
    ///   - service: Gives each new card its URL and keys. The card stays pending until the service has accepted its tap.
    package func program(
        _ tag: DNATag, _ settings: ProgramSettings, from source: any OrderSource, numbers: (any CardNumbering)?,
        service: (any CardService)?
    ) async throws(NTAGError) -> CardOutcome {
        try await ProgramJob(bench: self, settings: settings, source: source, numbers: numbers, service: service).run(
            on: tag)
    }
}
