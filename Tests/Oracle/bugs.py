"""Mistakes that people make in verifiers, each as a change to the text of verifier.py."""

from typing import NamedTuple


class Bug(NamedTuple):
    name: str
    flag: str
    edits: dict[str, str]


COMPARE = "hmac.compare_digest(wanted, mac)"
UNHEX = "return bytes.fromhex(text)"
TAG_CHECK = "plain[0] not in (0xC7, 0x87, 0x40)"
COUNTER = 'int.from_bytes(counter, "little")'
CONTEXT = '(uid + counter).ljust(10, b"\\0")'
RANGE = 'url[found.start("mac_start") : found.start("mac")]'
CBC = "AES.new(key, AES.MODE_CBC, iv=iv)"
DATA = "data.hex()\n        if"
MATCH = 're.fullmatch("".join(parts), url)'
ANY_MAC_LENGTH = {'HEX + "{16}"': 'HEX + "*"'}
ANY_MAC_TEXT = {'HEX + "{16}"': '"[^&]*"'}
LIKE_NODE = {UNHEX: 'return bytes.fromhex(re.match("(?:[0-9A-F]{2})*", text)[0])'}


def compare(name, flag, condition, more=None):
    return Bug(name, flag, {COMPARE: f"({condition})"} | (more or {}))


def unpadded(name):
    return f"({name}[: -{name}[-1]] if 0 < {name}[-1] <= 16 else {name})"


def cache(name, key):
    """The answer to a tap is remembered under too little of the tap."""
    return Bug(
        name,
        "state-kept",
        {
            "ZERO = bytes(16)": "ZERO = bytes(16)\nSEEN = {}",
            "    file_key = key_of": f"    if {key} in SEEN:\n        return SEEN[{key}]\n    file_key = key_of",
            "    return answer": f"    return SEEN.setdefault({key}, answer)",
        },
    )


# These must also be caught in a verifier that skips all but a Bolt Card's layout.
IN_ANY_LAYOUT = [
    compare("the MAC is not checked", "mac-unchecked", "True"),
    compare("a MAC of zeros passes", "mac-unchecked", "wanted == mac or not any(mac)"),
    compare("an empty MAC passes", "mac-empty", "not mac or wanted == mac", ANY_MAC_LENGTH),
    Bug(
        "the MAC is checked only if it is there",
        "mac-empty",
        {
            MATCH: 're.fullmatch("".join(parts), url if "&" in url else url + "&c=" + "0" * 16)',
            COMPARE: '(wanted == mac or "&" not in url)',
        },
    ),
    compare("a prefix of the MAC passes", "mac-short", "mac and wanted.startswith(mac)", ANY_MAC_LENGTH),
    compare("the MAC is a number", "mac-short", "int.from_bytes(wanted) == int.from_bytes(mac)", ANY_MAC_LENGTH),
    compare("digits after the MAC are ignored", "mac-long", "wanted == mac[:8]", ANY_MAC_LENGTH),
    Bug("the pattern is not anchored", "mac-long", {"re.fullmatch": "re.match"}),
    compare("four bytes of the MAC are compared", "mac-compare", "wanted[:4] == mac[:4]"),
    compare("the last byte of the MAC is left out", "mac-compare", "wanted[:7] == mac[:7]"),
    compare("the first byte of the MAC is left out", "mac-compare", "wanted[1:] == mac[1:]"),
    compare(
        "the MACs are floating-point", "mac-compare", "float(int.from_bytes(wanted)) == float(int.from_bytes(mac))"
    ),
    compare("differences are summed", "mac-compare", "sum(wanted) == sum(mac)"),
    compare("the MACs are C strings", "mac-compare", 'wanted.split(b"\\0")[0] == mac.split(b"\\0")[0]'),
    compare("the MACs are UTF-8", "mac-compare", 'wanted.decode(errors="replace") == mac.decode(errors="replace")'),
    compare("the MACs are hex without zeros", "mac-compare", '"%x" * 8 % tuple(wanted) == "%x" * 8 % tuple(mac)'),
    cache("verdicts are kept by UID and counter", "(uid, counter)"),
    cache("verdicts are kept by MAC", 'fields["mac"]'),
    Bug("the first half of the CMAC is kept", "mac-truncation", {"full[1::2]": "full[:8]"}),
    compare("the even bytes of the CMAC pass too", "mac-truncation", "mac in (wanted, full[::2])"),
    Bug(
        "the counter is big-endian in the vector",
        "counter-order",
        {CONTEXT: CONTEXT.replace("counter", "counter[::-1]")},
    ),
    Bug("the counter is reported big-endian", "counter-edge", {COUNTER: "int.from_bytes(counter)"}),
    Bug("the counter has 16 bits", "counter-edge", {COUNTER: COUNTER + " & 0xFFFF"}),
    Bug("the counter is signed", "counter-edge", {COUNTER: 'int.from_bytes(counter, "little", signed=True)'}),
    Bug("a counter of zero is none", "counter-edge", {"if counter else None": "if any(counter) else None"}),
    Bug("the UID is printed as a number", "uid-edge", {"uid.hex()": 'f"{int.from_bytes(uid):x}"'}),
    Bug("the UID loses zero bytes at its end", "uid-edge", {"uid.hex()": 'uid.rstrip(b"\\0").hex()'}),
    Bug("hex is decoded through an integer", "zero-bytes", {UNHEX: UNHEX + '.lstrip(b"\\0")'}),
    Bug(
        "the keys are swapped",
        "key-slots",
        {
            "bytes.fromhex(keys[slot])": 'bytes.fromhex(keys.get("file" if slot == "meta" else "meta", keys[slot]))',
        },
    ),
    Bug("the meta key makes the MAC", "key-slots", {'"file", uid)': '"meta" if "meta" in keys else "file", uid)'}),
    Bug("the file key is left at zero", "factory-key", {'key_of(keys, "file", uid)': "ZERO"}),
    Bug(
        "the first byte of the PICC data is ignored",
        "picc-tag",
        {"    if " + TAG_CHECK: '    plain = b"\\xc7" + plain[1:]\n    if False'},
    ),
    Bug("the UID's length is not checked", "picc-tag", {TAG_CHECK: "not plain[0] & 0xC0"}),
    Bug(
        "the PICC data is unpadded",
        "picc-padding",
        {"if " + TAG_CHECK: f"plain = {unpadded('plain')}\n    if not plain or {TAG_CHECK}"},
    ),
    Bug("the PICC data may be longer than a block", "field-length", {'else "{32}"': 'else "{32,}"'}),
    Bug("hex stops at a bad digit, as in Node", "not-hex", ANY_MAC_TEXT | LIKE_NODE),
    Bug("hex may have spaces, as in Python", "not-hex", ANY_MAC_TEXT),
    Bug("the vector lacks the counter", "session-vector", {CONTEXT: 'uid.ljust(10, b"\\0")'}),
    Bug("the vector has the other label", "session-vector", {'b"\\x3c\\xc3"': 'b"\\xc3\\x3c"'}),
    Bug("the MAC covers the PICC data", "mac-range", {'in fields else ""': 'in fields else fields.get("picc", "")'}),
    Bug("a subkey lacks its constant", "cmac-blocks", {"shifted ^ 0x87": "shifted"}),
]

