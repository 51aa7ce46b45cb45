import NTAG424
import NTAG424IO

extension Command {
    static let apdu: Command = Command(
        name: "apdu", operands: "HEX…", summary: "Send raw commands to any card",
        discussion: """
            All go out in order, in one exclusive connection, and each status word is explained. The exit status is 1
            if the card refused any. Unlike --trace and --record, the output withholds nothing.
            """,
        options: Option.connection, example: "ntag424 apdu 00A4040007D276000085010100 '90 F5 00 00 01 02 00'",
        action: .run { arguments in
            let commands = try arguments.operands.enumerated().map { index, text in
                guard let bytes = Hex.decode(spaced: text), (4...4096).contains(bytes.count) else {
                    throw arguments.misuse(
                        "command \(index + 1) is not 4 to 4096 bytes of hex; quote one that holds spaces")
                }
                return bytes
            }
            let isRefused = try await arguments.withSession { session in
                try await session.withCard(timeout: arguments.timeout()) { card, _ in
                    var isRefused = false
                    for command in commands {
                        guard let reply = ResponseAPDU(bytes: try await card.transmit(command)) else {
                            throw NTAGError(
                                .cardLost, "the card left during a command", hint: "lay it on the reader again")
                        }
                        try show(command, reply, on: arguments.console)
                        isRefused = isRefused || !reply.isSuccess
                    }
                    return isRefused
                }
            }
            try ExitStatus.check(!isRefused)
        })
}

private func show(_ command: [UInt8], _ reply: ResponseAPDU, on console: Console) throws(NTAGError) {
    let name = Instruction(classByte: command[0], code: command[1])?.name

    try console.emit(
        JSON([
            "status": reply.isSuccess ? "ok" : "refused", "command": command.hex, "instruction": name,
            "response": reply.bytes.hex, "data": reply.data.hex, "status_word": reply.statusHex,
            "meaning": reply.meaning,
        ]),
        [
            "> \(command.hex)\(name.map { "  \($0)" } ?? "")",
            "< \(reply.data.isEmpty ? "" : reply.data.hex + " ")\(reply.statusHex)  \(reply.meaning)",
        ])
}
