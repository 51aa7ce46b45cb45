"""The optional cases, on which right verifiers differ. Each expects what swift-ntag424 answers."""

import re
from functools import partial

from forged import with_tag_byte
from layouts import BOLT, COVERED, ENC, PICC, PLAIN, both_modes
from malformed import parameter
from suite import Layout, Suite
from tap import Tap


def reordered(tap: Tap) -> str:
    front, _, query = tap.url().partition("?")
    return front + "?" + "&".join(reversed(query.split("&")))


def add_all(suite: Suite) -> None:
    accept, refuse = partial(suite.accept, optional=True), partial(suite.refuse, optional=True)

    flag = "altered-url"
    accept(flag, "hex in lower case", [BOLT, PLAIN, ENC], url=lambda t: t.url().lower())
    accept(flag, "all in upper case", [BOLT], url=lambda t: t.url().upper())
    accept(flag, "the parameters in another order", [BOLT, PLAIN], url=reordered)
    accept(flag, "a parameter added at the end", [BOLT, PLAIN, ENC], url=lambda t: t.url() + "&utm=1")
    accept(flag, "a parameter added at the start", [BOLT, PLAIN], url=lambda t: t.url().replace("?", "?utm=1&"))
    accept(flag, "another scheme", [BOLT], url=lambda t: t.url().replace("lnurlw:", "https:"))
    accept(flag, "another host", [BOLT], url=lambda t: t.url().replace("example.com", "example.org"))
    accept(flag, "only the path and the query", [BOLT], url=lambda t: re.sub(r".*\.com", "", t.url()))
    accept(flag, "a fragment added", [BOLT], url=lambda t: t.url() + "#top")
    accept(flag, "an escaped zero byte added", [BOLT], url=lambda t: t.url() + "%00")
    refuse(flag, "a parameter added inside the range", [ENC], lambda t: t.url().replace("&cmac", "&utm=1&cmac"))
    refuse(flag, "a name in the range in upper case", [COVERED], lambda t: t.url().replace("item", "ITEM"))

    for note, name, values in [
        ("the same MAC twice", "mac", ["{}", "{}"]),
        ("a wrong MAC after the genuine one", "mac", ["{}", "0" * 16]),
        ("a wrong MAC before the genuine one", "mac", ["0" * 16, "{}"]),
        ("the same PICC data twice", "picc", ["{}", "{}"]),
        ("wrong PICC data after the genuine one", "picc", ["{}", "0" * 32]),
        ("wrong PICC data before the genuine one", "picc", ["0" * 32, "{}"]),
    ]:
        refuse("harmless-repeat", note, [BOLT], partial(parameter, name=name, values=values))

    flag = "unusual-picc"
    accept(flag, "only the UID in the PICC data", both_modes(BOLT, PICC), counter=None)
    accept(flag, "only the counter in the PICC data", both_modes(BOLT, PICC), uid=None)
    for tag_byte in [0xD7, 0xE7]:
        refuse(
            flag, f"a reserved bit in the first byte, {tag_byte:02X}", [BOLT], partial(with_tag_byte, tag_byte=tag_byte)
        )

    uncovered = Layout("https://example.com/t?picc_data={picc}&tt={tt}&cmac={mac}")
    accept("uncovered-tamper", "letters outside the MAC's range", [uncovered])
