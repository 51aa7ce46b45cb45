import NTAG424IO
import NTAG424Service

/// From options and environment to a deployment.
extension Arguments {
    /// The profile's directory with its registry. A registry that is named needs no profile.
    func deployment() throws -> Deployment {
        try deployment(in: isRegistryNamed ? try? directory() : directory())
    }

    func deployment(in directory: ProfileDirectory?) throws -> Deployment {
        var deployment = Deployment(directory: directory, registry: self[.db])
        deployment.reason = try text(self[.reason])
        deployment.notices = console.notices
        return deployment
    }

    /// Whether --db or the environment names a registry.
    var isRegistryNamed: Bool { Deployment(directory: nil, registry: self[.db]).isRegistryNamed }

    /// Whether this is a key file among the options, or a file of the deployment.
    func needsFile(at path: String) throws -> Bool {
        let keyFiles = [Option.masterKey, .metaKey, .fileKey].compactMap { self[$0]?.dropFirst() }
        return try keyFiles.contains { Files.isSame(String($0), path) }
            || deployment(in: try? directory()).needsFile(at: path)
    }
}

extension String {
    /// Nil for a name of stdout, which opening anew would rewind or empty.
    var unlessStandardOutput: String? { self == "-" || self == "/dev/stdout" ? nil : self }
}
