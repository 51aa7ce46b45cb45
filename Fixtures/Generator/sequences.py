"""Cases that follow one another at once, for verifiers that carry something over from the tap before."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derived import scheme_keys
from forged import flipped
from layouts import BOLT, ENC, PICC, PLAIN, SEAL
from malformed import parameter
from suite import Layout, Suite, arbitrary
from tap import Tap, digits

FLAG: str = "state-kept"
UID: bytes = bytes.fromhex("04A1B2C3D4E580")


def add_forgeries_of_a_known_tap(suite: Suite, layout: Layout) -> None:
    identity = "picc" if "{picc}" in layout.template else "uid"
    forgeries: dict[str, Callable[[Tap], str]] = {
        "another MAC": partial(flipped, name="mac", position=0),
        "the next counter": lambda t: replace(t, counter=10).url(mac=t.fields()["mac"]),
        "no MAC": partial(parameter, name="mac", values=[]),
        f"no {identity}": partial(parameter, name=identity, values=[]),
    }
    for change, forge in forgeries.items():
        series = f"{change} {layout}"
        suite.accept(FLAG, f"a tap, before one with {change}", [layout], series=series, counter=9)
        suite.refuse(FLAG, f"the tap before, with {change}", [layout], forge, series=series, counter=9)
    series = f"forged first {layout}"
    suite.refuse(FLAG, "a forgery, before its tap", [layout], forgeries["another MAC"], series=series)
    suite.accept(FLAG, "the genuine tap after its forgery", [layout], series=series)


def add_one_card(suite: Suite, layout: Layout) -> None:
    for counter in [1, 2]:
        note = f"tap {counter} of one card"
        suite.accept(FLAG, note, [layout], series=f"card {layout}", counter=counter, file_data=arbitrary(16, counter))
    for number in [1, 2]:
        keys = {slot: digits(arbitrary(16, slot, "reissued", number)) for slot in ("meta", "file")}
        suite.accept(FLAG, f"one tap under keys {number}", [replace(layout, keys=keys)], series=f"keys {layout}")


def add_derived_keys(suite: Suite, layout: Layout, scheme: str) -> None:
    keys = scheme_keys(scheme, suffix_size=3)
    for note, changed, uid in [
        ("a card", {}, UID),
        ("a card whose UID differs in the last byte", {}, UID[:6] + b"\x81"),
        ("the first card under another suffix", {"suffix": "0A0B0C"}, UID),
        ("the first card under another master key", {"master": digits(arbitrary(16, "other"))}, UID),
    ]:
        suite.accept(FLAG, f"{scheme}, {note}", [replace(layout, keys=keys | changed)], series=scheme, uid=uid)


def add_all(suite: Suite) -> None:
    for layout in [BOLT, PICC, PLAIN]:
        add_forgeries_of_a_known_tap(suite, layout)
    for layout in [BOLT, ENC, ENC.lrp]:
        add_one_card(suite, layout)
    add_derived_keys(suite, BOLT, "bolt")
    add_derived_keys(suite, PICC, "an10922")
    suite.accept(FLAG, "a seal, before a tap without one", [SEAL], series="seal")
    suite.accept(FLAG, "no seal, after a tap with one", [PICC], series="seal", absent=["tamper"])
