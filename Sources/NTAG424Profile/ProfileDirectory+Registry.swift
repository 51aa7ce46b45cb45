internal import NTAG424IO

/// The address of a registry, as a profile can keep it.
package struct SavedRegistry {
    private let text: String
    /// What the operator should know, if a password has been left out.
    package let warning: String?

    /// - Parameter address: A path, or a PostgreSQL address.
    package init(_ address: String) {
        guard address.isPostgresAddress else {
            text = address.hasPrefix("/") ? address : "\(Files.resolved("."))/\(address)"
            warning = nil
            return
        }
        // libpq takes the user's part up to an @ before any slash, and allows escapes in a parameter's name.
        let bare = address.replacing(/^(?<user>\w+:\/\/[^:@\/]*):[^@\/]*@/) { "\($0.user)@" }
        let parameters = bare.drop { $0 != "?" }.dropFirst().split(separator: "&").filter { parameter in
            let name = parameter.prefix { $0 != "=" }
            return !name.contains("password") && !name.contains("secret") && !name.contains("%")
        }
        text = bare.prefix { $0 != "?" } + (parameters.isEmpty ? "" : "?" + parameters.joined(separator: "&"))
        warning =
            text == address
            ? nil : "the registry's password is not saved; give it in $PGPASSWORD, $PGPASSFILE or ~/.pgpass"
    }

    /// Nil for that directory's own file, which moves with it.
    func address(in directory: ProfileDirectory) -> String? {
        Files.resolved(text) == Files.resolved(directory.path) + "/" + ProfileDirectory.registryName ? nil : text
    }
}

extension ProfileDirectory {
    static let registryName: String = "registry.sqlite"

    /// The SQLite registry in the directory. The profile may name another: see `registryAddress()`.
    public var registryPath: String { "\(path)/\(Self.registryName)" }

    /// The registry that goes with the profile: a `postgres://` address or a path that it has saved, or else `registryPath`.
    public func registryAddress() throws(NTAGError) -> String { try savedRegistry() ?? registryPath }

    /// A profile that cannot be read is refused, since it may have saved another registry than the directory's own.
    package func savedRegistry() throws(NTAGError) -> String? { hasProfile ? try readFile().registry : nil }

    /// The profile, as a registry asks for it. Its keys are read only if the registry does not know it.
    package func owner() throws(NTAGError) -> RegistryOwner {
        RegistryOwner(checkValue: try readFile().ownerCheck) { () throws(NTAGError) in try load().sets.map(\.keys) }
    }

    /// - Parameter prepare: Gets the present address, and runs while no other process can change the profile.
    package func save(_ registry: SavedRegistry, after prepare: (String) throws(NTAGError) -> Void) throws(NTAGError) {
        try edit { (file) throws(NTAGError) in
            try prepare(file.registry ?? registryPath)
            file.registry = registry.address(in: self)
        }
    }
}

extension String {
    /// Such an address may hold a password, so it is never shown.
    package var isPostgresAddress: Bool { hasPrefix("postgres://") || hasPrefix("postgresql://") }
}
