import NTAG424Emulator

/// A card that is taken away after some commands.
final class HastyHand: TagTransport {
    struct Lifted: Error {}

    private let card: SoftwareTag
    private var commandsLeft: Int

    init(holding card: SoftwareTag, for commands: Int) {
        self.card = card
        commandsLeft = commands
    }

    func transmit(_ command: [UInt8]) throws -> [UInt8] {
        guard commandsLeft > 0 else { throw Lifted() }
        commandsLeft -= 1
        return card.transmit(command)
    }
}

/// Takes one software card through its life in the wallet.
@main
struct Main {
    static func main() async throws {
        let wallet = Wallet(address: "alice@wallet.example", store: CardStore())
        let card = SoftwareTag()

        do {
            _ = try await wallet.link(DNATag(transport: HastyHand(holding: card, for: 14), radioID: card.radioID))
        } catch let error as NTAGError {
            print("\(error.code), half done: \(error.isHalfDone)")
        }
        print("linked:", try await wallet.link(card.connect()) == card.uid)

        let tap = try await Tap(card.connect().readNDEF())
        if case .record(let record) = tap.unverifiedPayee { print("payee:", record.payee) }
        for _ in 1...2 { try await show(wallet.judge(tap)) }

        for saved in try await wallet.store.cards() { try await wallet.unlink(saved, on: card.connect()) }
        print("records on the wiped card:", try await card.connect().readNDEF().records.count)
        try await show(wallet.judge(tap))
    }

    private static func show(_ answer: Wallet.Answer) {
        switch answer {
        case .pay: print("pay")
        case .replayed: print("replayed")
        case .unknown: print("unknown")
        }
    }
}
