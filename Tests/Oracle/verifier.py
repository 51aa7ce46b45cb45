"""A right verifier of taps, which answers `ntag424 vectors --against`. bugs.py makes wrong ones from its text.

It shares no code with the program that computes the cases. With --bolt it skips all but a Bolt Card's layout.
"""

import hashlib
import hmac
import json
import re
import sys

from Crypto.Cipher import AES

ZERO = bytes(16)
HEX = "[0-9A-F]"


def encrypt(key, block):
    return AES.new(key, AES.MODE_ECB).encrypt(block)


def decrypt(key, block):
    return AES.new(key, AES.MODE_ECB).decrypt(block)


def xor(left, right):
    return (int.from_bytes(left) ^ int.from_bytes(right)).to_bytes(16)


def double(block):
    shifted = (int.from_bytes(block) << 1) % 2**128
    return (shifted ^ 0x87 if block[0] & 0x80 else shifted).to_bytes(16)


def cmac(cipher, message, least=16):
    subkey = double(cipher(ZERO))
    if len(message) < least or len(message) % 16:
        subkey = double(subkey)
        message = (message + b"\x80" + bytes(15 - len(message) % 16)).ljust(least, b"\0")
    state = ZERO
    for start in range(0, len(message) - 16, 16):
        state = cipher(xor(state, message[start : start + 16]))
    return cipher(xor(xor(state, message[-16:]), subkey))


def aes(key):
    return AES.new(key, AES.MODE_ECB).encrypt


def lrp(key, updated_key):
    """The primitive of AN12304 as a function of its input."""
    plaintexts, state = [], encrypt(key, b"\x55" * 16)
    for _ in range(16):
        plaintexts.append(encrypt(state, b"\xaa" * 16))
        state = encrypt(state, b"\x55" * 16)
    state = encrypt(key, b"\xaa" * 16)
    for _ in range(updated_key):
        state = encrypt(state, b"\x55" * 16)
    start = encrypt(state, b"\xaa" * 16)

    def evaluate(data):
        value = start
        for digit in data.hex():
            value = encrypt(value, plaintexts[int(digit, 16)])
        return encrypt(value, ZERO)

    return evaluate


def lrp_decrypt(primitive, counter, data):
    plaintext = b""
    for start in range(0, len(data), 16):
        plaintext += decrypt(primitive(counter), data[start : start + 16])
        counter = ((int.from_bytes(counter) + 1) % 256 ** len(counter)).to_bytes(len(counter))
    return plaintext


def keyed_hash(key, message):
    return hmac.digest(key, message, "sha256")


def key_of(keys, slot, uid=b""):
    if slot in keys:
        return bytes.fromhex(keys[slot])
    master, suffix = bytes.fromhex(keys["master"]), bytes.fromhex(keys.get("suffix", ""))
    match keys["scheme"], slot:
        case "bolt", "meta":
            return cmac(aes(master), b"\x2d\x00\x3f\x77")
        case "bolt", "file":
            card_key = cmac(aes(master), b"\x2d\x00\x3f\x75" + uid + bytes(4) + suffix)
            return cmac(aes(card_key), b"\x2d\x00\x3f\x78")
        case "an10922", "file":
            return cmac(aes(master), b"\x01" + uid + suffix, least=32)
        case "an10922-unpadded", "file":
            return cmac(aes(master), b"\x01" + uid + suffix)
        case "sdm-backend", "meta":
            return keyed_hash(master, b"PICCDataKey")[:16]
        case "sdm-backend", "file":
            card = keyed_hash(keyed_hash(master, b"DivBaseKey"), uid)[:16]
            return cmac(aes(keyed_hash(master, b"SlotMasterKey\x02")[:16]), b"\x01" + card)
        case "sdm-backend-legacy", _:
            salt = b"key_no_uid\x01" if slot == "meta" else b"key" + uid + b"\x02"
            return hashlib.pbkdf2_hmac("sha512", master, salt, 5000, 16)
        case "dnacommunicator", _:
            label = hashlib.sha256(b"piccDataKey" if slot == "meta" else b"cmacKey").digest()
            return hashlib.sha256(label + hashlib.sha256(master).digest() + label).digest()[:16]
    raise NotImplementedError(keys["scheme"])


