import NTAG424IO
import NTAG424Vectors

extension Option {
    fileprivate static let against: Option = Option(
        "against", "COMMAND", help: "Test this shell command in place of the toolkit's own code")
    fileprivate static let answerTimeout: Option = Option(
        "timeout", "SECONDS", help: "How long COMMAND may take over one answer (default 30)")
    fileprivate static let junit: Option = Option("junit", "FILE", help: "Also write the results to FILE as JUnit XML")
    fileprivate static let export: Option = Option(
        "export", "DIR", help: "Write the built-in files into DIR, for testing another implementation")
}

extension Command {
    static let vectors: Command = Command(
        name: "vectors", operands: "[FILE…]",
        summary: "Reproduce NXP's test vectors, or test your own verifier",
        discussion: """
            Without files it runs those that are built in. A folder stands for the .json files in it. Each
            transcript is replayed byte for byte against both the host code and the software tag.

            With --against, COMMAND gets a line {"id","kind","input"} on stdin for each case. It answers each
            with one line on stdout: the fields that the case expects, or {"skip":true}.
            """,
        options: [.against, .answerTimeout, .junit, .export],
        example: "ntag424 vectors --against 'python3 adapter.py' --junit report.xml",
        action: .run { arguments in
            if let folder = arguments[.export] { return try exportVectors(to: folder, arguments) }
            let given = try arguments.operands.flatMap(VectorFile.all(at:))
            if let path = arguments[.junit] { try checkReportPath(path, inputs: given.map(\.name), arguments) }
            let files = try given.isEmpty ? VectorFile.published() : given
            let other = try arguments[.against].map {
                try AnsweringCommand($0, patience: arguments.seconds(.answerTimeout) ?? .seconds(30))
            }
            defer { other?.close() }

            var tally = VectorTally(console: arguments.console)
            for file in files {
                let results = if let other { await file.run(against: other.answer) } else { await file.run() }
                try tally.add(results, of: file)
            }
            if let path = arguments[.junit] { try save(Array(tally.report.xml.utf8), to: path, flags: O_TRUNC) }
            try tally.finish(breakdown: other?.breakdown)
        })
}

/// A file that is there already must be the same, and nothing is written unless all are.
private func exportVectors(to folder: String, _ arguments: Arguments) throws {
    try arguments.checkExclusive(.export, .against)
    guard arguments.operands.isEmpty, !arguments.has(.junit), folder.unlessStandardOutput != nil else {
        throw arguments.misuse("--export takes a folder and runs nothing, so it goes with neither files nor --junit")
    }
    let files = VectorFile.builtIn.map { (path: "\(folder)/\($0.name)", bytes: $0.bytes) }
    let missing = try files.filter { path, bytes in
        guard let size = Files.size(of: path) else { return true }
        guard size == bytes.count, try Files.readText(path) == bytes else {
            throw NTAGError(
                .usage, "the export would overwrite \(path), which holds something else",
                hint: "nothing was written; remove that file, or name another folder")
        }
        return false
    }
    try Files.makeDirectory(folder, mode: 0o777)
    for (path, bytes) in missing { try save(bytes, to: path, flags: O_EXCL) }
    try arguments.console.emit(
        JSON(["status": "ok", "dir": folder, "files": VectorFile.builtIn.map(\.name)]),
        ["\(files.count) files of vectors are in \(folder)."])
}

private func checkReportPath(_ path: String, inputs: [String], _ arguments: Arguments) throws {
    guard path.unlessStandardOutput != nil else {
        throw arguments.misuse("--junit takes a file, since stdout has the results")
    }
    guard !inputs.contains(where: { Files.isSame($0, path) }), try !arguments.needsFile(at: path) else {
        throw NTAGError.wouldOverwrite(path)
    }
}

/// The file is not owner-only like our others: it holds no secret, and CI often collects it as another user.
private func save(_ bytes: [UInt8], to path: String, flags: Int32) throws(NTAGError) {
    try Descriptor(path: path, flags: O_WRONLY | O_CREAT | flags, mode: 0o666).writeAll(bytes)
}
