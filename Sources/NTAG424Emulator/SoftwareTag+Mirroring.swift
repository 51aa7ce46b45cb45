/// Secure Dynamic Messaging (data sheet 9.3).
extension SoftwareTag {
    /// A file as a read sees it: as stored in a session, and mirrored outside one.
    func contents(of file: TagFile, for instruction: Instruction) throws(StatusWord) -> [UInt8] {
        guard volatile.channel == nil, let mirroring = memory[file].settings.mirroring else {
            volatile.tap = nil
            return memory[file].contents
        }
        if let tapped = volatile.tap?.file { return tapped }
        if let counter = mirroring.counter {
            let limit = counter.limit ?? DNATag.lastCounter
            guard memory.readCounter < limit else {
                throw counter.limit == nil ? .integrityError : .permissionDenied
            }
            memory.readCounter += 1
        }
        let tapped = mirror(mirroring, into: memory[file].contents)
        volatile.tap = (instruction, tapped)
        return tapped
    }

    private func mirror(_ mirroring: Mirroring, into stored: [UInt8]) -> [UInt8] {
        var file = stored
        let picc = PICCData(
            uid: mirroring.mirrorsUID ? memory.uid : nil, counter: mirroring.mirrorsCounter ? memory.readCounter : nil)
        switch mirroring.identity {
        case .hidden:
            break
        case .plain(let uidOffset, let counterOffset):
            if let uidOffset { file.overwrite(at: uidOffset, with: memory.uid.bytes.hexDigits) }
            if let counterOffset {
                file.overwrite(at: counterOffset, with: memory.readCounter.bigEndianBytes(3).hexDigits)
            }
        case .encrypted(let slot, let offset, _):
            let cryptogram = PICCCryptogram(
                picc, key: memory[slot].value, mode: memory.cipher, random: random)
            file.overwrite(at: offset, with: cryptogram.bytes.hexDigits)
        }
        if let offset = mirroring.tamperOffset, let status = memory.tamper?.status {
            file.overwrite(at: offset, with: status)
        }
        guard let mac = mirroring.mac else { return file }

        let sdm = SDMCipher(key: memory[mac.key].value.exposedBlock)
        if let area = mac.encryptedData {
            let plaintext = Array(file[area].prefix(area.count / 2))
            file.overwrite(
                at: area.lowerBound, with: sdm.fileData(.encrypt, plaintext, for: picc, mode: memory.cipher).hexDigits)
        }
        let code = file[mac.inputOffset..<mac.offset].withUnsafeBytes {
            sdm.mac($0, for: picc, mode: memory.cipher)
        }
        file.overwrite(at: mac.offset, with: code.bytes.hexDigits)
        return file
    }
}
