"""URLs with a field that is short, long, missing, repeated or not hex."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from layouts import BOLT, ENC, PATH, PICC, PLAIN, USUAL, both_modes
from suite import Layout, Suite
from tap import Tap, digits

Edit = Callable[[str], str]


def edited(tap: Tap, name: str, edit: Edit) -> str:
    return tap.url(**{name: edit(tap.fields()[name])})


def parameter(tap: Tap, name: str, values: list[str]) -> str:
    """The URL with a field's parameter once for each value. `{}` in a value stands for the tag's own."""
    front, _, query = tap.template.replace("{mac_start}", "").partition("?")
    fields = tap.fields()
    pairs = []
    for pair in query.split("&"):
        texts = [value.format(fields[name]) for value in values] if f"{{{name}}}" in pair else [fields[name]]
        pairs += [pair.format(**fields | {name: text}) for text in texts]
    return f"{front}?{'&'.join(pairs)}"


def refuse_edits(suite: Suite, flag: str, name: str, layouts: list[Layout], edits: dict[str, Edit]) -> None:
    for note, edit in edits.items():
        suite.refuse(flag, f"{name} {note}", layouts, partial(edited, name=name, edit=edit), counter=0x12)


def add_mac_lengths(suite: Suite) -> None:
    suite.refuse("mac-empty", "an empty MAC", [*USUAL, PATH, PLAIN.lrp], lambda t: t.url(mac=""))
    suite.refuse("mac-empty", "no MAC parameter", USUAL, partial(parameter, name="mac", values=[]))
    suite.refuse("mac-empty", "the MAC's name alone", [BOLT], lambda t: t.url(mac="").removesuffix("="))
    refuse_edits(suite, "mac-short", "mac", USUAL, {"of 1 byte": lambda m: m[:2], "of 7 bytes": lambda m: m[:14]})
    short: dict[str, Edit] = {
        "of 1 digit": lambda m: m[:1],
        "of 4 bytes": lambda m: m[:8],
        "of 15 digits": lambda m: m[:15],
        "without its first byte": lambda m: m[2:],
    }
    refuse_edits(suite, "mac-short", "mac", [BOLT, PLAIN], short)
    suite.refuse(
        "mac-short",
        "mac without its leading zeros",
        [BOLT, PLAIN],
        partial(edited, name="mac", edit=lambda m: m[2:]),
        where=lambda t: t.fields()["mac"].startswith("00"),
    )
    suite.refuse(
        "mac-short",
        "mac without its trailing zeros",
        [BOLT, PLAIN],
        partial(edited, name="mac", edit=lambda m: m[:-2]),
        where=lambda t: t.fields()["mac"].endswith("00"),
    )
    refuse_edits(suite, "mac-long", "mac", USUAL, {"and a byte": lambda m: m + "00", "and a digit": lambda m: m + "0"})
    refuse_edits(suite, "mac-long", "mac", [BOLT, PLAIN], {"twice": lambda m: m * 2, "after 00": lambda m: "00" + m})
    suite.refuse("mac-long", "all 16 bytes of the MAC", [BOLT, PLAIN], lambda t: t.url(mac=digits(t.full_mac(""))))


def add_field_lengths(suite: Suite) -> None:
    flag = "field-length"
    any_field: dict[str, Edit] = {
        "empty": lambda _: "",
        "without its last digit": lambda v: v[:-1],
        "without its last byte": lambda v: v[:-2],
        "and a digit": lambda v: v + "0",
        "and a byte": lambda v: v + "00",
        "after 00": lambda v: "00" + v,
    }
    blocks: dict[str, Edit] = {"and a block": lambda v: v + "0" * 32, "twice": lambda v: v * 2}
    refuse_edits(suite, flag, "picc", [BOLT, PICC, PICC.lrp], any_field | blocks)
    refuse_edits(suite, flag, "picc", [BOLT], {"and half a block": lambda v: v + "0" * 16})
    for name in ["uid", "ctr"]:
        refuse_edits(suite, flag, name, [PLAIN], any_field | {"without leading zeros": lambda v: v.lstrip("0")})
    refuse_edits(suite, flag, "enc", [ENC], any_field)
    suite.refuse(
        flag,
        "half a block of enc under a genuine MAC",
        both_modes(ENC),
        lambda t: t.url(**t.fields(enc=t.enc()[:48])),
        file_data=b"x" * 32,
    )
    # The session vector is the same bytes wherever the UID ends, so these have a MAC that holds.
    suite.refuse(
        flag, "a byte of uid moved into ctr", [PLAIN], lambda t: t.url(**split_identity(t, 6)), counter=0x123456
    )
    suite.refuse(
        flag, "a byte of ctr moved into uid", [PLAIN], lambda t: t.url(**split_identity(t, 8)), counter=0x123456
    )


def split_identity(tap: Tap, uid_size: int) -> dict[str, str]:
    return {"uid": digits(tap.identity[:uid_size]), "ctr": digits(tap.identity[uid_size:][::-1])}


def add_missing(suite: Suite) -> None:
    for name, layouts in [("picc", [BOLT, PICC, ENC]), ("uid", [PLAIN]), ("ctr", [PLAIN]), ("enc", both_modes(ENC))]:
        suite.refuse("field-missing", f"no {name} parameter", layouts, partial(parameter, name=name, values=[]))
    suite.refuse("field-missing", "no query", [BOLT, PLAIN], lambda t: t.url().partition("?")[0])
    suite.refuse("field-missing", "every field empty", [BOLT, PLAIN], lambda t: re.sub(r"{\w+}", "", t.template))


def add_repeated(suite: Suite) -> None:
    """Only repeats that are unsafe whichever one a verifier reads. The others are optional."""
    flag = "field-repeated"
    for name, forged in [("uid", "04A1B2C3D4E580"), ("ctr", "FFFFFE")]:
        for note, values in {"before": [forged, "{}"], "after": ["{}", forged]}.items():
            url = partial(parameter, name=name, values=values)
            suite.refuse(flag, f"a forged {name} {note} the genuine one", [PLAIN], url)
    for note, values in {
        "two wrong MACs": ["0" * 16, "F" * 16],
        "two empty MACs": ["", ""],
        "sixteen MACs of one digit": ["0"] * 16,
    }.items():
        suite.refuse(flag, note, [BOLT, PLAIN], partial(parameter, name="mac", values=values))
    suite.refuse(
        flag,
        "the PICC data of two other taps",
        [BOLT],
        lambda t: parameter(t, "picc", [replace(t, counter=counter).picc() for counter in (1000, 1001)]),
    )


def add_not_hex(suite: Suite) -> None:
    flag = "not-hex"
    lenient: dict[str, Edit] = {
        "and two letters": lambda v: v + "ZZ",
        "and an escaped line end and a letter": lambda v: v + "%0AZ",
        "after 0x": lambda v: "0x" + v,
        "with a space inside": lambda v: f"{v[:2]} {v[2:]}",
        "with an escaped space inside": lambda v: f"{v[:2]}%20{v[2:]}",
        "with a hyphen inside": lambda v: f"{v[:2]}-{v[2:]}",
        "of letters only": lambda v: "Z" * len(v),
        "ending in letters": lambda v: v[:-2] + "ZZ",
    }
    for name, layouts in [("mac", [BOLT, PLAIN]), ("picc", [BOLT]), ("uid", [PLAIN])]:
        refuse_edits(suite, flag, name, layouts, lenient)
    for text in ["0x0012", "+00012", "000_12", "00012Z", "00 00 12"]:
        suite.refuse(flag, f"ctr {text}", [PLAIN], partial(Tap.url, ctr=text), counter=0x12)
    # A parser that makes zero of a bad digit, or stops at it, reads the genuine bytes here.
    for digits_for_zero in ["ZZ", "0Z"]:
        suite.refuse(
            flag,
            f"mac with {digits_for_zero} for its last byte, 00",
            [BOLT],
            partial(with_last_mac_byte, text=digits_for_zero),
            where=lambda t: t.fields()["mac"].endswith("00"),
        )


def with_last_mac_byte(tap: Tap, text: str) -> str:
    return tap.url(mac=tap.fields()["mac"][:-2] + text)


def add_all(suite: Suite) -> None:
    for add in (add_mac_lengths, add_field_lengths, add_missing, add_repeated, add_not_hex):
        add(suite)
