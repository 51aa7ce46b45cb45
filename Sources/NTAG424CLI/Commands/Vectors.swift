import NTAG424IO
import NTAG424Vectors

extension Option {
    fileprivate static let junit: Option = Option("junit", "FILE", help: "Also write the results to FILE as JUnit XML")
}

extension Command {
    static let vectors: Command = Command(
        name: "vectors", operands: "[FILE…]", operandCount: 0...Int.max,
        summary: "Reproduce NXP's and NIST's test vectors",
        discussion: """
            Without files it runs the published figures that are built in. Each transcript is replayed byte for
            byte against both the host code and the software tag.
            """,
        options: [.junit], example: "ntag424 vectors --json",
        action: .run { arguments in
            let console = arguments.console
            let files =
                try arguments.operands.isEmpty ? VectorFile.published() : arguments.operands.map(VectorFile.init(path:))
            if let path = arguments[.junit] { try checkReportPath(path, arguments) }
            var report = JUnitReport()
            var (passed, failed) = (0, 0)
            for file in files {
                let results = await file.run()
                report.add(suite: file.name, results: results)
                for result in results {
                    let json = JSON([
                        "file": file.name, "id": result.id, "kind": result.kind,
                        "status": result.failure == nil ? "passed" : "failed", "reason": result.failure,
                    ])
                    try console.emit(json, result.failure.map { ["FAILED \(result.id): \($0)"] } ?? [])
                }
                let good = results.count { $0.failure == nil }
                if !console.isJSON {
                    try console.write(["\(file.name.printable): \(good) of \(results.count) cases pass"])
                }
                passed += good
                failed += results.count - good
            }
            if let path = arguments[.junit] { try save(report, to: path) }
            // Every known kind of case is built, so none is skipped.
            try console.emit(
                JSON(["passed": passed, "failed": failed, "skipped": 0]),
                ["\(passed) passed, \(failed) failed, 0 skipped"])
            return failed == 0 ? 0 : 1
        })
}

private func checkReportPath(_ path: String, _ arguments: Arguments) throws {
    guard path.unlessStandardOutput != nil else {
        throw arguments.misuse("--junit takes a file, since stdout has the results")
    }
    let input = arguments.operands.first { Files.isSame($0, path) }
    guard input == nil else {
        throw NTAGError(.usage, "the report would overwrite the vectors in \(path)", hint: "name another file")
    }
    try arguments.checkMayOverwrite(path)
}

private func save(_ report: JUnitReport, to path: String) throws(NTAGError) {
    do throws(SystemError) {
        // Not owner-only like our other files: it holds no secret, and CI often collects it as another user.
        let number = try SystemError.check { open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0o666) }
        try Descriptor(number).writeAll(Array(report.xml.utf8))
    } catch {
        throw .cannotWrite(path, error)
    }
}
