extension DNATag {
    /// GetFileSettings.
    public func settings(of file: TagFile) async throws(NTAGError) -> FileSettings {
        try await send(.getFileSettings, header: [file.rawValue], mode: .mac) { reply in
            guard let report = FileReport(reply), report.size == file.size else { return nil }
            return report.settings
        }
    }

    /// ChangeFileSettings. It needs a session with the Change key of the `current` settings, unless that is free.
    ///
    /// Switching mirroring from off to on restarts the read counter at zero. While mirroring stays on, the chip keeps
    /// the counter, and refuses a read limit that the counter has reached.
    public func changeSettings(
        of file: TagFile, from current: FileSettings, to new: FileSettings
    ) async throws(NTAGError) {
        guard new.mirroring == nil || file == .ndef else {
            throw NTAGError(
                .badSettings, "only the NDEF file can mirror", hint: "leave mirroring out for file \(file.rawValue)")
        }
        let mode = try mode(for: .changeFileSettings, [current.access.change], protected: .full)
        try await send(.changeFileSettings, header: [file.rawValue], data: new.encoded, mode: mode)
    }

    /// GetFileCounters: the read counter of the NDEF file, whose `settings` say who may ask.
    public func readCounter(settings: FileSettings) async throws(NTAGError) -> UInt32 {
        let access = settings.mirroring?.counter?.access ?? .never
        // Unlike file access, this command is protected in any session (data sheet 8.2.3.5).
        _ = try mode(for: .getFileCounters, [access], protected: .full)
        return try await send(.getFileCounters, header: [TagFile.ndef.rawValue], mode: .full) {
            $0.count == 5 ? UInt32(bigEndianBytes: $0.prefix(3).reversed()) : nil
        }
    }

    /// ReadData, in the mode that the file's `settings` call for. Without a session it is a tap.
    ///
    /// - Parameter count: Up to the end of the file unless given.
    public func read(
        _ file: TagFile, at offset: Int = 0, count: Int? = nil, settings: FileSettings
    ) async throws(NTAGError) -> [UInt8] {
        let count = count ?? file.size &- offset
        try file.check(offset: offset, count: count)
        let mode = try mode(
            for: .readData, settings.readConditions(authenticated: channel != nil), protected: settings.mode)
        let room = mode.dataRoom(within: replyRoom)
        var bytes: [UInt8] = []
        while bytes.count < count {
            bytes += try await readFrame(
                file, at: offset + bytes.count, count: min(room, count - bytes.count), mode: mode)
        }
        return bytes
    }

    /// A `count` of zero reads to the end of the file.
    package func readFrame(
        _ file: TagFile, at offset: Int, count: Int, mode: CommunicationMode
    ) async throws(NTAGError) -> [UInt8] {
        try await send(.readData, header: file.header(offset: offset, count: count), mode: mode) {
            $0.count == (count == 0 ? file.size - offset : count) ? $0 : nil
        }
    }

    /// WriteData, in the mode that the file's `settings` call for, cut into tear-proof frames.
    public func write(
        _ bytes: [UInt8], to file: TagFile, at offset: Int = 0, settings: FileSettings
    ) async throws(NTAGError) {
        try file.check(offset: offset, count: bytes.count)
        let mode = try mode(for: .writeData, settings.writeConditions, protected: settings.mode)
        let room = mode.dataRoom(within: commandRoom - Self.writeOverhead)
        for start in stride(from: 0, to: bytes.count, by: room) {
            try await writeFrame(Array(bytes[start...].prefix(room)), to: file, at: offset + start, mode: mode)
        }
    }

    /// Six bytes of APDU and seven of header come with the data of each WriteData.
    private static let writeOverhead: Int = 13
    /// The most data that one tear-proof WriteData carries.
    package static let longestPlainWrite: Int = CommandAPDU.frameCapacity - writeOverhead

    package func writeFrame(
        _ bytes: [UInt8], to file: TagFile, at offset: Int, mode: CommunicationMode
    ) async throws(NTAGError) {
        try await send(.writeData, header: file.header(offset: offset, count: bytes.count), data: bytes, mode: mode)
    }

    /// The mode for a command, if the access rights allow it. Refusing before anything is sent matters once the session
    /// has closed, because data that was meant to be encrypted would go out in plain.
    private func mode(
        for instruction: Instruction, _ conditions: [AccessCondition], protected: CommunicationMode
    ) throws(NTAGError) -> CommunicationMode {
        if let mode = conditions.mode(in: channel?.slot, protected: protected) { return mode }
        let right = instruction == .getFileCounters ? "counter access" : "rights"
        let key = conditions.lazy.compactMap(\.slot).first
        throw NTAGError(
            .accessDenied, "the file's access rights do not allow \(instruction.name)\(key == nil ? "" : " yet")",
            hint: key.map { "authenticate with \($0) first" }
                ?? "no key grants it; first change the file's \(right) with `ntag424 file settings`",
            during: instruction)
    }
}

extension CommunicationMode {
    /// The most data that takes no more than `size` bytes once it is protected.
    fileprivate func dataRoom(within size: Int) -> Int {
        switch self {
        case .plain: size
        case .mac: size - ShortMAC.size
        case .full: (size - ShortMAC.size) / Block.size * Block.size - 1
        }
    }
}

extension TagFile {
    func header(offset: Int, count: Int) -> [UInt8] {
        [rawValue] + offset.littleEndianBytes(3) + count.littleEndianBytes(3)
    }

    /// Throws unless these bytes lie within the file.
    public func check(offset: Int, count: Int) throws(NTAGError) {
        guard (0...size).contains(offset), (0...size - offset).contains(count) else {
            throw NTAGError(
                .usage, "\(count) bytes at offset \(offset) do not lie within file \(rawValue)",
                hint: "the file holds \(size) bytes")
        }
    }
}
