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
    /// Nil where nothing is recorded. Such a plan has no steps for the registry.
    let issuedKeys: IssuedKeys?
    let catchUp: CatchUp
    let service: (any CardService)?
    /// Hears of each step before it is taken.
    let progress: StepProgress

    private var report: Report = Report()
    private var savedContents: [UInt8]?
    private var receipt: Registry.Receipt?

    init(
        _ connection: CardConnection, issuedKeys: IssuedKeys?, catchUp: CatchUp = CatchUp(),
        service: (any CardService)? = nil, progress: @escaping StepProgress
    ) {
        self.connection = connection
        self.issuedKeys = issuedKeys
        self.catchUp = catchUp
        self.service = service
        self.progress = progress
    }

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
            progress(step.description, index + 1, steps.count)
            try await take(step)
        }
    }

    private mutating func take(_ step: Step) async throws(NTAGError) {
        switch step {
        case .checkTamper:
            guard try await connection.tamperStatus()?.permanent == .notEnabled else { return }
            report.warnings.append(
                "tamper detection is off, so taps will show II; \(command: "--enable-tamper --yes", library: "`enablesTamperDetection`") switches it on"
            )
        case .saveContents(let count):
            savedContents = try await connection.tag.read(.ndef, count: count, settings: connection.settings)
        case .record(var change):
            change.spending = report.proof?.reading ?? change.spending
            change.reader = connection.tag.readerName
            if let issuedKeys { receipt = try issuedKeys.registry.apply(change, keys: issuedKeys.tapSources) }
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
        case .changeSettings(let settings):
            try await connection.changeSettings(of: .ndef, from: connection.settings, to: settings)
        case .write(let bytes):
            try await connection.write(bytes, to: .ndef, settings: connection.settings)
        case .changeKey(let slot, let key, let version):
            try await connection.changeKey(slot, to: key, version: version)
        case .changeMasterKey(let key, let version):
            try await connection.changeMasterKey(to: key, version: version)
        case .proveTap(let template, let layout, let target):
            let proof = ProvingTap(connection: connection, template: template, layout: layout, target: target)
            report.proof = try await proof.take(
                above: issuedKeys?.registry.highestSpent(target.counterID), catchUp: catchUp)
        case .confirmTap(let uid):
            report.warnings += try await service?.confirm(tap: report.proof?.url ?? "", of: uid) ?? []
        case .restoreFile(let file):
            guard try await !connection.restore(file) else { return }
            report.warnings.append("the settings of file \(file.rawValue) are locked for good and stay as they are")
        case .restoreContents(let count):
            try await connection.write(savedContents ?? .zeros(count), to: .ndef, settings: connection.settings)
        case .withdraw:
            if let issuedKeys, let receipt { try issuedKeys.registry.withdraw(receipt, keys: issuedKeys.tapSources) }
        }
    }
}

/// Hears what is about to be done with a card, and which of how many steps that is.
package typealias StepProgress = (_ step: String, _ number: Int, _ count: Int) -> Void
