import NTAG424
import NTAG424IO

extension Arguments {
    /// Passes with --yes, or if a person types it.
    func confirm(_ consequence: String) throws(NTAGError) {
        guard !has(.yes) else { return }
        if Descriptor.standardInput.isTerminal {
            console.note("\(consequence). Type yes to go on:")
            if readLine()?.foldedName == "yes" { return }
        }
        throw NTAGError(.usage, "\(consequence), and that was not confirmed", hint: "add --yes if you mean it")
    }

    /// Asks once for all those that cannot be undone.
    func confirm(_ changes: [TagConfiguration]) throws(NTAGError) {
        let effects = changes.compactMap(\.permanentEffect)
        if !effects.isEmpty { try confirm(effects.joined(separator: "; ")) }
    }
}
