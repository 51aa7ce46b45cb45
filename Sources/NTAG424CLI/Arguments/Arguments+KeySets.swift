import NTAG424IO
import NTAG424Profile

/// What the profile and the registry together know of one key set.
struct KeySetSummary {
    enum State: String {
        case current
        case accepted
        case retired
    }

    let name: String
    let state: State
    /// Nil if the profile lacks the set.
    let options: KeySetOptions?
    /// Wiped cards are left out.
    let cardCount: Int
}

extension Arguments {
    /// The key sets of the profile, if there is one, and then those that only the registry knows. This needs no keys.
    func keysets(in registry: Registry) throws -> [KeySetSummary] {
        let own = hasProfile ? try directory().keysets() : nil
        let (records, counts) = try (registry.keysets(), registry.cardCounts())
        let ownNames = own?.all.map(\.name) ?? [Keyring.defaultKeyset]
        return (ownNames + Set(records.map(\.name) + counts.keys).subtracting(ownNames).sorted()).map { name in
            let isRetired = records.contains { $0.name == name && $0.isRetired }
            return KeySetSummary(
                name: name, state: isRetired ? .retired : name == own?.current ? .current : .accepted,
                options: own?.all.first { $0.name == name }, cardCount: counts[name] ?? 0)
        }
    }

    func keyset(_ name: String, in registry: Registry) throws -> KeySetSummary {
        let all = try keysets(in: registry)
        guard let set = all.first(where: { $0.name == name }) else {
            throw NTAGError.unknownKeyset(name, among: all.map(\.name))
        }
        return set
    }
}
