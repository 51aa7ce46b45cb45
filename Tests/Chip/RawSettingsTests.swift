import NTAG424
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct RawSettingsTests {
    private static let sound = "4000E0C1FF12260000490000490000"

    @Test(arguments: [
        ("", "part of FileOption"), ("00 E0", "part of AccessRights"), ("40 E0EE", "part of SDMOptions"),
        ("40 00E0 C1 FF12 260000 490000", "part of SDMMACOffset"),
        ("40 00E0 E1 FF12 260000 490000 490000", "part of SDMReadCtrLimit"),
        ("40 00E0 C1 FFEF 260000", "part of SDMReadCtrOffset"),
        ("03 00E0 C1 FF12 260000 490000 490000", "bit 6 of FileOption clear"),
        (sound + "0000", "the last field is SDMMACOffset, which ends after 15"), ("C0 00E0", "FileOption is C0"),
        ("40 00E0 C3 FF1F 260000", "SDMOptions is C3"), ("40 00E0 C0 FF1F 260000", "bit 0, for ASCII"),
        ("40 00E0 C1 12FF 260000 490000 490000", "first digit of SDMAccessRights"),
        ("00 E05E", "Read in AccessRights is 5"), ("40 00E0 C1 FF72", "SDMMetaRead in SDMAccessRights is 7"),
        ("40 00E0 C1 F521", "SDMCtrRet in SDMAccessRights is 5"), ("40 00E0 C1 FF1E 260000", "SDMFileRead"),
        ("40 00E0 81 F1EF 260000", "SDMCtrRet must be F"),
        ("40 00E0 C1 FF12 000026 490000 490000", "PICCDataOffset 2490368, with its 32 characters, does not lie"),
        ("40 00E0 C1 FF12 260000 400000 400000", "PICCDataOffset 38 overlaps {mac} at SDMMACOffset 64"),
        ("40 00E0 C1 FFEF 100000 1D0000", "SDMReadCtrOffset 29 overlaps {uid} at UIDOffset 16"),
        ("40 00E0 C1 FF12 260000 4A0000 490000", "SDMMACInputOffset 74"),
        ("40 00E0 D1 FF12 000000 000000 200000 100000 800000", "SDMENCLength is 16"),
        ("40 00E0 D1 FF12 000000 210000 200000 200000 800000", "SDMENCOffset 32 lies outside"),
        ("905F000019 02 61B6D97903566E84C3AE5274467E89EA D799B7C1A0EF7A04 00", "whole ChangeFileSettings"),
    ])
    func aRefusalNamesTheField(hex: String, cause: String) async {
        let error = await expectError(.badSettings) { try FileSettings(raw: bytes(hex), for: .ndef) }
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
    }

    @Test(arguments: [
        ("00 4000E0 000100 C1FF12260000490000490000", "GetFileSettings", sound),
        ("00 4000E0 000100 C1FF12260000490000490000 9100", "GetFileSettings", sound),
        ("00 00E0EE 000100 2A474282E7A47986 9100", "GetFileSettings", "00E0EE"),
        ("905F000010 02 \(sound) 00", "whole ChangeFileSettings", sound),
        ("5F 02 \(sound)", "whole ChangeFileSettings", sound), ("02 \(sound)", "file number", sound),
        ("02 00E0EE", "file number", "00E0EE"), (sound + "80", "padding", sound),
    ])
    func somethingElseThatWasPastedIsNamedWithItsData(hex: String, name: String, data: String) async {
        let error = await expectError(.badSettings) { try FileSettings(raw: bytes(hex), for: .ndef) }
        #expect(error?.message.contains(name) == true)
        #expect(error?.hint.hasSuffix(" \(data)") == true)
    }

    @Test func onlyTheNDEFFileMirrors() async {
        let error = await expectError(.badSettings) { try FileSettings(raw: bytes(Self.sound), for: .proprietary) }
        #expect(error?.message.contains("only file 2") == true)
    }

    @Test func bothSpellingsOfPlainModeAreTaken() throws {
        #expect(try FileSettings(raw: bytes("02 E0EE"), for: .ndef) == TagFile.ndef.factorySettings)
    }
}
