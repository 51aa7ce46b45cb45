internal import NTAG424Bolt

/// Does a panel's job with the card that lies on its reader, and says what has become of that card.
struct CardVisit {
    let station: Station
    let setup: Desk.Setup
    let reader: String
    /// Nil unless the job has tried to program or wipe the card. The caller reports it once the card has been let go.
    var taken: BatchRun.TakenCard?

    mutating func perform(_ job: Panel.Job, on tag: DNATag) async -> Panel.Result {
        do throws(NTAGError) {
            switch job {
            case .issue(let unfinished, let replacing):
                return try await issue(tag, unfinished: unfinished, replacing: replacing)
            case .check:
                return .checked(try await station.report(on: tag))
            case .takeBack(let confirmed):
                return try await takeBack(tag, confirmed: confirmed)
            }
        } catch {
            setup.notices.warn("[\(reader)] \(error.message)")
            return .stopped(Trouble(error))
        }
    }

    private mutating func issue(_ tag: DNATag, unfinished: Panel.NamedCard?, replacing: Panel.NamedCard?)
        async throws(NTAGError) -> Panel.Result
    {
        if let unfinished, let shown = try await shownUID(of: tag), shown != unfinished.uid {
            return .stopped(Trouble(expecting: unfinished.label, found: try station.registry?.card(shown)))
        }
        // A wiped card may replace itself, and is then in its next generation while it is unfinished.
        if let replacing, replacing.uid != unfinished?.uid,
            try station.registry?.card(replacing.uid)?.generation != replacing.generation
        {
            return .stopped(.hasChangedHands)
        }
        taken = await setup.issuing.take(tag) { [station] tag in
            if let replacing {
                try await station.replace(replacing.uid, with: tag)
            } else {
                try await station.worker.perform(tag)
            }
        }
        switch taken?.result {
        case .success(let outcome) where outcome.status == .programmed || outcome.uid == unfinished?.uid:
            return .issued(label: outcome.label ?? outcome.uid.description)
        case .success(let outcome):
            return .stopped(Trouble(belongingTo: outcome.label))
        case .failure(let error):
            guard let uid = error.uid else { return .stopped(Trouble(error)) }
            let card = try station.registry?.card(uid)
            let trouble = Trouble(error, card: card)
            // A card that another run has begun is not this reader's to wait for.
            guard error.code != .wrongState, let label = try station.unfinishedLabel(of: uid) else {
                return .stopped(trouble)
            }
            return .stopped(trouble, unfinished: Panel.NamedCard(uid: uid, label: label, generation: card?.generation))
        case nil:
            return .stopped(.runIsOver)
        }
    }

    private mutating func takeBack(_ tag: DNATag, confirmed: UID?) async throws(NTAGError) -> Panel.Result {
        guard let confirmed, try await shownUID(of: tag) ?? confirmed == confirmed else {
            let report = try await station.report(on: tag)
            if report.check.status == .unknownCard {
                return .stopped(Trouble(report.check.advice, "Lift it, and lay another."))
            }
            let isWiped = report.state == .wiped && report.check.status == .inactive
            return isWiped ? .takenBack(label: report.check.label, balance: report.check.balance) : .offered(report)
        }
        taken = await setup.returning.take(tag) { [station] in try await station.wipe($0, expecting: confirmed) }
        switch taken?.result {
        case .success(let outcome): return .takenBack(label: outcome.label, balance: outcome.balance)
        case .failure(let error): return .stopped(Trouble(error))
        case nil: return .stopped(.runIsOver)
        }
    }

    /// Nil for a card that hides its UID.
    private func shownUID(of tag: DNATag) async throws(NTAGError) -> UID? {
        if let uid = tag.radioUID { return uid }
        try await tag.selectApplication()
        return try await tag.checkedVersion().uid
    }
}

extension Station {
    fileprivate func report(on tag: DNATag) async throws(NTAGError) -> CardReport {
        try await CardReport(at: self) { (wallets) async throws(NTAGError) in try await wallets.check(tag) }
    }
}
