import NTAG424IO
import NTAG424Service

extension Option {
    fileprivate static let values: Option = Option(
        "values", help: "Show the intermediate values: session vector, MAC input and expected MAC")
}

extension Command {
    static let explain: Command = Command(
        name: "explain", operands: "URL", summary: "Say why a URL does not verify",
        discussion: """
            It shows each stage, names the first that fails and searches the usual causes. If one fits, it prints
            the options that do verify. It spends no counter. Without a profile or keys it tries the factory keys.
            """,
        options: [.values] + Option.store + Option.profile,
        example: "ntag424 explain 'https://example.com/t?picc_data=…&cmac=…'",
        action: .run { arguments in
            let url = arguments.operands[0].trimmed
            let checker = try makeChecker(arguments)
            let explanation = try checker.explain(url, withWorksheet: arguments.has(.values))
            let values = explanation.worksheet?.rows
            if arguments.has(.values) && values == nil {
                arguments.console.note("There are no values, since a stage before the MAC fails with these options.")
            }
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
                "values": values.map { JSON.object($0.map { JSON.Member($0.name, .string($0.value)) }) },
            ])
            var lines = explanation.stages.map {
                "\($0.passed ? "ok    " : "FAILED")  \($0.name.padded(to: 9))  \($0.detail)"
            }
            if let keyset { lines.insert("Key set \(keyset):", at: 0) }
            if let values {
                lines += [""] + values.map { "\($0.name.padded(to: 14))  \($0.value.isEmpty ? "(empty)" : $0.value)" }
            }
            if !explanation.causes.isEmpty { lines += [""] + explanation.causes.map { "Cause: \($0)." } }
            if let cure {
                let words = cure.map { $0.contains("{") ? $0.shellQuoted : $0 }
                lines += ["It verifies with:", "  ntag424 verify \(words.joined(separator: " ")) -- URL"]
            }
            try arguments.console.emit(json, lines + (advice.map { ["", "Hint: \($0)."] } ?? []))
            try ExitStatus.check(failed == nil)
        })
}

extension MACWorksheet {
    /// Each value in hex, under its name in the JSON.
    fileprivate var rows: [(name: String, value: String)] {
        (piccPlaintext.map { [("picc_plaintext", $0.hex)] } ?? []) + [
            ("session_vector", sessionVector.hex), ("mac_input", macInput.hex), ("full_mac", fullMAC.hex),
            ("expected_mac", expectedMAC.hex), ("received_mac", receivedMAC.hex),
        ]
    }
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
