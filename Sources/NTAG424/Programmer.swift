@_exported public import NTAG424Programming
@_exported public import NTAG424Registry

/// Programs cards so that none can be stranded.
///
/// It inspects the card, plans what is left to do and does that, so after a tear the whole cure is to program the
/// card again. Keys are in the registry before they are on the card, and key 0 changes last.
///
/// The properties of its ``ProgramSettings`` can be set as its own, as in `programmer.reissues = true`.
@dynamicMemberLookup
public struct Programmer {
    /// How cards are programmed.
    public var settings: ProgramSettings = ProgramSettings() {
        didSet { numbers = settings.numbering.map { RowQueue($0, registry: registry) } }
    }

    package let registry: Registry
    package let bench: Workbench
    /// Hands out the labels of the settings' `numbering`.
    package private(set) var numbers: RowQueue?

    /// - Parameters:
    ///   - template: May be nil if every card comes with a ``CardOrder`` that has one.
    ///   - keys: They must have a master key.
    ///   - registry: Where the cards are recorded.
    public init(template: URLTemplate?, keys: Keyring, registry: Registry) throws(NTAGError) {
        self = try Profile(template: template, keys: keys).programmer(registry: registry)
    }

    fileprivate init(_ profile: Profile, _ registry: Registry) throws(NTAGError) {
        self.registry = registry
        bench = try registry.workbench(for: profile)
        settings.options.tamperOffset = profile.tamperOffset
        if let template = profile.template { _ = try CardLayout(programming: template, cipher: .aes) }
    }

    /// One of the `settings`.
    public subscript<Value>(dynamicMember setting: WritableKeyPath<ProgramSettings, Value>) -> Value {
        get { settings[keyPath: setting] }
        set { settings[keyPath: setting] = newValue }
    }

    /// Programs the card, or finishes it. Done means: writing locked, all keys changed, key 0 proved, one tap verified.
    public func program(_ tag: DNATag, order: CardOrder = CardOrder()) async throws(NTAGError) -> CardOutcome {
        try settings.numbering?.check(isForList: false)
        return try await bench.program(tag, settings, from: order, numbers: numbers, service: nil)
    }
}

extension Profile {
    /// A programmer for this profile's cards. New cards get the current key set.
    public func programmer(registry: Registry) throws(NTAGError) -> Programmer { try Programmer(self, registry) }
}

extension Registry {
    /// Makes the profile's key sets known, and throws if the profile cannot keep cards here.
    package func workbench(for profile: Profile) throws(NTAGError) -> Workbench {
        let registered = try register(profile)
        try openSealedClaims(under: registered)
        return Workbench(profile: registered, archive: self)
    }

    /// The UID of the card on a reader. It spends no tap.
    ///
    /// - Parameter profile: Called only for a card that hides its UID.
    public func uid(of tag: DNATag, profile: () throws -> Profile) async throws -> UID {
        try await tag.selectApplication()
        if let uid = try await tag.checkedVersion().uid { return uid }
        return try await workbench(for: profile()).uid(ofHidden: tag)
    }
}

extension CardEditor.Keys {
    /// The card is blank, or was programmed or imported with this keyring and registry.
    public static func registry(_ keys: Keyring, _ registry: Registry) -> CardEditor.Keys {
        .profile(Profile(template: nil, keys: keys), registry)
    }

    /// The card is blank, or was programmed or imported with one of this profile's key sets and this registry.
    public static func profile(_ profile: Profile, _ registry: Registry) -> CardEditor.Keys {
        CardEditor.Keys { () throws(NTAGError) in Workbench(profile: try registry.register(profile), archive: registry)
        }
    }
}
