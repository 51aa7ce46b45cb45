import NTAG424
import NTAG424IO
import NTAG424Profile

/// Shows what `program` would do with a new card, and `wipe` or `--reissue` with a finished one. It needs no card,
/// registry or service.
struct DryRun {
    let console: Console

    /// - Parameter order: Nil if a service will give the URL and the keys.
    func program(
        _ order: CardOrder?, _ profile: Profile, options: CardLayout.Options, switches: [TagConfiguration],
        reissues: Bool, place: String?
    ) throws(NTAGError) {
        let template = order.flatMap { $0.template ?? profile.template }
        let standIn = try URLTemplate(base: "lnurlw://service.example")
        let plan = try Rehearsal(
            programming: template ?? standIn,
            keys: order == nil ? CardKeys { _ in .random() } : order?.keys, keyring: profile.keys, options: options,
            switches: switches, cipher: switches.contains(.lrp) ? .lrp : profile.cipher, reissues: reissues)
        let layout = template == nil ? nil : plan.layout
        try show(
            (order == nil ? ["ask the service for URL and keys"] : []) + plan.steps, place: place, template: template,
            file: layout?.file, settings: layout?.settings)
    }

    /// - Parameter keys: Nil for a card with the profile's keys.
    func wipe(keys: CardKeys?, _ profile: Profile?, asksService: Bool) throws(NTAGError) {
        let plan = try Rehearsal(wiping: asksService ? CardKeys { _ in .random() } : keys, keyring: profile?.keys)
        try show(
            (asksService ? ["ask the service for the keys"] : []) + plan.steps, place: nil, template: nil, file: nil,
            settings: TagFile.ndef.factorySettings)
    }

    private func show(
        _ planned: [String], place: String?, template: URLTemplate?, file: [UInt8]?, settings: FileSettings?
    ) throws(NTAGError) {
        let steps = ["inspect the card and find out which keys it holds"] + planned
        let offsets: JSON? = settings?.mirroring.map { mirroring in
            let fields = mirroring.areas(.aes).map {
                JSON.Member($0.field.placeholder.foldedName, $0.offset.json)
            }
            return .object(fields + JSON(["mac_input": mirroring.mac?.inputOffset]).members)
        }
        let json = JSON([
            "status": "dry_run", "row": place, "template": template?.description, "ndef": file?.hex, "offsets": offsets,
            "settings": settings?.encoded.hex, "steps": steps,
        ])
        let rows = [
            ("Row", place), ("Template", template?.description), ("NDEF file", file?.hex),
            ("Offsets", settings?.mirroring?.summary),
            ("Settings", settings.map { "\($0.encoded.hex): \($0.summary)" }),
        ]
        try console.emit(
            json, Console.table(rows + steps.enumerated().map { ("Step \($0 + 1)", $1) }) + (place == nil ? [] : [""]))
    }
}
