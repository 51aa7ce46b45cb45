internal import NTAG424IO

/// Programs and wipes cards with keys that come from a Bolt service or a list.
///
/// The card is inspected before a service is asked, and a reply is stored before the card is written. A torn card is
/// finished from the registry, without another request.
public struct BoltWorkbench {
    /// A list, as it stands in this workbench's registry.
    public struct Progress {
        fileprivate let orders: ListOrders

        /// Whether every row has gone onto a finished card.
        public func isComplete() throws(NTAGError) -> Bool { try orders.isExhausted() }
    }

    private let programmer: Programmer
    private var ledger: Ledger

    /// - Parameters:
    ///   - programmer: Its registry keeps the keys, encrypted under its master key.
    ///   - timeout: How long a service may take.
    ///   - repeatsUnanswered: Consent to asking again after a request that got no usable answer.
    public init(programmer: Programmer, timeout: Duration = .seconds(30), repeatsUnanswered: Bool = false) {
        self.programmer = programmer
        ledger = Ledger(book: programmer.book, timeout: timeout, repeatsUnanswered: repeatsUnanswered)
    }

    /// Starts a list, or goes on where it stopped.
    public func progress(of list: CardList) -> Progress { Progress(orders: ListOrders(list, ledger: ledger)) }

    /// Programs a card with its row, or with the next free one.
    public func program(_ tag: DNATag, from list: Progress) async throws(NTAGError) -> CardOutcome {
        try await programmer.program(tag, from: list.orders)
    }

    /// Programs a card from a one-time link or a `boltcard://program` link.
    public func program(_ tag: DNATag, link: BoltLink, label: String? = nil) async throws(NTAGError) -> CardOutcome {
        try link.check(isForWiping: false)
        return try await programmer.program(tag, from: LinkOrders(link: link, label: label, ledger: ledger))
    }

    /// Wipes a card with the keys from a `boltcard://reset` link.
    public func wipe(_ tag: DNATag, link: BoltLink) async throws(NTAGError) -> CardOutcome {
        try link.check(isForWiping: true)
        try ledger.book.registry.checkWritable()
        let source: [UInt8] = ledger.source(named: Array("reset \(link.address)".utf8))
        let url: String?
        do {
            url = try await tag.readNDEF().url
        } catch {
            guard error.code == .badNDEF else { throw error }
            url = nil
        }
        let uid: UID? = try await tag.checkedVersion().uid
        // Replies stay until their wipe is done, since a half wiped card has no URL to ask with.
        var known: [(keys: BoltKeys, body: [UInt8])] = try ledger.replies(to: source).compactMap { reply in
            uid == nil || reply.uid == uid
                ? (try? Ledger.keys(in: reply.body, from: link)).map { ($0, reply.body) } : nil
        }
        if let url, Self.isSignedByOthers(url, than: known.map(\.keys.keys)) {
            let body: [UInt8] = try await ledger.ask(link, body: JSON(["LNURLW": url]).text, about: uid, source: source)
            known = [(try Ledger.keys(in: body, from: link), body)]
        } else if let url, let signer: Int = known.firstIndex(where: { Self.verdict(url, $0.keys.keys) == nil }) {
            known = [known[signer]]
        }
        let outcome: CardOutcome = try await Wiper(book: ledger.book).wipe(tag, keys: known.map(\.keys))
        if uid != nil || known.count == 1 {
            try ledger.update(source) { note in
                note.replies.removeAll { reply in known.contains { $0.body == reply.body } }
            }
        }
        return outcome
    }

    /// False for a URL without a tap in it, and for one whose keys are at hand.
    private static func isSignedByOthers(_ url: String, than known: [CardKeys]) -> Bool {
        (known + [.factory]).allSatisfy { verdict(url, $0) == .invalid }
    }

    /// Nil if the MAC is these keys'. A torn wipe has reset key 1 and not yet key 2.
    private static func verdict(_ url: String, _ keys: CardKeys) -> TapRejection.Kind? {
        var kind: TapRejection.Kind?
        for meta: AESKey in [keys[.key1], .factory] {
            do {
                _ = try TapVerifier(template: nil, keys: Keyring(metaKey: meta, fileKey: keys[.key2])).verify(url)
                return nil
            } catch {
                kind = error.kind
            }
        }
        return kind
    }
}

private struct LinkOrders: OrderSource {
    let uid: UID? = nil
    let link: BoltLink
    let label: String?
    let ledger: Ledger

    func knownKeys(for uid: UID?) -> [CardKeys] { [] }

    func order(for uid: UID) async throws(NTAGError) -> CardOrder {
        let source: [UInt8] = ledger.source(named: Array("link \(uid) \(link.address)".utf8))
        var order: CardOrder = try await ledger.order(from: link, for: uid, source: source)
        order.label = label ?? order.label
        order.source = source
        return order
    }
}
