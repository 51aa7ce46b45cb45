extension Planner {
    /// The steps that are left until the card has reached the target. Keys are in the archive before they are on the
    /// card, and key 0 changes last.
    func plan(_ target: ProgramTarget) throws(NTAGError) -> Plan {
        var list = StepList(startingFrom: card)
        let isOnRecord = known?.record.generation == target.card.record.generation
        if isFinished(target, isOnRecord: isOnRecord) {
            if !isOnRecord {
                list.add(.record(.active, firstUpdate([.begin(target.card), .finish(cause: nil)], target)))
            }
            if card.isContainerBroken { list.add(.restoreContainer) }
            let record = isOnRecord ? target.card.record : target.card.record.with(.active)
            return Plan(steps: list.steps + labelling(record, target))
        }
        guard let (template, layout) = target.url else {
            throw NTAGError(
                .usage, "there is no URL to write to this card",
                hint: "give the programmer or the order a template")
        }
        if card.settings != layout.settings { try card.checkSettingsCanChange() }
        try checkCounter(for: target, layout)

        let version =
            if case .workbench(let begun) = target.card.record.origin { begun } else { freshVersion(for: target) }
        var pending = target.card
        pending.record.state = .pending
        pending.record.isProved = false
        pending.record.origin = .workbench(keyVersion: version)
        if layout.settings.mirroring?.tamperOffset != nil && !target.switches.contains(where: \.isTamperDetection) {
            list.add(.checkTamper)
        }
        // A new card gets at most 18 APDUs. A long URL or Random ID needs the last, and its file is then taken as empty.
        if card.isAssumedNew && target.switches.isEmpty && layout.file.count <= DNATag.longestPlainWrite {
            list.add(.saveContents(count: layout.file.count))
        }
        list.add(.record(.pending, firstUpdate([.begin(pending)], target)))
        if card.isContainerBroken { list.add(.restoreContainer) }
        write(target, layout, version: version, into: &list)
        list.add(.proveTap(template, layout, target))
        if hasService { list.add(.confirmTap(of: card.uid)) }
        list.add(.record(.active, CardUpdate([.finish(cause: nil)], to: card.uid, previous: pending.record)))
        return Plan(
            steps: list.steps + labelling(pending.record.with(.active), target),
            rollback: card.isAssumedNew ? Self.rollback(of: layout) : [])
    }

    /// A pending card has yet to give its proving tap, and one whose counter lags has to be caught up.
    private func isFinished(_ target: ProgramTarget, isOnRecord: Bool) -> Bool {
        let awaitsProof = target.card.record.state == .pending && (isOnRecord || target.isUnprovedAtService)
        let needsCatchUp = target.url != nil && card.counterLags(behind: target.highestSpent)
        return target.isReached(by: card) && card.tap.reading != nil && !awaitsProof && !needsCatchUp
    }

    /// The first update also spends the tap that the card gave as it was inspected.
    private func firstUpdate(_ changes: [CardChange], _ target: ProgramTarget) -> CardUpdate {
        var update = CardUpdate(changes, to: card.uid, previous: known?.record, spending: card.tap.reading)
        update.keysFingerprint = target.keysFingerprint
        return update
    }

    private func labelling(_ record: CardRecord, _ target: ProgramTarget) -> [Step] {
        target.missingLabel.map { [.label(CardUpdate([.label($0)], to: card.uid, previous: record))] } ?? []
    }

    private func write(_ target: ProgramTarget, _ layout: CardLayout, version: UInt8, into list: inout StepList) {
        list.add(.authenticate)
        let restarts = restartsCounter(for: target, layout)
        // Both turn the mirror off. Under Random ID, a spare key is then the way to the UID after a tear.
        if card.hasRandomID && (restarts || switchesToLRP(for: target)) {
            for slot in ApplicationKeySlot.allCases where slot.slot == target.keys.roles.spares.last {
                list.changeKey(slot, to: .factory, version: 0)
            }
        }
        if restarts { list.changeSettings(to: TagFile.ndef.factorySettings) }
        if switchesToLRP(for: target) { list.configure(.lrp) }
        if !list.card.shows(layout) {
            if list.card.settings.writeConditions.mode(in: .master, protected: .full) == nil {
                // The new settings let key 0 write, and keep a counter that is running.
                let isMirroring = list.card.settings.mirroring != nil
                list.changeSettings(to: isMirroring ? layout.settings : TagFile.ndef.factorySettings)
            }
            list.add(.write(layout.file))
        }
        list.changeSettings(to: layout.settings)
        for change in target.switches where change != .randomID { list.configure(change) }
        for slot in ApplicationKeySlot.allCases { list.changeKey(slot, to: target.keys[slot.slot], version: version) }
        // Random ID cannot be undone, so it waits until the keys have shown that the card is as new as it looked.
        if target.switches.contains(.randomID) { list.configure(.randomID) }
        list.add(.changeMasterKey(to: target.keys[.master], version: version))
    }

    private static func rollback(of layout: CardLayout) -> [Step] {
        ApplicationKeySlot.allCases.reversed().map { .changeKey($0, to: .factory, version: 0) }
            + [.changeSettings(TagFile.ndef.factorySettings), .restoreContents(count: layout.file.count), .withdraw]
    }

    /// A version that no slot shows unless it holds its new key, so that the versions tell how far a torn run got.
    private func freshVersion(for target: ProgramTarget) -> UInt8 {
        let isDone: (KeySlot) -> Bool = { card.keys[$0] == target.keys[$0] && target.keys[$0] != .factory }
        let taken = [0] + KeySlot.allCases.filter { !isDone($0) }.map { card.versions[$0.index] }
        var version =
            KeySlot.allCases.filter(isDone).map { card.versions[$0.index] }.first { !taken.contains($0) }
            ?? Candidate.version(for: target.card.record.generation)
        while taken.contains(version) { version &+= 1 }
        return version
    }
}
