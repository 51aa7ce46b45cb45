/// File and data management (data sheet 10.7 and 10.8).
extension SoftwareTag {
    func getFileSettings(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let file = try targetFile(of: command)
        _ = try unwrap(command, headerSize: 1, mode: .mac)
        return wrap(FileReport(size: file.size, settings: memory[file].settings).bytes, mode: .mac)
    }

    func changeFileSettings(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let file = try targetFile(of: command)
        let mode = try grant([memory[file].settings.access.change], protected: .full)
        let data = try unwrap(command, headerSize: 1, mode: mode, hasData: true).data
        guard data[0] & 0x40 == 0 || file == .ndef else { throw .permissionDenied }
        let settings: FileSettings
        do {
            settings = try FileSettings(decoding: data, cipher: memory.cipher)
        } catch {
            throw error.isLength ? .lengthError : .parameterError
        }
        guard FileSettings.reservedBitFlaw(in: data) == nil,
            settings.mirroring?.tamperOffset == nil || memory.tamper != nil
        else { throw .parameterError }
        if let mirroring = settings.mirroring {
            let wasOn = memory[file].settings.mirroring != nil
            let readsSoFar = wasOn ? memory.readCounter : 0
            if let limit = mirroring.counter?.limit, limit <= readsSoFar { throw .parameterError }
            if restartsCounterOnRewrite || !wasOn { memory.readCounter = 0 }
        }
        memory[file].settings = settings
        return wrap(mode: mode)
    }

    func getFileCounters(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let file = try targetFile(of: command)
        _ = try grant([memory[file].settings.mirroring?.counter?.access ?? .never], protected: .full)
        _ = try unwrap(command, headerSize: 1, mode: .full)
        return wrap(memory.readCounter.littleEndianBytes(3) + [0, 0], mode: .full)
    }

    func readData(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let file = try targetFile(of: command)
        let settings = memory[file].settings
        let mode = try grant(
            settings.readConditions(authenticated: volatile.channel != nil), protected: settings.mode)
        let (offset, length) = Self.extent(in: try unwrap(command, headerSize: 7, mode: mode).header)
        guard offset < file.size, offset + length <= file.size else { throw .boundaryError }
        let count = length == 0 ? file.size - offset : length
        let response = wrap(
            Array(try contents(of: file, for: .readData)[offset..<offset + count]), mode: mode)
        guard response.data.count <= 256 else { throw .lengthError }
        return response
    }

    func writeData(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let file = try targetFile(of: command)
        let settings = memory[file].settings
        let mode = try grant(settings.writeConditions, protected: settings.mode)
        guard memory.allowsChainedWrites || mode == .plain || command.bytes.count <= CommandAPDU.frameCapacity else {
            throw .permissionDenied
        }
        let (header, data) = try unwrap(command, headerSize: 7, mode: mode, hasData: true)
        let (offset, length) = Self.extent(in: header)
        guard length == data.count else { throw .lengthError }
        guard offset + length <= file.size else { throw .boundaryError }
        memory[file].contents.overwrite(at: offset, with: data)
        return wrap(mode: mode)
    }

    /// The file number is never encrypted, since the file decides how the rest is protected.
    private func targetFile(of command: CommandAPDU) throws(StatusWord) -> TagFile {
        guard let number = command.data.first else { throw .lengthError }
        try requireApplication()
        guard let file = TagFile(rawValue: number) else {
            throw number < 0x20 ? .fileNotFound : .parameterError
        }
        return file
    }

    private static func extent(in header: [UInt8]) -> (offset: Int, length: Int) {
        (Int(bigEndianBytes: header[1...3].reversed()), Int(bigEndianBytes: header[4...6].reversed()))
    }
}
