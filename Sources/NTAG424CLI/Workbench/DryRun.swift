import NTAG424
import NTAG424IO

/// Shows what `program` and `wipe` would write, without a card, a registry or a service.
struct DryRun {
    let console: Console

    /// - Parameter template: Nil if a service will tell it.
    func program(_ template: URLTemplate?, _ layout: CardLayout?, switches: [TagConfiguration], place: String?)
        throws(NTAGError)
    {
        let steps = [
            "inspect the card and find out which keys it holds",
            template == nil ? "ask the service for URL and keys" : nil,
            "record the card as pending", switches.contains(.lrp) ? "switch to LRP, for good" : nil,
            "write the NDEF message", "switch mirroring on and lock writing",
            switches.contains(where: \.isTamperDetection) ? "switch tamper detection on, for good" : nil,
            switches.contains(.randomID) ? "switch Random ID on, for good" : nil, "change keys 1, 2, 3 and 4",
            "change key 0",
            "verify one tap, and prove key 0", "record the card as active",
        ]
        try show(
            steps.compactMap { $0 }, place: place, template: template, file: layout?.file, settings: layout?.settings)
    }

    func wipe() throws(NTAGError) {
        let steps = [
            "inspect the card and find out which keys it holds", "record the card as wiping", "reset keys 4, 3 and 1",
            "restore the settings and contents of all three files", "reset key 2", "reset key 0, and prove it",
            "record the card as wiped",
        ]
        try show(steps, place: nil, template: nil, file: nil, settings: TagFile.ndef.factorySettings)
    }

    private func show(
        _ steps: [String], place: String?, template: URLTemplate?, file: [UInt8]?, settings: FileSettings?
    ) throws(NTAGError) {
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
