"""Prints sun-verifier.json, the cases that judge a verifier. Each run prints the same bytes."""

import json
from collections.abc import Iterable
from typing import Any

import debatable
import derived
import forged
import genuine
import malformed
import sequences
from flags import FLAGS
from suite import Suite

TITLE: str = "Taps and forgeries that find the bugs of a verifier"
ORIGIN: str = (
    "swift-ntag424's own values, which the Python program in Fixtures/Generator computes from the formulas of NXP's "
    "data sheet. They are not figures of NXP, and no card made them"
)


def one_per_line(items: Iterable[dict[str, Any]]) -> str:
    return "[\n" + ",\n".join(json.dumps(item, separators=(",", ":")) for item in items) + "\n]"


def main() -> None:
    suite = Suite()
    for group in (genuine, forged, malformed, derived, sequences, debatable):
        group.add_all(suite)
    if unmatched := {case["flag"] for case in suite.cases.values()} ^ set(FLAGS):
        raise ValueError(f"these flags lack either cases or a description: {sorted(unmatched)}")
    flags = one_per_line({"name": name, "bug": bug, "effect": effect} for name, (bug, effect) in FLAGS.items())
    cases = one_per_line(suite.cases[name] for name in sorted(suite.cases))
    print(f'{{"title":{json.dumps(TITLE)},\n"origin":{json.dumps(ORIGIN)},\n"flags":{flags},\n"cases":{cases}}}')


if __name__ == "__main__":
    main()
