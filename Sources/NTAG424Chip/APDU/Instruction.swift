/// The commands of the chip (data sheet table 22). Each case is spelled as its name there.
package enum Instruction: UInt8, CaseIterable, Sendable {
    case isoSelectFile = 0xA4
    case isoReadBinary = 0xB0
    case isoUpdateBinary = 0xD6
    case authenticateEV2First = 0x71
    case authenticateEV2NonFirst = 0x77
    case additionalFrame = 0xAF
    case changeFileSettings = 0x5F
    case changeKey = 0xC4
    case getCardUID = 0x51
    case getFileCounters = 0xF6
    case getFileSettings = 0xF5
    case getKeyVersion = 0x64
    case getTTStatus = 0xF7
    case getVersion = 0x60
    case readData = 0xAD
    case readSignature = 0x3C
    case setConfiguration = 0x5C
    case writeData = 0x8D

    package static let isoClass: UInt8 = 0x00
    package static let nativeClass: UInt8 = 0x90

    package init?(classByte: UInt8, code: UInt8) {
        guard let instruction = Instruction(rawValue: code), instruction.classByte == classByte else {
            return nil
        }
        self = instruction
    }

    var classByte: UInt8 {
        [.isoSelectFile, .isoReadBinary, .isoUpdateBinary].contains(self) ? Self.isoClass : Self.nativeClass
    }

    /// The name in the data sheet.
    package var name: String {
        guard self != .readSignature else { return "Read_Sig" }
        let spelled = String(describing: self)
        let capitals = classByte == Self.isoClass ? 3 : 1
        return spelled.prefix(capitals).uppercased() + spelled.dropFirst(capitals)
    }
}