IN_OTHER_LAYOUTS = [
    Bug(
        "the last of two UIDs is taken",
        "field-repeated",
        {
            '"lrp"\n    found': '"lrp"\n    url = re.sub(r"uid=\\w+&(?=uid=)", "", url)\n    found',
        },
    ),
    Bug(
        "the plain fields may have any length",
        "field-length",
        {'HEX + "{14}"': 'HEX + "+"', 'HEX + "{6}"': 'HEX + "+"'},
    ),
    Bug("the plain counter is not reversed", "counter-order", {'""))[::-1]': '""))'}),
    Bug(
        "the plain counter is decimal",
        "counter-edge",
        {COUNTER: f'(int(fields["ctr"]) if "ctr" in fields else {COUNTER})'},
    ),
    Bug("a missing counter is zero", "partial-mirror", {"if counter else None": "if counter else 0"}),
    Bug("the vector is not padded", "session-vector", {CONTEXT: "uid + counter"}),
    Bug("the range is ignored", "mac-range", {RANGE: '""'}),
    Bug("the range is put in upper case", "mac-range", {RANGE: RANGE + ".upper()"}),
    Bug("the range ends before the MAC's name", "mac-range", {RANGE: RANGE + '.removesuffix("&cmac=")'}),
    Bug(
        "the range is percent-decoded",
        "mac-input",
        {"import sys": "import sys, urllib.parse", RANGE: f"urllib.parse.unquote({RANGE})"},
    ),
    Bug(
        "fixed text is taken from the template",
        "field-changed",
        {
            '"lrp"\n    found': '"lrp"\n    url = re.sub(r"item=\\w+", "item=Ab7", url)\n    found',
        },
    ),
    Bug(
        "CMAC pads a message of two whole blocks", "cmac-blocks", {"or len(message) % 16:": "or len(message) > least:"}
    ),
    Bug("file data is in ECB", "file-data", {CBC: "AES.new(key, AES.MODE_ECB)"}),
    Bug("the IV of file data is zero", "file-data", {"iv=iv": "iv=ZERO"}),
    Bug("the IV has one byte of the counter", "file-data", {"counter + bytes(13)": "counter[:1] + bytes(15)"}),
    Bug("one block of file data is decrypted", "file-data-blocks", {DATA: DATA.replace("data", "data[:16]")}),
    Bug("file data loses its zeros", "file-data-bytes", {DATA: DATA.replace("data", 'data.rstrip(b"\\0")')}),
    Bug(
        "file data is unpadded",
        "file-data-bytes",
        {DATA: DATA.replace("data", unpadded("data"))},
    ),
    Bug("LRP's counter stands still", "file-data-blocks", {"int.from_bytes(counter) + 1": "int.from_bytes(counter)"}),
    Bug("LRP's counter loses leading zeros", "lrp", {"picc[:8],": 'picc[:8].lstrip(b"\\0") or b"\\0",'}),
    Bug("LRP decrypts with the MAC's key", "file-data", {"lrp(master_key, 1)": "lrp(master_key, 0)"}),
    compare("an LRP tap's MAC is not checked", "mac-unchecked", "is_lrp or wanted == mac"),
    Bug(
        "a ctr parameter outranks the PICC data",
        "unsigned-value",
        {COUNTER: f'(int(re.search("ctr=(.{{6}})", url)[1], 16) if "ctr=" in url else {COUNTER})'},
    ),
    Bug(
        "the tamper letters are searched for in the URL",
        "tamper",
        {'fields.get("tt")': 'fields.get("tt") and re.search("CC|OC|OO|II", url)[0]'},
    ),
    Bug("the tamper offset is ignored", "tamper", {'data[given["tamper_offset"] :]': "data"}),
    Bug("the tamper letters are swapped", "tamper", {'fields.get("tt")': 'fields.get("tt", "")[::-1] or None'}),
    Bug("AN10922 is plain CMAC", "key-scheme", {", least=32": ""}),
    Bug("Bolt's suffix is left out", "key-scheme", {"bytes(4) + suffix": "bytes(4)"}),
    Bug("a long master key is cut", "key-scheme", {'keys["master"])': 'keys["master"][:32])'}),
]
