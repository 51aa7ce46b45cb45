"""Holds the program in Fixtures/Generator to figures that others have published. The arguments are files of vectors."""

import json
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ciphers import LRP, decrypt
from schemes import an10922, file_key, meta_key
from tap import Tap, digits


def sun_url(given, expected):
    """Makes the tap again, with the random bytes that the real tag drew."""
    uid = expected["uid"] and bytes.fromhex(expected["uid"])
    keys, url, template = given["keys"], given["url"], given["template"]
    tap = Tap(template, given["mode"], b"", file_key(keys, uid), uid, expected["counter"])
    tap = replace(tap, file_data=bytes.fromhex(expected.get("file_data", "")))
    if "{picc}" in template:
        tap = replace(tap, meta_key=meta_key(keys))
        start = len(re.sub(r"{\w+}", "", template.partition("{picc}")[0]))
        picc = bytes.fromhex(url[start:][: 48 if tap.mode == "lrp" else 32])
        key = LRP(tap.meta_key, 0).evaluate(picc[:8]) if tap.mode == "lrp" else tap.meta_key
        tap = replace(tap, picc_rand=picc[:8], padding=decrypt(key, picc[-16:])[1 + len(tap.identity) :])
    return tap.url(), url


def primitive(given):
    return LRP(bytes.fromhex(given["key"]), given["updated_key"])


def lricb(given, expected):
    data = bytes.fromhex(given["plaintext"])
    if given["pad"]:
        data += b"\x80" + bytes(15 - len(data) % 16)
    return digits(primitive(given).encrypt(bytes.fromhex(given["counter"]), data)), expected["ciphertext"]


def lrp_cmac(given, expected):
    return digits(primitive(given).cmac(bytes.fromhex(given["message"]))), expected["mac"]


def an10922_aes128(given, expected):
    master, data = bytes.fromhex(given["master"]), bytes.fromhex(given["diversification_input"])
    return digits(an10922(master, data)), expected["key"]


def main():
    makers = {make.__name__: make for make in (sun_url, lricb, lrp_cmac, an10922_aes128)}
    counts = Counter()
    for path in sys.argv[1:]:
        for case in json.loads(Path(path).read_text())["cases"]:
            if case["kind"] in makers and case["expected"].get("valid", True):
                made, published = makers[case["kind"]](case["input"], case["expected"])
                if made.upper() != published.upper():
                    sys.exit(f"error: {case['id']} of {path} is {published}, and the generator makes {made}")
                counts[case["kind"]] += 1
    if counts.keys() != makers.keys():
        sys.exit(f"error: the files have no case of {sorted(makers.keys() - counts.keys())}")
    print("The generator reproduces", ", ".join(f"{count} cases of {kind}" for kind, count in counts.items()))


if __name__ == "__main__":
    main()
