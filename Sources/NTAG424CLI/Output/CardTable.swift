import NTAG424IO
import NTAG424Manifest

/// Prints cards, a row for each.
struct CardTable {
    private let console: Console
    /// Nil with one key set, whose name would say nothing.
    private let keysetWidth: Int?
    private var counts: [CardState: Int] = [:]
    private var openedCount: Int = 0
    private var usage: (taps: Int64, replays: Int64) = (0, 0)

    init(console: Console, registry: Registry) throws(NTAGError) {
        self.console = console
        let names = try Set(registry.keysetNames() + [Keyring.defaultKeyset])
        keysetWidth = names.count > 1 ? (names + ["KEYSET"]).map(\.count).max() : nil
    }

    var isEmpty: Bool { counts.isEmpty }

    mutating func add(_ cards: [CardRecord]) throws(NTAGError) {
        let header =
            isEmpty && !cards.isEmpty
            ? [row(["UID", "STATE", "GENERATION", "COUNTER", "TAPS", "LAST TAP", "KEYSET", "LABEL"])] : []
        for card in cards {
            counts[card.state, default: 0] += 1
            if card.openedAt != nil { openedCount += 1 }
            usage = (usage.taps &+ card.usage.taps, usage.replays &+ card.usage.replays)
        }
        try console.write(console.isJSON ? cards.map(\.json.text) : header + cards.map(row))
    }

    /// Prints the totals, unless the rows are for a program.
    func close() throws(NTAGError) {
        guard !console.isJSON, !isEmpty else { return }
        let states = CardState.allCases.compactMap { state in counts[state].map { "\($0) \(state.rawValue)" } }
        try console.write([
            "\(counts.values.reduce(0, +).counted("card")): \(states.joined(separator: ", ")); "
                + "\(usage.taps.counted("tap")), \(usage.replays.counted("replay"))"
                + (openedCount == 0 ? "" : "; \(openedCount.counted("seal")) opened")
        ])
    }

    private func row(_ card: CardRecord) -> String {
        row([
            card.uid.description, card.state.rawValue, String(card.generation), card.counter.map { String($0) } ?? "-",
            String(card.usage.taps), card.usage.lastTapAt?.asTime ?? "-", card.keyset, card.label?.printable ?? "-",
        ]) + (card.openedAt.map { "  (seal opened \($0.asTime))" } ?? "")
    }

    private func row(_ cells: [String]) -> String {
        zip(cells, [14, 7, 10, 8, 5, 20, keysetWidth, 0]).compactMap { cell, width in width.map(cell.padded) }
            .joined(separator: "  ")
    }
}

extension Console {
    func emit(_ card: CardRecord) throws(NTAGError) {
        try emit(
            card.json,
            Console.table([
                ("UID", card.uid.description), ("State", card.state.rawValue), ("Generation", String(card.generation)),
                ("Key set", card.keyset), ("Counter", card.counter.map { String($0) }), ("Label", card.label),
                ("Issued", card.issuedAt?.asTime), ("Last tap", card.usage.lastTapAt?.asTime),
                (
                    "Taps",
                    "\(card.usage.taps) \(card.openedAt == nil ? "valid" : "fresh"), \(card.usage.replays) replayed"
                ),
                ("Opened", card.openedAt?.asTime),
            ]))
    }

    func emit(_ events: [CardEvent]) throws(NTAGError) {
        try write(
            events.map { event in
                guard !isJSON else { return event.json.text }
                let cells: [String?] = [
                    event.time.asTime, event.uid.description, event.kind.rawValue.padded(to: 13),
                    "generation \(event.generation)", event.label, "by \(event.operatorName)",
                    event.reader.map { "on \($0)" },
                    event.reason.map { "(\($0))" },
                ]
                return cells.compactMap { $0 }.joined(separator: "  ").printable
            })
    }
}

extension BinaryInteger {
    /// Such as "1 card" or "2 cards".
    func counted(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }
}

extension Int64 {
    /// For people, to the second.
    var asTime: String { Timestamp.text(self).prefix { $0 != "." } + "Z" }
}
