internal import NTAG424Bolt
internal import NTAG424IO

/// What the page shows for one reader, and what that reader is to do with its next card.
struct Panel {
    enum Mode: String, CaseIterable {
        case issue
        case help
        case takeBack = "take_back"
    }

    /// A card, and what people call it.
    struct NamedCard: Sendable {
        let uid: UID
        let label: String
        /// Nil unless the card was on record when it was named. With another generation it has another holder.
        var generation: UInt32?
    }

    /// What a reader does with one card.
    enum Job: Sendable {
        /// - Parameters:
        ///   - unfinished: The only card that may be programmed, until it is finished or put aside.
        ///   - replacing: The card whose place the new one takes.
        case issue(unfinished: NamedCard?, replacing: NamedCard?)
        case check
        /// The card is wiped only if it is the one for which that has been confirmed.
        case takeBack(confirmed: UID?)
    }

    /// What has become of the last card.
    enum Result: Sendable {
        case issued(label: String)
        case checked(CardReport)
        /// The card is wiped once that is confirmed.
        case offered(CardReport)
        case takenBack(label: String?, balance: Int?)
        /// - Parameter unfinished: The card, if it has been begun and must be finished or put aside.
        case stopped(Trouble, unfinished: NamedCard? = nil)
    }

    let id: Int
    let reader: String
    var mode: Mode = .issue
    /// Why the reader cannot be used.
    var outage: Trouble?
    var isWorking: Bool = false
    var result: Result?
    /// The row or number that is reserved for the reader's next card.
    var next: (label: String?, row: [UInt8])?
    var unfinished: NamedCard?
    /// Goes before the mode, which is back afterwards.
    var replacing: NamedCard?
    var confirmedWipe: UID?
    /// Whether the card on the reader is to be taken again without being lifted.
    var wantsCardAgain: Bool = false
    /// Stays in view after its card has been lifted.
    var lastIssued: String?
    /// Rises with each card, so that the page sounds two like results in a row.
    var cardCount: Int = 0

    init(id: Int, reader: String) {
        self.id = id
        self.reader = reader
    }

    var isIssuing: Bool { mode == .issue || replacing != nil }

    /// Whether a row should be reserved for the reader.
    var takesNextRow: Bool { mode == .issue && replacing == nil && unfinished == nil && outage == nil }

    var job: Job {
        if isIssuing { return .issue(unfinished: unfinished, replacing: replacing) }
        return mode == .help ? .check : .takeBack(confirmed: confirmedWipe)
    }

    /// - Parameter hasNobodyWaiting: Whether the run has a list, and each of its rows has a card.
    func json(hasNobodyWaiting: Bool) -> JSON {
        let isIdle = !isWorking && outage == nil
        let report: CardReport? =
            switch result {
            case .checked(let report), .offered(let report): report
            default: nil
            }
        let isOffer = if case .offered = result { true } else { false }
        return JSON([
            "id": id, "reader": reader, "mode": mode.rawValue, "card_count": cardCount, "is_idle": isIdle,
            "last_issued": mode == .issue ? lastIssued : nil,
            "skip": isIdle && takesNextRow && result == nil ? next?.row.hex : nil,
            "put_aside": isIdle && isIssuing ? unfinished?.uid : nil, "is_replacing": replacing != nil,
            "report": isIdle && !isOffer ? report?.json : nil, "wipe": isIdle && isOffer ? report?.check.uid : nil,
        ]) + sign(hasNobodyWaiting: hasNobodyWaiting)
    }

    /// The large part of the panel: one of four states, a name, and what to do.
    private func sign(hasNobodyWaiting: Bool) -> JSON {
        func sign(_ state: String, _ headline: String, _ name: String?, _ lines: String?...) -> JSON {
            JSON(["state": state, "headline": headline, "name": name, "lines": lines.compactMap { $0 }])
        }
        let guest = isIssuing ? unfinished?.label ?? replacing?.label ?? next?.label : nil
        let money = { (balance: Int?) in balance.map { "\($0) sats stay in the guest's wallet." } }
        if let outage { return sign("stop", "Stop", nil, outage.cause, outage.cure) }
        if isWorking { return sign("hold", "Hold still", guest, "Leave the card where it is.") }
        switch result {
        case .issued(let label):
            return sign("done", "Done", label, "Give the card to this guest.")
        case .checked(let report):
            let pays = report.check.status == .ok
            let headline = report.check.isUpToService ? "In order here" : pays ? "It pays" : "It does not pay"
            return sign(pays ? "done" : "stop", headline, report.check.label, report.check.advice)
        case .offered(let report):
            return sign(
                "hold", "Take it back?", report.check.label, report.check.balance.map { "Balance: \($0) sats." },
                "Leave the card where it is, and confirm.")
        case .takenBack(let label, let balance):
            return sign("done", "Taken back", label, "Put the card with the blank ones.", money(balance))
        case .stopped(let trouble, _):
            // Any other trouble is about a card that is not this guest's.
            let isAboutGuest = unfinished != nil || trouble == .liftedEarly
            return sign("stop", "Stop", isAboutGuest ? guest : nil, trouble.cause, trouble.cure)
        case nil where isIssuing && unfinished != nil:
            return sign(
                "stop", "Stop", guest, "This guest's card is not finished.", "Lay that card again, or put it aside.")
        case nil where replacing != nil:
            return sign("lay", "Lay a card", guest, "A blank card takes the place of this guest's old one.")
        case nil where mode == .issue:
            guard !hasNobodyWaiting else { return sign("lay", "Nobody is waiting", nil, "Every guest has a card.") }
            return sign(
                "lay", "Lay a card", guest, guest == nil ? "Take a blank one." : "Take a blank one for this guest.")
        case nil:
            let purpose =
                mode == .help
                ? "Or type a name below. Nothing is written to the card." : "You will be asked before it is wiped."
            return sign("lay", "Lay a card", nil, purpose)
        }
    }
}
