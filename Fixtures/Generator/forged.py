"""Well-formed URLs that no tag with these keys has made."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ciphers import ZERO, cmac, xor
from layouts import BOLT, COUNTER_ONLY, COVERED, ENC, PATH, PICC, PLAIN, SEAL, UID_ONLY, USUAL, both_modes
from suite import Suite, arbitrary
from tap import Tap, digits, truncated


def flipped(tap: Tap, name: str, position: int, mask: bytes = b"\x01") -> str:
    """The URL with a mask XORed into a field, from the byte at `position`."""
    value = bytes.fromhex(tap.fields()[name])
    return tap.url(**{name: digits(xor(value, (bytes(position % len(value)) + mask).ljust(len(value), b"\0")))})


def with_mac_of(tap: Tap, other: Tap) -> str:
    return tap.url(mac=other.fields()["mac"])


def with_mac_over(tap: Tap, choose: Callable[[str], str]) -> str:
    """The URL with a MAC over other text, which is made from the right text."""
    return tap.url(mac=truncated(tap.full_mac(choose(tap.mac_input(tap.fields())))))


def with_vector(tap: Tap, vector: str, tail: bytes) -> str:
    """An AES tap without a range, whose session key comes from another vector."""
    return tap.url(mac=truncated(cmac(cmac(tap.file_key, bytes.fromhex(vector) + tail), b"")))


def with_mac_bytes(tap: Tap, part: slice) -> str:
    return tap.url(mac=digits(tap.full_mac(tap.mac_input(tap.fields()))[part]))


def with_tag_byte(tap: Tap, tag_byte: int) -> str:
    return tap.url(**tap.fields(picc=tap.picc(tag_byte)))


def with_first_mac_bytes_swapped(tap: Tap) -> str:
    mac = tap.fields()["mac"]
    return tap.url(mac=mac[2:4] + mac[:2] + mac[4:])


def with_digit_moved(tap: Tap, base: int) -> str:
    """The MAC's first two bytes change as from 1, 23 to 12, 3, which is the same text if the bytes are not padded."""
    first, second, *rest = bytes.fromhex(tap.fields()["mac"])
    return tap.url(mac=digits(bytes([first * base + second // base, second % base, *rest])))


def can_move_digit(tap: Tap, base: int) -> bool:
    first, second = bytes.fromhex(tap.fields()["mac"])[:2]
    return 0 < first < base <= second < base**2


def add_changed_macs(suite: Suite) -> None:
    for position in range(8):
        change = partial(flipped, name="mac", position=position)
        suite.refuse("mac-compare", f"the lowest bit of byte {position} changed", USUAL, change)
        suite.refuse(
            "mac-compare", f"the highest bit of byte {position} changed", [BOLT], partial(change, mask=b"\x80")
        )
    for mask in ["02", "04", "08", "10", "20", "40", "0101", "8080", "FFFFFFFFFFFFFFFF"]:
        change = partial(flipped, name="mac", position=0, mask=bytes.fromhex(mask))
        suite.refuse("mac-compare", f"XORed with {mask}", [BOLT], change)
    suite.refuse("mac-compare", "two bytes swapped", [BOLT, PLAIN], with_first_mac_bytes_swapped)
    for base in [10, 16]:
        note = f"the same text if its bytes are joined in base {base}"
        moved = partial(with_digit_moved, base=base)
        suite.refuse("mac-compare", note, [BOLT, PLAIN], moved, where=partial(can_move_digit, base=base))
    last = partial(flipped, name="mac", position=-1)
    suite.refuse(
        "mac-compare", "changed after a zero byte", [BOLT, PLAIN], last, where=lambda t: t.fields()["mac"][:2] == "00"
    )
    suite.refuse(
        "mac-compare", "a byte that is no UTF-8 changed", [BOLT], last, where=lambda t: t.fields()["mac"][-2:] >= "F8"
    )

    others = [PATH, PLAIN.lrp, ENC.lrp, COVERED, SEAL, *both_modes(UID_ONLY, COUNTER_ONLY)]
    suite.refuse(
        "mac-unchecked", "an arbitrary MAC", USUAL + others, lambda t: t.url(mac=digits(arbitrary(8, t.url())))
    )
    suite.refuse("mac-unchecked", "a MAC of zeros, as in the file", USUAL, lambda t: t.url(mac="0" * 16))
    suite.refuse("mac-unchecked", "a MAC of FF", [BOLT], lambda t: t.url(mac="F" * 16))
    for counter in [0, 0xFFFFFF]:
        suite.refuse("mac-unchecked", f"a wrong MAC at counter {counter:06X}", [BOLT, PLAIN], last, counter=counter)


def add_changed_fields(suite: Suite) -> None:
    flag = "field-changed"
    suite.refuse(flag, "the MAC of the tap before", USUAL, lambda t: with_mac_of(t, replace(t, counter=8)), counter=9)
    suite.refuse(flag, "another card's MAC", USUAL, lambda t: with_mac_of(t, replace(t, uid=b"\x04" * 7)))
    suite.refuse(
        flag, "the MAC of 65,536 taps before", [BOLT], lambda t: with_mac_of(t, replace(t, counter=9)), counter=0x10009
    )
    for name, positions, layouts in [
        ("uid", range(7), [PLAIN]),
        ("uid", [6], [UID_ONLY, PLAIN.lrp]),
        ("ctr", range(3), [PLAIN, COUNTER_ONLY, PLAIN.lrp]),
        ("picc", [0, 15], [BOLT, PICC.lrp]),
        ("enc", [0, 15, 16, 31], both_modes(ENC)),
    ]:
        for position in positions:
            change = partial(flipped, name=name, position=position)
            suite.refuse(flag, f"byte {position} of {name} changed", layouts, change, file_data=b"x" * 32)
    suite.refuse(flag, "the last block of enc dropped", [ENC], lambda t: t.url(enc=t.enc()[:32]), file_data=b"x" * 32)
    suite.refuse(flag, "a block added to enc", [ENC], lambda t: t.url(enc=t.enc() * 2))
    suite.refuse(flag, "fixed text in the range changed", both_modes(COVERED), lambda t: t.url().replace("Ab7", "Ab8"))
    for letters in ["OO", "OC"]:
        suite.refuse(flag, f"{letters} changed to CC", both_modes(SEAL), lambda t: t.url(tt="CC"), tamper=letters)


def add_mistakes(suite: Suite) -> None:
    """Each URL is what a verifier with one mistake takes for genuine, so its flag names that mistake."""
    for note, part in {"first 8": slice(8), "last 8": slice(8, 16), "even": slice(0, 16, 2)}.items():
        suite.refuse("mac-truncation", f"the {note} bytes", USUAL, partial(with_mac_bytes, part=part))

    suite.refuse(
        "counter-order",
        "the counter big-endian under the MAC",
        USUAL,
        lambda t: with_mac_of(t, replace(t, counter=0x030201)),
        counter=0x010203,
    )

    picc_layouts = [BOLT, PICC, PICC.lrp]
    for note, url in {
        "the keys swapped": lambda t: replace(t, meta_key=t.file_key, file_key=t.meta_key).url(),
        "the meta key for both": lambda t: replace(t, file_key=t.meta_key).url(),
        "the file key for both": lambda t: replace(t, meta_key=t.file_key).url(),
    }.items():
        suite.refuse("key-slots", note, picc_layouts, url)
    suite.refuse("factory-key", "zeros for all keys", USUAL, lambda t: replace(t, meta_key=ZERO, file_key=ZERO).url())
    suite.refuse("factory-key", "zeros for the file key", [BOLT], lambda t: replace(t, file_key=ZERO).url())
    suite.refuse("factory-key", "zeros for the meta key", [BOLT], lambda t: replace(t, meta_key=ZERO).url())

    flag = "session-vector"
    suite.refuse(flag, "without the counter", USUAL, lambda t: with_mac_of(t, replace(t, counter=None)))
    suite.refuse(flag, "without the UID", USUAL, lambda t: with_mac_of(t, replace(t, uid=None)))
    for note, url in {
        "the label of the encryption key": lambda t: with_vector(t, "C33C00010080", t.identity),
        "the counter before the UID": lambda t: with_vector(t, "3CC300010080", t.counter_bytes + t.uid),
        "a whole block of padding": lambda t: with_vector(t, "3CC300010080", t.identity + ZERO),
        "no session key": lambda t: t.url(mac=truncated(cmac(t.file_key, b""))),
    }.items():
        suite.refuse(flag, note, [BOLT, PLAIN], url)
    suite.refuse(flag, "no padding", [UID_ONLY, COUNTER_ONLY], lambda t: with_vector(t, "3CC300010080", t.identity))
    suite.refuse(flag, "zeros for the UID", [COUNTER_ONLY], lambda t: with_mac_of(t, replace(t, uid=bytes(7))))

    flag = "mac-range"
    ranges: dict[str, Callable[[str], str]] = {
        "no text": lambda _: "",
        "the range in upper case": str.upper,
        "the range in lower case": str.lower,
        "the range without the MAC's name": lambda text: text.removesuffix("&cmac="),
        "the range without its last byte": lambda text: text[:-1],
    }
    for note, choose in ranges.items():
        suite.refuse(flag, f"a MAC over {note}", [ENC, COVERED], partial(with_mac_over, choose=choose))
    suite.refuse(flag, "a MAC over the PICC data", [BOLT], lambda t: with_mac_over(t, lambda _: t.picc()))
    suite.refuse(flag, "a MAC over the whole URL", [BOLT], lambda t: with_mac_over(t, lambda _: t.url(mac="")))

    # The UID and the counter follow as they do after C7, and the MAC covers both.
    for tag_byte in [0x00, 0x07, 0x47, 0x87, 0xC0, 0xC4, 0xC8, 0xCF]:
        url_of = partial(with_tag_byte, tag_byte=tag_byte)
        suite.refuse("picc-tag", f"the first byte is {tag_byte:02X}", picc_layouts, url_of)


def add_all(suite: Suite) -> None:
    for add in (add_changed_macs, add_changed_fields, add_mistakes):
        add(suite)
