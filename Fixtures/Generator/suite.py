"""Collects cases. All of a case's values follow from its flag, note and layout, so a new case changes no other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from Crypto.Hash import SHAKE128
from schemes import file_key, meta_key
from tap import Tap, digits


def arbitrary(size: int, *seed: object) -> bytes:
    return SHAKE128.new("/".join(map(str, seed)).encode()).read(size)


@dataclass(frozen=True)
class Layout:
    """How a tag is set up. Without `keys`, it gets a meta key and a file key that differ."""

    template: str
    mode: str = "aes"
    keys: dict[str, str] = field(default_factory=dict)
    tamper_offset: int | None = None

    @property
    def lrp(self) -> "Layout":
        return replace(self, mode="lrp")


class Suite:
    def __init__(self) -> None:
        self.cases: dict[str, dict[str, Any]] = {}

    def add(
        self,
        flag: str,
        note: str,
        layouts: Iterable[Layout],
        url: Callable[[Tap], str] = Tap.url,
        *,
        valid: bool,
        optional: bool = False,
        where: Callable[[Tap], bool] = lambda _: True,
        series: str | None = None,
        absent: Iterable[str] = (),
        **values: Any,
    ) -> None:
        """Adds a case for each layout. Its tap has the given `values`, and is the first that satisfies `where`.

        The cases of a `series` stand together in the order of adding, and share the values that are not given.
        `absent` names fields that the answer must not have.
        """
        for layout in layouts:
            # An id says nothing about the answer, and neither does the order of the ids.
            name = seed = "sun-" + (arbitrary(4, series) if series else arbitrary(4, flag, note, layout)).hex()
            if series:
                name += f"-{1 + sum(known.startswith(seed) for known in self.cases)}"
            if name in self.cases:
                raise ValueError(f"two cases of {flag} have the note {note!r} and the same layout")
            keys = layout.keys or fixed_keys(layout, seed)
            tap = next(filter(where, (make_tap(layout, keys, f"{seed}/{n}", values) for n in count())))
            given: dict[str, Any] = {"url": url(tap), "template": layout.template, "mode": layout.mode, "keys": keys}
            if layout.tamper_offset is not None:
                given["tamper_offset"] = layout.tamper_offset
            self.cases[name] = {
                "id": name,
                "source": "swift-ntag424",
                "kind": "sun_url",
                "flag": flag,
                **({"optional": True} if optional else {}),
                "note": note,
                "input": given,
                "expected": findings(tap, layout) | dict.fromkeys(absent) if valid else {"valid": False},
            }

    def accept(self, flag: str, note: str, layouts: Iterable[Layout], **options: Any) -> None:
        self.add(flag, note, layouts, valid=True, **options)

    def refuse(
        self, flag: str, note: str, layouts: Iterable[Layout], url: Callable[[Tap], str], **options: Any
    ) -> None:
        self.add(flag, note, layouts, url, valid=False, **options)


def fixed_keys(layout: Layout, name: str) -> dict[str, str]:
    """One of four pairs, so that a verifier meets both new keys and the same keys for another card."""
    pair = arbitrary(1, name)[0] % 4
    slots = ["meta", "file"] if "{picc}" in layout.template else ["file"]
    return {slot: digits(arbitrary(16, slot, pair)) for slot in slots}


def make_tap(layout: Layout, keys: dict[str, str], seed: str, values: dict[str, Any]) -> Tap:
    has_picc = "{picc}" in layout.template
    # An ordinary tap has no zero byte in its UID and a small counter, so that only the cases of an edge fail for it.
    uid = b"\x04" + arbitrary(6, seed, "uid").replace(b"\0", b"\x80")
    usual: dict[str, Any] = {
        "uid": uid if has_picc or "{uid}" in layout.template else None,
        "counter": 1 + arbitrary(1, seed, "counter")[0] % 127 if has_picc or "{ctr}" in layout.template else None,
        "padding": arbitrary(15, seed, "padding"),
        "picc_rand": arbitrary(8, seed, "rand"),
        "file_data": digits(arbitrary(8, seed, "data")).encode(),
    } | values
    return Tap(layout.template, layout.mode, meta_key(keys), file_key(keys, usual["uid"] or b""), **usual)


def findings(tap: Tap, layout: Layout) -> dict[str, Any]:
    found: dict[str, Any] = {"valid": True, "uid": None if tap.uid is None else digits(tap.uid), "counter": tap.counter}
    if "{enc}" in layout.template:
        found["file_data"] = digits(tap.file_data)
    if "{tt}" in layout.template:
        # Anyone can change letters that the MAC does not cover, so they are no finding.
        found["tamper"] = tap.tamper if "{tt}" in layout.template.partition("{mac_start}")[2] else None
    if layout.tamper_offset is not None:
        found["tamper"] = tap.file_data[layout.tamper_offset :][:2].decode()
    return found
