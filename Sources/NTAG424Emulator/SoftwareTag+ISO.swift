/// The ISO/IEC 7816-4 commands that phones use (data sheet 10.9).
extension SoftwareTag {
    private static let cardName: [UInt8] = [0xD2, 0x76, 0x00, 0x00, 0x85, 0x01, 0x00]

    func select(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        guard command.p1 <= 0x04, command.p2 == 0x00 || command.p2 == 0x0C else {
            throw Refusal(.isoWrongParameters, "P1 must be 00 to 04, and P2 00 or 0C")
        }
        let id = UInt16(bigEndianBytes: command.data)
        switch (command.p1, command.data.count) {
        case (0x04, 1...16):
            guard command.data == DNATag.applicationName || command.data == Self.cardName else {
                throw Refusal(.isoNotFound, "no application has that name; the chip's is \(DNATag.applicationName.hex)")
            }
            enter(application: command.data == DNATag.applicationName)
        case (0x00, 0), (0x03, 0):
            enter(application: false)
        case (0x00, 2) where id == 0x3F00:
            enter(application: false)
        case (0x00...0x01, 2) where id == 0xE110:
            enter(application: true)
        case (0x00...0x02, 2):
            guard command.p1 != 0x01 else { throw Refusal(.isoNotFound, "P1 01 selects only the application, E110") }
            try selectFile { $0 == id }
        default:
            throw Refusal(.isoInconsistentLength, "an Lc of \(command.data.count) does not fit P1 \([command.p1].hex)")
        }
        return ResponseAPDU(status: .isoOK)
    }

    func readBinary(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        guard command.data.isEmpty, let le = command.le else {
            throw Refusal(.isoWrongLength, "it takes an Le, and no data")
        }
        let (file, offset) = try target(of: command)
        guard memory[file].settings.isFreeToRead else {
            throw Refusal(.isoSecurity, "the access rights do not let everyone read file \(file.rawValue)")
        }
        do {
            let contents = try contents(of: file, for: .isoReadBinary)
            return ResponseAPDU(Array(contents[offset...].prefix(le == 0 ? 256 : Int(le))), status: .isoOK)
        } catch {
            throw Refusal(.isoSecurity, error.cause)
        }
    }

    func updateBinary(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        // Table 22 gives it no Le. AN12196 table 17 prints one, and real tags refuse that.
        guard !command.data.isEmpty, command.le == nil else {
            throw Refusal(.isoWrongLength, "it takes data, and no Le after that")
        }
        let (file, offset) = try target(of: command)
        guard memory[file].settings.writeConditions.contains(.free) else {
            throw Refusal(.isoSecurity, "the access rights do not let everyone write file \(file.rawValue)")
        }
        guard offset + command.data.count <= file.size else {
            throw .pastEnd(of: file, offset: offset, count: command.data.count, status: .isoConditions)
        }
        memory[file].contents.overwrite(at: offset, with: command.data)
        return ResponseAPDU(status: .isoOK)
    }

    private func enter(application: Bool) {
        volatile.isApplicationSelected = application
        volatile.selectedFile = nil
        volatile.channel = nil
    }

    private func selectFile(whoseID matches: (UInt16) -> Bool) throws(Refusal) {
        guard volatile.isApplicationSelected else {
            throw Refusal(.isoNotFound, "the files lie in the application, which is not selected")
        }
        guard let file = TagFile.allCases.first(where: { matches($0.isoID) }) else {
            throw Refusal(.isoNotFound, "no file has that id; they are E103 to E105, or 03 to 05 for short")
        }
        volatile.selectedFile = file
    }

    /// P1 and P2 hold an offset, or a short file id and a smaller offset (table 87).
    private func target(of command: CommandAPDU) throws(Refusal) -> (file: TagFile, offset: Int) {
        guard volatile.channel == nil else {
            throw Refusal(.isoSecurity, "a session is open, and in one only ReadData and WriteData reach a file")
        }
        var offset = Int(bigEndianBytes: [command.p1, command.p2])
        if command.p1 & 0x80 != 0 {
            guard command.p1 < 0x9F else { throw Refusal(.isoWrongParameters, "P1 must be below 9F") }
            offset = Int(command.p2)
            if command.p1 != 0x80 { try selectFile { $0 & 0x1F == command.p1 & 0x1F } }
        }
        guard let file = volatile.selectedFile else { throw Refusal(.isoConditions, "no file is selected") }
        guard offset < file.size else {
            throw Refusal(
                .isoWrongParameters, "offset \(offset) lies outside the \(file.size) bytes of file \(file.rawValue)")
        }
        return (file, offset)
    }
}
