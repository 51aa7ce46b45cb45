import NTAG424IO
import NTAG424Service

extension Command {
    static let explain: Command = Command(
        name: "explain", operands: "URL", summary: "Say why a URL does not verify",
        discussion: """
            It shows each stage, names the first that fails and searches the usual causes. If one fits, it prints
            the options that do verify. It spends no counter. Without a profile or keys it tries the factory keys.
            """,
        options: Option.store + Option.profile, example: "ntag424 explain 'https://example.com/t?picc_data=…&cmac=…'",
        action: .run { arguments in
            let url = arguments.operands[0].trimmed
            let checker = try makeChecker(arguments)
            let explanation = try checker.explain(url)
            // The cure names its own keys, which may have no registry.
            let cure = explanation.cure.map { $0.options + ["--\(Option.noReplayCheck.name)"] }
            let keyset =
                checker.profile.sets.count > 1 || explanation.keyset != Keyring.defaultKeyset ? explanation.keyset : nil
            let failed = explanation.stages.first { !$0.passed }
            let tap = explanation.tap ?? explanation.reading?.tap
            let advice = explanation.advice?.inCommandTerms
            let json = JSON([
                "status": explanation.status.rawValue, "uid": tap?.uid, "counter": tap?.counter,
                "failed_stage": failed?.name,
                "reason": failed?.detail,
                "stages": explanation.stages.map {
                    JSON(["stage": $0.name, "passed": $0.passed, "detail": $0.detail])
                },
                "causes": explanation.causes.isEmpty ? nil : explanation.causes,
                "template": explanation.reading?.template.description, "options": cure,
                "hint": advice, "keyset": keyset,
            ])
            var lines = explanation.stages.map {
                "\($0.passed ? "ok    " : "FAILED")  \($0.name.padded(to: 9))  \($0.detail)"
            }
            if let keyset { lines.insert("Key set \(keyset):", at: 0) }
            if !explanation.causes.isEmpty { lines += [""] + explanation.causes.map { "Cause: \($0)." } }
            if let cure {
                let words = cure.map { $0.contains("{") ? $0.shellQuoted : $0 }
                lines += ["It verifies with:", "  ntag424 verify \(words.joined(separator: " ")) -- URL"]
            }
            try arguments.console.emit(json, lines + (advice.map { ["", "Hint: \($0)."] } ?? []))
            try ExitStatus.check(failed == nil)
        })
}

/// As for a dry run of `verify`.
private func makeChecker(_ arguments: Arguments) throws -> TapChecker {
    guard arguments.hasKeys || arguments.has(.dir) || arguments.hasProfile else {
        arguments.console.note("There is no profile and no key, so the factory keys are tried.")
        return try arguments.overriding(Profile(template: nil, keys: Keyring(metaKey: .factory, fileKey: .factory)))
            .checker(registry: nil)
    }
    var setup = try Verification(arguments)
    setup.settling = .dryRun()
    return try setup.checker()
}