def find_fields(url, template, is_lrp):
    patterns = {
        "picc": HEX + ("{48}" if is_lrp else "{32}"),
        "uid": HEX + "{14}",
        "ctr": HEX + "{6}",
        "enc": "(?:" + HEX + "{32})+",
        "tt": "[COI]{2}",
        "mac_start": "",
        "mac": HEX + "{16}",
    }
    parts = re.split(r"{(\w+)}", template)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [f"(?P<{name}>{patterns[name]})" for name in parts[1::2]]
    found = re.fullmatch("".join(parts), url)
    if not found:
        raise ValueError("the URL does not fit the template")
    return found


def unhex(text):
    return bytes.fromhex(text)


def identify(fields, keys, is_lrp):
    """The UID and the counter, low byte first. Each is empty if it is not mirrored."""
    if "picc" not in fields:
        return unhex(fields.get("uid", "")), unhex(fields.get("ctr", ""))[::-1]
    picc, meta_key = unhex(fields["picc"]), key_of(keys, "meta")
    plain = lrp_decrypt(lrp(meta_key, 0), picc[:8], picc[8:24]) if is_lrp else decrypt(meta_key, picc[:16])
    if plain[0] not in (0xC7, 0x87, 0x40):
        raise ValueError("no tag writes this first byte")
    uid = plain[1:8] if plain[0] & 0x80 else b""
    return uid, plain[1 + len(uid) :][:3] if plain[0] & 0x40 else b""


def verify(given):
    """Takes the input of a case. It raises ValueError unless the URL is a genuine tap."""
    url, keys, is_lrp = given["url"], given["keys"], given["mode"] == "lrp"
    found = find_fields(url, given["template"], is_lrp)
    fields = found.groupdict()
    uid, counter = identify(fields, keys, is_lrp)
    file_key = key_of(keys, "file", uid)
    context = b"\x00\x01\x00\x80" + (uid + counter).ljust(10, b"\0")
    text = url[found.start("mac_start") : found.start("mac")] if "mac_start" in fields else ""
    if is_lrp:
        master_key = cmac(lrp(file_key, 0), context + b"\x1e\xe1")
        full = cmac(lrp(master_key, 0), text.encode())
    else:
        full = cmac(aes(cmac(aes(file_key), b"\x3c\xc3" + context)), text.encode())
    wanted, mac = full[1::2], unhex(fields["mac"])
    if not hmac.compare_digest(wanted, mac):
        raise ValueError("the MAC is wrong")

    answer = {"valid": True, "tamper": fields.get("tt")}
    answer["uid"] = uid.hex() if uid else None
    answer["counter"] = int.from_bytes(counter, "little") if counter else None
    if "enc" in fields:
        if is_lrp:
            data = lrp_decrypt(lrp(master_key, 1), counter + bytes(3), unhex(fields["enc"]))
        else:
            key = cmac(aes(file_key), b"\xc3\x3c" + context)
            iv = encrypt(key, counter + bytes(13))
            data = AES.new(key, AES.MODE_CBC, iv=iv).decrypt(unhex(fields["enc"]))
        answer["file_data"] = data.hex()
        if "tamper_offset" in given:
            answer["tamper"] = data[given["tamper_offset"] :][:2].decode("latin-1")
    return answer


def handles(case):
    if case["kind"] != "sun_url":
        return False
    given = case["input"]
    is_bolt = given["template"].endswith("?p={picc}&c={mac}") and given["mode"] == "aes" and "file" in given["keys"]
    return is_bolt or "--bolt" not in sys.argv


if __name__ == "__main__":
    for line in sys.stdin:
        case = json.loads(line)
        try:
            reply = verify(case["input"]) if handles(case) else {"skip": True}
        except ValueError:
            reply = {"valid": False}
        print(json.dumps(reply), flush=True)
