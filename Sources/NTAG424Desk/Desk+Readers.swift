internal import NTAG424

/// What the readers tell the desk.
extension Desk {
    func beginCard(on id: Int) -> Panel.Job {
        guard var panel = panels[id] else { return .check }
        let job = panel.job
        panel.isWorking = true
        panel.wantsCardAgain = false
        panel.confirmedWipe = nil
        panel.outage = nil
        panels[id] = panel
        return job
    }

    func finishCard(on id: Int, with result: Panel.Result) {
        guard var panel = panels[id] else { return }
        panel.isWorking = false
        panel.result = result
        panel.cardCount += 1
        if case .issued(let label) = result {
            panel.lastIssued = label
            panel.unfinished = nil
            panel.replacing = nil
        } else if case .stopped(_, let unfinished?) = result {
            panel.unfinished = unfinished
        }
        panels[id] = panel
        update()
    }

    func wantsCardAgain(on id: Int) -> Bool { panels[id]?.wantsCardAgain == true }

    /// The reader works, and is empty.
    func noteNoCard(on id: Int) {
        guard var panel = panels[id] else { return }
        if !relays.values.contains(where: { $0.panel == id }) { panel.outage = nil }
        panel.wantsCardAgain = false
        panel.confirmedWipe = nil
        switch panel.result {
        // A volunteer hands the card back before acting on its report, and a card that has left too early has to be named.
        case .checked: break
        case .stopped(let trouble, _) where trouble == .liftedEarly: break
        default: panel.result = nil
        }
        panels[id] = panel
    }

    func note(_ failure: NTAGError, ofReader id: Int) {
        guard let panel = panels[id] else { return }
        if panel.outage == nil { setup.notices.warn("[\(panel.reader)] \(failure.message)") }
        panels[id]?.outage = Trouble(failure)
    }
}
