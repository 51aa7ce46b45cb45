internal import NTAG424Bolt

/// Takes card after card on one reader, and does with each what that reader's panel asks for.
struct ReaderLoop: Sendable {
    private static let pauseAfterFailure: Duration = .seconds(2)

    let desk: Desk
    let panel: Int
    let field: any TagField
    let setup: Desk.Setup

    /// Returns once its task is cancelled. A reader that fails is tried again, since it may only have been unplugged.
    func run() async {
        while !Task.isCancelled {
            do {
                let station = try setup.makeStation()
                try await ReaderSession.run(on: field, limits: setup.limits) { session in
                    while true { try await takeCard(in: session, at: station) }
                }
            } catch {
                guard !Task.isCancelled else { return }
                await desk.note(
                    NTAGError(wrapping: error, as: .readerFailed, hint: "plug it in again"), ofReader: panel)
                try? await Task.sleep(for: Self.pauseAfterFailure)
            }
        }
    }

    private func takeCard(in session: ReaderSession, at station: Station) async throws {
        do {
            try await session.withTag(timeout: .milliseconds(500)) { tag in
                let job = await desk.beginCard(on: panel)
                await desk.finishCard(on: panel, with: perform(job, on: tag, at: station))
            }
        } catch let error as NTAGError where error.code == .noCard {
            return await desk.noteNoCard(on: panel)
        } catch let error as NTAGError where error.code == .unsupportedCard || error.code == .readerBusy {
            await desk.finishCard(on: panel, with: .stopped(Trouble(error)))
        }
        while await !desk.wantsCardAgain(on: panel) {
            do {
                try await session.waitForRemoval(timeout: .zero)
                return await desk.noteNoCard(on: panel)
            } catch let error as NTAGError where error.code == .noCard {}
        }
    }

    private func perform(_ job: Panel.Job, on tag: DNATag, at station: Station) async -> Panel.Result {
        do throws(NTAGError) {
            switch job {
            case .issue(let unfinished, let replacing):
                return try await issue(tag, at: station, unfinished: unfinished, replacing: replacing)
            case .check:
                return .checked(try await station.report(on: tag))
            case .takeBack(let confirmed):
                return try await takeBack(tag, at: station, confirmed: confirmed)
            }
        } catch {
            setup.notices.warn("[\(field.name)] \(error.message)")
            return .stopped(Trouble(error))
        }
    }

    private func issue(_ tag: DNATag, at station: Station, unfinished: Panel.NamedCard?, replacing: Panel.NamedCard?)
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
        let result = await setup.issuing.take(tag, on: field.name) { tag in
            if let replacing {
                try await station.replace(replacing.uid, with: tag)
            } else {
                try await station.worker.perform(tag)
            }
        }
        switch result {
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

    private func takeBack(_ tag: DNATag, at station: Station, confirmed: UID?) async throws(NTAGError) -> Panel.Result {
        guard let confirmed, try await shownUID(of: tag) ?? confirmed == confirmed else {
            let report = try await station.report(on: tag)
            if report.check.status == .unknownCard {
                return .stopped(Trouble(report.check.advice, "Lift it, and lay another."))
            }
            let isWiped = report.state == .wiped && report.check.status == .inactive
            return isWiped ? .takenBack(label: report.check.label, balance: report.check.balance) : .offered(report)
        }
        switch await setup.returning.take(tag, on: field.name, { try await station.wipe($0, expecting: confirmed) }) {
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
