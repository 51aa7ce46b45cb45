"""The layouts that several groups of cases share."""

from suite import Layout

BOLT: Layout = Layout("lnurlw://example.com/ln?p={picc}&c={mac}")
PICC: Layout = Layout("https://example.com/t?picc_data={picc}&cmac={mac}")
PLAIN: Layout = Layout("https://example.com/t?uid={uid}&ctr={ctr}&cmac={mac}")
ENC: Layout = Layout("https://example.com/t?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}")
PATH: Layout = Layout("https://example.com/t/{picc}/{mac}")
UID_ONLY: Layout = Layout("https://example.com/t?uid={uid}&cmac={mac}")
COUNTER_ONLY: Layout = Layout("https://example.com/t?ctr={ctr}&cmac={mac}")
COVERED: Layout = Layout("https://example.com/t?{mac_start}item=Ab7&picc_data={picc}&cmac={mac}")
SEAL: Layout = Layout("https://example.com/t?picc_data={picc}&tt={mac_start}{tt}&cmac={mac}")

# Many verifiers handle one of these and skip the rest, so each gets the cases of the worst bugs.
USUAL: list[Layout] = [BOLT, PICC, PLAIN, ENC, PICC.lrp]


def both_modes(*layouts: Layout) -> list[Layout]:
    return [each for layout in layouts for each in (layout, layout.lrp)]
