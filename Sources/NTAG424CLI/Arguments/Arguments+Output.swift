import NTAG424Backup
import NTAG424IO
import NTAG424Profile

extension Arguments {
    /// Refuses an output that would destroy a key, the profile, the registry, a backup or the input.
    func checkMayOverwrite(_ path: String, input: Descriptor? = nil) throws {
        let directory = try? directory()
        let registries = [explicitRegistry, directory?.registryPath, try? directory?.savedRegistry()].compactMap { $0 }
        let keyFiles = [Option.masterKey, .metaKey, .fileKey].compactMap { self[$0] }.map {
            String($0.dropFirst())
        }
        let kept =
            (directory?.irreplaceableFiles ?? []) + keyFiles + registries.flatMap { [$0, "\($0)-wal", "\($0)-shm"] }
        guard
            input?.isFile(at: path) == true || Backup.isBackup(path) || kept.contains(where: { Files.isSame($0, path) })
        else { return }
        throw NTAGError(.usage, "the output would overwrite \(path), which is still needed", hint: "name another file")
    }
}

extension String {
    /// Nil for a name of stdout, which opening anew would rewind or empty.
    var unlessStandardOutput: String? { self == "-" || self == "/dev/stdout" ? nil : self }
}
