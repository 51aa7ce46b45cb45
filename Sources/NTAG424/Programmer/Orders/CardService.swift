/// A service that keeps a record of each card and verifies its taps, and that a workbench keeps in step.
package protocol CardService {
    /// Creates or renews the record of a card that is proved blank. Doing so twice leaves one record.
    ///
    /// - Returns: The order, with the URL and the keys of that record.
    func register(_ order: CardOrder, for uid: UID) async throws(NTAGError) -> CardOrder

    /// Throws unless a card that was begun with this URL is one of the service's.
    ///
    /// - Returns: What the operator should know.
    func check(_ uid: UID, issuedWith template: URLTemplate?) throws(NTAGError) -> [String]

    /// Throws unless the service accepts the tap.
    func confirm(tap url: String) async throws(NTAGError)
}
