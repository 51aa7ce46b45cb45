import NTAG424IO
import NTAG424Service

/// The registry of a real backup, and the taps that it has spent.
private let original = Result { () -> (registry: [UInt8], spent: [String]) in
    let (site, folder) = (try Site(), Scratch())
    defer { withExtendedLifetime((site, folder)) {} }
    let (directory, path) = (ProfileDirectory(path: folder.path), "\(folder.path)/backup")
    try directory.create(site.profile)
    _ = try Registry.sqlite(at: directory.registryPath).merge(from: site.registry)
    _ = try Deployment(directory: directory).backUp(to: path)
    let file = try Descriptor(path: path).readFully(count: Files.sizeLimit)
    return (Array(file.drop { $0 != 0x0A }.dropFirst().dropLast(32)), site.spent)
}

/// A byte of choices, a byte that places damage, and the text. The text is a whole file; or else the first line, with
/// `$S` for the size of the registry, which is then added under a good checksum.
@Sendable func fuzzBackup(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let (flags, place, (database, spent)) = (input.flags(), input.number(), try original.get())
    var file = Array(input.rest)
    if !flags[0] {
        let line = file.prefix { $0 != 0x0A }.replacing("$S".utf8, with: String(database.count).utf8) + [0x0A]
        let checksum = stride(from: 0, to: database.count, by: 1 << 20).reduce(SystemCrypto.digest(Array(line))) {
            SystemCrypto.digest($0 + database[$1...].prefix(1 << 20))
        }
        file = Array(line) + database + checksum
        if flags[1] { file[(file.count - 1) * place / 255] ^= 0x01 }
    }
    let (scratch, folder) = (Scratch(), Scratch())
    defer { withExtendedLifetime((scratch, folder)) {} }
    let (directory, profile) = (ProfileDirectory(path: folder.path), Profile(template: nil, keys: Props.derived))
    if flags[2] { try directory.create(profile) }
    let (path, before) = (try scratch.write("backup", file), Files.names(in: folder.path).sorted())

    guard
        try await unlessRefused({
            try Deployment(directory: directory).restore(from: path)
        }) != nil
    else {
        try require(Files.names(in: folder.path).sorted() == before, "a refused backup left files behind")
        return false
    }
    try require(!flags[1] || flags[0], "a damaged backup is restored")
    // Loading the profile could run a command that the fuzzer wrote into it. This reads and checks only its files.
    _ = try await unlessRefused { try directory.contents() }
    try require(!flags[2] || directory.storedMasterKey() == Props.master, "a master key in use was replaced")
    let verdicts = try profile.checker(registry: .sqlite(at: directory.registryPath)).check(spent)
    try require(verdicts.allSatisfy { $0.status == .replayed }, "spent taps are not known after the restore")
    return true
}
