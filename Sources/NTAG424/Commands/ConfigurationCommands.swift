extension Session {
    /// SetConfiguration with an option of data sheet table 50, in a session with key 0. Several cannot be undone.
    package mutating func setConfiguration(option: UInt8, _ data: [UInt8]) async throws(NTAGError) {
        try openChannel(for: .setConfiguration)
        // Real tags answer the switch to LRP without a MAC.
        let enablesLRP: Bool = option == 0x05 && data.count == 10 && data[4] & 0x02 != 0
        try await tag.send(.setConfiguration, header: [option], data: data, mode: .full, endsSession: enablesLRP)
        if enablesLRP { tag.cipherMode = nil }
    }
}

extension DNATag {
    /// GetTTStatus of the TagTamper variant: the permanent status, then the current one.
    package func tamperStatus() async throws(NTAGError) -> [UInt8] {
        try await send(.getTTStatus, mode: .full) { $0.count == 2 ? $0 : nil }
    }
}
