import NTAG424Bolt
import NTAG424IO
import NTAG424Service

/// Shows what `program` would do with a new card, and `wipe` or `--reissue` with a finished one. It needs no card,
/// registry or service.
struct DryRun {
    let console: Console

    /// - Parameters:
    ///   - order: Nil if a service will give the URL and the keys.
    ///   - row: Its row in a list. People get a line for it.
    func program(_ order: CardOrder?, row: CardList.Row?, _ request: ProgramRequest) throws(NTAGError) {
        let template = order.flatMap { $0.template ?? request.profile.template }
        var model = order ?? CardOrder(keys: CardKeys { _ in .random() })
        let standIn = try URLTemplate(base: "lnurlw://service.example")
        model.template = template ?? standIn
        model.options = row?.order.options ?? model.options
        let plan = try Rehearsal(
            programming: model, under: request.profile, request.settings, hasService: request.enrolment != nil)
        let layout = template == nil ? nil : plan.layout
        let first =
            request.enrolment != nil
            ? "create the card at LNbits, disabled until its tap" : "ask the service for URL and keys"
        try show(
            (order != nil ? [] : [first]) + plan.steps
                + (request.testsTap(of: order) ? ["send a fresh tap to the card's service"] : []),
            row: row,
            template: template, file: layout?.file, settings: layout?.settings)
    }

    /// - Parameters:
    ///   - keys: Nil for a card with the profile's keys or a service's.
    ///   - errand: What is asked of a service first.
    func wipe(keys: CardKeys?, _ profile: Profile?, errand: String?) throws(NTAGError) {
        let plan = try Rehearsal(wiping: errand != nil ? CardKeys { _ in .random() } : keys, under: profile)
        try show(
            (errand.map { [$0] } ?? []) + plan.steps, row: nil, template: nil, file: nil,
            settings: TagFile.ndef.factorySettings)
    }

    private func show(
        _ planned: [String], row: CardList.Row?, template: URLTemplate?, file: [UInt8]?, settings: FileSettings?
    ) throws(NTAGError) {
        let steps = ["inspect the card and find out which keys it holds"] + planned
        let offsets: JSON? = settings?.mirroring.map { mirroring in
            let fields = mirroring.areas(.aes).map {
                JSON.Member($0.field.placeholder.foldedName, $0.offset.json)
            }
            return .object(fields + JSON(["mac_input": mirroring.mac?.inputOffset]).members)
        }
        let json = JSON([
            "status": "dry_run", "row": row?.place, "uid": row?.order.uid, "label": row?.order.label,
            "template": template?.description, "ndef": file?.hex, "offsets": offsets,
            "settings": settings?.encoded.hex, "steps": steps,
        ])
        if let row {
            let cells = [
                row.place, row.order.uid?.description ?? "any card".padded(to: 14),
                template?.description ?? "URL from the service", row.order.keys == nil ? nil : "own keys",
                row.order.label,
            ]
            return try console.emit(json, [cells.compactMap { $0 }.joined(separator: "  ")])
        }
        let rows = [
            ("Template", template?.description), ("NDEF file", file?.hex),
            ("Offsets", settings?.mirroring?.summary),
            ("Settings", settings.map { "\($0.encoded.hex): \($0.summary)" }),
        ]
        try console.emit(
            json, Console.table(rows + steps.enumerated().map { ("Step \($0 + 1)", $1) }))
    }
}
