internal import NTAG424IO

/// The address of a registry, as a profile can keep it.
package struct SavedRegistry {
    private let text: String
    /// What the operator should know, if a password has been left out.
    package let warning: String?

    /// - Parameter address: A path, or a PostgreSQL address.
    package init(_ address: String) {
        guard address.isPostgresAddress else {
            (text, warning) = (address.hasPrefix("/") ? address : "\(Files.resolved("."))/\(address)", nil)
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

    /// A damaged profile is refused only if it names a registry.
    package func savedRegistry() throws(NTAGError) -> String? {
        guard hasProfile, let text = try? readText() else { return nil }
        guard let file = try? JSON(parsing: text) else {
            // Another registry than the saved one would know no spent counter.
            guard String(utf8: text).contains("\"registry\"") else { return nil }
            throw NTAGError(
                .badProfile, "the profile \(profilePath) is damaged, and names its registry",
                hint: "restore it from a backup\(command: ", and name that registry with --db")")
        }
        return file["registry"] == nil ? nil : try readFile().registry
    }

    package func save(_ registry: SavedRegistry) throws(NTAGError) {
        try edit { $0.registry = registry.address(in: self) }
    }
}

extension String {
    /// Such an address may hold a password, so it is never shown.
    package var isPostgresAddress: Bool { hasPrefix("postgres://") || hasPrefix("postgresql://") }
}
