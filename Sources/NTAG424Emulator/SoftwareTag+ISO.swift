/// The ISO/IEC 7816-4 commands that phones use (data sheet 10.9).
extension SoftwareTag {
    private static let cardName: [UInt8] = [0xD2, 0x76, 0x00, 0x00, 0x85, 0x01, 0x00]

    func select(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        guard command.p1 <= 0x04, command.p2 == 0x00 || command.p2 == 0x0C else { throw .isoWrongParameters }
        let id = UInt16(bigEndianBytes: command.data)
        switch (command.p1, command.data.count) {
        case (0x04, 1...16):
            guard command.data == DNATag.applicationName || command.data == Self.cardName else { throw .isoNotFound }
            enter(application: command.data == DNATag.applicationName)
        case (0x00, 0), (0x03, 0):
            enter(application: false)
        case (0x00, 2) where id == 0x3F00:
            enter(application: false)
        case (0x00...0x01, 2) where id == 0xE110:
            enter(application: true)
        case (0x00...0x02, 2):
            guard command.p1 != 0x01, volatile.isApplicationSelected,
                let file = TagFile.allCases.first(where: { $0.isoID == id })
            else { throw .isoNotFound }
            volatile.selectedFile = file
        default:
            throw .isoInconsistentLength
        }
        return ResponseAPDU(status: .isoOK)
    }

    func readBinary(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        guard command.data.isEmpty, let le = command.le else { throw .isoWrongLength }
        let (file, offset) = try target(of: command)
        guard memory[file].settings.isFreeToRead,
            let contents = try? contents(of: file, for: .isoReadBinary)
        else { throw .isoSecurity }
        return ResponseAPDU(Array(contents[offset...].prefix(le == 0 ? 256 : Int(le))), status: .isoOK)
    }

    func updateBinary(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        // Table 22 gives it no Le. AN12196 table 17 prints one, and real tags refuse that.
        guard !command.data.isEmpty, command.le == nil else { throw .isoWrongLength }
        let (file, offset) = try target(of: command)
        guard memory[file].settings.writeConditions.contains(.free) else { throw .isoSecurity }
        guard offset + command.data.count <= file.size else { throw .isoConditions }
        memory[file].contents.overwrite(at: offset, with: command.data)
        return ResponseAPDU(status: .isoOK)
    }

    private func enter(application: Bool) {
        volatile.isApplicationSelected = application
        volatile.selectedFile = nil
        volatile.channel = nil
    }

    /// P1 and P2 hold an offset, or a short file id and a smaller offset (table 87).
    private func target(of command: CommandAPDU) throws(StatusWord) -> (file: TagFile, offset: Int) {
        guard volatile.channel == nil else { throw .isoSecurity }
        var offset = Int(bigEndianBytes: [command.p1, command.p2])
        if command.p1 & 0x80 != 0 {
            guard command.p1 < 0x9F else { throw .isoWrongParameters }
            offset = Int(command.p2)
            if command.p1 != 0x80 {
                guard volatile.isApplicationSelected,
                    let file = TagFile.allCases.first(where: { $0.isoID & 0x1F == command.p1 & 0x1F })
                else { throw .isoNotFound }
                volatile.selectedFile = file
            }
        }
        guard let file = volatile.selectedFile else { throw .isoConditions }
        guard offset < file.size else { throw .isoWrongParameters }
        return (file, offset)
    }
}
