#if Network && Server && QR
import Foundation
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// The desk's page and the inserts in Chromium, by the keyboard alone. They share the virtual readers with the rest of this suite.
extension ReaderTests {
    private static let markup = #"<img src=x onerror="document.title='run'">"#

    @Test func anEventOnTwoReaders() async throws {
        let event = try await Event(
            "id,label\n1,Ann Lee\n2,José García\n3,Bob Stone\n4,Zoë Müller\n5,\"\(Self.markup.replacing("\"", with: "\"\""))\"\n"
        )
        let (left, right) = (VirtualReader.first, VirtualReader.second)
        let (ann, jose, bob) = (SoftwareTag(), SoftwareTag(), SoftwareTag())
        try await RunningDesk.running(event.user, event.options + ["--yes"]) { desk in
            try await Browser.running { page in
                try page.open(desk.link)
                try await page.expect("#panel-1", shows: "Lay a card", "001 Ann Lee")
                try await page.expect("#panel-2", shows: "002 José García")
                try await page.expect("header", shows: "0 of 5 issued", "LNbits answers", "No backup yet")
                try page.saveScreenshot("lay")
                try await event.backUp()
                try page.evaluate(
                    "(start => OscillatorNode.prototype.start = function (at) { (window.pitches ??= []).push(this.frequency.value); start.call(this, at) })(OscillatorNode.prototype.start) && 0"
                )

                let isHeld = Mutex(true)
                let slow = Wire(ann)
                slow.beforeEach = { if $0.isWrite { while isHeld.withLock({ $0 }) { usleep(5000) } } }
                try await left.laying(slow) {
                    defer { isHeld.withLock { $0 = false } }
                    try await page.expect("#panel-1", shows: "Hold still", "001 Ann Lee")
                    try page.saveScreenshot("hold")
                    isHeld.withLock { $0 = false }
                    try await page.expect("#panel-1", shows: "Done", "001 Ann Lee")
                    try await page.expect("header", shows: "1 of 5 issued", "Last backup just now")
                    try page.saveScreenshot("done")
                }
                try await page.expect("#panel-1", shows: "Lay a card", "003 Bob Stone", "Last card: 001 Ann Lee")

                // A torn card's guest stays, through a reload and another card.
                try await right.laying(Wire(jose, tear: Tear(index: 28, takesEffect: true))) {
                    try await page.expect("#panel-2", shows: "Stop", "002 José García", "lifted too early")
                }
                #expect(
                    Set(try page.evaluate("window.pitches").items.map(\.text)) == [
                        "520", "390", "660", "990", "200", "150",
                    ])
                try page.saveScreenshot("stop")
                try page.reload()
                try await right.laying(Wire(ann)) {
                    try await page.expect(
                        "#panel-2", shows: "This is the card of 001 Ann Lee", "002 José García is not finished")
                }
                try await left.laying(Wire(jose)) {
                    try await page.expect("#panel-1", shows: "Done", "002 José García")
                }
                try await page.expect("#panel-2", shows: "Lay a card", "004 Zoë Müller")
                try await left.laying(Wire(ann)) {
                    try await page.expect("#panel-1", shows: "already belongs to 001 Ann Lee")
                }

                // A card that is put aside leaves its guest to the next one.
                try await left.laying(Wire(SoftwareTag(), tear: Tear(index: 28, takesEffect: true))) {
                    try await page.press("Put the card aside", in: "#panel-1")
                }
                try await page.press("Put it aside", in: "dialog")
                try await page.expect("#panel-1", shows: "Lay a card", "003 Bob Stone")
                try await left.laying(Wire(bob)) { try await page.expect("#panel-1", shows: "Done", "003 Bob Stone") }
                #expect(event.lnbits.cards(of: "Bob Stone").map { $0.field("enable") } == ["false", "true"])

                try await page.expect("#panel-1", shows: Self.markup)
                try page.type("/zoe mul")
                try await page.press("Next on \(left.name)", in: "#found")
                try await page.expect("#panel-1", shows: "004 Zoë Müller")
                try page.type("/Walk In")
                try await page.press("Add “Walk In”", in: "#found")
                try await page.press("Add the guest", in: "dialog")
                try await page.expect("#found", shows: "006 Walk In", "Waiting for a card")
                try await page.press("Skip this guest", in: "#panel-1")
                try await page.expect("#panel-1", shows: "006 Walk In")
                #expect(try page.evaluate("document.title + document.images.length") == .string("Card desk0"))

                try await helpAndTakeBack(event, page, ann: ann, bob: bob)
                try page.resize(360, 740)
                try page.saveScreenshot("phone")
                #expect(try page.evaluate("document.documentElement.scrollWidth") == .integer(360))
                #expect(try page.errors() == [])
            }
        }
    }

    private func helpAndTakeBack(_ event: Event, _ page: Browser, ann: SoftwareTag, bob: SoftwareTag) async throws {
        let reader = VirtualReader.second
        event.lnbits.fund("Ann Lee", satoshis: 2100)
        event.lnbits.fund("Bob Stone", satoshis: 450)
        try await page.press("Help", in: "#panel-2")
        try await page.expect("#panel-2", shows: "Nothing is written")
        let helped = Wire(ann)
        try await reader.laying(helped) { try await page.expect("#panel-2", shows: "It pays", "2100 sats", "Issued") }
        #expect(helped.writes.isEmpty)
        try page.saveScreenshot("help")

        try page.type("/ANN")
        try await page.press("Check card", in: "#found")
        try await page.press("Block", in: "#details")
        try await page.press("Block it", in: "dialog")
        try await page.expect("#details", shows: "has been blocked", "Blocked")
        try page.saveScreenshot("blocked")
        #expect(!event.lnbits.pays(try await ann.tap()))
        try await page.press("Replace", in: "#details")
        try await page.press("Replace it on \(reader.name)", in: "dialog")
        try await page.expect("#panel-2", shows: "Lay a card", "001 Ann Lee")
        let new = SoftwareTag()
        try await reader.laying(Wire(new)) { try await page.expect("#panel-2", shows: "Done", "001 Ann Lee") }
        #expect(event.lnbits.pays(try await new.tap()))
        try await page.expect("#panel-2", shows: "Nothing is written")
        try await page.press("Reprint insert", in: "#found")
        let address = try #require(event.lnbits.account("Ann Lee")).address
        try await eventually {
            try page.evaluate("document.querySelector('iframe').contentDocument.body?.textContent").text.contains(
                address)
        }

        try await page.press("Take back", in: "#panel-2")
        try await page.expect("#panel-2", shows: "You will be asked")
        let returned = Wire(bob)
        try await reader.laying(returned) {
            try await page.expect("#panel-2", shows: "Take it back?", "003 Bob Stone", "450 sats")
            try page.evaluate("scrollTo(0, 0)")
            try page.saveScreenshot("take-back")
            #expect(returned.writes.isEmpty)
            try await page.press("Yes, wipe this card", in: "#panel-2")
            try await page.expect("#panel-2", shows: "Taken back", "450 sats stay")
        }
        #expect(bob.isBlank)
    }

    @Test func aRelayedCardIsTornAtEachAPDU() async throws {
        let event = try await Event("label\n" + (1...50).map { "Guest \($0)\n" }.joined())
        let vault = try FakeVault()
        try await RunningDesk.running(event.user, [reader.option, "--allow-relay", "--yes"] + event.options) { desk in
            try await Browser.running { page in
                try page.open(desk.link)
                try await page.press("Help", in: "#panel-1")
                try await page.expect("#panel-1", shows: "Nothing is written")
                vault.grantPermission(false)
                try await page.press("Use this computer's reader")
                try await page.expect("#vault", shows: "has not been given your permission")
                vault.grantPermission(true)
                try await page.press("Use this computer's reader")

                var count = 0
                func issue(_ tag: SoftwareTag, after mishap: (_ guest: String) async throws -> Void = { _ in })
                    async throws -> Wire
                {
                    count += 1
                    let guest = "Guest \(count)\n"
                    try await page.expect("#panel-2", shows: "Lay a card", guest)
                    try await mishap(guest)
                    let wire = Wire(tag)
                    vault.lay(wire)
                    try await page.expect("#panel-2 .sign", shows: "Done", guest)
                    try await vault.lift()
                    #expect(wire.failedAuthentications == 0)
                    #expect(event.lnbits.pays(try await tag.tap()))
                    return wire
                }
                // The last APDU only closes the session, so a card that is lifted there is done.
                for index in try await issue(SoftwareTag()).log.indices.dropLast() {
                    let tag = SoftwareTag()
                    _ = try await issue(tag) { guest in
                        vault.lay(Wire(tag, tear: Tear(index: index, takesEffect: true)))
                        try await page.expect("#panel-2 .sign", shows: "Stop", guest, "lifted too early")
                        try await vault.lift()
                    }
                }

                // A reload in the middle is a lifted card that is laid again at once.
                let reloaded = SoftwareTag()
                let isHeld = Mutex(true)
                let wire = Wire(reloaded)
                vault.lay(wire) { if $0 == 28 { while isHeld.withLock({ $0 }) { usleep(5000) } } }
                try await eventually { wire.log.count == 28 }
                try page.reload()
                isHeld.withLock { $0 = false }
                count += 1
                try await page.expect("#panel-2 .sign", shows: "Done", "Guest \(count)\n")
                try await vault.lift()
                #expect(event.lnbits.pays(try await reloaded.tap()))

                // So is a closed tab, and the card is finished on the desk's own reader.
                let left = Wire(SoftwareTag())
                isHeld.withLock { $0 = true }
                vault.lay(left) { if $0 == 28 { while isHeld.withLock({ $0 }) { usleep(5000) } } }
                try await eventually { left.log.count == 28 }
                try page.open("about:blank")
                try await eventually { try desk.state().text.contains(#""put_aside":"\#(left.tag.uid)""#) }
                vault.lay(Wire(SoftwareTag()))
                isHeld.withLock { $0 = false }
                try desk.post("mode", ["panel": 1, "mode": "issue"])
                _ = try await reader.laying(Wire(left.tag)) {
                    try await desk.panel(showing: "Done", "Guest \(count + 1)\"")
                }
                #expect(event.lnbits.cards.count == count + 1 && count > 30)
            }
        }
    }

    @Test(arguments: [false, true]) func insertsFitA4AndLetterAndTheirCodesCanBeRead(withKeys: Bool) async throws {
        let names =
            [Self.markup, "José García", String(repeating: "Maximiliane ", count: 9) + "Z"]
            + (4...9).map { "Guest \($0)" }
        let event = try await Event(names.map { JSON(["label": $0]).text + "\n" }.joined())
        var expected: [String] = []
        for (index, name) in names.enumerated() {
            let uid = try #require(try await event.issue("\(index)")["uid"])
            let keys = try await event.run("cards", "keys", uid)
            expected.append(
                "\(event.lnbits.account(name)!.address)@\(event.lnbits.service.address.dropFirst("http://".count))")
            let slots = (0...4).map { #""k\#($0)":"\#(keys["k\($0)"]!)""# }.joined(separator: ",")
            if withKeys {
                expected += [keys["wallet_link"]!, #"{"action":"wipe",\#(slots),"uid":"\#(uid)","version":1}"#]
            }
        }
        let file = event.table["inserts.html"]
        #expect(
            try await event.run(["cards", "print", "--output", file] + (withKeys ? ["--with-keys"] : []))["printed"]
                == "9")
        #expect(try event.table.permissions("inserts.html") == 0o600)
        #expect(try event.table.text("inserts.html").contains("usr=") == withKeys)
        #expect(try await event.run("cards", "history").out.contains("cards print") == withKeys)
        try await Browser.running { page in
            try page.open("file://" + file)
            try page.saveScreenshot(withKeys ? "inserts-with-keys" : "inserts")
            #expect(try page.text("h1") == "001 " + Self.markup)
            for (width, height) in [(21.0, 29.7), (21.59, 27.94)] {
                let scratch = Scratch()
                try scratch.write("inserts.pdf", page.printed(width: width, height: height))
                let info = try await Child(["pdfinfo", scratch["inserts.pdf"]]).wait().out
                #expect(info.firstMatch(of: /Pages: +([0-9]+)/)?.1 == (withKeys ? "3" : "2"))
                for (place, text) in expected.enumerated() {
                    let read = try await code(at: place, columns: withKeys ? 3 : 2, paperWidth: width * 10, in: scratch)
                    #expect(read == text + "\n")
                }
            }
        }
    }

    /// Cuts one place out of the printed pages, which have four rows of 60 by 180 mm, and reads its QR code. On a whole page,
    /// zbar now and then misses one code among the others.
    private func code(at place: Int, columns: Int, paperWidth: Double, in scratch: Scratch) async throws -> String {
        let (page, row, width) = (place / columns / 4 + 1, place / columns % 4, 180 / Double(columns))
        let dots = { (millimetres: Double) in Int(millimetres * 200 / 25.4) }
        let left = (paperWidth - 180) / 2 + width * Double(place % columns)
        let area = "-x \(dots(left)) -y \(dots(12 + 60 * Double(row))) -W \(dots(width)) -H \(dots(60))"
        let line =
            "cd \(scratch.path) && pdftoppm -r 200 -gray -singlefile -f \(page) \(area) inserts.pdf cut"
            + " && zbarimg --nodbus -q --raw -Sdisable -Sqrcode.enable cut.pgm"
        return try await Child(["sh", "-c", line]).wait().out
    }
}
#endif
