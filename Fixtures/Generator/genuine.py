"""Taps that a verifier must accept."""

from dataclasses import replace

from layouts import BOLT, COUNTER_ONLY, COVERED, ENC, PATH, PICC, PLAIN, SEAL, UID_ONLY, USUAL, both_modes
from suite import Layout, Suite, arbitrary
from tap import digits


def add_layouts(suite: Suite) -> None:
    for number in range(1, 4):
        suite.accept("genuine", f"ordinary tap {number}", [BOLT, PICC, PLAIN])
        suite.accept("lrp", f"ordinary tap {number}", [BOLT.lrp, PICC.lrp, PLAIN.lrp])
        suite.accept("partial-mirror", f"ordinary tap {number}", both_modes(UID_ONLY, COUNTER_ONLY))
    for rand in ["0000000000000000", "00000000000000FF", "8000000000000001", "FFFFFFFFFFFFFFFF"]:
        suite.accept("lrp", f"PICCRand {rand}", [PICC.lrp], picc_rand=bytes.fromhex(rand))
    for note, template in {
        "fields in the path": PATH.template,
        "plain fields in the path": "https://example.com/t/{uid}/{ctr}/{mac}",
        "fields joined by x": "https://example.com/t?m={uid}x{ctr}x{mac}",
        "fields with nothing between them": "https://example.com/t?e={picc}{mac}",
        "the counter before the UID": "https://example.com/t?ctr={ctr}&uid={uid}&cmac={mac}",
        "the MAC first": "https://example.com/t?c={mac}&p={picc}",
        "fixed parameters around the fields": "https://example.com/t?app=1&p={picc}&c={mac}&v=2",
    }.items():
        suite.accept("layout", note, both_modes(Layout(template)))
    for layout in [BOLT, PICC]:
        for text in ["&uid=04FFFFFFFFFFFF", "&ctr=FFFFFF"]:
            suite.accept("unsigned-value", f"fixed text {text}", [Layout(layout.template + text)])


def add_mac_inputs(suite: Suite) -> None:
    for note, template in {
        "from a fixed parameter": COVERED.template,
        "from the PICC data": "https://example.com/t?picc_data={mac_start}{picc}&cmac={mac}",
        "from the plain UID": "https://example.com/t?uid={mac_start}{uid}&ctr={ctr}&cmac={mac}",
        "from the host": "https://{mac_start}example.com/t?uid={uid}&ctr={ctr}&cmac={mac}",
        "in the path": "https://example.com/{mac_start}t/{picc}/{mac}",
        "of no length": "https://example.com/t?picc_data={picc}&cmac={mac_start}{mac}",
        "with text after the MAC": "https://example.com/t?{mac_start}p={picc}&c={mac}&v=2",
        "with escapes": "https://example.com/t?{mac_start}n=Caf%C3%A9+a%2fb&p={picc}&c={mac}",
    }.items():
        suite.accept("mac-input", f"a range {note}", both_modes(Layout(template)))
    for size in [15, 16, 17, 31, 32, 33, 48, 64]:
        layout = Layout("https://example.com/t?p={picc}&n={mac_start}" + "n" * (size - 3) + "&c={mac}")
        suite.accept("cmac-blocks", f"a range of {size} bytes", both_modes(layout))
    # A subkey takes the constant 87 for only half of all keys, so one key cannot show that it is missing.
    for number in range(1, 7):
        suite.accept("cmac-blocks", f"an empty range, {number}", [BOLT])


