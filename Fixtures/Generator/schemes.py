"""The meta key and the file key of generation 0 under each scheme, from the formulas in docs/reference/keys.md."""

from ciphers import ZERO, cmac, encrypt, mask_last_block
from Crypto.Cipher import AES
from Crypto.Hash import HMAC, SHA256, SHA512
from Crypto.Protocol.KDF import PBKDF2


def hmac(key: bytes, message: bytes) -> bytes:
    return HMAC.new(key, message, SHA256).digest()


def sha256(message: bytes) -> bytes:
    return SHA256.new(message).digest()


def an10922(master: bytes, data: bytes) -> bytes:
    """CMAC, except that the input is always padded to two blocks."""
    masked = mask_last_block(b"\x01" + data, 32, encrypt(master, ZERO))
    return AES.new(master, AES.MODE_CBC, iv=ZERO).encrypt(masked)[16:]


def legacy(master: bytes, salt: bytes) -> bytes:
    # pycryptodome takes the password as text, and encodes it as Latin-1.
    return PBKDF2(master.decode("latin-1"), salt, 16, count=5000, hmac_hash_module=SHA512)


def dnacommunicator(master: bytes, label: bytes) -> bytes:
    return sha256(sha256(label) + sha256(master) + sha256(label))[:16]


def meta_key(keys: dict[str, str]) -> bytes:
    """Takes the `keys` of a case. A plain mirror has no meta key, and gets zeros."""
    if "meta" in keys or "scheme" not in keys:
        return bytes.fromhex(keys.get("meta", ZERO.hex()))
    master = bytes.fromhex(keys["master"])
    match keys["scheme"]:
        case "bolt":
            return cmac(master, bytes.fromhex("2D003F77"))
        case "sdm-backend":
            return hmac(master, b"PICCDataKey")[:16]
        case "sdm-backend-legacy":
            return legacy(master, b"key_no_uid\x01")
        case "dnacommunicator":
            return dnacommunicator(master, b"piccDataKey")
    raise ValueError(f"the scheme {keys['scheme']} defines no meta key, so the case must give one")


def file_key(keys: dict[str, str], uid: bytes) -> bytes:
    """Takes the `keys` of a case."""
    if "file" in keys:
        return bytes.fromhex(keys["file"])
    master, suffix = bytes.fromhex(keys["master"]), bytes.fromhex(keys.get("suffix", ""))
    match keys["scheme"]:
        case "bolt":
            card_key = cmac(master, bytes.fromhex("2D003F75") + uid + bytes(4) + suffix)
            return cmac(card_key, bytes.fromhex("2D003F78"))
        case "an10922":
            return an10922(master, uid + suffix)
        case "an10922-unpadded":
            return cmac(master, b"\x01" + uid + suffix)
        case "sdm-backend":
            card = hmac(hmac(master, b"DivBaseKey"), uid)[:16]
            return cmac(hmac(master, b"SlotMasterKey\x02")[:16], b"\x01" + card)
        case "sdm-backend-legacy":
            return legacy(master, b"key" + uid + b"\x02")
        case "dnacommunicator":
            return dnacommunicator(master, b"cmacKey")
    raise ValueError(f"there is no scheme {keys['scheme']}")
