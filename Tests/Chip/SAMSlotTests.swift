import Testing

@testable import NTAG424PCSC

@Suite(.timeLimit(.minutes(30))) struct SAMSlotTests {
    @Test(arguments: [
        ("Identiv uTrust 4711 F CL + SAM Reader [uTrust 4711 F CL Reader] (5548) 00 00", false),
        ("Identiv uTrust 4711 F CL + SAM Reader [uTrust 4711 F SAM Reader] (5548) 01 00", true),
        ("Identive CLOUD 4510 F Contactless + SAM Reader 00 00", false),
        ("ACS ACR1252 Dual Reader [ACR1252 Dual Reader SAM] 01 00", true),
    ])
    func onlyTheInterfacesNameTellsASAMSlot(name: String, isSAM: Bool) {
        let slot = ReaderSlot(name: name, hasCard: false, isBusy: false)
        #expect(slot.isSAM == isSAM)
        #expect((try? Reader.choose(nil, among: [slot])) == (isSAM ? nil : name))
    }
}
