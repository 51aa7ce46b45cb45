@testable import NTAG424Emulator

private enum Step: CaseIterable {
    case raw
    /// Under the session's keys if there is one, since a fuzzer cannot forge a MAC.
    case native
    case authenticate
    case tap
    case toggleLoop
    case save
}

/// A byte of choices about the tag, then steps. It is accepted if the tag takes every command.
@Sendable func fuzzCommands(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let flags = input.flags()
    let tag = SoftwareTag.repeatable(isLRP: flags[0], hasTamper: flags[1])
    if !flags[2] { try await tag.host().selectApplication() }
    var isAccepted = true
    for _ in 0..<24 where !input.isAtEnd {
        switch input.pick(Step.allCases) {
        case .raw:
            if try !send(input.field(), to: tag) { isAccepted = false }
        case .native:
            let (code, mode) = (input.byte() ?? 0, input.pick(CommunicationMode.allCases))
            let (header, data) = (input.field(), input.field())
            var channel = tag.channel
            let body = channel?.seal(.command, code: code, header: header, data: data, mode: mode) ?? header + data
            let field = body.isEmpty ? [] : [UInt8(truncatingIfNeeded: body.count)] + body
            if try !send([0x90, code, 0, 0] + field + [0], to: tag) { isAccepted = false }
        case .authenticate:
            let slot = input.pick(KeySlot.allCases)
            do {
                _ = try await tag.host().authenticate(slot, with: tag.memory[slot].value)
            } catch {
                try require(error.code != .wrongKey, "the tag rejects its own \(slot)")
                isAccepted = false
            }
        case .tap:
            tag.reset()
            _ = try await unlessRefused { try await tag.host().readNDEF() }
        case .toggleLoop:
            tag.isLoopOpen.toggle()
        case .save:
            try requireSurvivesItsFile(tag)
        }
    }
    return isAccepted
}

private func send(_ command: [UInt8], to tag: SoftwareTag) throws -> Bool {
    let (before, slot) = (tag.memory, tag.channel?.slot)
    let reply = tag.transmit(command)
    let after = tag.memory
    try require((2...258).contains(reply.count), "a reply has \(reply.count) bytes")
    try require(after.files.map(\.contents.count) == TagFile.allCases.map(\.size), "a file changed its size")
    try require(
        slot == .master || after.keys.map(\.value) == before.keys.map(\.value), "a key changed without key 0")
    try require(before.cipher == .aes || after.cipher == .lrp, "LRP was undone")
    try require(!before.hasRandomID || after.hasRandomID, "Random ID was undone")
    guard ["9000", "9100", "9190", "91AF"].contains(reply.suffix(2).hex) else {
        try require(reply.count == 2 && tag.channel == nil, "a refusal has data, or leaves the session open")
        try require(after.files == before.files, "a refused command changed a file")
        return false
    }
    return true
}

func requireSurvivesItsFile(_ tag: SoftwareTag) throws {
    let scratch = Scratch()
    defer { withExtendedLifetime(scratch) {} }
    tag.reset()
    do {
        let stored = try StoredTag(path: "\(scratch.path)/tag")
        stored.tag.memory = tag.memory
        try stored.save()
    }
    try require(StoredTag(path: "\(scratch.path)/tag").tag.memory == tag.memory, "a saved tag comes back changed")
}
