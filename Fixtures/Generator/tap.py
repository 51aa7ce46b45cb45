"""What a tag writes into its URL. Section numbers are those of the data sheet NT4H2421Gx, rev 3.0."""

from dataclasses import dataclass

from ciphers import LRP, ZERO, cmac, encrypt
from Crypto.Cipher import AES


def digits(data: bytes) -> str:
    return data.hex().upper()


def truncated(mac: bytes) -> str:
    """Every second byte, beginning with the second (9.1.3)."""
    return digits(mac[1::2])


@dataclass(frozen=True)
class Tap:
    """One read of a tag. The UID and the counter are None if the tag does not mirror them."""

    template: str
    mode: str
    meta_key: bytes
    file_key: bytes
    uid: bytes | None
    counter: int | None
    padding: bytes = ZERO
    picc_rand: bytes = bytes(8)
    file_data: bytes = b""
    tamper: str = "CC"

    @property
    def counter_bytes(self) -> bytes:
        """Low byte first, as in every computation (9.3.1)."""
        return b"" if self.counter is None else self.counter.to_bytes(3, "little")

    @property
    def identity(self) -> bytes:
        return (self.uid or b"") + self.counter_bytes

    def picc(self, tag_byte: int | None = None) -> str:
        """The encrypted PICC data (9.3.4). Its first byte says what follows, unless another is given."""
        if tag_byte is None:
            tag_byte = (0 if self.uid is None else 0x87) | (0 if self.counter is None else 0x40)
        plaintext = (bytes([tag_byte]) + self.identity + self.padding)[:16]
        if self.mode == "lrp":
            return digits(self.picc_rand + LRP(self.meta_key, 0).encrypt(self.picc_rand, plaintext))
        return digits(encrypt(self.meta_key, plaintext))

    def aes_session_key(self, label: str) -> bytes:
        """The label is C33C for encryption and 3CC3 for the MAC (9.3.9.1)."""
        return cmac(self.file_key, bytes.fromhex(label + "00010080") + self.identity.ljust(10, b"\0"))

    def lrp_session_key(self, updated_key: int) -> LRP:
        """The updated key is 0 for the MAC and 1 for encryption (9.3.9.2)."""
        vector = bytes.fromhex("00010080") + self.identity.ljust(10, b"\0") + bytes.fromhex("1EE1")
        return LRP(LRP(self.file_key, 0).cmac(vector), updated_key)

    def enc(self) -> str:
        """The encrypted file data (9.3.6)."""
        if self.mode == "lrp":
            return digits(self.lrp_session_key(1).encrypt(self.counter_bytes + bytes(3), self.file_data))
        key = self.aes_session_key("C33C")
        iv = encrypt(key, self.counter_bytes.ljust(16, b"\0"))
        return digits(AES.new(key, AES.MODE_CBC, iv=iv).encrypt(self.file_data))

    def full_mac(self, text: str) -> bytes:
        """The MAC of any text, before its truncation (9.3.8)."""
        if self.mode == "lrp":
            return self.lrp_session_key(0).cmac(text.encode())
        return cmac(self.aes_session_key("3CC3"), text.encode())

    def fields(self, **given: str) -> dict[str, str]:
        """The text of each placeholder. The MAC is genuine also for fields that are given in place of the tag's."""
        fields = {"uid": digits(self.uid or b""), "ctr": digits(self.counter_bytes[::-1]), "tt": self.tamper}
        if "{picc}" in self.template:
            fields["picc"] = self.picc()
        if "{enc}" in self.template:
            fields["enc"] = self.enc()
        fields |= given
        return fields | {"mac": truncated(self.full_mac(self.mac_input(fields)))}

    def mac_input(self, fields: dict[str, str]) -> str:
        return self.template.partition("{mac_start}")[2].partition("{mac}")[0].format(**fields)

    def url(self, **altered: str) -> str:
        """The URL, with some fields altered after the tag has made its MAC."""
        return self.template.format(mac_start="", **self.fields() | altered)
