import NTAG424
import NTAG424IO

@testable import NTAG424Emulator

/// A software tag some of whose replies are altered. Each edit says how many replies to pass first.
private final class Liar: TagTransport {
    private enum Edit: CaseIterable {
        case replace
        case replaceData
        case overwrite
        case cut
        /// Under the session's keys, since a fuzzer cannot forge a MAC.
        case sealWithMAC
        case sealEncrypted
        case repeatForEver
    }

    private let tag: SoftwareTag
    private var input: ByteReader
    private var honestReplies: Int
    private var stuck: [UInt8]?
    private(set) var count = 0

    init(_ tag: SoftwareTag, edits: ByteReader) {
        self.tag = tag
        input = edits
        honestReplies = input.number()
    }

    func transmit(_ command: [UInt8]) throws -> [UInt8] {
        count += 1
        try require(count <= Self.limit, "the host never stops")
        var channel = tag.channel
        let reply = tag.transmit(command)
        honestReplies -= 1
        guard stuck == nil, honestReplies < 0, !input.isAtEnd else { return stuck ?? reply }
        let (edit, bytes) = (input.pick(Edit.allCases), input.field())
        defer { honestReplies = input.number() }
        switch edit {
        case .replace:
            return bytes
        case .replaceData:
            return bytes + reply.suffix(2)
        case .overwrite:
            let offset = input.number() % reply.count
            return Array((reply[..<offset] + bytes + reply.dropFirst(offset + bytes.count)).prefix(reply.count))
        case .cut:
            return reply.dropLast(2 + bytes.count) + reply.suffix(2)
        case .sealWithMAC, .sealEncrypted:
            channel?.counter += 1
            let sealed = channel?.seal(.reply, code: 0, data: bytes, mode: edit == .sealWithMAC ? .mac : .full)
            return (sealed ?? bytes) + [0x91, 0x00]
        case .repeatForEver:
            stuck = bytes
            return bytes
        }
    }

    /// A Type 4 tag may hand out 32 KiB a byte at a time.
    static let limit = 0x8000 + 100
}

private enum Work: CaseIterable {
    case info
    case read
    case edit
    case program
    case wipe
}

/// The work, a byte of choices about the card, and the edits.
@Sendable func fuzzReplies(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let (work, flags) = (input.pick(Work.allCases), input.flags())
    let template = try URLTemplate(
        flags[4]
            ? "https://a.example/?u={uid}&n={ctr}&e={mac_start}{enc}&c={mac}" : "lnurlw://a.example/?p={picc}&c={mac}")
    let layout = try CardLayout(template, cipher: flags[0] ? .lrp : .aes)
    let tag = SoftwareTag.repeatable(isLRP: flags[0], hasTamper: flags[1], layout: flags[2] ? layout : nil)
    if flags[2] {
        let keys = try Props.derived.keys(for: Props.uid, generation: 0)
        for slot in KeySlot.allCases { (tag.memory[slot].value, tag.memory[slot].version) = (keys[slot], 1) }
    }
    tag.memory.hasRandomID = flags[3]
    tag.reset()
    let liar = Liar(tag, edits: input)
    let host = tag.host(through: TracingTransport(liar) { _ in }, showsID: !flags[5])
    let scratch = Scratch()
    defer { withExtendedLifetime(scratch) {} }

    let finished: Void? = try await unlessRefused {
        switch work {
        case .info:
            let info = try await host.info(spendsLimitedTap: true)
            try require(info.keyVersions.count == 5 && info.files.count == 3, "the report is incomplete")
        case .read:
            _ = try await host.readNDEF().tap
        case .edit:
            try await edit(CardEditor(host, keys: .registry(Props.derived, scratch.registry())))
        case .program:
            var programmer = try Programmer(template: template, keys: Props.derived, registry: scratch.registry())
            (programmer.enablesLRP, programmer.enablesRandomID) = (flags[6], flags[7])
            let outcome = try await programmer.program(host)
            let keys = try programmer.bench.profile.presentKeys(of: programmer.registry.wholeCard(outcome.uid)!).all(
                of: outcome.uid)
            try require(tag.memory[.master].value == keys[.master], "a programmed card has another key 0")
        case .wipe:
            _ = try await Wiper(keys: Props.derived, registry: scratch.registry()).wipe(host)
            try require(tag.memory[.master].value == .factory, "a wiped card has kept its key 0")
        }
    }
    try require(liar.count <= Liar.limit, "the host never stops")
    return finished != nil
}

private func edit(_ editor: CardEditor) async throws {
    try await editor.markContainer(readOnly: true)
    for file in TagFile.allCases {
        try require(await editor.read(file).bytes.count == file.size, "a file is read with another size")
    }
    try await editor.write([1, 2, 3], to: .proprietary)
    try await editor.changeSettings(of: .proprietary, to: TagFile.ndef.factorySettings)
    try await editor.configure([.capabilities(1, 2)])
    // Each is refused by design: the first to a blank card, the second to one in use.
    _ = try await unlessRefused { try await editor.readCounter() }
    _ = try await unlessRefused { try await editor.configure([.lrp], allowsPermanent: true) }
}
