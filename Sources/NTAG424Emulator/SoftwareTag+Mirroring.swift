/// Secure Dynamic Messaging (data sheet 9.3).
extension SoftwareTag {
    /// A file as a read sees it: as stored in a session, and mirrored outside one.
    func contents(of file: TagFile, for instruction: Instruction) throws(Refusal) -> [UInt8] {
        guard volatile.channel == nil, let mirroring = memory[file].settings.mirroring else {
            volatile.tap = nil
            return memory[file].contents
        }
        if let tapped = volatile.tap?.file { return tapped }
        if let counter = mirroring.counter {
            let limit = counter.limit ?? DNATag.lastCounter
            guard memory.readCounter < limit else {
                throw Refusal(
                    counter.limit == nil ? .integrityError : .permissionDenied,
                    "the read counter has reached its limit of \(limit)")
            }
            memory.readCounter += 1
        }
        let writer = MirrorWriter(cipher: memory.cipher, metaKey: mirroring.metaRead.slot.map { memory[$0].value })
        let tapped = writer.mirror(
            mirroring, into: memory[file].contents, uid: memory.uid, counter: memory.readCounter,
            tamper: memory.tamper?.status, fileKey: mirroring.mac.map { memory[$0.key].value }, random: random)
        volatile.tap = (instruction, tapped)
        return tapped
    }
}
