/// The choices that programming and verifying must agree on: one key set, or several.
///
/// The properties of the current ``KeySet``, which new cards get, can be used as the profile's own. The checker, the wiper
/// and the programmer work across all sets.
@dynamicMemberLookup
public struct Profile: Sendable {
    /// The key set that new cards get.
    public var current: KeySet
    private var others: [KeySet]

    /// A profile of one key set, with the other choices at their defaults.
    public init(template: URLTemplate?, keys: Keyring) { self.init(KeySet(template: template, keys: keys)) }

    /// A profile of these key sets, which must have different names.
    public init(_ current: KeySet, others: [KeySet] = []) {
        self.current = current
        self.others = others
    }

    /// A property of the current key set, such as its `template` or its `keys`.
    public subscript<Value>(dynamicMember property: WritableKeyPath<KeySet, Value>) -> Value {
        get { current[keyPath: property] }
        set { current[keyPath: property] = newValue }
    }

    /// The name of the current key set.
    public var keyset: String { current.name }

    /// Every key set, the current one first.
    public var sets: [KeySet] { [current] + others }

    /// A copy of this profile in which the named key set is the current one. Nothing is saved.
    public func using(keyset name: String) throws(NTAGError) -> Profile {
        guard let chosen = set(named: name) else { throw .unknownKeyset(name, among: sets.map(\.name)) }
        return Profile(chosen, others: sets.filter { $0.name != name })
    }

    /// A copy of this profile with a change made to every key set. Nothing is saved.
    public func changingEachSet<Failure>(_ change: (inout KeySet) throws(Failure) -> Void) throws(Failure) -> Profile {
        var changed = self
        try change(&changed.current)
        for index in others.indices { try change(&changed.others[index]) }
        return changed
    }

    package func set(named name: String?) -> KeySet? { sets.first { $0.name == name } }

    /// For a guess at a card's keys: a name that this profile lacks may be another profile's for the current set.
    package func setOrCurrent(named name: String?) -> KeySet { set(named: name) ?? current }

    /// Seals under the current key set, and opens under any.
    package var sealer: Sealer { Sealer(current.keys).alsoOpening(others.map { Sealer($0.keys) }) }
}
