import NTAG424Emulator
import NTAG424IO
import NTAG424Service

extension Option {
    fileprivate static let cardCount: Option = Option("cards", "N", help: "How many cards tap in turn (default 1)")
    fileprivate static let tapCount: Option = Option(
        "count", "M", help: "How many taps in all (default one for each card)")
    fileprivate static let uid: Option = Option("uid", "UID", help: "The first card's UID, in place of a made-up one")
    fileprivate static let seed: Option = Option(
        "seed", "N", help: "The same number gives the same taps (default random)")
    fileprivate static let firstCounter: Option = Option(
        "first-counter", "N", help: "The counter of each card's first tap (default 1)")
    fileprivate static let loop: Option = Option(
        "loop", "STATE", choices: ["open", "closed"], help: "The seal: closed (default), or open for the letters OO")
}

extension Command {
    static let simulate: Command = Command(
        name: "simulate", summary: "Print genuine taps of made-up cards, as test data",
        discussion: """
            Counters rise by 1. It takes the profile, keys and template as `verify` does, and opens no registry,
            so --db, --enroll and --window change nothing here. With real keys and a real card's UID, the taps are
            as good as that card's own.
            """,
        options: [.cardCount, .tapCount, .uid, .seed, .firstCounter, .loop, .fileData, .keyset, .window]
            + Option.store + Option.profile,
        example: "ntag424 simulate --cards 100 --count 10000 --seed 1 --master-key @test.key",
        action: .run { arguments in
            var options = TapSimulator.Options(
                cards: try arguments.integer(.cardCount, in: 1...TapSimulator.cardLimit) ?? 1,
                seed: try arguments.integer(.seed, in: 0...UInt64.max))
            options.uid = try arguments[.uid].map(arguments.uid)
            options.fileData = try arguments.hex(.fileData)
            options.firstCounter = try arguments.integer(.firstCounter, in: 1...DNATag.lastCounter) ?? 1
            options.isSealOpen = try arguments.choice(.loop, among: [("open", true), ("closed", false)]) ?? false
            let count = try arguments.integer(.tapCount, in: 1...Int.max) ?? options.cards
            guard arguments.namesProfile || !arguments.has(.keyset) else {
                throw arguments.misuse("--keyset names a set of a profile, so with a key it needs --dir")
            }
            let profile = try Verification(arguments, usesRegistry: false).profile
            options.generation = profile.generation
            options.cipher = profile.cipher
            options.tamperOffset = profile.tamperOffset
            let simulator = try TapSimulator(template: profile.template, keys: profile.keys, options: options)
            guard count <= simulator.capacity else {
                throw arguments.misuse(
                    "a card's counter ends at \(DNATag.lastCounter), so that --count needs more --cards"
                        + (arguments.has(.firstCounter) ? " or a lower --first-counter" : ""))
            }

            let isJSON = arguments.has(.json)
            var text: [UInt8] = []
            for number in 1...count {
                let tap = try simulator.next()
                text += (isJSON ? tap.json.text : tap.url).utf8
                text.append(0x0A)
                guard text.count >= 32 << 10 || number == count else { continue }
                try Descriptor.standardOutput.writeAll(text)
                text.removeAll(keepingCapacity: true)
            }
        })
}

extension TapSimulator.Tap {
    fileprivate var json: JSON { JSON(["url": url, "uid": uid, "counter": counter, "file_data": fileData?.hex]) }
}
