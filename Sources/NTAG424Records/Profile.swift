/// The choices that programming and verifying must agree on: one key set, or several.
///
/// The properties of the current ``KeySet``, which new cards get, can be used as the profile's own. The checker, the wiper
/// and the programmer work across all sets.
@dynamicMemberLookup
public struct Profile: Sendable {
    /// The key set that new cards get.
    public var current: KeySet {
        get { sets[0] }
        set { sets[0] = newValue }
    }
    /// Every key set, the current one first.
    public private(set) var sets: [KeySet]

    /// A profile of one key set, with the other choices at their defaults.
    public init(template: URLTemplate?, keys: Keyring) { self.init(KeySet(template: template, keys: keys)) }

    /// A profile of these key sets, which must have different names.
    public init(_ current: KeySet, others: [KeySet] = []) {
        sets = [current] + others
    }

    /// A property of the current key set, such as its `template` or its `keys`.
    public subscript<Value>(dynamicMember property: WritableKeyPath<KeySet, Value>) -> Value {
        get { sets[0][keyPath: property] }
        set { current[keyPath: property] = newValue }
    }

    /// The name of the current key set.
    public var keyset: String { sets[0].name }

    /// A copy of this profile in which the named key set is the current one. Nothing is saved.
    public func using(keyset name: String) throws(NTAGError) -> Profile {
        guard let chosen = set(named: name) else { throw .unknownKeyset(name, among: sets.map(\.name)) }
        return Profile(chosen, others: sets.filter { $0.name != name })
    }

    /// A copy of this profile with a change made to every key set. Nothing is saved.
    public func changingEachSet<Failure>(_ change: (inout KeySet) throws(Failure) -> Void) throws(Failure) -> Profile {
        var changed = self
        for index in sets.indices { try change(&changed.sets[index]) }
        return changed
    }

    package func set(named name: String?) -> KeySet? { sets.indices.first { sets[$0].name == name }.map { sets[$0] } }

    /// For a guess at a card's keys: a name that this profile lacks may be another profile's for the current set.
    package func setOrCurrent(named name: String?) -> KeySet { set(named: name) ?? current }

    /// Seals under the current key set, and opens under any.
    package var sealer: Sealer { Sealer(sets[0].keys).alsoOpening(sets.dropFirst().map { Sealer($0.keys) }) }
}
