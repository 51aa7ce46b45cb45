import NTAG424
import NTAG424IO

extension Option {
    fileprivate static let offset: Option = Option("offset", "N", help: "Where to start (default 0)")
    fileprivate static let length: Option = Option("length", "N", help: "How many bytes (default up to the end)")
    fileprivate static let slot: Option = Option(
        "slot", "N", help: "Use this key and no other, even where none is needed")
    fileprivate static let text: Option = Option("text", "TEXT", help: "Write these characters, in UTF-8")
    fileprivate static let readOnly: Option = Option(
        "read-only", help: "Mark the NDEF file as read-only in the container")
    fileprivate static let writable: Option = Option("writable", help: "Remove the NDEF file's read-only mark")
}

extension Command {
    static let file: Command = Command(
        name: "file", summary: "Read and write a card's three files, and their settings",
        discussion: """
            A file is 1 or cc (32 bytes), 2 or ndef (256 bytes), or 3 or proprietary (128 bytes). Where a key is needed it
            comes from --key, --keys or the profile. The file's settings decide the communication mode.
            """,
        example: "ntag424 file read 3 --length 16", action: .choose([readFile, writeFile, fileSettings, fileCounter]))

    private static let readFile: Command = Command(
        name: "read", operands: "NUMBER", summary: "Print a file's bytes",
        discussion:
            "Without a key, reading file 2 is a tap; with --slot it gives what is stored. File 1 is also parsed.",
        options: [.offset, .length, .slot] + Option.editing, example: "ntag424 file read 3 --offset 16 --length 32",
        action: .run { arguments in
            let (file, offset) = try arguments.filePosition()
            let length = try arguments.integer(.length, in: 1...max(1, file.size - offset))
            try await arguments.withFileEditor { editor in
                let (bytes, mode) = try await editor.read(file, at: offset, count: length)
                let container =
                    file == .capabilityContainer && offset == 0 ? try? CapabilityContainer(bytes) : nil
                let json = JSON([
                    "status": "ok", "uid": editor.uid.orNull, "file": Int(file.rawValue), "offset": offset,
                    "mode": mode.rawValue, "data": bytes.hex, "capability_container": container?.json,
                ])
                if let container, !arguments.console.isJSON { arguments.console.note(container.summary) }
                try arguments.console.emit(json, [bytes.hex])
            }
        })

    private static let writeFile: Command = Command(
        name: "write", operands: "NUMBER [HEX]", summary: "Write bytes to a file",
        options: [.offset, .text, .readOnly, .writable, .slot] + Option.editing,
        example: "ntag424 file write 3 C0FFEE --offset 16\nntag424 file write cc --read-only",
        action: .run { arguments in
            let (file, offset) = try arguments.filePosition()
            guard arguments.operands.count - 1 + [Option.text, .readOnly, .writable].count(where: arguments.has) == 1
            else {
                throw arguments.misuse("give one of HEX, --text, --read-only and --writable")
            }
            guard arguments.operands.count == 2 || arguments.has(.text) else { return try await mark(file, arguments) }
            guard
                let bytes = arguments[.text].map({ Array($0.utf8) })
                    ?? Hex.decode(spaced: arguments.operands[1]), !bytes.isEmpty
            else { throw arguments.misuse("the data is not an even number of hex digits") }
            try file.check(offset: offset, count: bytes.count)
            try await arguments.withFileEditor { editor in
                let isLive = try await editor.settings(of: file).mirroring?.mac != nil
                let mode = try await editor.write(bytes, to: file, at: offset)
                if isLive {
                    arguments.console.warn(
                        "the card still mirrors at its old offsets; `ntag424 program` writes its URL anew")
                }
                try arguments.console.emit(
                    JSON([
                        "status": "ok", "uid": editor.uid.orNull, "file": Int(file.rawValue), "offset": offset,
                        "mode": mode.rawValue, "length": bytes.count,
                    ]),
                    [
                        "Wrote \(bytes.count.counted("byte")) to file \(file.rawValue) at offset \(offset), in mode \(mode.rawValue)."
                    ])
            }
        })

    private static let fileCounter: Command = Command(
        name: "counter", summary: "Print the read counter, without a tap",
        discussion: "The NDEF file's settings must allow it; see `file settings --counter-access`.",
        options: Option.editing,
        example: "ntag424 file counter",
        action: .run { arguments in
            try await arguments.withFileEditor { editor in
                let counter = try await editor.readCounter()
                try arguments.console.emit(
                    JSON(["status": "ok", "uid": editor.uid.orNull, "counter": counter]), [String(counter)])
            }
        })

    private static func mark(_ file: TagFile, _ arguments: Arguments) async throws {
        guard file == .capabilityContainer, !arguments.has(.offset) else {
            throw arguments.misuse(
                "--read-only and --writable are marks in file 1, and take no offset; `file settings` sets access rights"
            )
        }
        try await arguments.withFileEditor { editor in
            try await editor.markContainer(readOnly: arguments.has(.readOnly))
            let container = try await editor.container()
            try arguments.console.emit(
                JSON(["status": "ok", "uid": editor.uid.orNull, "file": 1, "capability_container": container.json]),
                [container.summary])
        }
    }
}

extension Arguments {
    func tagFile() throws(NTAGError) -> TagFile {
        let names: [String: TagFile] = ["cc": .capabilityContainer, "ndef": .ndef, "proprietary": .proprietary]
        guard let file = names[operands[0].lowercased()] ?? UInt8(operands[0]).flatMap(TagFile.init) else {
            throw misuse("a file is 1 or cc, 2 or ndef, or 3 or proprietary")
        }
        return file
    }

    fileprivate func filePosition() throws(NTAGError) -> (file: TagFile, offset: Int) {
        let file = try tagFile()
        return (file, try integer(.offset, in: 0...file.size - 1) ?? 0)
    }

    fileprivate func withFileEditor(_ body: (CardEditor) async throws -> Void) async throws {
        let slot = try slot(.slot)
        try await withEditor { editor in
            editor.onlySlot = slot
            if let slot { try await editor.authenticate(slot) }
            try await body(editor)
        }
    }
}
