import NTAG424
import NTAG424IO

extension Option {
    fileprivate static let tamperAccess: Option = Option(
        "tamper-access", "WHO", help: "With --enable-tamper: who may ask for the status (default anyone)")
    fileprivate static let noChainedWrites: Option = Option(
        "no-chained-writes", help: "Refuse protected writes over one frame, for good; needs --yes")
    fileprivate static let capabilities: Option = Option(
        "capabilities", "HEX", help: "Two bytes of your own, told at authentication")
    fileprivate static let failureLimit: Option = Option(
        "failure-limit", "N", help: "Lock a key after N failures (1000 as delivered), or off; under 100 needs --yes")
    fileprivate static let failureDecrement: Option = Option(
        "failure-decrement", "N",
        help: "With --failure-limit: what a success takes off the count, 1 or more (default 10)")
    fileprivate static let modulation: Option = Option(
        "modulation", "KIND", choices: ["strong", "standard"], help: "strong (as delivered) or standard back modulation"
    )
}

extension Command {
    static let config: Command = Command(
        name: "config", summary: "Set the chip's options, with key 0",
        discussion: """
            Key 0 comes from --key, --keys or the profile. A wipe undoes none of these. Random ID and tamper detection
            take effect the next time that the card is read. `ntag424 info` shows what can be read back.
            """,
        options: [
            .randomID, .enableLRP, .enableTamper, .tamperAccess, .noChainedWrites, .capabilities, .failureLimit,
            .failureDecrement,
            .modulation, .yes,
        ] + Option.editing,
        example: "ntag424 config --failure-limit 500 --failure-decrement 5",
        action: .run { arguments in
            let changes = try changes(arguments)
            guard !changes.isEmpty else { throw arguments.misuse("there is nothing to set") }
            for (_, change) in changes { try change.check() }
            try arguments.confirm(changes.map(\.change))
            let console = arguments.console
            try await arguments.withEditor { editor in
                try await editor.configure(changes.map(\.change), allowsPermanent: true)
                let names = changes.map(\.option.name)
                try console.emit(
                    JSON(["status": "ok", "uid": editor.uid.orNull, "set": names]),
                    ["Set: \(names.joined(separator: ", "))"])
            }
        })

    private static func changes(_ arguments: Arguments) throws -> [(option: Option, change: TagConfiguration)] {
        let isCounterOff = arguments[.failureLimit] == "off"
        guard !arguments.has(.tamperAccess) || arguments.has(.enableTamper) else {
            throw arguments.misuse("--tamper-access needs --enable-tamper")
        }
        guard !arguments.has(.failureDecrement) || (arguments.has(.failureLimit) && !isCounterOff) else {
            throw arguments.misuse(
                "--failure-decrement needs a number as --failure-limit, since the chip sets both at once")
        }
        let limit = isCounterOff ? nil : try arguments.integer(.failureLimit, in: 1...UInt16.max)
        let decrement = try arguments.integer(.failureDecrement, in: 0...UInt16.max) ?? 10
        if let limit, limit < 100 {
            try arguments.confirm("anyone near the card can then lock key 0 for good, with \(limit) wrong keys")
        }
        let bytes = try arguments.hex(.capabilities)
        guard bytes?.count ?? 2 == 2 else { throw arguments.misuse("--capabilities takes four hex digits") }
        let isStrong = try arguments.choice(.modulation, among: [("strong", true), ("standard", false)])
        if isStrong == false {
            arguments.console.warn("with standard modulation, readers may no longer hear a small antenna")
        }
        let all: [(Option, TagConfiguration?)] = [
            (.capabilities, bytes.map { .capabilities($0[0], $0[1]) }),
            (.failureLimit, limit.map { .failureCounter(limit: $0, decrement: decrement) } ?? .noFailureCounter),
            (.modulation, isStrong.map { .backModulation(isStrong: $0) }), (.noChainedWrites, .noChainedWrites),
            (.enableTamper, .tamperDetection(statusAccess: try arguments.condition(.tamperAccess) ?? .free)),
            (.randomID, .randomID), (.enableLRP, .lrp),
        ]
        return all.compactMap { option, change in arguments.has(option) ? change.map { (option, $0) } : nil }
    }
}
