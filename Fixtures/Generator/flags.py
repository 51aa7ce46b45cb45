"""What each flag says about a verifier that fails its cases: the bug, and then its effect.

A report lists flags in this order. Those that name one mistake come before those that any mistake would fail.
"""

REFUSES_ALL: str = "Genuine taps are refused, or the verifier accepts more than one way to make a MAC."

FLAGS: dict[str, tuple[str, str]] = {
    "mac-unchecked": (
        "A tap is accepted without its MAC being checked, always or for some values.",
        "Anyone can forge plain fields and file data, and one card's keys forge every card.",
    ),
    "mac-empty": (
        "An empty or missing MAC counts as a match.",
        "Anyone can skip the MAC check by leaving the MAC out.",
    ),
    "mac-short": (
        "The MAC is compared only as far as it is given, or as a number.",
        "A MAC of one byte can be guessed in 256 tries.",
    ),
    "mac-compare": (
        "Not every bit of the MAC is compared, or two differences cancel each other.",
        "A MAC is easier to guess than its 64 bits promise.",
    ),
    "mac-long": (
        "Digits beyond the MAC's 16 are ignored.",
        "One tap has many URLs, which defeats a replay check on the URL or the MAC.",
    ),
    "mac-truncation": (
        "The wrong 8 bytes of the CMAC are kept. A tag keeps bytes 1, 3, and so on to 15, counted from 0.",
        REFUSES_ALL,
    ),
    "counter-order": (
        "The counter enters the session vector high byte first. Only a plain ctr field has that order.",
        REFUSES_ALL,
    ),
    "key-slots": (
        "The meta key and the file key are swapped, or one is used for both.",
        "It works while the keys are equal, as at delivery, and refuses cards in production.",
    ),
    "factory-key": (
        "The key of zeros is used in place of the given key, or tried after it.",
        "Anyone can make valid taps with a blank card.",
    ),
    "session-vector": (
        "The session vector is not its label, the mirrored UID and counter, and zeros up to 16 bytes.",
        "Genuine taps are refused, or the MAC does not bind the UID and the counter.",
    ),
    "mac-range": (
        "The MAC is computed over other text than that from {mac_start} up to {mac}, exactly as written.",
        "Genuine taps are refused, or text that should be authentic can be changed.",
    ),
    "field-changed": (
        "A tap is accepted although something that its MAC covers was changed.",
        "Whoever has one tap can change its card, counter, data or seal.",
    ),
    "field-missing": (
        "A missing field is given a default, or skips a check.",
        "A URL that holds no whole tap is accepted.",
    ),
    "field-length": (
        "The length of a field is not checked, so it is cut or padded to fit.",
        "One tap has many URLs, and with plain fields it can pass as another card or counter.",
    ),
    "not-hex": (
        "Hex is parsed leniently, as Node's Buffer.from, Python's bytes.fromhex and parseInt do.",
        "One tap has many URLs, and a MAC of letters may be read as an empty one.",
    ),
    "field-repeated": (
        "A URL is accepted with a second UID or counter, or a list of values skips a check.",
        "Code that reads the accepted URL again may take the forged value.",
    ),
    "unsigned-value": (
        "A parameter that the MAC does not cover takes the place of the decrypted UID or counter.",
        "Whoever has one tap can make it pass as another card's, or as a fresh one.",
    ),
    "picc-tag": (
        "The first byte of the decrypted PICC data is not checked. It is C7 for a UID of 7 bytes and a counter.",
        "A wrong meta key goes unnoticed, and random bytes are read as a UID and a counter.",
    ),
    "genuine": (
        "An ordinary AES tap is refused, or its UID or counter is misread.",
        "No real card works. Mend this before the flags below, which fail with it.",
    ),
    "counter-edge": (
        "The counter is not read as an unsigned number of 24 bits, or zero is taken for no counter.",
        "A card stops working after some number of taps, or old taps look fresh.",
    ),
    "uid-edge": (
        "The UID is handled as a number or as text, and loses zeros or precision.",
        "Some cards are refused, or are taken for other cards.",
    ),
    "zero-bytes": (
        "Zero bytes or spaces at an end of a key, a MAC or the PICC data are lost.",
        "About one tap in 256 is refused, or every tap under such a key.",
    ),
    "picc-padding": (
        "The end of the PICC data is checked or removed as padding. It is random.",
        "Some genuine taps are refused or misread.",
    ),
    "layout": (
        "The fields are not found where the template puts them.",
        "Cards with that template are refused.",
    ),
    "partial-mirror": (
        "A tap with only a UID or only a counter is refused, or gets a value for the other.",
        "Such cards are refused, or are given a UID or counter that they never sent.",
    ),
    "lrp": (
        "An LRP tap is refused or misread. Its PICC data is a counter of 8 bytes, and then one block.",
        "Cards in LRP mode are refused, always or for some taps.",
    ),
    "mac-input": (
        "The text under the MAC is cut at the wrong place, or decoded or rebuilt before it is checked.",
        "Cards whose MAC covers text are refused.",
    ),
    "cmac-blocks": (
        "CMAC has a wrong subkey or wrong padding, for empty input or at the end of a block.",
        "Taps are refused under some keys, or for some lengths of the text under the MAC.",
    ),
    "file-data": (
        "File data is decrypted with the wrong key, IV or counter.",
        "A valid tap yields wrong data.",
    ),
    "file-data-blocks": (
        "Only the first block of file data is right. AES chains the blocks, and LRP counts up for each.",
        "Data of more than 16 bytes is cut or wrong.",
    ),
    "file-data-bytes": (
        "File data is unpadded, trimmed or decoded as text. It is plain bytes, without padding.",
        "Some data is cut or changed, or its tap is refused.",
    ),
    "tamper": (
        "The tamper letters are read from the wrong place or in the wrong order, or are not reported.",
        "An opened seal can pass for a closed one.",
    ),
    "key-scheme": (
        "A card's keys are not derived by the formula of its scheme.",
        "Cards are refused, or one card's key is good for another card.",
    ),
    "state-kept": (
        "If no other flag fails: a verdict, a key or a field is kept from an earlier tap, and used for this one.",
        "A forgery passes after a genuine tap, or a genuine tap fails after another.",
    ),
    "altered-url": (
        "None. Phones and proxies alter URLs, and a verifier may be strict or lenient about that.",
        "A strict verifier refuses some genuine taps.",
    ),
    "harmless-repeat": (
        "None. A verifier may refuse a repeated MAC or PICC data, or check one of the values.",
        "A lenient verifier gives one tap many URLs, so it must find replays by the counter.",
    ),
    "unusual-picc": (
        "None. A verifier may insist on both UID and counter in the PICC data, and may ignore reserved bits.",
        "A tap without its UID or its counter cannot be checked for a replay.",
    ),
    "uncovered-tamper": (
        "None. A verifier may report tamper letters that the MAC does not cover, or leave them out.",
        "Anyone can change such letters, so they prove nothing.",
    ),
}
