import NTAG424Bolt

extension Command {
    static let program: Command = Command(
        name: "program", summary: "Give cards their URL and their keys, and prove them",
        discussion: "If a card is lifted too early, lay it again: whatever is left gets finished.",
        options: Option.bulk + [
            .keyset, .reissue, .keys, .link, .list, .column, .label, .numbered, .reason, .lnbits, .apiKey,
            .paymentLimit,
            .dailyLimit, .allowKeyExposure, .testTap, .noTestTap, .cardUID, .fileData, .readLimit, .requireGenuine,
            .randomID, .enableLRP,
            .enableTamper,
            .yes, .askAgain, .catchUpLimit, .dryRun, .generation, .masterKey,
        ] + Option.card + Option.store,
        example: "ntag424 program --reader ACR122 --count 50 --numbered 'No. {n:3}'",
        action: .run { arguments in
            let run = try CardRun(arguments)
            let request = try ProgramRequest(arguments)
            guard !arguments.has(.dryRun) else {
                for (row, order) in request.orders {
                    try DryRun(console: arguments.console).program(order, row: row, request)
                }
                return 0
            }
            try request.confirmRisks()
            try await request.enrolment?.connect()
            return try await run.run { try request.desk(progress: run.progress) }
        })
}
