// Programs a software card, taps it, and presents that tap twice. The argument is the path for a registry.
import NTAG424Emulator
import NTAG424SQLite

let keys = Keyring(try KeyDerivation(.bolt, master: .random()))
let template = try URLTemplate("https://example.com/t?p={picc}&c={mac}")
let registry = try Registry.sqlite(at: CommandLine.arguments[1])
let card = SoftwareTag()

print(try await Programmer(template: template, keys: keys, registry: registry).program(card.connect()).status.rawValue)

let url = try await card.connect().readNDEF().url ?? "no URL"
let checker = TapChecker(verifier: TapVerifier(template: template, keys: keys), registry: registry)
for verdict in try checker.check([url, url]) { print(verdict.status.rawValue) }