def add_edges(suite: Suite) -> None:
    for counter in [0, 1, 0xFF, 0x100, 0xFFFF, 0x10000, 0x123456, 0x800000, 0xFFFFFF]:
        suite.accept("counter-edge", f"counter {counter:06X}", [BOLT, PICC, PLAIN, PICC.lrp], counter=counter)
    for counter in [0x10, 0x7F, 0x80, 0x7FFF, 0x8000, 0x10001, 0x7FFFFF, 0xFFFFFE]:
        suite.accept("counter-edge", f"counter {counter:06X}", [BOLT, PLAIN], counter=counter)
    for counter in [0, 0xFFFFFF]:
        suite.accept("counter-edge", f"counter {counter:06X}", [COUNTER_ONLY], counter=counter)
    for note, uid in {
        "only zeros after 04": "04000000000000",
        "a zero byte inside": "04A100C3D4E580",
        "a zero byte at the end": "04A1B2C3D4E500",
        "bytes below 10": "04010203040506",
        "only FF after 04": "04FFFFFFFFFFFF",
        "only decimal digits": "04123456789081",
        "bytes that are line ends and spaces": "040A0D20090A20",
        "zero bytes first": "0000B2C3D4E580",
        "the highest bit set": "F4A1B2C3D4E581",
    }.items():
        suite.accept("uid-edge", f"a UID with {note}", [BOLT, PICC, PLAIN], uid=bytes.fromhex(uid))
    for padding in ["0000000000", "FFFFFFFFFF", "8000000000", "0505050505", "A1B2C3D401", "A1B2C3D410"]:
        suite.accept("picc-padding", f"padding {padding}", [BOLT, ENC, PICC.lrp], padding=bytes.fromhex(padding))
    for meta, file in [("0000" + "A5" * 14, "00" + "5A" * 15), ("A5" * 14 + "0000", "5A" * 15 + "00")]:
        layout = replace(BOLT, keys={"meta": meta, "file": file})
        suite.accept("zero-bytes", "keys with zero bytes at one end", [layout])
    spaced = replace(BOLT, keys={"meta": "20" + "A5" * 14 + "0A", "file": "09" + "5A" * 14 + "20"})
    suite.accept("zero-bytes", "keys with the bytes of spaces at both ends", [spaced])
    suite.accept("zero-bytes", "a MAC that begins with 00", USUAL[:3], where=lambda t: t.fields()["mac"][:2] == "00")
    suite.accept("zero-bytes", "a MAC that ends in 00", USUAL[:3], where=lambda t: t.fields()["mac"][-2:] == "00")
    suite.accept("zero-bytes", "PICC data that begins with 00", [BOLT, PICC], where=lambda t: t.picc()[:2] == "00")
    suite.accept("zero-bytes", "PICC data that ends in 00", [BOLT, PICC], where=lambda t: t.picc()[-2:] == "00")


def add_file_data(suite: Suite) -> None:
    for note, template in {
        "one block": ENC.template,
        "one block, in the path": "https://example.com/t/{picc}/{mac_start}{enc}/{mac}",
        "one block, with no separators": "https://example.com/t?e={picc}{mac_start}{enc}{mac}",
        "one block, with plain fields": "https://{mac_start}example.com/t?p={uid}x{ctr}&c={enc}&m={mac}",
    }.items():
        suite.accept("file-data", note, both_modes(Layout(template)))
    for counter in [0xFF, 0x1234, 0x123456, 0xFFFFFF]:
        suite.accept("file-data", f"counter {counter:06X}", both_modes(ENC), counter=counter)
    for size in [32, 48, 64]:
        text = digits(arbitrary(size // 2, "blocks")).encode()
        suite.accept("file-data-blocks", f"{size} bytes", both_modes(ENC), file_data=text)
    suite.accept("file-data-blocks", "three equal blocks", both_modes(ENC), file_data=b"x" * 48, counter=0xFFFFFF)
    for note, data in {
        "only zeros": bytes(16),
        "zeros at both ends": bytes(3) + b"0123456789" + bytes(3),
        "an end like PKCS#7 padding": b"0123456789AB" + b"\x04" * 4,
        "an end like ISO 9797 padding": b"0123456789AB\x80" + bytes(3),
        "spaces at both ends": b" 0123456789AB \r\n",
        "bytes that are no UTF-8": bytes(range(0xF0, 0x100)),
    }.items():
        suite.accept("file-data-bytes", note, both_modes(ENC), file_data=data)


def add_tamper(suite: Suite) -> None:
    for letters in ["CC", "OO", "OC", "II"]:
        suite.accept("tamper", f"{letters} in the URL", both_modes(SEAL), tamper=letters)
    for offset, letters in [(0, "CC"), (0, "OC"), (5, "OO"), (14, "II"), (15, "OC"), (30, "OO")]:
        # The text around the letters reads as another status.
        data = (b"O" if letters == "CC" else b"C") * 32
        data = data[:offset] + letters.encode() + data[offset + 2 :]
        layout = replace(ENC, tamper_offset=offset)
        suite.accept("tamper", f"{letters} at byte {offset} of the file data", both_modes(layout), file_data=data)
    suite.accept("tamper", "OO, and CC in the PICC data", [SEAL], tamper="OO", where=lambda t: "CC" in t.picc())
    data = "é€".encode() + b"OO" + b"C" * 9
    suite.accept("tamper", "OO after bytes that are no ASCII", [replace(ENC, tamper_offset=5)], file_data=data)
    suite.accept("tamper", "file data of C, and no seal", [ENC], file_data=b"C" * 16, absent=["tamper"])


def add_all(suite: Suite) -> None:
    for add in (add_layouts, add_mac_inputs, add_edges, add_file_data, add_tamper):
        add(suite)
