import NTAG424Emulator
import NTAG424IO

/// A profile and a registry with two active cards, which have each spent counter 1, and eight genuine taps of them.
struct Site {
    let scratch = Scratch()
    let profile: Profile
    let registry: Registry
    let spent: [String]
    let taps: [TapSimulator.Tap]

    init() throws {
        var profile = Profile(template: try URLTemplate(base: "lnurlw://a.example/ln"), keys: Props.derived)
        let simulator = try TapSimulator(
            template: profile.template, keys: profile.keys, options: .init(cards: 2, seed: 1))
        spent = try (0..<2).map { _ in try simulator.next().url }
        taps = try (0..<8).map { _ in try simulator.next() }
        registry = try scratch.registry()
        self.profile = profile
        profile.enrolls = true
        _ = try profile.checker(registry: registry).check(spent)
        _ = try registry.setLabel("Café\r\nSet-Cookie: a=b", of: taps[0].uid)
    }

    /// The master key and the cards' keys, in upper case.
    var secrets: [String] {
        get throws {
            let cards = try taps.prefix(2).map { try profile.keys.keys(for: $0.uid, generation: 0) }
            return [Props.master.exposedHex()]
                + cards.flatMap { keys in KeySlot.allCases.map { keys[$0].exposedHex() } }
        }
    }

    /// Which of the taps a URL is, by a verifier that the code under test has not used.
    func tap(in url: String) -> TapSimulator.Tap? {
        let found = try? TapVerifier(template: profile.template, keys: profile.keys).verify(url)
        return taps.first { $0.uid == found?.uid && $0.counter == found?.counter }
    }
}
