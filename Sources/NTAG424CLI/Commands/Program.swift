import NTAG424Bolt

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give cards their URL and their keys, and prove them",
        discussion: "If a card is lifted too early, lay it again: whatever is left gets finished.",
        options: Option.bulk + [
            .keyset, .reissue, .keys, .link, .list, .column, .label, .numbered, .reason, .lnbits, .apiKey,
            .paymentLimit, .dailyLimit, .allowKeyExposure, .testTap, .noTestTap, .cardUID, .fileData, .readLimit,
            .requireGenuine, .randomID, .enableLRP, .enableTamper, .yes, .askAgain, .catchUpLimit, .dryRun, .generation,
            .masterKey,
        ] + Option.card + Option.store,
        example: "ntag424 program --reader ACR122 --count 50 --numbered 'No. {n:3}'",
        action: .run { arguments in
            let cards = try CardRun(arguments)
            var settings = try arguments.programSettings()
            settings.progress = cards.progress
            let profile = try arguments.overriding(arguments.storedProfile())
            let run = try arguments.issuingRun(settings, under: profile)
            let deployment = try arguments.deployment()
            guard !arguments.has(.dryRun) else {
                for plan in try run.preview() {
                    try arguments.console.emitDryRun(
                        plan.steps, row: plan.row, url: plan.url, settings: plan.url?.layout.settings)
                }
                return
            }
            try arguments.confirm(settings.switches)
            let makeStation = try await run.prepare()
            try await cards.run { try makeStation(deployment.open(for: profile)) }
        })
}
