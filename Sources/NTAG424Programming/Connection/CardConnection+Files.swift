extension CardConnection {
    /// Gives a file the settings and contents of a new card. False if its settings can never be changed again.
    func restore(_ file: TagFile) async throws(NTAGError) -> Bool {
        // In a session the file reads as it is stored, and no tap is counted.
        _ = try await session()
        var current = file == .ndef ? settings : try await tag.settings(of: file)
        let isLocked = current.access.change == .never
        // Without the mirror, anyone could read the plaintext of {enc}.
        if let area = current.mirroring?.mac?.encryptedData, try await obtain(current.writeConditions) {
            try await write(.zeros(area.count / 2), to: file, at: area.lowerBound, settings: current)
        }
        if !isLocked {
            try await changeSettings(of: file, from: current, to: file.factorySettings)
            current = file.factorySettings
        }
        if try await obtain(current.readConditions(authenticated: true)),
            try await tag.read(file, settings: current) == file.factoryContents
        {
            return !isLocked
        }
        if try await obtain(current.writeConditions) {
            try await write(file.factoryContents, to: file, settings: current)
        }
        return !isLocked
    }

    /// Whether the capability container would lead a phone to the NDEF file.
    func containerLeadsToNDEF() async throws(NTAGError) -> Bool {
        let current = try await tag.settings(of: .capabilityContainer)
        guard current.isFreeToRead else { return false }
        let bytes = try await tag.read(.capabilityContainer, settings: current)
        return (try? CapabilityContainer(bytes).ndefFile).map {
            $0.id == TagFile.ndef.isoID && $0.size == TagFile.ndef.size && $0.readAccess == 0
        } ?? false
    }
}
