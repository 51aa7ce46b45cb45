import NTAG424

/// Another kind of ISO 7816 card, written from the NFC Forum's mapping and not from our software tag.
final class ForeignCard: TagTransport {
    var applications: [String] = []
    /// The first frame of GetVersion.
    var hardware: String?
    var files: [String: [UInt8]] = [:]
    var readLimit = 256
    /// Mapping 1.0 selects files with P2 00.
    var selectP2: UInt8 = 0x0C
    private(set) var log: [[UInt8]] = []
    private var selected: [UInt8]?
    private var framesLeft = 0

    func transmit(_ command: [UInt8]) -> [UInt8] {
        log.append(command)
        let data = command.count > 5 ? command.dropFirst(5).prefix(Int(command[4])).hex : ""
        guard framesLeft == 0 || command[1] == 0xAF else { return bytes("91CA") }
        switch (command[0], command[1]) {
        case (0x00, 0xA4) where command[2] == 0x04:
            return bytes(applications.contains(data) ? "55 9000" : "6A82")
        case (0x00, 0xA4):
            selected = command[3] == selectP2 ? files[data] : nil
            return bytes(selected == nil ? "6A82" : "9000")
        case (0x00, 0xB0):
            let (offset, count) = (Int(bigEndianBytes: command[2...3]), command[4] == 0 ? 256 : Int(command[4]))
            guard let selected, count <= readLimit, offset + count <= selected.count else { return bytes("6700") }
            return selected[offset..<offset + count] + bytes("9000")
        case (0x90, 0x60) where hardware != nil:
            framesLeft = 2
            return bytes(hardware! + "91AF")
        case (0x90, 0xAF) where framesLeft > 0:
            framesLeft -= 1
            return .zeros(framesLeft == 0 ? 14 : 7) + bytes(framesLeft == 0 ? "9100" : "91AF")
        default:
            return bytes("6D00")
        }
    }
}
