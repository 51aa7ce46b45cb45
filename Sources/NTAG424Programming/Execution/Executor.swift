/// Takes a plan's steps in order, and its rollback if a key turns out to be another than was assumed.
struct Executor {
    /// What carrying a plan out has brought to light.
    struct Report {
        /// The tap that proved the programming.
        var proof: (url: String, reading: CounterReading)?
        var warnings: [String] = []
        /// Whether the card only looked new, so that the plan's rollback has put it and its record back.
        var isRolledBack: Bool = false
    }

    let connection: CardConnection
    /// Nil where nothing is recorded. Such a plan has no steps for the archive.
    let bench: Workbench?
    let settings: ProgramSettings
    var service: (any CardService)?

    /// What the steps so far have brought to light, saved and recorded.
    var report: Report = Report()
    var savedContents: [UInt8]?
    var withdrawLastRecord: () throws(NTAGError) -> Void = {}

    consuming func run(_ plan: Plan) async throws(NTAGError) -> Report {
        do {
            try await take(plan.steps)
        } catch {
            guard error.isWrongOldKey, !plan.rollback.isEmpty else { throw error }
            try await take(plan.rollback)
            return Report(isRolledBack: true)
        }
        report.warnings = plan.warnings + report.warnings
        return report
    }

    private mutating func take(_ steps: [Step]) async throws(NTAGError) {
        for (index, step) in steps.enumerated() {
            settings.progress(step.description, index + 1, steps.count)
            try await take(step)
        }
    }

    private mutating func take(_ step: Step) async throws(NTAGError) {
        switch step {
        case .checkTamper:
            guard try await connection.tamperStatus()?.permanent == .notEnabled else { return }
            report.warnings.append(
                "tamper detection is off, so taps will show II; `enablesTamperDetection` switches it on"
            )
        case .saveContents(let count):
            savedContents = try await connection.tag.read(.ndef, count: count, settings: connection.settings)
        case .record(_, var update):
            update.spending = report.proof?.reading ?? update.spending
            update.reader = connection.tag.readerName
            if let bench { withdrawLastRecord = try bench.archive.apply(update, under: bench.profile) }
        case .label(let update):
            if let bench { try bench.archive.apply(update, under: bench.profile) }
        case .restoreContainer:
            _ = try await connection.restore(.capabilityContainer)
            let end =
                try await connection.containerLeadsToNDEF()
                ? "it has been restored" : "it is locked, so use another card"
            report.warnings.append("phones could not read the card through its capability container; \(end)")
        case .authenticate:
            _ = try await connection.session()
        case .configure(let change):
            try await connection.configure(change)
        case .changeSettings(let new):
            try await connection.changeSettings(of: .ndef, from: connection.settings, to: new)
        case .write(let bytes):
            try await connection.write(bytes, to: .ndef, settings: connection.settings)
        case .changeKey(let slot, let key, let version):
            try await connection.changeKey(slot, to: key, version: version)
        case .changeMasterKey(let key, let version):
            try await connection.changeMasterKey(to: key, version: version)
        case .proveTap(let template, let layout, let target):
            let proof = ProvingTap(connection: connection, template: template, layout: layout, target: target)
            // A verifier may have spent further taps since the plan was made.
            let spent = try bench?.archive.issuingRules(for: target.card.uid).highestSpent[target.keys.keyID]
            report.proof = try await proof.take(above: spent, catchUp: settings.catchUp)
        case .confirmTap(let uid):
            report.warnings += try await service?.confirm(tap: report.proof?.url ?? "", of: uid) ?? []
        case .restoreFile(let file):
            guard try await !connection.restore(file) else { return }
            report.warnings.append("the settings of file \(file.rawValue) are locked for good and stay as they are")
        case .restoreContents(let count):
            try await connection.write(savedContents ?? .zeros(count), to: .ndef, settings: connection.settings)
        case .withdraw:
            try withdrawLastRecord()
        }
    }
}
