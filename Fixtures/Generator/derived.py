"""Taps of cards whose keys come from a key scheme."""

from dataclasses import replace
from functools import partial

from layouts import BOLT, ENC, PICC, PLAIN
from schemes import file_key
from suite import Suite, arbitrary
from tap import Tap, digits


def scheme_keys(scheme: str, master_size: int = 16, suffix_size: int | None = None) -> dict[str, str]:
    keys = {"scheme": scheme, "master": digits(arbitrary(master_size, scheme))}
    if suffix_size is not None:
        keys["suffix"] = digits(arbitrary(suffix_size, "suffix"))
    if scheme.startswith("an10922"):
        # AN10922 says nothing of the meta key.
        keys["meta"] = digits(arbitrary(16, "meta"))
    return keys


def under(tap: Tap, keys: dict[str, str], uid: bytes | None = None) -> str:
    """The URL with a MAC under the file key that other keys, or another UID, give."""
    return replace(tap, file_key=file_key(keys, uid or tap.uid or b"")).url()


def add_all(suite: Suite) -> None:
    flag = "key-scheme"
    for keys in [
        scheme_keys("bolt"),
        scheme_keys("an10922", suffix_size=3),
        scheme_keys("an10922-unpadded", suffix_size=3),
        scheme_keys("sdm-backend"),
        scheme_keys("sdm-backend-legacy"),
        scheme_keys("dnacommunicator"),
    ]:
        scheme = keys["scheme"]
        layouts = [replace(layout, keys=keys) for layout in (BOLT, PICC, PLAIN, ENC, PICC.lrp)]
        suite.accept(flag, scheme, layouts)
        suite.accept(flag, f"{scheme}, zeros in the UID", layouts[:1], uid=bytes.fromhex("0400B2C3D40000"))
        master = {"file": keys["master"]}
        suite.refuse(flag, f"{scheme}, the master key as the file key", layouts[:1], partial(under, keys=master))
        if scheme != "dnacommunicator":
            suite.refuse(flag, f"{scheme}, another card's key", layouts[:2], partial(under, keys=keys, uid=b"\x04" * 7))

    # With 8 and 24 bytes of suffix, the input of AN10922 fills exactly one block and two.
    sized = [scheme_keys(name, suffix_size=size) for name in ("an10922", "an10922-unpadded") for size in (8, 9, 24)]
    for keys in [*sized, scheme_keys("bolt", suffix_size=1), scheme_keys("bolt", suffix_size=20)]:
        note = f"{keys['scheme']}, a suffix of {len(keys['suffix']) // 2} bytes"
        suite.accept(flag, note, [replace(BOLT, keys=keys)])
    for name in ["sdm-backend", "sdm-backend-legacy"]:
        suite.accept(flag, f"{name}, a master key of 32 bytes", [replace(PICC, keys=scheme_keys(name, 32))])
    for name, other in [("an10922", "an10922-unpadded"), ("an10922-unpadded", "an10922")]:
        keys = scheme_keys(name, suffix_size=3)
        url = partial(under, keys=keys | {"scheme": other})
        suite.refuse(flag, f"{name}, the key of {other}", [replace(BOLT, keys=keys)], url)
