# shellcheck shell=bash
# A card with fresh taps, in the order in which the page verifies them.
export ISSUER_KEY=0F1E2D3C4B5A69788796A5B4C3D2E1F0 URL
issue_card --master-key env:ISSUER_KEY --generation 1
keys=$(ntag424 cards keys "$(ntag424 cards list --json | jq -r .uid)" --json)
jq -r .k1 <<<"$keys" >k1.hex
jq -r .k2 <<<"$keys" >k2.hex
URL=$(tap)
{ tap && tap; } >taps.txt
