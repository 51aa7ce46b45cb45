"""Runs `ntag424 vectors --against` on the right verifier, which must pass, and on a copy of it for each bug.

The argument is the path of ntag424.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bugs import IN_ANY_LAYOUT, IN_OTHER_LAYOUTS

RIGHT = Path(__file__).with_name("verifier.py").read_text()


def judge(source, options):
    """The exit status, the flags that fail, and the totals."""
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(source)
        file.flush()
        command = shlex.join([sys.executable, file.name, *options])
        run = subprocess.run([sys.argv[1], "vectors", "--json", "--against", command], stdout=subprocess.PIPE)
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    if errors := [line["message"] for line in lines if line.get("status") == "error"]:
        raise RuntimeError(errors[0])
    return run.returncode, [line["flag"] for line in lines if "bug" in line], lines[-1]


def is_caught(bug, options):
    source = RIGHT
    for old, new in bug.edits.items():
        if source.count(old) != 1:
            raise RuntimeError(f"{bug.name}: {old!r} must be in verifier.py exactly once")
        source = source.replace(old, new)
    status, flags, _ = judge(source, options)
    caught = status == 1 and bug.flag in flags
    if not caught:
        print(f"error: {' '.join([bug.name, *options])}: {bug.flag} is not among {flags}", file=sys.stderr)
    return caught


def main():
    for options in ([], ["--bolt"]):
        status, flags, totals = judge(RIGHT, options)
        if status != 0:
            sys.exit(f"error: the right verifier fails with {options}: {flags} {totals}")
        print("The right verifier", *options, "passes:", json.dumps(totals))
    # A bug that is caught in the cases of one layout is also caught in all cases.
    runs = [(bug, ["--bolt"]) for bug in IN_ANY_LAYOUT] + [(bug, []) for bug in IN_OTHER_LAYOUTS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        caught = sum(pool.map(lambda run: is_caught(*run), runs))
    print(
        f"{caught} of {len(runs)} bugs are caught by their flags, {len(IN_ANY_LAYOUT)} in a Bolt Card's layout alone."
    )
    sys.exit(caught != len(runs))


if __name__ == "__main__":
    main()
