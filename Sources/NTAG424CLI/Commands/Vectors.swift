import NTAG424IO
import NTAG424Vectors

extension Command {
    static let vectors: Command = Command(
        name: "vectors", operands: "[FILE…]", operandCount: 0...Int.max,
        summary: "Reproduce NXP's and NIST's test vectors",
        discussion: """
            Without files it runs the published figures that are built in. Each transcript is replayed byte for
            byte against both the host code and the software tag.
            """,
        example: "ntag424 vectors --json",
        action: .run { arguments in
            let console: Console = arguments.console
            let files: [VectorFile] =
                try arguments.operands.isEmpty ? VectorFile.published() : arguments.operands.map(VectorFile.init(path:))
            var (passed, failed): (Int, Int) = (0, 0)
            for file: VectorFile in files {
                let results: [VectorResult] = await file.run()
                for result: VectorResult in results {
                    let json: JSON = JSON([
                        "file": file.name, "id": result.id, "kind": result.kind,
                        "status": result.failure == nil ? "passed" : "failed", "reason": result.failure,
                    ])
                    try console.emit(json, result.failure.map { ["FAILED \(result.id): \($0)"] } ?? [])
                }
                let good: Int = results.count { $0.failure == nil }
                if !console.isJSON {
                    try console.write(["\(file.name.printable): \(good) of \(results.count) cases pass"])
                }
                passed += good
                failed += results.count - good
            }
            // Every known kind of case is built, so none is skipped.
            try console.emit(
                JSON(["passed": passed, "failed": failed, "skipped": 0]),
                ["\(passed) passed, \(failed) failed, 0 skipped"])
            return failed == 0 ? 0 : 1
        })
}
