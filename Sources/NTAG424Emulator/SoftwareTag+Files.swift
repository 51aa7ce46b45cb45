/// File and data management (data sheet 10.7 and 10.8).
extension SoftwareTag {
    func getFileSettings(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let file = try targetFile(of: command)
        _ = try unwrap(command, headerSize: 1, mode: .mac)
        return wrap(FileReport(size: file.size, settings: memory[file].settings).bytes, mode: .mac)
    }

    func changeFileSettings(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let file = try targetFile(of: command)
        let mode = try grant([memory[file].settings.access.change], protected: .full)
        let data = try unwrap(command, headerSize: 1, mode: mode, hasData: true).data
        guard data[0] & 0x40 == 0 || file == .ndef else { throw Refusal(.permissionDenied, "only file 2 can mirror") }
        let settings: FileSettings
        do {
            settings = try FileSettings(decoding: data, cipher: memory.cipher)
        } catch {
            throw Refusal(error.isLength ? .lengthError : .parameterError, "in the new settings, \(error)")
        }
        if let flaw = FileSettings.reservedBitFlaw(in: data) {
            throw Refusal(.parameterError, "in the new settings, \(flaw)")
        }
        guard settings.mirroring?.tamperOffset == nil || memory.tamper != nil else {
            throw Refusal(.parameterError, "SDMOptions mirrors the tamper status, and this chip is no TagTamper")
        }
        if let mirroring = settings.mirroring {
            let wasOn = memory[file].settings.mirroring != nil
            let readsSoFar = wasOn ? memory.readCounter : 0
            if let limit = mirroring.counter?.limit, limit <= readsSoFar {
                throw Refusal(
                    .parameterError,
                    "the read limit \(limit) is not above the read counter \(readsSoFar), which restarts only if mirroring "
                        + "is switched off first")
            }
            if restartsCounterOnRewrite || !wasOn { memory.readCounter = 0 }
        }
        memory[file].settings = settings
        return wrap(mode: mode)
    }

    func getFileCounters(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let file = try targetFile(of: command)
        _ = try grant([memory[file].settings.mirroring?.counter?.access ?? .never], protected: .full)
        _ = try unwrap(command, headerSize: 1, mode: .full)
        return wrap(memory.readCounter.littleEndianBytes(3) + [0, 0], mode: .full)
    }

    func readData(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let file = try targetFile(of: command)
        let settings = memory[file].settings
        let mode = try grant(
            settings.readConditions(authenticated: volatile.channel != nil), protected: settings.mode)
        let (offset, length) = Self.extent(in: try unwrap(command, headerSize: 7, mode: mode).header)
        guard offset < file.size, offset + length <= file.size else {
            throw .pastEnd(of: file, offset: offset, count: length)
        }
        let count = length == 0 ? file.size - offset : length
        let response = wrap(
            Array(try contents(of: file, for: .readData)[offset..<offset + count]), mode: mode)
        guard response.data.count <= 256 else {
            throw .length(of: "the protected reply", response.data.count, expected: "at most 256; read less at once")
        }
        return response
    }

    func writeData(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let file = try targetFile(of: command)
        let settings = memory[file].settings
        let mode = try grant(settings.writeConditions, protected: settings.mode)
        guard memory.allowsChainedWrites || mode == .plain || command.bytes.count <= CommandAPDU.frameCapacity else {
            throw Refusal(
                .permissionDenied,
                "chained writes are switched off, so a protected write takes at most \(CommandAPDU.frameCapacity) bytes"
            )
        }
        let (header, data) = try unwrap(command, headerSize: 7, mode: mode, hasData: true)
        let (offset, length) = Self.extent(in: header)
        guard length == data.count else {
            throw .length(of: "the data to write", data.count, expected: "the \(length) that its header gives")
        }
        guard offset + length <= file.size else { throw .pastEnd(of: file, offset: offset, count: length) }
        memory[file].contents.overwrite(at: offset, with: data)
        return wrap(mode: mode)
    }

    /// The file number is never encrypted, since the file decides how the rest is protected.
    private func targetFile(of command: CommandAPDU) throws(Refusal) -> TagFile {
        guard let number = command.data.first else { throw Refusal(.lengthError, "it lacks the file number") }
        try requireApplication()
        guard let file = TagFile(rawValue: number) else {
            throw Refusal(number < 0x20 ? .fileNotFound : .parameterError, "there is no file \(number), only 1 to 3")
        }
        return file
    }

    private static func extent(in header: [UInt8]) -> (offset: Int, length: Int) {
        (Int(bigEndianBytes: header[1...3].reversed()), Int(bigEndianBytes: header[4...6].reversed()))
    }
}
