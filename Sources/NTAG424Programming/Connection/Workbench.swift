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
}
