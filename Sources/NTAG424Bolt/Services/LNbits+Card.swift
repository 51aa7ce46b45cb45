internal import NTAG424IO
internal import NTAG424Manifest

extension LNbits {
    /// A card as LNbits lists it.
    struct Card: Sendable, CustomReflectable {
        /// The wallet that has listed it, and whose key can change it.
        let wallet: LNbits
        let uid: UID
        let id: String
        let isEnabled: Bool
        /// Whether LNbits has accepted a tap under these keys.
        let hasTapped: Bool
        let keys: BoltKeys
        /// The whole record, keys included. An update must repeat each field that is to stay.
        let fields: [JSON.Member]
        private let externalID: String

        init(_ text: [UInt8], in wallet: LNbits) throws(FormatFlaw) {
            let json = try JSON(parsing: text)
            self.wallet = wallet
            id = try json.string("id")
            externalID = try json.string("external_id")
            isEnabled = try json.bool("enable")
            hasTapped = json["counter"] != 0.json
            fields = json.members
            // Both go into URLs.
            guard [id, externalID].allSatisfy({ $0.wholeMatch(of: /[A-Za-z0-9_-]{1,64}/) != nil }) else {
                throw FormatFlaw("a card's id is none that fits a URL")
            }
            keys = try BoltKeys(Entry(json: text, place: "a card"))
            guard let uid = keys.uid else { throw FormatFlaw("a card has no uid") }
            self.uid = uid
        }

        /// Hides the keys from `dump` and from test reports.
        var customMirror: Mirror { Mirror(self, children: ["uid": uid]) }

        /// Its name there, unless that is only its UID.
        var label: String? { keys.label == uid.description ? nil : keys.label }

        var state: ServiceState { !hasTapped ? .unproved : isEnabled ? .enabled : .disabled }

        func limits() throws(NTAGError) -> CardLimits {
            do {
                let json = JSON.object(fields)
                return try CardLimits(payment: json.integer("tx_limit"), daily: json.integer("daily_limit"))
            } catch {
                throw wallet.server.unusable(error)
            }
        }

        /// Whether this is the record against which the issue's taps are checked.
        func verifies(_ issue: CardIssue) -> Bool {
            issue.template?.lowercased().contains(IssueVerifier.lnbitsPath + externalID.lowercased() + "?") == true
        }

        /// What it takes to program the card as LNbits has it.
        func order() throws(NTAGError) -> CardOrder {
            var order = CardOrder(template: try wallet.server.template(id: externalID), keys: keys.keys, label: label)
            let stated = (try? JSON.object(fields).string("wallet")).flatMap { IssueVerifier.isWalletID($0) ? $0 : nil }
            order.service = .lnbits(wallet: wallet.keptID ?? stated)
            return order
        }
    }
}

/// The most satoshis that a card at LNbits may pay. With the limits of 0 that LNbits defaults to, every tap fails.
struct CardLimits: Equatable, Sendable {
    var payment: Int
    var daily: Int

    var fields: [JSON.Member] { JSON(["tx_limit": payment, "daily_limit": daily]).members }
}

extension [UID: LNbits.Card] {
    /// The keys of one card, or of all while Random ID hides the UID.
    func keys(for uid: UID?) -> [CardKeys] {
        (uid.map { self[$0].map { [$0] } ?? [] } ?? Array(values)).map(\.keys.keys)
    }
}
