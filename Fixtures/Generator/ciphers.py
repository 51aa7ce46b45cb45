"""AES from pycryptodome, and NXP's leakage-resilient primitive (AN12304, section 2) on top of it."""

from Crypto.Cipher import AES
from Crypto.Hash import CMAC

ZERO: bytes = bytes(16)


def encrypt(key: bytes, data: bytes) -> bytes:
    return AES.new(key, AES.MODE_ECB).encrypt(data)


def decrypt(key: bytes, data: bytes) -> bytes:
    return AES.new(key, AES.MODE_ECB).decrypt(data)


def cmac(key: bytes, message: bytes) -> bytes:
    return CMAC.new(key, message, ciphermod=AES).digest()


def xor(left: bytes, right: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


def blocks(data: bytes) -> list[bytes]:
    return [data[start : start + 16] for start in range(0, len(data), 16)]


def double(block: bytes) -> bytes:
    """Multiplies by x in GF(2^128), which makes the subkeys of NIST SP 800-38B."""
    number = int.from_bytes(block) << 1
    return (number ^ (1 << 128 | 0x87) if number >> 128 else number).to_bytes(16)


def mask_last_block(message: bytes, size: int, encrypted_zero: bytes) -> bytes:
    """Pads a message that is shorter than `size`, and XORs the fitting subkey of CMAC into its end."""
    subkey = double(encrypted_zero)
    if len(message) < size:
        message, subkey = (message + b"\x80").ljust(size, b"\0"), double(subkey)
    return message[:-16] + xor(message[-16:], subkey)


class LRP:
    """The secret plaintexts of a key, with one of its updated keys."""

    def __init__(self, key: bytes, updated_key: int) -> None:
        self.plaintexts: list[bytes] = self._chain(encrypt(key, b"\x55" * 16), 16)
        self.key: bytes = self._chain(encrypt(key, b"\xaa" * 16), updated_key + 1)[-1]

    @staticmethod
    def _chain(state: bytes, count: int) -> list[bytes]:
        values = []
        for _ in range(count):
            values.append(encrypt(state, b"\xaa" * 16))
            state = encrypt(state, b"\x55" * 16)
        return values

    def evaluate(self, data: bytes) -> bytes:
        state = self.key
        for digit in data.hex():
            state = encrypt(state, self.plaintexts[int(digit, 16)])
        return encrypt(state, ZERO)

    def encrypt(self, counter: bytes, data: bytes) -> bytes:
        """LRICB without padding. The counter is big-endian, and wraps around."""
        start, size = int.from_bytes(counter), len(counter)
        return b"".join(
            encrypt(self.evaluate(((start + index) % 256**size).to_bytes(size)), block)
            for index, block in enumerate(blocks(data))
        )

    def cmac(self, message: bytes) -> bytes:
        size = max(1, len(blocks(message))) * 16
        state = ZERO
        for block in blocks(mask_last_block(message, size, self.evaluate(ZERO))):
            state = self.evaluate(xor(state, block))
        return state
