import NTAG424Bolt
import NTAG424IO

extension Console {
    /// Shows what `program` would do with a new card, or `wipe` with a finished one. A list's row gets one line.
    func emitDryRun(
        _ planned: [String], row: CardList.Row? = nil, url: (template: URLTemplate, layout: CardLayout)? = nil,
        settings: FileSettings?
    ) throws(NTAGError) {
        let steps = ["inspect the card and find out which keys it holds"] + planned
        let template = url?.template.description
        let offsets = settings?.mirroring.map { mirroring in
            JSON.object(mirroring.areas(.aes).map { JSON.Member($0.field.placeholder.foldedName, $0.offset.json) })
                + JSON(["mac_input": mirroring.mac?.inputOffset])
        }
        let json = JSON([
            "status": "dry_run", "row": row?.place, "uid": row?.order.uid, "label": row?.order.label,
            "template": template, "ndef": url?.layout.file.hex, "offsets": offsets, "settings": settings?.encoded.hex,
            "steps": steps,
        ])
        if let row {
            let cells = [
                row.place, row.order.uid?.description ?? "any card".padded(to: 14), template ?? "URL from the service",
                row.order.keys == nil ? nil : "own keys", row.order.label,
            ]
            return try emit(json, [cells.compactMap { $0 }.joined(separator: "  ")])
        }
        let rows = [
            ("Template", template), ("NDEF file", url?.layout.file.hex), ("Offsets", settings?.mirroring?.summary),
            ("Settings", settings.map { "\($0.encoded.hex): \($0.summary)" }),
        ]
        try emit(json, Console.table(rows + steps.enumerated().map { ("Step \($0 + 1)", $1) }))
    }
}
