internal import NTAG424Bolt
internal import NTAG424IO

/// What the page asks the desk to do.
extension Desk {
    /// Each is a POST to the route of its name.
    enum Action: String {
        case mode
        case find
        case choose
        case skip
        case add
        case putAside = "put-aside"
        case check
        case block
        case replace
        case cancelReplacement = "cancel-replacement"
        case wipe
        case openRelay = "open-relay"
    }

    private static let resultLimit: Int = 30

    /// It throws a `FormatFlaw` for a request that the page would not send, and else a `Trouble`.
    func perform(_ action: Action, _ request: JSON) async throws -> JSON {
        defer { if action != .find && action != .check { update() } }
        do {
            return try await carryOut(action, request)
        } catch let error as NTAGError {
            setup.notices.warn("the page's \(action.rawValue) has failed: \(error.message); \(error.hint)")
            throw Trouble(error)
        }
    }

    /// One card's insert, which has no secret.
    func insert(for uid: UID) async throws(NTAGError) -> String {
        try await Inserts(for: [uid], in: station.wallets()).html
    }

    private func carryOut(_ action: Action, _ request: JSON) async throws -> JSON {
        switch action {
        case .mode:
            try setMode(request.choice("mode"), of: idlePanel(in: request))
        case .find:
            let found = try station.holders(matching: String(request.string("text").prefix(CardRecord.textLimit)))
            let first = found.sorted { $0.label < $1.label }.prefix(Self.resultLimit)
            return JSON(["found": first.map(\.json), "more": found.count - first.count])
        case .choose:
            try choose(request.bytes("row"), on: idlePanel(in: request))
        case .skip:
            let row = try request.bytes("row")
            station.skip(row)
            try endReservations(of: row)
        case .add:
            return JSON(["row": try await add(guest: request.string("name").trimmed).hex])
        case .putAside:
            try await putAside(request.uid("uid"))
        case .check:
            return try await report(on: request.uid("uid")).json
        case .block:
            return try await block(request.uid("uid")).json
        case .replace:
            try await replace(request.uid("uid"), request)
        case .cancelReplacement:
            let panel = try idlePanel(in: request)
            if panel.unfinished == nil { panels[panel.id]?.replacing = nil }
        case .wipe:
            let panel = try idlePanel(in: request)
            guard case .offered(let report) = panel.result, try report.check.uid == request.uid("uid") else {
                throw Trouble("That card is no longer on the reader.", "Lay it again.")
            }
            panels[panel.id]?.confirmedWipe = report.check.uid
            panels[panel.id]?.wantsCardAgain = true
        case .openRelay:
            let secret = try openRelay(request.optional("relay", request.string))
            return JSON(["relay": secret, "panel": relays[secret]?.panel])
        }
        return JSON([:])
    }

    private func idlePanel(in request: JSON) throws -> Panel {
        guard let panel = panels[try request.integer("panel")] else { throw Trouble.readerIsGone }
        guard !panel.isWorking else { throw Trouble("That reader is busy with a card.", "Wait until it is done.") }
        return panel
    }

    /// A card that lies on the reader is read again for Help and Take back. To be written, it has to be laid anew.
    private func setMode(_ mode: Panel.Mode, of panel: Panel) {
        var panel = panel
        panel.mode = mode
        if panel.unfinished == nil { panel.replacing = nil }
        panel.result = nil
        panel.confirmedWipe = nil
        panel.wantsCardAgain = !panel.isIssuing
        panels[panel.id] = panel
    }

    private func choose(_ row: [UInt8], on panel: Panel) throws {
        guard panel.takesNextRow else {
            throw Trouble("That reader is not ready for another guest.", "Finish what it shows, or choose Issue on it.")
        }
        try endReservations(of: row)
        guard try station.choose(row, for: panel.reader) else {
            throw Trouble("This guest has a card already, or is next at another desk.", "Search for the name again.")
        }
        if case .stopped = panel.result { panels[panel.id]?.result = nil }
    }

    /// Takes a row from whichever idle reader of this desk shows it.
    private func endReservations(of row: [UInt8]) throws(NTAGError) {
        for panel in panels.values where panel.next?.row == row && !panel.isWorking {
            try station.endReservations(of: panel.reader)
        }
    }

    private func add(guest name: String) async throws -> [UInt8] {
        let row: [UInt8]
        do {
            row = try await station.add(guest: name)
        } catch {
            switch error.code {
            case .ambiguousCard:
                throw Trouble("The list has a guest of that name.", "Add something that tells the two apart.")
            case .usage: throw Trouble("That is no name.", "Type it on one line.")
            case .noRow: throw Trouble("Guests cannot be added here.", "Ask the organiser to add this one to the list.")
            default: throw error
            }
        }
        guard try station.waitingGuests().contains(where: { $0.row == row }) else {
            throw Trouble(
                "The guest is noted, but is not ready for a card yet.", "Search for the name again in a minute.")
        }
        return row
    }

    /// The guest of a card that is put aside is next on the reader that has waited for that card.
    private func putAside(_ uid: UID) async throws {
        guard !panels.values.contains(where: \.isWorking) else {
            throw Trouble("A reader is busy, perhaps with this very card.", "Wait until it is done.")
        }
        let panel = panels.values.first { $0.unfinished?.uid == uid }
        if let panel, panel.replacing != nil {
            // The unfinished card has the label by now, so the next blank card replaces that one.
            try await station.putAside(uid, freesRow: false)
            panels[panel.id]?.replacing = panel.unfinished
        } else {
            let row = try station.waitingGuests().first { $0.card == uid }?.row
            try await station.putAside(uid, freesRow: true)
            if let panel, let row { _ = try station.choose(row, for: panel.reader) }
        }
        guard let panel else { return }
        panels[panel.id]?.unfinished = nil
        panels[panel.id]?.result = nil
    }

    private func report(on uid: UID) async throws(NTAGError) -> CardReport {
        try await CardReport(at: station) { (wallets) async throws(NTAGError) in
            try await wallets.check(uid.description)
        }
    }

    /// The registry has the card as revoked even if LNbits fails, so the volunteer has to hear that it still pays.
    private func revoke(_ uid: UID) async throws {
        do {
            try await station.block(uid)
        } catch {
            setup.notices.warn("card \(uid) could not be blocked: \(error.message); \(error.hint)")
            let trouble = Trouble(error)
            let mayPass = error.code.category == .unreachable
            throw Trouble("The card may still pay. \(trouble.cause)", mayPass ? "Try again in a minute." : trouble.cure)
        }
    }

    private func block(_ uid: UID) async throws -> CardReport {
        try await revoke(uid)
        let report = try await report(on: uid)
        for panel in panels.values {
            if case .checked(let shown) = panel.result, shown.check.uid == uid {
                panels[panel.id]?.result = .checked(report)
            }
        }
        return report
    }

    /// A lost card is blocked at once, and not only when the blank one is laid.
    private func replace(_ uid: UID, _ request: JSON) async throws {
        let card = try station.wallets().registry.record(of: uid)
        guard try idlePanel(in: request).unfinished == nil else {
            throw Trouble("That reader waits for an unfinished card.", "Finish that card, or put it aside.")
        }
        // An earlier attempt may have revoked the card here alone.
        if card.isInUse { try await revoke(uid) }
        var panel = try idlePanel(in: request)
        panel.replacing = Panel.NamedCard(uid: uid, label: card.label ?? uid.description, generation: card.generation)
        panel.result = nil
        panel.wantsCardAgain = false
        panels[panel.id] = panel
    }
}
